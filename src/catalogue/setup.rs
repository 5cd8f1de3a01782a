//! How to install, call and recognise a chosen compiler. The `compiler` recipe reads this as facts.

use super::compiler::{Compiler, Supply};
use super::family::Family;
use super::image::Installer;
use super::machine::Machine;
use super::repository::Repository;
use super::system::Os;
use super::target::Target;
use super::visual_studio::VisualStudio;
use crate::syntax::tree::Value;

#[derive(Clone, Copy)]
pub struct Setup<'a> {
    pub machine: &'a Machine,
    pub compiler: &'a Compiler,
    pub target: &'a Target,
}

impl Setup<'_> {
    pub fn family(&self) -> Family {
        self.compiler.name.family
    }

    /// Fills in the placeholders of `sources.txt`.
    pub fn filled(&self, pattern: &str) -> String {
        if !pattern.contains('{') {
            return pattern.to_owned();
        }
        let (series, arch) = (self.compiler.name.series(), &self.target.archs[0]);
        let suffix = if self.compiler.is_pinned {
            format!("-{series}")
        } else {
            String::new()
        };
        let homebrew = if self.target.host.name == "arm64" {
            "/opt/homebrew"
        } else {
            "/usr/local"
        };
        let msys2 = if let Supply::Msys2(msystem) = self.compiler.supply {
            &msystem.packages
        } else {
            ""
        };
        let cross = self.target.cross_prefix();
        let value = |placeholder: &str| match placeholder {
            "v" => series.clone(),
            "v-" => series.replace('.', "-"),
            "-v" => suffix.clone(),
            "version" => self
                .compiler
                .name
                .version
                .as_deref()
                .unwrap_or("latest")
                .to_owned(),
            // A package name has no underscore: `g++-x86-64-linux-gnu`.
            "cross" => cross.unwrap_or_default().replace('_', "-"),
            "cross-" => cross.map_or(String::new(), |prefix| format!("{prefix}-")),
            "gnu" => arch.rust.clone(),
            "gnu-" => arch.rust.replace('_', "-"),
            "host" => self.target.host.rust.clone(),
            "brew" => homebrew.to_owned(),
            "msys2" => msys2.to_owned(),
            "ndk" => arch.android.clone(),
            other => format!("{{{other}}}"),
        };
        let mut pieces = pattern.split('{');
        let start = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(start, |text, piece| match piece.split_once('}') {
            Some((placeholder, rest)) => text + &value(placeholder) + rest,
            None => text + "{" + piece,
        })
    }

    pub fn cc(&self) -> String {
        self.filled(&self.compiler.source.cc)
    }

    /// Early Emscripten takes a Node that has `fetch` for a browser, and then cannot load its own program.
    pub fn launcher(&self) -> Option<String> {
        let compiler = &self.compiler.name;
        let fears_fetch = compiler.family == Family::Emscripten && compiler.is_before("3.1.13");
        let option = if fears_fetch {
            " --no-experimental-fetch"
        } else {
            ""
        };
        Some(self.target.launcher()? + option)
    }

    pub fn cxx(&self) -> String {
        self.filled(&self.compiler.source.cxx)
    }

    /// What the command needs to build for the target. An SDK's path is only known on the runner.
    pub fn flags(&self) -> String {
        let Target { host_os, archs, .. } = self.target;
        match (host_os, self.family()) {
            (_, Family::Emscripten) if self.target.name() == "wasm64" => "-sMEMORY64".to_owned(),
            (_, Family::Gcc | Family::Msvc | Family::Emscripten | Family::Other) => String::new(),
            _ if self.target.is_native() || matches!(self.compiler.supply, Supply::Msys2(_)) => {
                String::new()
            }
            (Os::Linux, _) => self
                .target
                .cross_prefix()
                .map_or(String::new(), |prefix| format!("--target={prefix}")),
            (Os::Macos, _) => archs
                .iter()
                .map(|arch| format!("-arch {}", arch.name))
                .collect::<Vec<_>>()
                .join(" "),
            (Os::Windows, _) => format!("--target={}-pc-windows-msvc", archs[0].rust),
        }
    }

    /// None for a full image's default, which is there already.
    pub fn packages(&self) -> String {
        let source = &self.compiler.source;
        let is_default = matches!(self.compiler.supply, Supply::Image { is_default: true })
            && !self.compiler.is_pinned;
        let comes_with_image = matches!(source.installer, Installer::Apt | Installer::Brew)
            && source.repository.is_empty();
        match self.target.cross_prefix() {
            Some(_) => self.filled(&source.cross),
            None if is_default
                && comes_with_image
                && self.machine.is_full_image()
                && self.target.sdk.is_none() =>
            {
                String::new()
            }
            None => self.filled(&source.packages),
        }
    }

    /// The inputs of the recipe `apt-repository`, or null.
    pub fn repository(&self) -> Value {
        let repository = Repository::named(&self.compiler.source.repository);
        repository.map_or(Value::Null, |repository| {
            repository.inputs(self.machine, &self.compiler.name.series(), "")
        })
    }

    /// Whether it uses Microsoft's headers and libraries.
    pub fn is_microsoft(&self) -> bool {
        self.target.host_os == Os::Windows
            && self.family() != Family::Gcc
            && !matches!(self.compiler.supply, Supply::Msys2(_))
    }

    /// The arguments of `vcvarsall.bat`; none where it is not needed.
    pub fn vcvars(&self) -> String {
        if !self.is_microsoft() {
            return String::new();
        }
        let (host, target) = (&self.target.host.msvc, &self.target.archs[0].msvc);
        let arch = if host == target {
            host.to_owned()
        } else {
            format!("{host}_{target}").replace("x64", "amd64")
        };
        let is_older_toolset = self.family() == Family::Msvc
            && matches!(self.compiler.supply, Supply::Image { is_default: false });
        match self
            .compiler
            .name
            .version
            .as_deref()
            .and_then(VisualStudio::with_major)
            .filter(|_| is_older_toolset)
        {
            Some(release) => format!("{arch} -vcvars_ver={}", release.toolset),
            None => arch,
        }
    }

    /// A preprocessor test that only the promised compiler passes, and only when it builds for the target.
    pub fn check(&self) -> String {
        let promised = &self.compiler.promised;
        let version = promised.parsed_version();
        let is_version = |major_macro: &str, minor_macro: &str| match &version {
            Some(version) => {
                let minor = version
                    .minor()
                    .filter(|_| !minor_macro.is_empty())
                    .map(|minor| format!(" && {minor_macro} == {minor}"));
                format!(
                    "{major_macro} == {}{}",
                    version.major(),
                    minor.unwrap_or_default()
                )
            }
            None => major_macro.to_owned(),
        };
        let is_on_macos = self.target.host_os == Os::Macos;
        let mut test = match self.family() {
            Family::Gcc => is_version("__GNUC__", "__GNUC_MINOR__") + " && !__clang__",
            Family::Clang if is_on_macos => {
                is_version("__clang_major__", "__clang_minor__") + " && !__apple_build_version__"
            }
            Family::Clang | Family::ClangCl => is_version("__clang_major__", "__clang_minor__"),
            Family::AppleClang if version.is_some() => {
                is_version("__clang_major__", "") + " && __apple_build_version__"
            }
            Family::AppleClang => "__apple_build_version__".to_owned(),
            Family::Msvc => match (
                promised.toolset,
                promised
                    .version
                    .as_deref()
                    .and_then(VisualStudio::with_major),
            ) {
                (Some(minor), _) => format!("_MSC_VER == 19{minor:02}"),
                (None, Some(release)) => format!(
                    "_MSC_VER >= 19{:02} && _MSC_VER <= 19{:02}",
                    release.first_minor, release.last_minor
                ),
                (None, None) => "_MSC_VER".to_owned(),
            },
            Family::Icx if version.is_some() => is_version(
                "__INTEL_LLVM_COMPILER / 10000",
                "__INTEL_LLVM_COMPILER / 100 % 100",
            ),
            Family::Icx => "__INTEL_LLVM_COMPILER".to_owned(),
            Family::Nvhpc => is_version("__NVCOMPILER_MAJOR__", "__NVCOMPILER_MINOR__"),
            Family::Emscripten => "__EMSCRIPTEN__".to_owned(),
            Family::Other => "1".to_owned(),
        };
        let may_miss_target =
            !self.target.is_native() || matches!(self.compiler.supply, Supply::Provided);
        match self.target.single() {
            Some(arch) if may_miss_target && self.family() == Family::Msvc => {
                test += &format!(
                    " && _M_{}",
                    if arch.msvc == "x86" {
                        "IX86".to_owned()
                    } else {
                        arch.msvc.to_uppercase()
                    }
                );
            }
            Some(arch) if may_miss_target && !arch.c_macro.is_empty() => {
                test += &format!(" && {}", arch.c_macro)
            }
            _ => {}
        }
        test
    }

    /// A shell pattern for the version that the compiler reports about itself.
    pub fn version_pattern(&self) -> String {
        let promised = &self.compiler.promised;
        match (
            self.family(),
            promised.toolset,
            promised
                .version
                .as_deref()
                .and_then(VisualStudio::with_major),
        ) {
            (_, Some(minor), _) => format!("19{minor:02}"),
            (Family::Msvc, _, Some(release)) => format!(
                "19[{}-{}]?",
                release.first_minor / 10,
                release.last_minor / 10
            ),
            _ => promised
                .major()
                .map_or("*".to_owned(), |major| major.to_string()),
        }
    }

    /// The text of a toolchain file, where CMake must be told the target.
    pub fn toolchain_file(&self) -> String {
        let target = self.target;
        let arch = target.single().unwrap_or(target.host);
        let launcher = self.launcher();
        if target.has_sdk("emscripten") {
            return format!(
                "execute_process(COMMAND em-config EMSCRIPTEN_ROOT OUTPUT_VARIABLE root OUTPUT_STRIP_TRAILING_WHITESPACE)\n\
                 include(${{root}}/cmake/Modules/Platform/Emscripten.cmake)\n\
                 set(CMAKE_CROSSCOMPILING_EMULATOR {})\n",
                launcher.unwrap_or_default()
            );
        }
        if target.has_sdk("android") {
            let abi = arch
                .spellings
                .split(',')
                .find(|name| name.contains("-v"))
                .unwrap_or(&arch.name);
            return format!(
                "set(ANDROID_ABI {abi})\nset(ANDROID_PLATFORM 24)\ninclude($ENV{{ANDROID_NDK_ROOT}}/build/cmake/android.toolchain.cmake)\n"
            );
        }
        // Told a system but no emulator, CMake refuses to run any program, even one that the machine runs by itself.
        if launcher.as_deref() == Some("") || target.is_foreign() {
            return String::new();
        }
        let system = target.sdk.map_or(
            ["Linux", "Darwin", "Windows"][target.host_os as usize],
            |sdk| &sdk.cmake,
        );
        let settings = [
            ("CMAKE_SYSTEM_NAME", system),
            ("CMAKE_SYSTEM_PROCESSOR", target.processor(arch)),
            ("CMAKE_OSX_SYSROOT", target.sdk.map_or("", |sdk| &sdk.xcode)),
            (
                "CMAKE_CROSSCOMPILING_EMULATOR",
                launcher.as_deref().unwrap_or_default(),
            ),
        ];
        settings
            .iter()
            .filter(|(_, value)| !value.is_empty())
            .map(|(name, value)| format!("set({name} {value})\n"))
            .collect()
    }
}
