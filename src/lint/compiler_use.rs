//! Which compiler each command of a job surely runs.

use super::invocation::{Given, Invocation, Variable, variable_read};
use super::subject::Subject;
use super::tool_names::compiler_command;
use crate::catalogue::request::Request;
use crate::catalogue::standard::Language;

/// How builds are told of one language's compiler.
pub struct Spellings {
    pub language: Language,
    variable: &'static str,
    cmake_variable: &'static str,
    pub flags: &'static str,
    pub cmake_flags: &'static str,
}

const LANGUAGES: [Spellings; 2] = [
    Spellings {
        language: Language::Cxx,
        variable: "CXX",
        cmake_variable: "CMAKE_CXX_COMPILER",
        flags: "CXXFLAGS",
        cmake_flags: "CMAKE_CXX_FLAGS",
    },
    Spellings {
        language: Language::C,
        variable: "CC",
        cmake_variable: "CMAKE_C_COMPILER",
        flags: "CFLAGS",
        cmake_flags: "CMAKE_C_FLAGS",
    },
];
/// With one of these, CMake may take its compiler from a file.
const CMAKE_FILES: [&str; 6] = [
    "--preset",
    "--toolchain",
    "-DCMAKE_TOOLCHAIN_FILE",
    "-C",
    "-GXcode",
    "Xcode",
];

pub struct CompilerUse<'a> {
    pub invocation: Invocation<'a>,
    pub compiler: Request,
    /// The command as the job names it. `None` for the one that the recipe `compiler` selects.
    pub named: Option<Given<'a>>,
    /// For a build tool: the language that it uses this compiler for. `None` if the compiler is the program itself.
    pub through: Option<&'static Spellings>,
}

pub fn compiler_uses<'a>(
    subject: &Subject,
    invocations: &[Invocation<'a>],
) -> Vec<CompilerUse<'a>> {
    let mut uses = Vec::new();
    for &invocation in invocations.iter().filter(|invocation| invocation.is_sure()) {
        let mut add = |choice: Variable<'a>, through: Option<&'static Spellings>| {
            let (compiler, named) = match choice {
                Variable::Known(given) => (
                    given
                        .text
                        .split(' ')
                        .find(|word| !word.ends_with("ccache"))
                        .and_then(compiler_command),
                    Some(given),
                ),
                Variable::FromRecipe => (
                    subject
                        .job
                        .platform
                        .and_then(|platform| Some(platform.compiler.as_ref().ok()?.name.clone())),
                    None,
                ),
                Variable::Unset | Variable::Unknown => return,
            };
            uses.extend(compiler.map(|compiler| CompilerUse {
                invocation,
                compiler,
                named,
                through,
            }));
        };
        let written = |word: &'a str| match variable_read(word) {
            Some((name, "")) if invocation.command.setting(name).is_none() => {
                invocation.variable(name)
            }
            _ => invocation
                .word(word)
                .map_or(Variable::Unknown, Variable::Known),
        };
        if !invocation.builds() {
            add(written(invocation.command.program()), None);
            continue;
        }
        // A word that only the runner can fill in may name a compiler too.
        let may_choose = |word: &'a String| {
            let is_cmake_file = invocation.command.program() == "cmake"
                && CMAKE_FILES.iter().any(|start| word.starts_with(start));
            is_cmake_file
                || word.starts_with("--native-file")
                || word.starts_with("--cross-file")
                || (word.starts_with('$')
                    && !word.contains("WORKSPACE")
                    && !word.contains("workspace"))
        };
        let heeds_variables = !invocation.command.arguments().iter().any(may_choose);
        for spellings in &LANGUAGES {
            match invocation.definition(spellings.cmake_variable) {
                Some(value) => add(written(value), Some(spellings)),
                None if heeds_variables => {
                    add(invocation.variable(spellings.variable), Some(spellings))
                }
                None => {}
            }
        }
    }
    uses
}
