//! Checks every `runs-on` for runners that are retired or soon will be.

use std::rc::Rc;

use super::subject::Subject;
use crate::catalogue::lookup::Catalogue;
use crate::catalogue::runner::{Runner, Status};
use crate::config::Declaration;
use crate::expr::{self, Expr};
use crate::matrix::{Cell, CellScope, native_cells};
use crate::syntax::caseless::same_text;
use crate::syntax::source::Span;
use crate::syntax::tree::{Map, Value};
use crate::template::pattern::{Faults, kept};
use crate::workflow::file::AgingRunners;

pub fn check(subject: &Subject, aging: &mut AgingRunners, faults: &mut Faults) {
    let &Subject {
        job,
        instance,
        catalogue,
        ..
    } = subject;
    let has_named_matrix = job.strategy.matrix.is_some();
    if has_named_matrix
        && instance
            .runner
            .as_ref()
            .is_some_and(|runner| runner.status == Status::Live)
    {
        return;
    }
    let inline_matrix = job
        .strategy
        .native
        .get("matrix")
        .filter(|_| !has_named_matrix);
    let inline_cells = inline_matrix.and_then(|matrix| {
        let cells = native_cells(&Declaration::from_native(&job.id, matrix).ok()?);
        if matrix.has_expression() {
            cells.ok()
        } else {
            kept(cells, faults)
        }
    });
    let Some(runs_on) = subject.runs_on() else {
        return;
    };
    let mut check_labels = |labels: &Value, cell: &Cell| {
        for runner in possible_runners(labels, catalogue)
            .into_iter()
            .filter(|runner| runner.status != Status::Live)
        {
            let platform = cell.resolution().as_ref().ok().filter(|platform| {
                has_named_matrix && platform.machine.runner.label == runner.label
            });
            let span = named_at(&cell.values, runner)
                .or(platform.map(|platform| platform.span))
                .unwrap_or(runs_on.span);
            aging.insert(span, runner.clone());
            faults.extend(
                catalogue
                    .runners
                    .objection(runner)
                    .map(|objection| objection.word(&runner.label).at(span)),
            );
        }
    };
    let Some(inline_cells) = inline_cells else {
        return check_labels(runs_on, &instance.cell);
    };
    for combination in inline_cells {
        let cell = Cell::with_values(combination.values, job.id.clone(), catalogue);
        let folded = expr::parse_value(runs_on)
            .and_then(|labels| expr::fold(&labels, &CellScope::new(&cell)));
        if let Ok(labels) = folded.and_then(|labels| expr::to_value(&labels)) {
            check_labels(&labels, &cell);
        }
    }
}

/// An expression such as `vars.BIG && 'a' || 'b'` may give either label.
fn possible_runners<'a>(runs_on: &Value, catalogue: &'a Catalogue) -> Vec<&'a Rc<Runner>> {
    if runs_on.is_collection() || !runs_on.has_expression() {
        return Vec::from_iter(catalogue.runners.selected_by(runs_on));
    }
    let Ok(choice) = expr::parse_value(runs_on) else {
        return Vec::new();
    };
    let labels = choice.outcomes().into_iter().filter_map(Expr::known);
    labels
        .filter_map(|label| catalogue.runners.selected_by(label))
        .collect()
}

fn named_at(values: &Map, runner: &Runner) -> Option<Span> {
    let mut found = None;
    for entry in values.iter() {
        entry.node.each_leaf(&mut |leaf| {
            if leaf
                .as_str()
                .is_some_and(|text| same_text(text, &runner.label))
            {
                found.get_or_insert(leaf.span);
            }
        });
    }
    found
}
