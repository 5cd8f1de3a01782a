//! Takes each combination through defaults, the catalogue and the rules, or says why it is dropped.

use std::rc::Rc;

use super::cell::Cell;
use super::product::Product;
use super::rules;
use crate::catalogue::lookup::Catalogue;
use crate::catalogue::platform::Failure;
use crate::catalogue::refusal::FailureKind;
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
    pub fn new(
        declaration: &'a Declaration,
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
        for default in self.declaration.defaults.iter() {
            if combination.values.find(&default.key).is_none() {
                combination.values.0.push(default.clone());
            }
        }
        let mut cell = Cell::new(position, combination, self.no_id.clone(), self.catalogue);
        cell.has_expressions = self.has_expressions;
        let dropped = |cell: Cell, cause: Cause| Some(Err(Dropped { cell, cause }));
        if let Some(span) = excluded_by {
            return dropped(cell, Cause::Excluded(span));
        }
        if self.declaration.skips_unavailable
            && let Err(failure) = cell.resolution()
            && failure.kind == FailureKind::Unavailable
        {
            let cause = Cause::Unavailable(Box::new(failure.clone()));
            return dropped(cell, cause);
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
