//! Turns a matrix into a covering problem. Each key of the identity is a factor.

use super::covering::{self, Factor, Problem};
use super::product::Product;
use super::{Cell, CellScope, Expansion, rules};
use crate::config::Sample;
use crate::diagnostic::{Diagnostic, Outcome, error, warning};
use crate::limits;
use crate::ordered::IndexSet;
use crate::syntax::caseless::same_text;
use crate::syntax::tree::{Entry, Map, Value};

/// Prices become integers, so that every machine compares them alike.
const UNITS_PER_DOLLAR: f64 = 10_000.0;

/// Is offered every cell, but keeps only a few bytes of each.
pub struct Sampler<'a> {
    sample: &'a Sample,
    prices: Vec<u32>,
    kept: Vec<usize>,
    added: Vec<Cell>,
    pub full_price: f64,
}

impl<'a> Sampler<'a> {
    pub fn new(sample: &'a Sample, expansion: &Expansion) -> Self {
        Self {
            sample,
            prices: vec![covering::ABSENT; expansion.product.size],
            kept: Vec::new(),
            added: Vec::new(),
            full_price: 0.0,
        }
    }

    pub fn offer(&mut self, cell: &Cell) -> Outcome<()> {
        let dollars = cell.price();
        self.full_price += dollars;
        let Some(price) = self.prices.get_mut(cell.position) else {
            self.added.push(cell.clone());
            return Ok(());
        };
        *price = 1 + (dollars * UNITS_PER_DOLLAR).round() as u32;
        if let Some(keep) = &self.sample.keep
            && rules::holds(keep, CellScope::new(cell))?
        {
            self.kept.push(cell.position);
        }
        Ok(())
    }

    pub fn idle_keep(&self) -> Option<Diagnostic> {
        let keep = self
            .sample
            .keep
            .as_ref()
            .filter(|_| self.kept.is_empty() && self.added.is_empty())?;
        Some(warning("`keep` selects no cell").at(keep.span))
    }

    /// The positions of the sampled cells, in order.
    pub fn choose(self, product: &Product) -> Outcome<Vec<usize>> {
        let mut factors = Vec::new();
        let mut added_rows = vec![Vec::new(); self.added.len()];
        for (dimension, choices) in product.dimensions.iter().enumerate() {
            let mut keys: Vec<&str> = Vec::new();
            for entry in choices.iter().flat_map(|choice| &choice.entries) {
                if !keys.iter().any(|key| same_text(key, &entry.key)) {
                    keys.push(&entry.key);
                }
            }
            for key in keys {
                // A row that lacks the key has a value of its own, so that it is covered too.
                let spelled = |entries: &[Entry]| {
                    entries
                        .iter()
                        .find(|entry| same_text(&entry.key, key))
                        .map_or(Value::Null, |entry| entry.node.value.clone())
                        .to_json()
                        .to_string()
                };
                let mut levels = IndexSet::default();
                let level_of = choices
                    .iter()
                    .map(|choice| levels.insert_full(spelled(&choice.entries)).0)
                    .collect();
                if levels.len() > 1 {
                    let level = |values: &Map| levels.get_index_of(&spelled(&values.0));
                    added_rows
                        .iter_mut()
                        .zip(&self.added)
                        .for_each(|(row, cell)| row.push(level(&cell.values)));
                    factors.push(Factor {
                        dimension,
                        level_of,
                        levels: levels.len(),
                    });
                }
            }
        }
        let problem = Problem {
            dimensions: product.dimensions.iter().map(Vec::len).collect(),
            factors,
            prices: self.prices,
            kept: self.kept,
            outside_rows: added_rows,
            strength: self.sample.strength,
        };
        let mut chosen = covering::solve(&problem).ok_or_else(|| {
            error(format!(
                "this sample would have to cover more than {} combinations of values",
                limits::SAMPLE_TUPLES
            ))
            .at(self.sample.span)
            .help("lower `strength`")
        })?;
        chosen.extend(self.added.iter().map(|cell| cell.position));
        Ok(chosen)
    }
}
