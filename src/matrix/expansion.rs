//! Takes each combination through defaults, the catalogue and the rules, or says why it is dropped.

use std::rc::Rc;

use super::cell::Cell;
use super::ends::Ends;
use super::product::Product;
use super::ranges::Ranges;
use super::rules;
use crate::catalogue::lookup::Catalogue;
use crate::catalogue::platform::Failure;
use crate::config::{Declaration, Rule};
use crate::diagnostic::{Diagnostics, Outcome};
use crate::expr::{self, Context};
use crate::syntax::source::Span;
use crate::syntax::tree::{Entry, Map};

pub struct Expansion<'a> {
    pub declaration: &'a Declaration,
    pub product: Product<'a>,
    catalogue: &'a Rc<Catalogue>,
    top_level_rules: &'a [Rc<Rule>],
    has_expressions: bool,
    pub ranges: Ranges,
    ends: Rc<Ends>,
    /// Stands in until ids are assigned, without an allocation for each of a million cells.
    no_id: Rc<str>,
}

pub struct Dropped {
    pub cell: Cell,
    pub cause: Cause,
}

pub enum Cause {
    Excluded(Span),
    Skipped(Rc<Rule>),
    Unavailable(Box<Failure>),
}

impl Cause {
    pub fn span(&self) -> Span {
        match self {
            Self::Excluded(span) => *span,
            Self::Skipped(rule) => rule.span,
            Self::Unavailable(failure) => failure.diagnostic.span(),
        }
    }

    pub fn describe(&self) -> String {
        match self {
            Self::Excluded(_) => "dropped by `exclude`".to_owned(),
            Self::Skipped(rule) => {
                format!(
                    "skipped by a rule{}",
                    rule.reason
                        .as_ref()
                        .map_or(String::new(), |why| format!(": {why}"))
                )
            }
            Self::Unavailable(failure) => format!("unavailable: {}", failure.diagnostic.title()),
        }
    }
}

impl<'a> Expansion<'a> {
    /// `declaration` and `ranges` are from [`Ranges::expand`].
    pub fn new(
        declaration: &'a Rc<Declaration>,
        ranges: Ranges,
        top_level_rules: &'a [Rc<Rule>],
        catalogue: &'a Rc<Catalogue>,
    ) -> Outcome<Self> {
        let has_expressions = declaration
            .written_values()
            .iter()
            .flat_map(Map::iter)
            .any(|entry| entry.node.has_expression());
        Ok(Self {
            declaration,
            product: Product::new(declaration)?,
            catalogue,
            top_level_rules,
            has_expressions,
            ranges,
            ends: Rc::new(Ends::new(declaration, catalogue)),
            no_id: "".into(),
        })
    }

    pub fn rules(&self) -> impl Iterator<Item = &Rc<Rule>> {
        self.top_level_rules.iter().chain(&self.declaration.rules)
    }

    pub fn has_values_with_cores(&self) -> bool {
        let reads_cores = |entry: &Entry| {
            expr::parse_value(&entry.node)
                .is_ok_and(|value| value.reads_key(Context::Host, "cores"))
        };
        self.rules()
            .flat_map(|rule| &rule.writes)
            .any(|(_, entry)| reads_cores(entry))
            || (self.has_expressions
                && self
                    .declaration
                    .written_values()
                    .iter()
                    .flat_map(Map::iter)
                    .any(reads_cores))
    }

    /// `None` where the position makes no cell of its own, or has a mistake.
    pub fn cell_at(
        &mut self,
        position: usize,
        diagnostics: &mut Diagnostics,
    ) -> Option<Result<Cell, Dropped>> {
        let mut combination = diagnostics.take(self.product.at(position))??;
        let excluded_by = combination.excluded_by;
        combination.add_defaults(&self.declaration.defaults);
        let mut cell = Cell::new(position, combination, self.no_id.clone(), self.catalogue);
        cell.has_expressions = self.has_expressions;
        let dropped = |cell: Cell, cause: Cause| Some(Err(Dropped { cell, cause }));
        cell.ends = Some(self.ends.clone());
        let out_of_range = self.ranges.obstacle(&cell, excluded_by.is_some());
        if let Some(span) = excluded_by {
            return dropped(cell, Cause::Excluded(span));
        }
        if let Some(failure) = out_of_range.or_else(|| {
            self.declaration
                .skips_unavailable
                .then(|| cell.obstacle())
                .flatten()
        }) {
            return dropped(cell, Cause::Unavailable(Box::new(failure)));
        }
        let settled = if self.has_expressions {
            rules::settle_values(&mut cell)
        } else {
            Ok(())
        };
        match settled
            .map_err(|fault| vec![fault])
            .and_then(|()| rules::apply(&mut cell, self.top_level_rules, &self.declaration.rules))
        {
            Ok(None) => Some(Ok(cell)),
            Ok(Some(rule)) => dropped(cell, Cause::Skipped(rule)),
            Err(faults) => {
                faults
                    .into_iter()
                    .for_each(|fault| cell.report(fault, diagnostics));
                None
            }
        }
    }
}
