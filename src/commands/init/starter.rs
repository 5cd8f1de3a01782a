//! The matrix and the steps that fit a repository.

use super::survey::{BuildSystem, Cuda, Survey};
use crate::catalogue::standard::Language;

/// One that every image of the starters can install, for their default compilers.
const CUDA: &str = "12.8";
/// The events on which `--full` runs only the sample.
const SAMPLED_EVENTS: &str = r#"["pull_request", "push", "merge_group"]"#;

pub struct Starter<'a> {
    pub survey: &'a Survey,
    pub is_full: bool,
}

impl Starter<'_> {
    fn is_native(&self) -> bool {
        !matches!(self.survey.system, BuildSystem::Cargo | BuildSystem::Other)
    }

    /// The text of `[matrix.build]`.
    pub fn matrix(&self) -> String {
        let rows = if self.is_native() {
            self.compiler_rows()
        } else {
            self.system_rows()
        };
        let mut text = format!(
            "[matrix.build]\nplatforms = [\n{}]\n",
            rows.iter()
                .map(|row| format!("  {{ {row} }},\n"))
                .collect::<String>()
        );
        text += match (self.survey.system, self.is_full) {
            (BuildSystem::CMake, _) => "axes.config = [\"Debug\", \"Release\"]\n",
            (BuildSystem::Meson, _) => "axes.config = [\"debug\", \"release\"]\n",
            (BuildSystem::Cargo, true) => "axes.profile = [\"dev\", \"release\"]\n",
            _ => "",
        };
        if self.is_sampled() {
            text += &format!(
                "\n# These events run only a sample of the cells. The nightly run has them all.\n[matrix.build.sample]\non = {SAMPLED_EVENTS}\n"
            );
            text += match self.survey.system {
                BuildSystem::Cargo => "strength = 1\n",
                BuildSystem::Make => "cover = [\"compiler.family\", \"std\"]\n",
                _ => "cover = [\"compiler.family\", \"std\", \"config\"]\n",
            };
            text += match self.survey.system {
                _ if !self.is_native() || self.survey.cuda == Cuda::Required => "",
                BuildSystem::Make => "keep = \"matrix.sanitizer\"\n",
                _ => "keep = \"matrix.sanitizer && matrix.config == 'Debug'\"\n",
            };
        }
        text
    }

    pub fn is_sampled(&self) -> bool {
        self.is_full && self.survey.system != BuildSystem::Other
    }

    fn compiler_rows(&self) -> Vec<String> {
        let Survey { system, cuda, .. } = *self.survey;
        let has_windows = system != BuildSystem::Make;
        let (lowest, std) = self.standards();
        let mut rows = match (cuda, self.is_full) {
            (Cuda::Required, false) => vec![format!(
                r#"os = "ubuntu-24.04", compiler = ["gcc", "clang"], cuda = "{CUDA}""#
            )],
            (Cuda::Required, true) => vec![
                format!(
                    r#"os = "ubuntu", compiler = ["gcc >= 11", "clang >= 16"], cuda = "{CUDA}", std = {std}"#
                ),
                format!(r#"os = "ubuntu", compiler = "gcc >= 14", cuda = "latest", std = {std}"#),
            ],
            (_, false) => vec![
                r#"os = "ubuntu-24.04", compiler = ["gcc", "clang"]"#.to_owned(),
                r#"os = "macos-15", compiler = "apple-clang""#.to_owned(),
            ],
            (_, true) => {
                let (gcc, clang) = match self.survey.standard.map_or(0, |standard| standard.year) {
                    2026.. => (14, 19),
                    2023.. => (13, 17),
                    2020.. => (11, 14),
                    _ => (9, 12),
                };
                vec![
                    format!(
                        r#"os = "ubuntu", compiler = ["gcc >= {gcc}", "clang >= {clang}"], std = {std}"#
                    ),
                    format!(
                        r#"os = "ubuntu", compiler = "clang-latest", std = {lowest}, sanitizer = ["address,undefined", "thread"]"#
                    ),
                    format!(r#"os = "macos", compiler = "apple-clang", std = {std}"#),
                ]
            }
        };
        // Microsoft's compiler has no mode for the older standards.
        let has_msvc_mode = self.survey.standard.is_none_or(|standard| {
            standard.year
                >= if standard.language == Language::C {
                    2011
                } else {
                    2014
                }
        });
        let std = match self.is_full {
            true if has_msvc_mode || !self.survey.fixes_standard => format!(", std = {std}"),
            _ => String::new(),
        };
        rows.extend(has_windows.then(|| match cuda {
            Cuda::Required => {
                format!(r#"os = "windows-2022", compiler = "msvc", cuda = "{CUDA}"{std}"#)
            }
            _ if self.is_full => format!(r#"os = "windows", compiler = ["msvc", "clang-cl"]{std}"#),
            _ => r#"os = "windows-2025", compiler = "msvc""#.to_owned(),
        }));
        rows.extend(
            (cuda == Cuda::Optional)
                .then(|| format!(r#"os = "ubuntu-24.04", compiler = "gcc", cuda = "{CUDA}""#)),
        );
        rows
    }

    /// The project's own standard, and all from it on, in TOML. A project that fixes its standard would build no other.
    fn standards(&self) -> (String, String) {
        let lowest = match (self.survey.standard, self.survey.language) {
            (Some(standard), Language::Cxx) => format!("{:02}", standard.number()),
            (Some(standard), Language::C) => standard.name(),
            (None, Language::Cxx) => "17".to_owned(),
            (None, Language::C) => "c11".to_owned(),
        };
        let exact = if lowest.parse::<u8>().is_ok() && !lowest.starts_with('0') {
            lowest.clone()
        } else {
            format!("\"{lowest}\"")
        };
        let range = if self.survey.fixes_standard {
            exact.clone()
        } else {
            format!("\">= {lowest}\"")
        };
        (exact, range)
    }

    fn system_rows(&self) -> Vec<String> {
        let cuda = self.survey.cuda;
        let (linux, systems) = match cuda {
            Cuda::Required => (
                format!(r#"os = "ubuntu-24.04", cuda = "{CUDA}""#),
                format!(r#"os = ["ubuntu-24.04", "windows-2022"], cuda = "{CUDA}""#),
            ),
            _ => (
                r#"os = "ubuntu-24.04""#.to_owned(),
                r#"os = ["ubuntu-24.04", "macos-15", "windows-2025"]"#.to_owned(),
            ),
        };
        if !self.chooses_rust() {
            return vec![systems];
        }
        let mut rows = vec![format!(
            "{systems}, rust = {}",
            if self.is_full {
                r#"["stable", "beta"]"#
            } else {
                r#""stable""#
            }
        )];
        rows.extend(
            self.survey
                .rust_version
                .iter()
                .map(|version| format!(r#"{linux}, rust = "{version}""#)),
        );
        rows.extend(
            (self.is_full && cuda != Cuda::Required)
                .then(|| format!(r#"{linux}, rust = "nightly", sanitize = "address""#)),
        );
        rows
    }

    fn chooses_rust(&self) -> bool {
        self.survey.system == BuildSystem::Cargo
            && (self.is_full || self.survey.rust_version.is_some())
    }

    /// Those after the checkout, each line without its indent.
    pub fn steps(&self) -> String {
        let Survey {
            system,
            cuda,
            uses_opencl,
            ..
        } = *self.survey;
        let mut steps = String::from(if self.is_native() || cuda == Cuda::Required {
            "- recipe: compiler\n"
        } else {
            ""
        });
        steps += match cuda {
            Cuda::Required => "- recipe: cuda\n",
            Cuda::Optional if self.is_native() => "- if: target.cuda\n  recipe: cuda\n",
            _ => "",
        };
        if uses_opencl {
            steps += "- recipe: opencl\n  with:\n    runtime: true\n";
        }
        let (build, test) = self.commands();
        steps += &build;
        // GitHub's runners have no GPU. On Linux, the recipe `opencl` brings a device that runs on the processor.
        let mut conditions = Vec::from_iter(
            (cuda == Cuda::Optional && self.is_native()).then_some("target.cuda == ''"),
        );
        conditions.extend(uses_opencl.then_some("host.os == 'linux'"));
        conditions.extend(
            (system == BuildSystem::CMake && conditions.is_empty()).then_some("target.runnable"),
        );
        match (test, cuda) {
            (None, _) => steps,
            (Some(_), Cuda::Required) => {
                steps
                    + "# GitHub's runners have no GPU, so the tests are only built. `[runners]` adds a runner of your own.\n"
            }
            (Some(test), _) if conditions.is_empty() => format!("{steps}- {test}"),
            (Some(test), _) => format!("{steps}- if: {}\n  {test}", conditions.join(" && ")),
        }
    }

    /// The steps that build, and the keys of the one that tests.
    fn commands(&self) -> (String, Option<String>) {
        let is_c = self.survey.language == Language::C;
        match self.survey.system {
            BuildSystem::CMake => {
                let mut options = "-DCMAKE_BUILD_TYPE=${{ matrix.config }}".to_owned();
                // CMake knows C89 as 90.
                let number = if is_c { "compiler.std == 89 && 90 || compiler.std" } else { "compiler.std" };
                // The recipe exports the cell's standard, and the project's default must not come after it.
if self.is_full && self.survey.has_default_standard {
let option = format!("-DCMAKE_{}_STANDARD=", if is_c { "C" } else { "CXX" });
                    options += &match self.survey.cuda {
                        Cuda::Optional => format!(" ${{{{ matrix.std && format('{option}{{0}}', {number}) || '' }}}}"),
                        _ => format!(" {option}${{{{ {number} }}}}"),
                    };
                }
                if let Some(option) = self.survey.cuda_option.as_ref().filter(|_| self.survey.cuda == Cuda::Optional) {
                    options += &format!(" -D{option}=${{{{ target.cuda && 'ON' || 'OFF' }}}}");
                }
                let build = format!("- run: cmake -S . -B build {options}\n- run: cmake --build build --parallel 4\n");
                (build, Some("run: |\n    cd build\n    ctest --output-on-failure --no-tests=error\n".to_owned()))
            }
            BuildSystem::Meson => {
                // The recipe exports the cell's standard, and the project's default must not come after it.
                let standard = if self.is_full { format!(" -D{}_std=none", if is_c { "c" } else { "cpp" }) } else { String::new() };
                let install = "- if: host.bare\n  recipe: apt-install\n  with:\n    packages: pipx python3-venv\n- if: host.bare\n  run: echo \"$HOME/.local/bin\" >> \"$GITHUB_PATH\"\n";
                let build = format!(
                    "{}- run: pipx install meson\n- run: meson setup build --buildtype=${{{{ matrix.config }}}}{standard}\n- run: meson compile -C build\n",
                    if self.is_full { install } else { "" }
                );
                (build, Some("run: meson test -C build --print-errorlogs\n".to_owned()))
            }
            BuildSystem::Cargo => {
                let mut build = String::new();
                if self.chooses_rust() {
                    build += "- run: rustup toolchain install ${{ matrix.rust }} --profile minimal --no-self-update\n- run: rustup override set ${{ matrix.rust }}\n";
                }
                if self.is_full && self.survey.cuda != Cuda::Required {
                    build += include_str!("cargo-sanitizer.yml");
}
                let profile = if self.is_full { " --profile ${{ matrix.profile }}" } else { "" };
                (format!("{build}- run: cargo build --all-targets{profile}\n"), Some(format!("run: cargo test{profile}\n")))
            }
            BuildSystem::Make => ("- run: make -j\"${{ host.cores }}\"\n".to_owned(), self.survey.test_target.map(|target| format!("run: make {target}\n"))),
            BuildSystem::Other => ("- run: echo \"Replace this step with your build for ${{ target.os }} on ${{ target.arch }}.\"\n".to_owned(), None),
        }
    }

    /// What the user has to see to, a line each.
    pub fn advice(&self) -> String {
        let mut advice = String::new();
        match self.survey.system {
            _ if self.survey.cuda == Cuda::Required => {}
            BuildSystem::CMake if !self.survey.has_tests => {
                advice += "  CMakeLists.txt enables no tests. Add some, or remove the step with `ctest`, which fails without any.\n"
            }
            BuildSystem::Make if self.survey.test_target.is_none() => {
                advice += "  The Makefile has no target `test` or `check`, so the jobs only build. Add a step that tests.\n"
            }
            _ => {}
        }
        if self.is_full && self.survey.fixes_standard {
            advice += "  CMakeLists.txt fixes the standard, so the matrix has only that one. To test others, use `target_compile_features` and a range.\n";
        }
        if self.is_full && self.survey.system == BuildSystem::Make {
            advice += "  The cells' standards and sanitizers arrive in CFLAGS, CXXFLAGS and LDFLAGS. See that the Makefile keeps them, and adds no -std.\n";
        }
        if self.survey.cuda == Cuda::Optional && self.survey.cuda_option.is_none() {
            advice += "  CUDA is optional in this project. See that the build turns it on where the toolkit is installed.\n";
        }
        advice
    }
}
