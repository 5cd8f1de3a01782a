//! Checks every `runs-on` for runners that are retired or soon will be.

use std::rc::Rc;

use super::job::TemplateJob;
use super::legs::Leg;
use super::pattern::{Faults, kept};
use crate::catalogue::{Catalogue, Runner, Status};
use crate::config::Declaration;
use crate::expr::{self, Expr};
use crate::matrix::{Cell, CellScope, native_cells};
use crate::ordered::IndexMap;
use crate::source::Span;
use crate::tree::{Map, Node, Value, same_text};

/// Where each runner that is not live is named. `import` and `upgrade` work from this.
#[derive(Default)]
pub struct AgingRunners(pub IndexMap<Span, Rc<Runner>>);

impl AgingRunners {
    pub fn check(
        &mut self,
        job: &TemplateJob,
        leg: &Leg,
        runs_on: Option<&Node>,
        catalogue: &Rc<Catalogue>,
        faults: &mut Faults,
    ) {
        if job.strategy.matrix.is_some() && leg.runner.as_ref().is_some_and(|runner| runner.status == Status::Live) {
            return;
        }
        let inline = job.strategy.native.get("matrix").filter(|_| job.strategy.matrix.is_none());
        let cells = inline.and_then(|matrix| {
            let cells = native_cells(&Declaration::from_native(&job.id, matrix).ok()?);
            if matrix.has_expression() { cells.ok() } else { kept(cells, faults) }
        });
        let Some(runs_on) = runs_on else { return };
        match cells {
            Some(cells) => cells.into_iter().for_each(|cell| {
                let cell = Cell::with_values(cell.values, job.id.clone(), catalogue);
                let scope = CellScope::new(&cell);
                if let Ok(folded) =
                    expr::parse_value(runs_on).and_then(|expr| expr::to_value(&expr::fold(&expr, &scope)?))
                {
                    self.check_labels(&Node::at(folded, runs_on.span), &cell.values, None, catalogue, faults);
                }
            }),
            None => {
                self.check_labels(runs_on, &leg.cell.values, job.strategy.matrix.map(|_| &*leg.cell), catalogue, faults)
            }
        }
    }

    fn check_labels(
        &mut self,
        runs_on: &Node,
        values: &Map,
        cell: Option<&Cell>,
        catalogue: &Rc<Catalogue>,
        faults: &mut Faults,
    ) {
        let possible: Vec<Value> =
            match runs_on.as_str().filter(|_| runs_on.has_expression()).map(|_| expr::parse_value(runs_on)) {
                Some(expr) => expr.iter().flat_map(Expr::outcomes).filter_map(Expr::known).cloned().collect(),
                None => vec![runs_on.value.clone()],
            };
        for runner in possible
            .iter()
            .filter_map(|value| catalogue.runner_at(value))
            .filter(|runner| runner.status != Status::Live)
        {
            let mut named_at = None;
            values.iter().for_each(|entry| {
                entry.node.each_leaf(&mut |leaf| {
                    named_at =
                        named_at.or(leaf.as_str().filter(|text| same_text(text, &runner.label)).map(|_| leaf.span));
                })
            });
            let picked_at = cell
                .and_then(|cell| cell.resolution().as_ref().ok())
                .filter(|platform| platform.runner.label == runner.label);
            let span = named_at.or(picked_at.map(|platform| platform.span)).unwrap_or(runs_on.span);
            self.0.insert(span, runner.clone());
            faults.extend(catalogue.objection(runner).map(|objection| objection.word(&runner.label).at(span)));
        }
    }
}
