//! Adds to a job's sample what the template cannot do without: the partners of the cells that run, and a cell for
//! each job and step that an `if` confines to some cells.

use rustc_hash::FxHashSet;

use super::early_scope::EarlyScope;
use super::instance::{Instance, Skipped};
use crate::diagnostic::{Diagnostic, Diagnostics, Outcome, error};
use crate::digest::Digest;
use crate::expr::{Access, Condition, Context, Expr, Folder, Scope, Uses};
use crate::matrix::Cell;
use crate::ordered::{IndexMap, IndexSet};
use crate::template::file::Template;
use crate::template::job::TemplateJob;

/// Equal for the instances of a job that run under the same circumstances. `None` for one that never runs.
type Kind = Option<u64>;

pub fn complete(
    template: &Template,
    instances: &mut [Vec<Instance>],
    diagnostics: &mut Diagnostics,
) {
    if !template.ordered_jobs().any(|(_, job)| {
        job.strategy
            .matrix
            .is_some_and(|matrix| matrix.sample.is_some())
    }) {
        return;
    }
    let mut kinds: Vec<Vec<Kind>> = vec![Vec::new(); instances.len()];
    for (position, job) in template.ordered_jobs() {
        kinds[position] = instances[position]
            .iter()
            .map(|instance| kind(job, instance, &kinds))
            .collect();
    }
    // From the last job backwards, so that an instance's own fate is settled before it pulls others in.
    for (position, job) in template.ordered_jobs().rev() {
        let mut waiting = std::mem::take(&mut instances[position]);
        keep_what_conditions_select(job, &mut waiting, &kinds[position], diagnostics);
        for instance in waiting.iter().filter(|instance| !instance.is_switched_off) {
            for (&need, partners) in job.needs.iter().zip(&instance.partners) {
                for &partner in partners.iter().flat_map(|partners| partners.iter()) {
                    instances[need][partner].skipped =
                        instances[need][partner].skipped.within(&instance.skipped);
                }
            }
        }
        instances[position] = waiting;
    }
}

fn kind(job: &TemplateJob, instance: &Instance, kinds: &[Vec<Kind>]) -> Kind {
    let mut digest = Digest::new();
    digest.text(
        &remainder(&job.condition, job, &instance.cell).filter(|_| !instance.is_switched_off)?,
    );
    for (&need, partners) in job.needs.iter().zip(&instance.partners) {
        let Some(partners) = partners else { continue };
        let mut partner_kinds: Vec<u64> = partners
            .iter()
            .filter_map(|&partner| kinds[need][partner])
            .collect();
        if partner_kinds.is_empty() && !job.condition.has_status {
            return None;
        }
        partner_kinds.sort_unstable();
        partner_kinds.dedup();
        partner_kinds
            .iter()
            .for_each(|kind| _ = digest.number(*kind));
        digest.text("and");
    }
    Some(digest.finish())
}

/// Puts the cheapest instance of each kind into the sample, unless one of that kind is there. So also for each step.
fn keep_what_conditions_select(
    job: &TemplateJob,
    instances: &mut [Instance],
    kinds: &[Kind],
    diagnostics: &mut Diagnostics,
) {
    let Some(matrix) = job.strategy.matrix.filter(|matrix| matrix.sample.is_some()) else {
        return;
    };
    let every_step = Condition::ABSENT;
    let mut seen = FxHashSet::default();
    let selectors = job
        .steps
        .iter()
        .flat_map(|step| [&step.selector].into_iter().chain(step.body.conditions()));
    let selectors =
        selectors.filter(|test| reads_cell(&test.expr) && seen.insert(test.expr.to_string()));
    for selector in selectors.chain([&every_step]) {
        let mut candidates: IndexMap<(u64, String), IndexSet<usize>> = IndexMap::default();
        for (position, (instance, kind)) in instances.iter().zip(kinds).enumerate() {
            if let Some(key) = kind.zip(remainder(selector, job, &instance.cell)) {
                candidates.entry(key).or_default().insert(position);
            }
        }
        if candidates.is_empty() && matrix.cells.len() < matrix.full_size {
            let is_job_left_out = kinds.iter().all(Option::is_none);
            diagnostics.push(not_in_large_sample(
                if is_job_left_out {
                    &job.condition
                } else {
                    selector
                },
                job,
            ));
        }
        for alike in candidates.values() {
            let cost = |position: usize| {
                (
                    instances[position].is_skippable(),
                    instances[position].cell.price(),
                )
            };
            let cheapest = alike.iter().copied().reduce(|best, other| {
                if cost(other) < cost(best) {
                    other
                } else {
                    best
                }
            });
            cheapest
                .into_iter()
                .for_each(|position| instances[position].skipped = Skipped::On(Vec::new()));
        }
    }
}

fn not_in_large_sample(condition: &Condition, job: &TemplateJob) -> Diagnostic {
    error("this condition holds for no cell of the sample")
        .at(condition.span.or(job.span))
        .note("the matrix is too large to look among the others")
        .help("add it to the sample's `keep`")
}

/// `runner.os` is evaluated when generating, as the cell's own values are.
fn reads_cell(expr: &Expr) -> bool {
    expr.uses().meets(Uses::CELL) || expr.reads_key(Context::Runner, "os")
}

/// What a condition leaves to the runner for this cell, or `None` if it is false.
fn remainder(condition: &Condition, job: &TemplateJob, cell: &Cell) -> Option<String> {
    match Folder::new(&Selection(EarlyScope::new(job, cell))).truth(&condition.expr) {
        Ok(folded) => (folded != Expr::literal(false)).then(|| folded.to_string()),
        // Folding the job reports the mistake.
        Err(_) => Some(String::new()),
    }
}

/// Leaves a test such as `inputs.cell == cell.id` as it is. It singles no cell out when generating, and filled in it
/// would differ for every one.
struct Selection<'a>(EarlyScope<'a>);

impl Scope for Selection<'_> {
    fn read(&self, context: Context, path: &[Access]) -> Outcome<Option<Expr>> {
        match (context, path) {
            (Context::Runner, [name]) if name.is("os") => {
                Ok(self.0.read(Context::Host, path).ok().flatten())
            }
            _ => self.0.read(context, path),
        }
    }

    fn replace(&self, expr: &Expr) -> Outcome<Option<Expr>> {
        if !matches!(expr, Expr::Compare(..) | Expr::Call(..)) {
            return Ok(None);
        }
        let is_open =
            expr.any(|part| matches!(part, Expr::Read(context, _) if !Uses::CELL.has(*context) && !reads_cell(part)));
        Ok(is_open.then(|| expr.clone()))
    }
}
