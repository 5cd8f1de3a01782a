//! Takes each combination through defaults, the catalogue and the rules, or says why it is dropped.

use std::rc::Rc;

use super::cell::{self, Cell};
use super::product::Product;
use super::rules;
use crate::catalogue::{Catalogue, Failure, FailureKind};
use crate::config::{Declaration, Rule};
use crate::diagnostic::{Diagnostics, Outcome};
use crate::source::Span;
use crate::tree::Map;

pub struct Expansion<'a> {
    pub declaration: &'a Declaration,
    pub product: Product<'a>,
    pub catalogue: &'a Catalogue,
    top_level_rules: &'a [Rc<Rule>],
    has_expressions: bool,
    /// Stands in until ids are assigned, without an allocation for each of a million cells.
    no_id: Rc<str>,
}

pub struct Dropped {
    pub values: Rc<Map>,
    identity_length: usize,
    pub cause: Cause,
}

pub enum Cause {
    Excluded(Span),
    Skipped(Rc<Rule>),
    Unavailable(Box<Failure>),
}

impl Dropped {
    pub fn describe(&self) -> String {
        cell::describe(&self.values.0[..self.identity_length])
    }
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
                format!("skipped by a rule{}", rule.reason.as_ref().map_or(String::new(), |why| format!(": {why}")))
            }
            Self::Unavailable(failure) => format!("unavailable: {}", failure.diagnostic.title),
        }
    }
}

impl<'a> Expansion<'a> {
    pub fn new(
        declaration: &'a Declaration,
        top_level_rules: &'a [Rc<Rule>],
        catalogue: &'a Catalogue,
    ) -> Outcome<Self> {
        let has_expressions =
            declaration.written_values().iter().flat_map(Map::iter).any(|entry| entry.node.has_expression());
        Ok(Self {
            declaration,
            product: Product::new(declaration)?,
            catalogue,
            top_level_rules,
            has_expressions,
            no_id: "".into(),
        })
    }

    /// `None` where the position makes no cell of its own, or has a mistake.
    pub fn cell_at(&mut self, position: usize, diagnostics: &mut Diagnostics) -> Option<Result<Cell, Dropped>> {
        let combination = diagnostics.take(self.product.at(position))??;
        let (mut values, identity_length) = (combination.values, combination.identity_length);
        let dropped = |values: Rc<Map>, cause: Cause| Some(Err(Dropped { values, identity_length, cause }));
        if let Some(span) = combination.excluded_by {
            return dropped(Rc::new(values), Cause::Excluded(span));
        }
        for default in self.declaration.defaults.iter() {
            if values.find(&default.key).is_none() {
                values.0.push(default.clone());
            }
        }
        let resolution = self.catalogue.resolve(&values);
        if let Err(failure) = &*resolution
            && self.declaration.skips_unavailable
            && failure.kind == FailureKind::Unavailable
        {
            return dropped(Rc::new(values), Cause::Unavailable(Box::new(failure.clone())));
        }
        let values = Rc::new(values);
        let mut cell = Cell {
            position,
            values,
            identity_length,
            named: combination.named,
            resolution,
            written_by: Vec::new(),
            id: self.no_id.clone(),
            is_sampled: true,
            has_expressions: self.has_expressions,
        };
        let settled = if self.has_expressions { rules::settle_values(&mut cell) } else { Ok(()) };
        match settled
            .map_err(|fault| vec![fault])
            .and_then(|()| rules::apply(&mut cell, self.top_level_rules, &self.declaration.rules))
        {
            Ok(None) => Some(Ok(cell)),
            Ok(Some(rule)) => dropped(cell.values, Cause::Skipped(rule)),
            Err(faults) => {
                faults.into_iter().for_each(|fault| cell.report(fault, diagnostics));
                None
            }
        }
    }
}
