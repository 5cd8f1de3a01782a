//! Checks what a job reads before anything is folded, so that a mistake in a branch never taken is found too.

use rustc_hash::FxHashSet;

use super::job::TemplateJob;
use super::pattern::Faults;
use crate::catalogue::fact_paths::fact_path;
use crate::catalogue::lookup::Catalogue;
use crate::diagnostic::{Diagnostic, error};
use crate::expr::{Context, Expr};
use crate::limits;
use crate::matrix::{Matrix, confused_versions};
use crate::syntax::source::Span;
use crate::syntax::tree::Map;

/// `earlier` has the jobs read so far, which include all that this one needs.
pub fn check(
    job: &TemplateJob,
    earlier: &[Option<TemplateJob>],
    written_jobs: &Map,
    catalogue: &Catalogue,
) -> Faults {
    let mut faults = Faults::new();
    // What a recipe is given comes first and turns up again in its steps, where it should not be reported twice.
    let mut arguments = FxHashSet::default();
    job.arguments
        .iter()
        .for_each(|with| with.each_expression(&mut |_, span| _ = arguments.insert(span)));
    let mut reported = FxHashSet::default();
    let mut visit = |expr: &Expr, span: Span| {
        if faults.len() > limits::MISTAKES {
            return;
        }
        let mut found = catalogue.mistakes_in(expr);
        if let Some(matrix) = job.strategy.matrix {
            found.extend(confused_versions(
                expr,
                matrix.cells.iter().map(|cell| &*cell.values),
            ));
        }
        expr.walk(&mut |part| found.extend(check_path(part, job, earlier, written_jobs)));
        for fault in found {
            let is_repeat = reported.contains(fault.title());
            if arguments.contains(&span) {
                reported.insert(fault.title().to_owned());
            } else if is_repeat {
                continue;
            }
            faults.push(fault.at(span));
        }
    };
    job.each_expression(&mut visit);
    job.strategy
        .matching
        .iter()
        .for_each(|matching| matching.each_expression(&mut visit));
    faults
}

fn check_path(
    read: &Expr,
    job: &TemplateJob,
    earlier: &[Option<TemplateJob>],
    written_jobs: &Map,
) -> Option<Diagnostic> {
    let (context, path) = fact_path(read)?;
    let matrix: &Matrix = match read {
        Expr::Read(Context::Needs, whole) => {
            let id = whole[0].key()?;
            let Some(need) = job
                .needs
                .iter()
                .find(|&&need| whole[0].is(&written_jobs.0[need].key))
            else {
                let fault = error(format!("`{id}` is not among this job's `needs`")).word(read);
                let known = written_jobs
                    .position(id)
                    .map(|_| fault.clone().help("add it there"));
                return known.or_else(|| {
                    Some(fault.suggest(id, job.needs.iter().map(|&need| &written_jobs.0[need].key)))
                });
            };
            earlier[*need].as_ref()?.strategy.matrix?
        }
        _ => job.strategy.matrix?,
    };
    (context == Context::Matrix)
        .then(|| matrix.missing(path))?
        .map(|missing| missing.diagnostic(read))
}
