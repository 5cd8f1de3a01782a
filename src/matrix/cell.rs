//! One combination of values, ready to become a job.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::rc::Rc;

use super::ends::Ends;
use super::product::Combination;
use crate::catalogue::lookup::Catalogue;
use crate::catalogue::platform::{Failure, Resolution};
use crate::catalogue::refusal::FailureKind;
use crate::config::{Rule, keys};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::syntax::caseless::same_text;
use crate::syntax::tree::{Entry, Map};

#[derive(Clone)]
pub struct Cell {
    /// In the order of the product, followed by the `include` entries.
    pub position: usize,
    /// The identity first.
    pub values: Rc<Map>,
    pub identity_length: usize,
    /// Which identity values the cell's `name` stands for in its id.
    pub(super) named: Option<Rc<[bool]>>,
    catalogue: Rc<Catalogue>,
    /// Many projects never read a fact, so this waits until one is.
    resolution: OnceCell<Rc<Resolution>>,
    /// Those of its matrix.
    pub ends: Option<Rc<Ends>>,
    /// What a job adds to the values to say where it runs.
    placement: Option<Rc<[Entry]>>,
    /// The keys that rules wrote, in order.
    pub written_by: Vec<(Rc<str>, Rc<Rule>)>,
    /// Unique in its matrix.
    pub id: Rc<str>,
    pub is_sampled: bool,
    /// Whether a value may hold a `${{ }}`. Few do, and the rest take shorter paths.
    pub has_expressions: bool,
}

impl Cell {
    pub fn new(
        position: usize,
        combination: Combination,
        id: Rc<str>,
        catalogue: &Rc<Catalogue>,
    ) -> Self {
        Self {
            position,
            values: Rc::new(combination.values),
            identity_length: combination.identity_length,
            named: combination.named,
            catalogue: catalogue.clone(),
            resolution: OnceCell::new(),
            placement: None,
            ends: None,
            written_by: Vec::new(),
            id,
            is_sampled: true,
            has_expressions: false,
        }
    }

    /// One that is in no matrix of ours, and so has no identity.
    pub fn with_values(values: Map, id: Rc<str>, catalogue: &Rc<Catalogue>) -> Self {
        Self {
            has_expressions: true,
            ..Self::new(
                0,
                Combination {
                    values,
                    ..Combination::default()
                },
                id,
                catalogue,
            )
        }
    }

    pub fn resolution(&self) -> &Resolution {
        self.resolution.get_or_init(|| {
            let mut values = Cow::Borrowed(&*self.values);
            self.placement
                .iter()
                .flat_map(|additions| additions.iter())
                .for_each(|entry| values.to_mut().set(entry.clone()));
            self.catalogue.resolve(&values)
        })
    }

    /// Changes one value. If the catalogue reads it, the facts follow.
    pub fn set(&mut self, entry: Entry) {
        if keys::TOOLCHAIN
            .iter()
            .any(|key| same_text(key.name, &entry.key))
        {
            self.resolution.take();
        }
        Rc::make_mut(&mut self.values).set(entry);
    }

    /// Why it cannot work, if the catalogue knows that.
    pub fn obstacle(&self) -> Option<Failure> {
        match self.resolution() {
            Ok(platform) => platform.obstacle().cloned().map(Failure::from),
            Err(failure) => (failure.kind == FailureKind::Unavailable).then(|| failure.clone()),
        }
    }

    /// The same cell, on the machine that it would have with these values too.
    pub fn placed(&self, additions: Vec<Entry>) -> Self {
        Self {
            resolution: OnceCell::new(),
            placement: Some(additions.into()),
            ..self.clone()
        }
    }

    /// Dollars per minute; nothing where the runner is unknown.
    pub fn price(&self) -> f64 {
        // A cell whose `compiler` is a plain value still costs what its `os` does.
        let runner = match self.resolution() {
            Ok(platform) => Some(&platform.machine.runner),
            Err(_) => self
                .values
                .find("os")
                .and_then(|os| self.catalogue.runners.selected_by(os)),
        };
        runner.and_then(|runner| runner.price).unwrap_or(0.0)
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
        self.written_by
            .iter()
            .filter(move |(written, _)| same_text(written, key))
            .map(|(_, rule)| rule)
    }

    pub fn report(&self, fault: Diagnostic, diagnostics: &mut Diagnostics) {
        diagnostics.push_for_cell(fault, self.position, || {
            (self.identity_length > 0).then(|| self.describe())
        });
    }
}

/// `(os=ubuntu, config=Debug)`.
pub fn describe(values: &[Entry]) -> String {
    let pairs: Vec<String> = values
        .iter()
        .map(|entry| format!("{}={}", entry.key, entry.node.display()))
        .collect();
    format!("({})", pairs.join(", "))
}
