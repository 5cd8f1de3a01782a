//! One combination of values, ready to become a job.

use std::rc::Rc;

use crate::catalogue::Resolution;
use crate::config::Rule;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::tree::{Entry, Map, same_text};

#[derive(Clone, Debug)]
pub struct Cell {
    /// In the order of the product, followed by the `include` entries.
    pub position: usize,
    /// The identity first.
    pub values: Rc<Map>,
    pub identity_length: usize,
    /// Which identity values the cell's `name` stands for in its id.
    pub(super) named: Option<Rc<[bool]>>,
    pub resolution: Rc<Resolution>,
    /// The keys that rules wrote, in order.
    pub written_by: Vec<(Rc<str>, Rc<Rule>)>,
    /// Unique in its matrix.
    pub id: Rc<str>,
    pub is_sampled: bool,
    /// Whether a value may hold a `${{ }}`. Few do, and the rest take shorter paths.
    pub has_expressions: bool,
}

impl Cell {
    /// For a job that has no matrix of ours.
    pub fn without_values(id: Rc<str>, resolution: Rc<Resolution>) -> Self {
        Self {
            position: 0,
            values: Rc::default(),
            identity_length: 0,
            named: None,
            resolution,
            written_by: Vec::new(),
            id,
            is_sampled: true,
            has_expressions: false,
        }
    }

    pub fn placed(&self, resolution: Rc<Resolution>) -> Self {
        Self { resolution, ..self.clone() }
    }

    /// The row and axis values, which alone make ids and check names.
    pub fn identity(&self) -> &[Entry] {
        &self.values.0[..self.identity_length]
    }

    pub fn describe(&self) -> String {
        describe(self.identity())
    }

    /// The rules that wrote a key.
    pub fn rules_for<'a>(&'a self, key: &'a str) -> impl Iterator<Item = &'a Rc<Rule>> {
        self.written_by.iter().filter(move |(own, _)| same_text(own, key)).map(|(_, rule)| rule)
    }

    pub fn report(&self, fault: Diagnostic, diagnostics: &mut Diagnostics) {
        diagnostics.push_for_cell(fault, self.position, || (self.identity_length > 0).then(|| self.describe()));
    }
}

/// `(os=ubuntu, config=Debug)`.
pub(super) fn describe(values: &[Entry]) -> String {
    let pairs: Vec<String> = values.iter().map(|entry| format!("{}={}", entry.key, entry.node.display())).collect();
    format!("({})", pairs.join(", "))
}
