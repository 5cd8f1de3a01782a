//! Turns a matrix into a covering problem, with a factor for each key or fact that is to be covered.

use rustc_hash::{FxHashMap, FxHashSet};

use super::cell::Cell;
use super::covering::{self, Factor, Problem};
use super::expansion::Expansion;
use super::product::Product;
use super::rules;
use super::scope::CellScope;
use crate::config::lock::{Lock, cell_key};
use crate::config::{Covered, Sample};
use crate::diagnostic::{Diagnostic, Outcome, error, warning};
use crate::expr;
use crate::limits;
use crate::ordered::{IndexMap, IndexSet};
use crate::syntax::caseless::{caseless, same_text};
use crate::syntax::tree::{Entry, Value};

/// Prices become integers, so that every machine compares them alike.
const UNITS_PER_DOLLAR: f64 = 10_000.0;

/// Is offered every cell, but keeps only a few bytes of each.
pub struct Sampler<'a> {
    sample: &'a Sample,
    locked: FxHashSet<Vec<(String, Value)>>,
    /// For each position of the product.
    prices: Vec<u32>,
    /// The positions that are in the sample whatever the search finds.
    kept: Vec<usize>,
    has_keep_matched: bool,
    /// The cells that `include` adds, which are always kept.
    added: Vec<Cell>,
    classes: Classes,
    pub full_price: f64,
}

/// With `cover`: the cells, sorted by their values of what is covered.
#[derive(Default)]
struct Classes {
    /// For each covered key or fact, the values seen.
    levels: Vec<IndexSet<Value>>,
    members: IndexMap<Vec<usize>, Class>,
}

struct Class {
    /// The position of its cheapest cell.
    position: usize,
    price: u32,
    has_kept_cell: bool,
}

impl<'a> Sampler<'a> {
    pub fn new(sample: &'a Sample, expansion: &Expansion, lock: &Lock) -> Self {
        let levels = sample
            .cover
            .iter()
            .flatten()
            .map(|_| IndexSet::default())
            .collect();
        Self {
            sample,
            locked: lock.cells_of(&expansion.declaration.name),
            prices: vec![covering::ABSENT; expansion.product.size],
            kept: Vec::new(),
            has_keep_matched: false,
            added: Vec::new(),
            classes: Classes {
                levels,
                members: IndexMap::default(),
            },
            full_price: 0.0,
        }
    }

    pub fn offer(&mut self, cell: &Cell) -> Outcome<()> {
        let dollars = cell.price();
        self.full_price += dollars;
        let price = 1 + (dollars * UNITS_PER_DOLLAR).round() as u32;
        let is_added = cell.position >= self.prices.len();
        let is_selected = match &self.sample.keep {
            Some(keep) if !is_added => rules::holds(keep, CellScope::new(cell))?,
            _ => false,
        };
        self.has_keep_matched |= is_selected;
        // Taking it out means that of two equal cells only the first is kept.
        let is_locked = !self.locked.is_empty() && self.locked.remove(&cell_key(cell.identity()));
        if is_added {
            self.added.push(cell.clone());
        } else {
            self.prices[cell.position] = price;
            self.kept
                .extend((is_selected || is_locked).then_some(cell.position));
        }
        let Some(cover) = &self.sample.cover else {
            return Ok(());
        };
        let class = self.classes.of(cell, cover)?;
        class.has_kept_cell |= is_added || is_selected || is_locked;
        if price < class.price {
            (class.position, class.price) = (cell.position, price);
        }
        Ok(())
    }

    pub fn idle_keep(&self) -> Option<Diagnostic> {
        let keep = self
            .sample
            .keep
            .as_ref()
            .filter(|_| !self.has_keep_matched && self.added.is_empty())?;
        Some(warning("`keep` selects no cell").at(keep.span))
    }

    /// The positions of the sampled cells, in order.
    pub fn choose(self, product: &Product) -> Outcome<Vec<usize>> {
        let too_many = || {
            error(format!(
                "this sample would have to cover more than {} combinations of values",
                limits::SAMPLE_TUPLES
            ))
            .at(self.sample.span)
            .help("lower `strength`")
        };
        let found = match self.sample.cover {
            Some(_) => self.classes.cover(self.sample.strength),
            None => covering::solve(&self.identity_problem(product)),
        };
        let mut chosen = found.ok_or_else(too_many)?;
        chosen.extend(
            self.kept
                .iter()
                .copied()
                .chain(self.added.iter().map(|cell| cell.position)),
        );
        chosen.sort_unstable();
        chosen.dedup();
        Ok(chosen)
    }

    fn identity_problem(&self, product: &Product) -> Problem {
        let mut factors = Vec::new();
        let mut added_rows = vec![Vec::new(); self.added.len()];
        for (dimension, choices) in product.dimensions.iter().enumerate() {
            let keys: IndexSet<String> = choices
                .iter()
                .flat_map(|choice| &choice.entries)
                .map(|entry| caseless(&entry.key))
                .collect();
            for key in &keys {
                // A row that lacks the key has a value of its own, so that it is covered too.
                let value = |entries: &[Entry]| {
                    let entry = entries.iter().find(|entry| same_text(&entry.key, key));
                    entry.map_or(Value::Null, |entry| entry.node.value.clone())
                };
                let mut levels = IndexSet::default();
                let level_of = choices
                    .iter()
                    .map(|choice| levels.insert_full(value(&choice.entries)).0)
                    .collect();
                if levels.len() == 1 {
                    continue;
                }
                for (row, cell) in added_rows.iter_mut().zip(&self.added) {
                    row.push(levels.get_index_of(&value(&cell.values.0)));
                }
                factors.push(Factor {
                    dimension,
                    level_of,
                    levels: levels.len(),
                });
            }
        }
        Problem {
            dimensions: product.dimensions.iter().map(Vec::len).collect(),
            factors,
            prices: self.prices.clone(),
            kept: self.kept.clone(),
            outside_rows: added_rows,
            strength: self.sample.strength,
        }
    }
}

impl Classes {
    fn of(&mut self, cell: &Cell, cover: &[Covered]) -> Outcome<&mut Class> {
        let mut key = Vec::with_capacity(cover.len());
        for (covered, levels) in cover.iter().zip(&mut self.levels) {
            let value = expr::fold(&covered.read, &CellScope::new(cell))
                .and_then(|folded| expr::to_value(&folded));
            key.push(
                levels
                    .insert_full(value.map_err(|fault| fault.at(covered.span))?)
                    .0,
            );
        }
        Ok(self.members.entry(key).or_insert(Class {
            position: cell.position,
            price: u32::MAX,
            has_kept_cell: false,
        }))
    }

    /// Searches among the classes as if each were a cell. `None` if there are too many combinations.
    fn cover(&self, strength: usize) -> Option<Vec<usize>> {
        let dimensions: Vec<usize> = self.levels.iter().map(IndexSet::len).collect();
        let size = dimensions
            .iter()
            .try_fold(1_usize, |size, levels| size.checked_mul(*levels));
        let mut prices = vec![covering::ABSENT; size.filter(|&size| size <= limits::COMBINATIONS)?];
        let (mut kept, mut positions) = (Vec::new(), FxHashMap::default());
        for (levels, class) in &self.members {
            let row = levels
                .iter()
                .zip(&dimensions)
                .fold(0, |row, (level, count)| row * count + level);
            prices[row] = class.price;
            if class.has_kept_cell {
                kept.push(row);
            } else {
                positions.insert(row, class.position);
            }
        }
        let factor = |(dimension, &levels): (usize, &usize)| Factor {
            dimension,
            level_of: (0..levels).collect(),
            levels,
        };
        let factors = dimensions.iter().enumerate().map(factor).collect();
        let rows = covering::solve(&Problem {
            dimensions,
            factors,
            prices,
            kept,
            outside_rows: Vec::new(),
            strength,
        })?;
        Some(
            rows.iter()
                .filter_map(|row| positions.get(row).copied())
                .collect(),
        )
    }
}
