//! What is worth knowing of a step as a whole, worked out once however many jobs share it.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use rustc_hash::FxHasher;

use super::purpose::Purpose;
use super::script::Command;
use super::script_facts::{ScriptFacts, Scripts};
use crate::catalogue::table::fits;
use crate::expr::{Context, Expr, Uses};
use crate::syntax::tree::{Node, Value};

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
const HARMLESS_ACTIONS: &str = "actions/checkout,actions/cache*,actions/*-artifact,actions/setup-*,github/codeql-action/*,\
    hendrikmuhs/ccache-action,mozilla-actions/sccache-action,step-security/harden-runner,lukka/get-cmake,\
    jwlawson/actions-setup-cmake,seanmiddleditch/gha-setup-ninja,ashutoshvarma/setup-ninja,dtolnay/rust-toolchain,\
    Swatinem/rust-cache";

pub struct StepFacts {
    /// `None` also for a built-in recipe's step: the catalogue has judged those.
    script: Option<Rc<ScriptFacts>>,
    /// Whether it runs for its cell, on some event at least, and must succeed.
    pub is_sure: bool,
    /// Whether the step as a whole may bring tools that the image lacks. Its commands may too.
    pub may_bring_tools: bool,
    /// Whether a word of its script may be a variable that it sets.
    pub assigns: bool,
    /// Whether it sets variables for later steps.
    pub exports: bool,
    /// Equal for steps that differ only in name.
    pub fingerprint: u64,
    /// Of its action's name, before the `@`.
    pub action_length: usize,
}

impl StepFacts {
    /// `step` has all its keys, and `built_in` names the built-in recipe that it came from.
    pub fn new(step: &Node, condition: &Expr, built_in: Option<&str>, scripts: &Scripts) -> Self {
        let text = |key: &str| step.get(key).and_then(|node| node.as_str());
        let (script, action) = (
            text("run"),
            without_version(text("uses").unwrap_or_default()),
        );
        let read = match step.get("run").map(|node| &node.value) {
            Some(Value::Text(script)) if built_in.is_none() => Some(scripts.facts(script)),
            _ => None,
        };
        let may_bring_tools = match &read {
            Some(script) => script.may_bring_tools,
            None => {
                built_in != Some("container-basics")
                    && (action.is_empty() || !fits(HARMLESS_ACTIONS, action))
            }
        };
        let may_fail = step
            .get("continue-on-error")
            .is_some_and(|value| !value.is_empty_text() && value.to_text() != "false");
        let mut hasher = FxHasher::default();
        for entry in step
            .as_map()
            .into_iter()
            .flat_map(|keys| keys.iter())
            .filter(|entry| &*entry.key != "name")
        {
            hash_with_keys(&entry.key, &entry.node, &mut hasher);
        }
        Self {
            is_sure: *condition != Expr::literal(false)
                && condition.uses().within(SAME_IN_EVERY_JOB)
                && !may_fail,
            may_bring_tools,
            assigns: read.as_ref().is_some_and(|script| script.assigns),
            exports: script.is_some_and(|script| script.contains("GITHUB_ENV")),
            fingerprint: hasher.finish(),
            action_length: action.len(),
            script: read,
        }
    }

    pub fn commands(&self) -> &[(Command, Purpose)] {
        self.script.as_ref().map_or(&[], |script| &script.commands)
    }
}

pub fn without_version(uses: &str) -> &str {
    &uses[..uses
        .bytes()
        .position(|byte| byte == b'@')
        .unwrap_or(uses.len())]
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
