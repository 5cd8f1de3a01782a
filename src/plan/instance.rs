//! One job of a template, for one cell.

use std::rc::Rc;

use crate::catalogue::runner::Runner;
use crate::matrix::Cell;

/// When sampling leaves an instance out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Skipped {
    /// On these events; so never, if there are none.
    On(Vec<Rc<str>>),
    Always,
}

impl Skipped {
    /// Skipped only when both are.
    pub fn within(&self, other: &Self) -> Self {
        match (self, other) {
            (Self::Always, both) | (both, Self::Always) => both.clone(),
            (Self::On(events), Self::On(others)) => Self::On(
                events
                    .iter()
                    .filter(|event| others.contains(event))
                    .cloned()
                    .collect(),
            ),
        }
    }
}

/// One job for one cell. A job with no matrix of ours has a single instance.
pub struct Instance {
    pub cell: Rc<Cell>,
    /// What `runs-on` selects, where that is known.
    pub runner: Option<Rc<Runner>>,
    pub skipped: Skipped,
    /// Whether the cell alone makes the job's `if` false. Such an instance needs no partner.
    pub is_switched_off: bool,
    /// For each of the job's needs, the instances that it waits for: `None` for all, and an empty list if finding them
    /// failed. Empty without `match`.
    pub partners: Vec<Option<Rc<[usize]>>>,
    pub has_mistake: bool,
}

impl Instance {
    /// Whether sampling skips it on some event.
    pub fn is_skippable(&self) -> bool {
        self.skipped != Skipped::On(Vec::new())
    }
}
