//! What a command is for, as far as its own words tell.

use super::script::{Command, Word};
use super::tool_names::compiler_command;

/// These bring no compiler and no source of packages, beyond what their words name. Anything else may.
#[rustfmt::skip]
const HARMLESS_PROGRAMS: [&str; 33] = [
    "", "[", "[[", "apt", "apt-get", "brew", "cat", "cd", "cmake", "ctest", "date", "df", "echo", "exit", "free", "git",
    "ls", "lscpu", "mkdir", "ninja", "nproc", "pip", "pip3", "printf", "pwd", "rm", "set", "sleep", "test", "touch",
    "true", "uname", "which",
];
/// With one of these in its target, `make` may compile nothing.
const CHORES: [&str; 8] = [
    "--version",
    "clean",
    "doc",
    "format",
    "fmt",
    "lint",
    "style",
    "tidy",
];
/// With one of these, CMake or Meson may take the compiler from a file, or from Xcode.
const OWN_CHOICES: [&str; 7] = [
    "--preset",
    "--toolchain",
    "-DCMAKE_TOOLCHAIN_FILE",
    "-GXcode",
    "Xcode",
    "--native-file",
    "--cross-file",
];

#[derive(Clone, Copy)]
pub struct Purpose {
    pub is_harmless: bool,
    /// Whether its program is a compiler, or a variable that may hold one.
    pub may_compile: bool,
    /// Whether it is a build tool, which takes its compilers and flags from variables.
    pub builds: bool,
    /// For a build tool: whether nothing may overrule those variables, but for CMake's own definitions.
    pub heeds_variables: bool,
    /// Whether it may define CMake's compilers, their flags or their standard.
    pub defines_toolchain: bool,
    /// Where the packages start among its arguments, if it asks apt for some.
    pub apt_packages: Option<usize>,
}

impl Purpose {
    pub fn of(command: &Command) -> Self {
        let (program, arguments) = (command.program(), command.arguments());
        let starts_with_any = |starts: &[&str]| {
            arguments
                .first()
                .is_some_and(|first| starts.iter().any(|start| first.starts_with(start)))
        };
        let is_compiler = compiler_command(program).is_some();
        let may_choose = |word: &Word| {
            // A word that only the runner can fill in may name a compiler too, unless it is plainly a folder.
            let is_unknown =
                word.starts_with('$') && !word.to_ascii_lowercase().contains("workspace");
            is_unknown
                || OWN_CHOICES.iter().any(|start| word.starts_with(start))
                || (program == "cmake" && word.starts_with("-C"))
        };
        let builds = match program {
            "cmake" => !starts_with_any(&["--build", "--install", "--version", "-E", "-P"]),
            "make" => !arguments
                .iter()
                .any(|word| !word.contains('=') && CHORES.iter().any(|chore| word.contains(chore))),
            "meson" => starts_with_any(&["setup"]),
            _ => program.ends_with("/configure"),
        };
        let is_toolchain = |name: &str| {
            [
                "CMAKE_C_",
                "CMAKE_CXX_COMPILER",
                "CMAKE_CXX_FLAGS",
                "CMAKE_CXX_STANDARD",
            ]
            .iter()
            .any(|start| name.starts_with(start))
        };
        Self {
            is_harmless: is_compiler || HARMLESS_PROGRAMS.contains(&program),
            may_compile: is_compiler || program.contains('$'),
            builds,
            heeds_variables: builds && !arguments.iter().any(may_choose),
            defines_toolchain: builds
                && arguments
                    .iter()
                    .any(|word| is_toolchain(word.trim_start_matches("-D"))),
            apt_packages: arguments
                .iter()
                .position(|word| matches!(program, "apt" | "apt-get") && word == "install")
                .map(|position| position + 1),
        }
    }
}
