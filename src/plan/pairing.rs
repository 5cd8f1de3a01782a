//! Pairs each job with its cells, finds their partners, and completes the samples.

use std::rc::Rc;

use super::early_scope::EarlyScope;
use super::instance::{Instance, Skipped};
use super::{partners, sampling};
use crate::catalogue::lookup::Catalogue;
use crate::diagnostic::{Diagnostics, error};
use crate::limits;
use crate::matrix::Cell;
use crate::syntax::tree::{Entry, Map, Node};
use crate::template::file::Template;
use crate::template::job::TemplateJob;
use crate::template::pattern::{Faults, Scopes};

/// The instances of each job of the template.
pub fn plan(
    template: &Template,
    catalogue: &Rc<Catalogue>,
    diagnostics: &mut Diagnostics,
) -> Option<Vec<Vec<Instance>>> {
    let mut total = 0;
    for (_, job) in template.ordered_jobs() {
        total += job.strategy.matrix.map_or(1, |matrix| matrix.cells.len());
        if total > limits::TEMPLATE_CELLS {
            let fault = error(format!(
                "this template's jobs have more than {} cells in all",
                limits::TEMPLATE_CELLS
            ));
            diagnostics.push(fault.at(job.span).help("divide it into several templates"));
            return None;
        }
    }
    let mut instances: Vec<Vec<Instance>> = template
        .jobs
        .iter()
        .map(|job| {
            job.as_ref()
                .map_or_else(Vec::new, |job| instances_of(job, catalogue))
        })
        .collect();
    for (position, job) in template.ordered_jobs() {
        let mut waiting = std::mem::take(&mut instances[position]);
        partners::find(job, &mut waiting, template, &instances, diagnostics);
        instances[position] = waiting;
    }
    sampling::complete(template, &mut instances, diagnostics);
    for (position, job) in template.ordered_jobs() {
        let mut waiting = std::mem::take(&mut instances[position]);
        partners::report_missing(job, &mut waiting, template, &instances, diagnostics);
        instances[position] = waiting;
    }
    Some(instances)
}

fn instances_of(job: &TemplateJob, catalogue: &Rc<Catalogue>) -> Vec<Instance> {
    let Some(matrix) = job.strategy.matrix else {
        let cell = Cell::with_values(Map::default(), job.id.clone(), catalogue);
        return vec![instance(
            job,
            &Rc::new(cell),
            Skipped::On(Vec::new()),
            catalogue,
        )];
    };
    let skipped = |cell: &Cell| match matrix.sample.as_ref().filter(|_| !cell.is_sampled) {
        Some(sample) => sample.events.clone().map_or(Skipped::Always, Skipped::On),
        None => Skipped::On(Vec::new()),
    };
    matrix
        .cells
        .iter()
        .map(|cell| instance(job, cell, skipped(cell), catalogue))
        .collect()
}

fn instance(
    job: &TemplateJob,
    cell: &Rc<Cell>,
    skipped: Skipped,
    catalogue: &Rc<Catalogue>,
) -> Instance {
    // Mistakes are passed over here. Folding the job meets them again, if the instance gets that far.
    let fold = |key: &str| {
        job.field(key)?.fold(
            Scopes::single(&EarlyScope::new(job, cell)),
            &mut Faults::new(),
        )
    };
    let runs_on = fold("runs-on");
    let runner = runs_on
        .as_ref()
        .and_then(|runs_on| catalogue.runners.selected_by(runs_on))
        .cloned();
    // What the job itself says about its machine fills in what the cell does not.
    let mut additions = Vec::new();
    if let Some((runner, runs_on)) = runner.as_ref().zip(runs_on).filter(|_| {
        cell.values
            .find("os")
            .or(cell.values.find("host"))
            .is_none()
    }) {
        additions.push(Entry::new(
            "host",
            Node::at(runner.label.clone(), runs_on.span),
        ));
    }
    if let Some(written) = job.written.get("container") {
        additions.push(Entry::new(
            "container",
            fold("container").unwrap_or(Node::at("", written.span)),
        ));
    }
    let cell = if additions.is_empty() {
        cell.clone()
    } else {
        Rc::new(cell.placed(additions))
    };
    let is_switched_off = job.written.get("if").is_some()
        && job
            .condition
            .fold(&EarlyScope::new(job, &cell))
            .is_ok_and(|condition| condition.became_false());
    Instance {
        cell,
        runner,
        skipped,
        is_switched_off,
        partners: Vec::new(),
        has_mistake: false,
    }
}
