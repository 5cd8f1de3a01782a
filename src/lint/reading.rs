//! What the rules need to know of a step, worked out once however many jobs share it.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHasher};

use super::script::{self, Command};
use super::tool_names::compiler_command;
use crate::catalogue::table::fits;
use crate::expr::{Context, Expr, Uses};
use crate::syntax::source::Sources;
use crate::syntax::tree::Value;
use crate::workflow::step::{RecipeName, Step, StepParts};

/// What has one value in all the jobs of a run.
pub const SAME_IN_EVERY_JOB: Uses = Uses::of(&[
    Context::Github,
    Context::Inputs,
    Context::Vars,
    Context::Needs,
])
.and(Uses::EXPRESSION)
.and(Uses::STATUS);

/// These bring no compiler and no source of packages. Anything else may.
const HARMLESS_ACTIONS: &str = "actions/checkout,actions/cache*,actions/setup-*,actions/*-artifact,github/codeql-action/*,\
    hendrikmuhs/ccache-action,mozilla-actions/sccache-action,step-security/harden-runner,lukka/get-cmake,\
    jwlawson/actions-setup-cmake,seanmiddleditch/gha-setup-ninja,ashutoshvarma/setup-ninja,dtolnay/rust-toolchain,\
    Swatinem/rust-cache";
#[rustfmt::skip]
const HARMLESS_PROGRAMS: [&str; 33] = [ "", "[", "[[", "apt", "apt-get", "brew", "cat", "cd", "cmake", "ctest", "date", "df", "echo", "exit", "free", "git", "ls",
    "lscpu", "mkdir", "ninja", "nproc", "pip", "pip3", "printf", "pwd", "rm", "set", "sleep", "test", "touch", "true",
    "uname", "which",
];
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

pub struct StepReading {
    pub step: Step,
    /// None for a built-in recipe's step: the catalogue has judged those.
    pub commands: Vec<Command>,
    /// Whether it runs for its cell, on some event at least, and must succeed.
    pub is_sure: bool,
    /// Whether the step as a whole may bring tools that the image lacks. Its commands may too.
    pub may_bring_tools: bool,
    /// Whether it sets variables for later steps.
    pub exports: bool,
    /// Equal for steps that differ only in name.
    pub fingerprint: u64,
}

/// By the address of the step, which its reading keeps alive.
#[derive(Default)]
pub struct Readings(FxHashMap<*const StepParts, Rc<StepReading>>);

impl Readings {
    pub fn of(&mut self, step: &Step) -> Rc<StepReading> {
        self.0
            .entry(&raw const **step)
            .or_insert_with(|| Rc::new(StepReading::new(step)))
            .clone()
    }
}

impl StepReading {
    fn new(step: &Step) -> Self {
        let script = step.script().and_then(|script| script.as_str());
        let is_built_in = matches!(step.recipe, Some(RecipeName::BuiltIn(_)));

        let readable = script.filter(|_| !is_built_in);
        let may_bring_tools = match readable {
            Some(script) => SIGNS_OF_OWN_TOOLS.iter().any(|sign| script.contains(sign)),
            None => {
                !step.is_from_built_in("container-basics")
                    && !fits(HARMLESS_ACTIONS, action_name(step))
            }
        };
        let condition = &step.condition.expr;
        let mut hasher = FxHasher::default();
        for entry in step
            .node
            .as_map()
            .into_iter()
            .flat_map(|keys| keys.iter())
            .filter(|entry| &*entry.key != "name")
        {
            hash_with_keys(&entry.key, &entry.node, &mut hasher);
        }
        Self {
            step: step.clone(),
            commands: readable.map(script::commands).unwrap_or_default(),
            is_sure: *condition != Expr::literal(false)
                && condition.uses().within(SAME_IN_EVERY_JOB)
                && !may_fail(step.node.get("continue-on-error").map(|node| &node.value)),
            may_bring_tools,
            exports: script.is_some_and(|script| script.contains("GITHUB_ENV")),
            fingerprint: hasher.finish(),
        }
    }

    /// Empty for an action.
    pub fn script(&self) -> &str {
        self.step
            .script()
            .and_then(|script| script.as_str())
            .unwrap_or_default()
    }

    pub fn uses(&self, action: &str) -> bool {
        action_name(&self.step).eq_ignore_ascii_case(action)
    }
}

/// Without its version. Empty for a script.
pub fn action_name(step: &Step) -> &str {
    let uses = step
        .uses()
        .and_then(|uses| uses.as_str())
        .unwrap_or_default();
    uses.split('@').next().unwrap_or_default()
}

/// Its major version, from its tag or else from the comment after its commit.
pub fn action_version(step: &Step, sources: &Sources) -> Option<u32> {
    let uses = step.uses()?;
    let major = |text: &str| {
        text.split(|char: char| !char.is_ascii_digit())
            .next()?
            .parse()
            .ok()
    };
    let comment = || {
        sources
            .get(uses.span.file())?
            .comment_after(uses.span.end())
    };
    match uses.as_str()?.split_once("@v") {
        Some((_, tag)) => major(tag),
        None => comment()?.split('v').skip(1).find_map(major),
    }
}

/// The first versions of the checkout and of the artifact actions are part of the runner itself.
pub fn is_past_version_one(step: &Step, sources: &Sources) -> bool {
    action_version(step, sources).is_some_and(|version| version > 1)
}

pub fn is_harmless(command: &Command) -> bool {
    HARMLESS_PROGRAMS.contains(&command.program()) || compiler_command(command.program()).is_some()
}

fn may_fail(continue_on_error: Option<&Value>) -> bool {
    continue_on_error.is_some_and(|value| !value.is_empty_text() && value.to_text() != "false")
}

/// A value's own hash leaves the keys of its tables out.
pub fn hash_with_keys(key: &str, value: &Value, hasher: &mut FxHasher) {
    key.hash(hasher);
    match value.as_map() {
        Some(map) => map
            .iter()
            .for_each(|entry| hash_with_keys(&entry.key, &entry.node, hasher)),
        None => value.hash(hasher),
    }
}

/// One of the repository's own. If it is composite, it can read `matrix` without being given it.
pub fn is_local_action(name: &str) -> bool {
    name.starts_with("./") || name.starts_with("$/") || name.contains("/.github/")
}
