//! Which compiler each command of a job surely runs.

use super::invocation::{Given, Invocation, Variable, variable_read};
use super::subject::Subject;
use crate::catalogue::request::Request;
use crate::catalogue::standard::Language;
use crate::workflow::reading::tool_names::compiler_command;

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
                        .split_ascii_whitespace()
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
        if invocation.purpose.may_compile {
            add(written(invocation.command.program()), None);
        }
        for spellings in LANGUAGES.iter().filter(|_| invocation.purpose.builds) {
            match invocation.definition(spellings.cmake_variable) {
                Some(value) => add(written(value), Some(spellings)),
                None if invocation.purpose.heeds_variables => {
                    add(invocation.variable(spellings.variable), Some(spellings))
                }
                None => {}
            }
        }
    }
    uses
}
