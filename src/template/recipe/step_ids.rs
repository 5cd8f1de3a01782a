//! Keeps step ids unique in a job that uses a recipe more than once.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::plain_step::with_nested;
use crate::ordered::IndexSet;
use crate::syntax::tree::Node;

/// A step's id as its recipe knows it, and as the job has it.
pub type Renaming = (Rc<str>, Rc<str>);

/// Each in lower case, with the last number that was tried after it.
pub struct TakenIds(FxHashMap<String, usize>);

impl TakenIds {
    pub fn of(steps: &[Node]) -> Self {
        Self(
            with_nested(steps)
                .into_iter()
                .filter_map(id_of)
                .map(|id| (id.to_ascii_lowercase(), 1))
                .collect(),
        )
    }

    /// The id itself if it is free, or else the first of `ID-2`, `ID-3` and so on that is.
    pub fn claim(&mut self, wish: &str) -> Rc<str> {
        let mut id = wish.to_owned();
        while self.0.contains_key(&id.to_ascii_lowercase()) {
            let number = self.0.entry(wish.to_ascii_lowercase()).or_insert(1);
            *number += 1;
            id = format!("{wish}-{number}");
        }
        self.0.insert(id.to_ascii_lowercase(), 1);
        id.into()
    }

    /// The free ones go first, so that none of them is displaced by a number. An id that a recipe has twice, on
    /// steps for different cells, is claimed once.
    pub fn claim_all(&mut self, ids: IndexSet<Rc<str>>) -> Vec<Renaming> {
        let (taken, free): (Vec<_>, Vec<_>) = ids
            .into_iter()
            .partition(|id| self.0.contains_key(&id.to_ascii_lowercase()));
        free.into_iter()
            .chain(taken)
            .map(|id| (id.clone(), self.claim(&id)))
            .collect()
    }
}

pub fn id_of(step: &Node) -> Option<Rc<str>> {
    Some(step.get("id")?.to_text().into())
}
