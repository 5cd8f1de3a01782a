//! Pairs each job with its cells, finds their partners, and pulls into the sample what sampled jobs need.

use std::rc::Rc;

use super::job::TemplateJob;
use super::pattern::{Faults, Scopes};
use super::template::Template;
use super::{partners, sampling};
use crate::catalogue::{Catalogue, Runner};
use crate::diagnostic::{Diagnostics, Outcome, error};
use crate::expr::{Access, Context, Expr, Scope, Uses};
use crate::limits;
use crate::matrix::{Cell, CellScope};
use crate::source::Span;
use crate::tree::{Entry, Map, Node};

/// When sampling leaves a leg out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Skipped {
    /// On these events; so never, if there are none.
    On(Vec<Rc<str>>),
    Always,
}

impl Skipped {
    /// Skipped only when both are.
    pub fn within(&self, other: &Self) -> Self {
        match (self, other) {
            (Self::Always, both) | (both, Self::Always) => both.clone(),
            (Self::On(own), Self::On(others)) => {
                Self::On(own.iter().filter(|event| others.contains(event)).cloned().collect())
            }
        }
    }
}

/// One job for one cell. A job with no matrix of ours has a single leg.
pub struct Leg {
    pub cell: Rc<Cell>,
    /// What `runs-on` selects, where that is known.
    pub runner: Option<Rc<Runner>>,
    pub skipped: Skipped,
    /// Whether the cell alone makes the job's `if` false. Such a leg needs no partner.
    pub is_switched_off: bool,
    /// For each of the job's needs, the legs that it waits for: `None` for all, and an empty list if finding them
    /// failed. Empty without `match`.
    pub partners: Vec<Option<Rc<[usize]>>>,
    pub has_mistake: bool,
}

impl Leg {
    /// Whether sampling skips it on some event.
    pub fn is_skippable(&self) -> bool {
        self.skipped != Skipped::On(Vec::new())
    }
}

/// The legs of each job of the template.
pub fn plan(template: &Template, catalogue: &Rc<Catalogue>, diagnostics: &mut Diagnostics) -> Option<Vec<Vec<Leg>>> {
    let mut total = 0;
    for (_, job) in template.ordered_jobs() {
        total += job.strategy.matrix.map_or(1, |matrix| matrix.cells.len());
        if total > limits::TEMPLATE_CELLS {
            let fault = error(format!("this template's jobs have more than {} cells in all", limits::TEMPLATE_CELLS));
            diagnostics.push(fault.at(job.span).help("divide it into several templates"));
            return None;
        }
    }
    let mut legs: Vec<Vec<Leg>> =
        template.jobs.iter().map(|job| job.as_ref().map_or_else(Vec::new, |job| legs_of(job, catalogue))).collect();
    for (position, job) in template.ordered_jobs() {
        let mut waiting = std::mem::take(&mut legs[position]);
        partners::find(job, &mut waiting, template, &legs, diagnostics);
        legs[position] = waiting;
    }
    sampling::complete(template, &mut legs, diagnostics);
    for (position, job) in template.ordered_jobs() {
        let mut waiting = std::mem::take(&mut legs[position]);
        partners::report_missing(job, &mut waiting, template, &legs, diagnostics);
        legs[position] = waiting;
    }
    Some(legs)
}

fn legs_of(job: &TemplateJob, catalogue: &Rc<Catalogue>) -> Vec<Leg> {
    let Some(matrix) = job.strategy.matrix else {
        let cell = Cell::with_values(Map::default(), job.id.clone(), catalogue);
        return vec![leg(job, &Rc::new(cell), Skipped::On(Vec::new()), catalogue)];
    };
    let skipped = |cell: &Cell| match matrix.sample.as_ref().filter(|_| !cell.is_sampled) {
        Some(sample) => sample.events.clone().map_or(Skipped::Always, Skipped::On),
        None => Skipped::On(Vec::new()),
    };
    matrix.cells.iter().map(|cell| leg(job, cell, skipped(cell), catalogue)).collect()
}

fn leg(job: &TemplateJob, cell: &Rc<Cell>, skipped: Skipped, catalogue: &Rc<Catalogue>) -> Leg {
    // Mistakes are passed over here. Folding the job meets them again, if the leg gets that far.
    let fold = |key: &str| job.field(key)?.fold(Scopes::single(&EarlyScope::new(job, cell)), &mut Faults::new());
    let runs_on = fold("runs-on");
    let runner = runs_on.as_ref().and_then(|runs_on| catalogue.runner_at(runs_on)).cloned();
    // What the job itself says about its machine fills in what the cell does not.
    let mut additions = Vec::new();
    if let Some((runner, runs_on)) =
        runner.as_ref().zip(runs_on).filter(|_| cell.values.find("os").or(cell.values.find("host")).is_none())
    {
        additions.push(Entry::new("host", Node::at(runner.label.clone(), runs_on.span)));
    }
    if let Some(written) = job.written.get("container") {
        additions.push(Entry::new("container", fold("container").unwrap_or(Node::at("", written.span))));
    }
    let cell = if additions.is_empty() { cell.clone() } else { Rc::new(cell.placed(additions)) };
    let is_switched_off = job.written.get("if").is_some()
        && job.condition.fold(&EarlyScope::new(job, &cell)).is_ok_and(|condition| condition.became_false());
    Leg { cell, runner, skipped, is_switched_off, partners: Vec::new(), has_mistake: false }
}

/// What is known of a leg before any job is built: the cell's values, its facts and its id.
pub struct EarlyScope<'a> {
    cell: &'a Cell,
    /// Otherwise `matrix` is GitHub's own.
    binds_matrix: bool,
    job: Span,
}

impl<'a> EarlyScope<'a> {
    pub fn new(job: &TemplateJob, cell: &'a Cell) -> Self {
        Self { cell, binds_matrix: job.strategy.matrix.is_some(), job: job.span }
    }
}

impl Scope for EarlyScope<'_> {
    fn read(&self, context: Context, path: &[Access]) -> Outcome<Option<Expr>> {
        match (context, path) {
            (Context::Matrix, _) if !self.binds_matrix => Ok(None),
            (Context::Cell, [name, rest @ ..]) if name.is("id") => {
                Ok(Some(Expr::literal(self.cell.id.clone()).access(rest)))
            }
            // A cell with no runner is one mistake of the job's, however many facts it reads.
            _ if context.is_fact() && self.cell.resolution().is_err() => {
                CellScope::new(self.cell).read(context, path).map_err(|fault| fault.at(self.job))
            }
            _ => CellScope::new(self.cell).read(context, path),
        }
    }

    fn replace(&self, expr: &Expr) -> Outcome<Option<Expr>> {
        CellScope::new(self.cell).replace(expr)
    }

    fn removes(&self) -> Uses {
        let kept = if self.binds_matrix { Uses::NOTHING } else { Uses::of(&[Context::Matrix]) };
        CellScope::SETTLED.without(kept)
    }
}
