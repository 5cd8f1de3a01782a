//! What is worth knowing of a script, worked out once however many steps have it.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::purpose::Purpose;
use super::script::{self, Command, Word};
use crate::limits;

/// With one of these in a script, a harmless program can do as much as any other.
const SIGNS_OF_OWN_TOOLS: [&str; 8] = [
    "/etc/apt",
    "GITHUB_PATH",
    "$PATH",
    "${PATH",
    "env:PATH",
    ".deb",
    "build-dep",
    "alias ",
];

pub struct ScriptFacts {
    pub commands: Vec<(Command, Purpose)>,
    /// Whether it may bring tools that the image lacks, whatever its commands are.
    pub may_bring_tools: bool,
    /// Whether a word of it may be a variable that it sets.
    pub assigns: bool,
}

/// Those that have been read.
#[derive(Default)]
pub struct Scripts(RefCell<FxHashMap<Rc<str>, Rc<ScriptFacts>>>);

impl Scripts {
    pub fn facts(&self, script: &Rc<str>) -> Rc<ScriptFacts> {
        let read = || Rc::new(ScriptFacts::new(script));
        self.0
            .borrow_mut()
            .entry(script.clone())
            .or_insert_with(read)
            .clone()
    }
}

impl ScriptFacts {
    fn new(script: &str) -> Self {
        let mut commands = script::commands(script);
        let is_cut = commands.len() > limits::SCRIPT_COMMANDS;
        commands.truncate(limits::SCRIPT_COMMANDS);
        let may_assign = |word: &Word| {
            !word.starts_with('-')
                && (word.contains(['=', '<'])
                    || word.starts_with("$env:")
                    || !word.contains(char::is_lowercase))
        };
        let with_purpose = |command: Command| {
            let purpose = Purpose::of(&command);
            (command, purpose)
        };
        Self {
            may_bring_tools: is_cut || SIGNS_OF_OWN_TOOLS.iter().any(|sign| script.contains(sign)),
            assigns: commands
                .iter()
                .flat_map(|command| &command.words)
                .any(may_assign),
            commands: commands.into_iter().map(with_purpose).collect(),
        }
    }
}
