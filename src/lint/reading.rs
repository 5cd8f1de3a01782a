//! A step, together with what has been read of it.

use std::ops::Deref;

use crate::syntax::source::Sources;
use crate::workflow::reading::facts::{StepFacts, without_version};
use crate::workflow::reading::script_facts::Scripts;
use crate::workflow::step::Step;

pub struct StepReading<'a> {
    pub step: &'a Step,
    facts: &'a StepFacts,
}

impl<'a> StepReading<'a> {
    pub fn of(step: &'a Step, scripts: &Scripts) -> Self {
        Self {
            step,
            facts: step.facts(scripts),
        }
    }

    /// Empty for an action.
    pub fn script(&self) -> &'a str {
        self.step
            .script()
            .and_then(|script| script.as_str())
            .unwrap_or_default()
    }

    pub fn uses(&self, action: &str) -> bool {
        self.action_length == action.len() && action_name(self.step).eq_ignore_ascii_case(action)
    }
}

impl Deref for StepReading<'_> {
    type Target = StepFacts;

    fn deref(&self) -> &StepFacts {
        self.facts
    }
}

/// Without its version. Empty for a script.
pub fn action_name(step: &Step) -> &str {
    let uses = step
        .uses()
        .and_then(|uses| uses.as_str())
        .unwrap_or_default();
    without_version(uses)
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
    match uses.as_str()?[action_name(step).len()..].strip_prefix("@v") {
        Some(tag) => major(tag),
        None => comment()?.split('v').skip(1).find_map(major),
    }
}

/// The first versions of the checkout and of the artifact actions are part of the runner itself.
pub fn is_past_version_one(step: &Step, sources: &Sources) -> bool {
    action_version(step, sources).is_some_and(|version| version > 1)
}

/// One of the repository's own. If it is composite, it can read `matrix` without being given it.
pub fn is_local_action(name: &str) -> bool {
    name.starts_with("./") || name.starts_with("$/") || name.contains("/.github/")
}
