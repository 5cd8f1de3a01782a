//! What a repository's build files say about it.

use crate::catalogue::standard::{Language, Standard};
use crate::project::files::Files;
use crate::syntax::source::FileId;
use crate::syntax::toml;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BuildSystem {
    CMake,
    Meson,
    Cargo,
    Make,
    Other,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cuda {
    Unused,
    /// The project builds without it too.
    Optional,
    Required,
}

pub struct Survey {
    pub system: BuildSystem,
    pub language: Language,
    /// The standard that the project asks for.
    pub standard: Option<Standard>,
    /// Whether it sets that in a way that no option overrides.
    pub fixes_standard: bool,
    /// Whether it sets that unless an option does.
    pub has_default_standard: bool,
    pub cuda: Cuda,
    /// The CMake option that turns optional CUDA on.
    pub cuda_option: Option<String>,
    pub uses_opencl: bool,
    /// For CMake, whether it may have tests.
    pub has_tests: bool,
    /// The Makefile's target that runs them.
    pub test_target: Option<&'static str>,
    pub rust_version: Option<String>,
}

/// The first file that marks each, and other files that are worth reading.
const SYSTEMS: [(BuildSystem, &[&str]); 6] = [
    (
        BuildSystem::CMake,
        &["CMakeLists.txt", "src/CMakeLists.txt", "lib/CMakeLists.txt"],
    ),
    (BuildSystem::Meson, &["meson.build", "src/meson.build"]),
    (BuildSystem::Cargo, &["Cargo.toml"]),
    (BuildSystem::Make, &["GNUmakefile"]),
    (BuildSystem::Make, &["Makefile"]),
    (BuildSystem::Make, &["makefile"]),
];

/// `NAME(WORDS)` in CMake or Meson.
struct Call<'a> {
    name: String,
    words: Vec<&'a str>,
    /// The words of the `if`s around it.
    conditions: Vec<&'a str>,
}

impl Call<'_> {
    fn has(&self, word: &str) -> bool {
        self.words
            .iter()
            .any(|other| other.eq_ignore_ascii_case(word))
    }
}

pub fn survey(files: &dyn Files) -> Survey {
    let found = SYSTEMS
        .iter()
        .find(|(_, paths)| !matches!(files.read(paths[0]), Ok(None)));
    let (system, paths) = found.copied().unwrap_or((BuildSystem::Other, &[]));
    let texts: Vec<String> = paths
        .iter()
        .filter_map(|path| Some(files.source(path).ok()??.text))
        .collect();
    let lines = texts.iter().flat_map(|text| text.lines());
    let code: String = lines
        .flat_map(|line| [line.split('#').next().unwrap_or_default(), "\n"])
        .collect();
    let mut survey = Survey {
        system,
        language: Language::Cxx,
        standard: None,
        fixes_standard: false,
        has_default_standard: false,
        cuda: Cuda::Unused,
        cuda_option: None,
        uses_opencl: false,
        has_tests: false,
        test_target: None,
        rust_version: None,
    };
    match system {
        BuildSystem::CMake | BuildSystem::Meson => survey.read_calls(&calls(&code)),
        BuildSystem::Cargo => survey.read_manifest(texts.first().map_or("", String::as_str)),
        BuildSystem::Make => survey.read_makefile(&code),
        BuildSystem::Other => {}
    }
    survey
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|char: char| !char.is_alphanumeric() && !"_+=-.".contains(char))
        .filter(|word| !word.is_empty())
}

fn calls(code: &str) -> Vec<Call<'_>> {
    let (mut calls, mut open): (_, Vec<Vec<&str>>) = (Vec::new(), Vec::new());
    for (start, _) in code.match_indices('(') {
        let name = code[..start]
            .trim_end_matches(' ')
            .rsplit(|char: char| !char.is_alphanumeric() && char != '_')
            .next()
            .unwrap_or_default()
            .to_ascii_lowercase();
        let inside = code[start + 1..]
            .split(['(', ')'])
            .next()
            .unwrap_or_default();
        match name.as_str() {
            "if" => open.push(words(inside).collect()),
            "endif" => _ = open.pop(),
            _ => calls.push(Call {
                name,
                words: words(inside).collect(),
                conditions: open.last().cloned().unwrap_or_default(),
            }),
        }
    }
    calls
}

impl Survey {
    fn read_calls(&mut self, calls: &[Call]) {
        let named = |names: &'static [&str]| {
            calls
                .iter()
                .filter(move |call| names.contains(&call.name.as_str()))
        };
        let languages = || named(&["project", "enable_language", "add_languages"]);
        if languages().any(|call| {
            call.words
                .iter()
                .skip(usize::from(call.name == "project"))
                .any(|word| word.eq_ignore_ascii_case("c"))
        }) && !languages().any(|call| call.has("cxx") || call.has("cpp"))
        {
            self.language = Language::C;
        }
        self.has_tests = named(&["enable_testing", "add_test"]).next().is_some()
            || named(&["include"]).any(|call| call.has("ctest"));
        let lookups = || named(&["find_package", "dependency"]);
        self.uses_opencl = lookups().any(|call| call.has("opencl") || call.has("openclheaders"));

        let names_cuda = |call: &&Call| {
            call.words
                .iter()
                .skip(usize::from(call.name == "project"))
                .any(|word| ["cuda", "cudatoolkit"].contains(&&*word.to_ascii_lowercase()))
        };
        for call in languages()
            .chain(lookups())
            .chain(named(&["check_language"]))
            .filter(names_cuda)
        {
            let may_fail = match call.name.as_str() {
                "check_language" => true,
                "find_package" => !call.has("required"),
                // Meson's `required: false`, or a feature option.
                _ => call.has("required") && !call.has("true"),
            };
            if call.conditions.is_empty() && !may_fail {
                self.cuda = Cuda::Required;
            } else if self.cuda == Cuda::Unused {
                self.cuda = Cuda::Optional;
            }
            let is_option =
                |word: &&&str| named(&["option"]).any(|option| option.words.first() == Some(word));
            self.cuda_option = self.cuda_option.take().or(call
                .conditions
                .iter()
                .find(is_option)
                .map(|option| (*option).to_owned()));
        }

        let (variable, feature, option, prefix) = match self.language {
            Language::Cxx => ("CMAKE_CXX_STANDARD", "cxx_std_", "cpp_std=", "c++"),
            Language::C => ("CMAKE_C_STANDARD", "c_std_", "c_std=", "c"),
        };
        let setting = named(&["set"]).find(|call| call.words.first() == Some(&variable));
        self.fixes_standard =
            setting.is_some_and(|call| call.conditions.is_empty() && !call.has("cache"));
        self.has_default_standard = setting.is_some() && !self.fixes_standard;
        let all_words = || calls.iter().flat_map(|call| &call.words);
        let number = setting
            .and_then(|call| call.words.get(1).copied())
            .or_else(|| all_words().find_map(|word| word.strip_prefix(feature)));
        let of_meson = || Standard::parse(all_words().find_map(|word| word.strip_prefix(option))?);
        self.standard = number
            .and_then(|number| Standard::parse(&format!("{prefix}{number}")))
            .or_else(of_meson);
    }

    fn read_makefile(&mut self, code: &str) {
        let has = |wanted: &[&str]| {
            words(code).any(|word| wanted.iter().any(|ending| word.ends_with(ending)))
        };
        if !has(&["CXX", "CXXFLAGS", "g++", ".cpp", ".cc"]) && has(&["CC", "CFLAGS", ".c"]) {
            self.language = Language::C;
        }
        self.cuda = if has(&["nvcc"]) {
            Cuda::Required
        } else {
            Cuda::Unused
        };
        self.uses_opencl = has(&["OpenCL"]);
        let is_target = |name: &&str| {
            code.lines().any(|line| {
                line.split_once(':').is_some_and(|(targets, rest)| {
                    !line.starts_with('\t')
                        && !rest.starts_with('=')
                        && targets.split(' ').any(|target| target == *name)
                })
            })
        };
        self.test_target = ["test", "check"].into_iter().find(is_target);
        self.standard = words(code)
            .find_map(|word| Standard::parse(word.split_once("-std=")?.1))
            .filter(|standard| standard.language == self.language);
    }

    fn read_manifest(&mut self, text: &str) {
        let manifest = toml::read::read(text, FileId::NONE).unwrap_or_default();
        let owners = || {
            [
                manifest.get("package"),
                manifest
                    .get("workspace")
                    .and_then(|workspace| workspace.get("package")),
            ]
            .into_iter()
            .flatten()
        };
        let version = owners().find_map(|package| package.get("rust-version")?.as_str());
        self.rust_version = version
            .filter(|version| crate::expr::Version::parse(version).is_some())
            .map(str::to_owned);
        let dependency = |names: &[&str]| {
            names
                .iter()
                .find_map(|name| manifest.get("dependencies")?.get(name))
        };
        self.uses_opencl = dependency(&["ocl", "opencl3", "cl3"]).is_some();
        self.cuda = match dependency(&["cudarc", "cust"]) {
            Some(entry) if entry.get("optional").is_some() => Cuda::Optional,
            Some(_) => Cuda::Required,
            None => Cuda::Unused,
        };
    }
}
