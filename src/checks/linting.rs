//! Shows the lint rules a job over a matrix of ours. Each cell has just been filled in, so nothing is expanded twice.

use super::subject::Subject;
use crate::lint::finding::CellValues;
use crate::lint::linter::Linter;
use crate::lint::matrix_use::MatrixUse;
use crate::lint::subject::FilledJob;
use crate::syntax::source::Sources;
use crate::syntax::tree::Node;
use crate::template::job::TemplateJob;

/// `awaited` is equal for cells that wait for the same jobs.
pub fn lint_cell(subject: &Subject, name: Option<&Node>, awaited: u64, linter: &mut Linter) {
    let &Subject { job, instance, .. } = subject;
    let cell = &instance.cell;
    let follows_cell = job.reads_machine() || job.omits_runs_on();
    linter.filled_job(&FilledJob {
        id: &job.id,
        span: job.span,
        name: name.and_then(|name| name.as_str()).unwrap_or(&job.id),
        cell: CellValues {
            values: cell.values.clone(),
            identity_length: cell.identity_length,
        },
        is_generated: true,
        condition: &subject.condition.expr,
        keys: subject.fields,
        steps: subject.steps,
        strategy: Some(&job.strategy.native),
        awaited,
        runner: instance.runner.as_ref(),
        platform: follows_cell
            .then(|| cell.resolution().as_ref().ok())
            .flatten(),
    });
}

pub fn lint_matrix(job: &TemplateJob, sources: &Sources, linter: &mut Linter) {
    // Of a very large matrix only the sample is kept, which says nothing of the other cells.
    let Some(matrix) = job
        .strategy
        .matrix
        .filter(|matrix| matrix.cells.len() == matrix.full_size)
    else {
        return;
    };
    let mut expressions = Vec::new();
    job.each_expression(&mut |expr, span| expressions.push((expr, span)));
    let steps = job
        .written
        .get("steps")
        .into_iter()
        .flat_map(|steps| steps.children());
    linter.matrix(&MatrixUse {
        job: &job.id,
        span: job.span,
        declaration: Some(&matrix.declaration),
        cells: matrix
            .cells
            .iter()
            .map(|cell| {
                (
                    &*cell.values,
                    if job.name_reads_cell {
                        0
                    } else {
                        cell.identity_length
                    },
                )
            })
            .collect(),
        expressions,
        actions: steps
            .filter_map(|step| step.get("uses")?.as_str())
            .collect(),
        sources,
    });
}
