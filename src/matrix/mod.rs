//! From declarations to cells: product, exclude, include, defaults, catalogue, rules, sample.

mod cell;
mod covering;
mod ends;
mod expansion;
mod paths;
mod product;
mod ranges;
mod rules;
mod sample;
mod scope;
mod slug;
mod unknown_reads;
mod versions;

use std::rc::Rc;

use rustc_hash::FxHashSet;

use crate::catalogue::lookup::Catalogue;
use crate::config::lock::Lock;
use crate::config::{Config, Declaration, Sample};
use crate::diagnostic::{Diagnostic, Diagnostics, error};
use crate::expr::Access;
use crate::limits;
use crate::ordered::IndexMap;
use crate::syntax::caseless::same_text;
use crate::syntax::source::Span;
use crate::syntax::tree::Map;

pub use self::cell::{Cell, describe};
pub use self::expansion::{Cause, Dropped, Expansion};
pub use self::paths::{MissingPath, find_missing};
pub use self::product::{Combination, filter_matches, native_cells};
pub use self::ranges::Ranges;
pub use self::scope::{CellScope, Reader};
pub use self::slug::{shortened, slug};
pub use self::versions::confused_versions;

pub struct Matrix {
    pub name: Rc<str>,
    /// With its ranges spread out.
    pub declaration: Declaration,
    /// Unsampled cells are here too, unless there are more than [`limits::CELLS`].
    pub cells: Vec<Rc<Cell>>,
    /// How many there are before sampling.
    pub full_size: usize,
    pub sample: Option<Sample>,
    /// With a sample: dollars per minute for it, and for all cells.
    pub prices: Option<(f64, f64)>,
    pub optional: Vec<Rc<str>>,
    pub has_rules_on_facts: bool,
    /// Whether a value reads `host.cores`.
    pub has_values_with_cores: bool,
}

/// `None` stands for a matrix with a mistake, which has been reported.
pub struct Matrices(pub IndexMap<Rc<str>, Option<Matrix>>);

impl Matrices {
    pub fn build(
        config: &Config,
        lock: &Lock,
        catalogue: &Rc<Catalogue>,
        diagnostics: &mut Diagnostics,
    ) -> Self {
        let broken = unknown_reads::check(config, catalogue, diagnostics);
        let mut effective: FxHashSet<Span> = FxHashSet::default();
        let mut idle = Vec::new();
        let mut matrices = IndexMap::default();
        for (name, declaration) in &config.matrices {
            let sound = declaration.as_ref().filter(|_| !broken.contains(&&**name));
            let expanded = sound
                .and_then(|declaration| diagnostics.take(Ranges::expand(declaration, catalogue)));
            let matrix = expanded.and_then(|(declaration, ranges)| {
                let mut expansion = diagnostics.take(Expansion::new(
                    &declaration,
                    ranges,
                    &config.rules,
                    catalogue,
                ))?;
                let matrix = Matrix::build(&mut expansion, lock, diagnostics)?;
                for (span, warning) in expansion.product.effects() {
                    match warning {
                        Some(warning) => idle.push((span, warning)),
                        None => _ = effective.insert(span),
                    }
                }
                Some(matrix)
            });
            matrices.insert(name.clone(), matrix);
        }
        // An inherited entry is not idle while any matrix has a use for it.
        idle.into_iter()
            .filter(|(span, _)| !effective.contains(span))
            .for_each(|(_, warning)| diagnostics.push(warning));
        Self(matrices)
    }

    /// What `matrix.lock` should hold.
    pub fn lock(&self) -> Lock {
        let sample = |matrix: &Matrix| {
            (
                matrix.name.clone(),
                matrix
                    .sampled_cells()
                    .map(|cell| Map(cell.identity().to_vec()))
                    .collect(),
            )
        };
        Lock(
            self.0
                .values()
                .flatten()
                .filter(|matrix| matrix.sample.is_some())
                .map(sample)
                .collect(),
        )
    }

    pub fn find(&self, name: &str) -> Result<Option<&Matrix>, Diagnostic> {
        let found = self
            .0
            .iter()
            .find(|(declared, _)| same_text(declared, name));
        found.map(|(_, matrix)| matrix.as_ref()).ok_or_else(|| {
            let fault = error(format!("there is no matrix `{name}`")).suggest(name, self.0.keys());
            if self.0.is_empty() {
                fault.help(format!("declare it in matrix.toml as `[matrix.{name}]`"))
            } else {
                fault
            }
        })
    }
}

impl Matrix {
    /// Whether the catalogue puts a cell into a container.
    pub fn has_placed_cell(&self) -> bool {
        let container = |cell: &Rc<Cell>| {
            Some(
                cell.resolution()
                    .as_ref()
                    .ok()?
                    .machine
                    .container
                    .as_ref()?
                    .is_placed,
            )
        };
        self.cells.iter().any(|cell| container(cell) == Some(true))
    }

    /// All of them, if it has no sample.
    pub fn sampled_cells(&self) -> impl Iterator<Item = &Rc<Cell>> {
        self.cells.iter().filter(|cell| cell.is_sampled)
    }

    /// The cell made from a position of the product, unless it was dropped.
    pub fn cell_at(&self, position: usize) -> Option<&Cell> {
        Some(
            &self.cells[self
                .cells
                .binary_search_by_key(&position, |cell| cell.position)
                .ok()?],
        )
    }

    /// `Some` if no cell has the path and it is not optional.
    pub fn missing(&self, path: &[Access]) -> Option<MissingPath> {
        find_missing(
            path,
            self.cells.iter().map(|cell| &*cell.values),
            &self.optional,
        )
    }

    fn build(
        expansion: &mut Expansion,
        lock: &Lock,
        diagnostics: &mut Diagnostics,
    ) -> Option<Self> {
        let declaration = expansion.declaration;
        let errors = diagnostics.error_count();
        let generates_all = declaration
            .sample
            .as_ref()
            .is_none_or(|sample| sample.events.is_some());
        let mut sampler = declaration
            .sample
            .as_ref()
            .map(|sample| sample::Sampler::new(sample, expansion, lock));
        let (mut cells, mut full_size) = (
            Vec::with_capacity(expansion.product.positions().min(limits::CELLS)),
            0,
        );
        let mut first_drop = None;
        for position in 0..expansion.product.positions() {
            let cell = match expansion.cell_at(position, diagnostics) {
                Some(Ok(cell)) => cell,
                Some(Err(dropped)) => {
                    first_drop.get_or_insert(dropped.cause);
                    continue;
                }
                None if diagnostics.error_count() > errors + limits::CELLS => break,
                None => continue,
            };
            if let Some(Err(fault)) = sampler.as_mut().map(|sampler| sampler.offer(&cell)) {
                cell.report(fault, diagnostics);
            }
            full_size += 1;
            if full_size <= limits::CELLS {
                cells.push(Rc::new(cell));
            }
            if full_size > limits::CELLS && generates_all {
                diagnostics.push(too_many_cells(declaration));
                break;
            }
        }
        if diagnostics.error_count() == errors {
            expansion
                .ranges
                .findings()
                .into_iter()
                .for_each(|finding| diagnostics.push(finding));
        }
        if diagnostics.error_count() > errors {
            return None;
        }
        if cells.is_empty() {
            diagnostics.push(no_cells(declaration, first_drop));
            return None;
        }
        let mut prices = None;
        if let Some(sampler) = sampler {
            let full_price = sampler.full_price;
            sampler
                .idle_keep()
                .into_iter()
                .for_each(|warning| diagnostics.push(warning));
            let chosen = diagnostics.take(sampler.choose(&expansion.product))?;
            if full_size > limits::CELLS {
                if chosen.len() > limits::CELLS {
                    diagnostics.push(too_many_cells(declaration));
                    return None;
                }
                cells = chosen
                    .iter()
                    .filter_map(|&position| expansion.cell_at(position, diagnostics)?.ok())
                    .map(Rc::new)
                    .collect();
            }
            cells
                .iter_mut()
                .map(Rc::make_mut)
                .for_each(|cell| cell.is_sampled = chosen.binary_search(&cell.position).is_ok());
            let sampled = cells.iter().filter(|cell| cell.is_sampled);
            prices = Some((sampled.map(|cell| cell.price()).sum(), full_price));
        }
        slug::assign_ids(&mut cells);
        Some(Self {
            name: declaration.name.clone(),
            declaration: declaration.clone(),
            cells,
            full_size,
            prices,
            sample: declaration.sample.clone(),
            optional: declaration.optional.clone(),
            has_values_with_cores: expansion.has_values_with_cores(),
            has_rules_on_facts: expansion.rules().any(|rule| rule.reads_facts()),
        })
    }
}

fn too_many_cells(declaration: &Declaration) -> Diagnostic {
    error(format!("matrix `{}` has more than {} cells", declaration.name, limits::CELLS))
        .at(declaration.span)
        .help("no workflow can hold that many; `sample` without `on` generates only a few that cover the rest")
}

fn no_cells(declaration: &Declaration, first_drop: Option<Cause>) -> Diagnostic {
    let fault = error(format!("matrix `{}` has no cell", declaration.name)).at(declaration.span);
    match first_drop {
        Some(cause) => fault.related(cause.span(), format!("the first is {}", cause.describe())),
        None => fault.help("give it `platforms`, `axes` or `include`"),
    }
}
