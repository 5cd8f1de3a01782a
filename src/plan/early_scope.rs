//! What an expression sees of an instance while the jobs are still being planned.

use crate::diagnostic::Outcome;
use crate::expr::{Access, Context, Expr, Scope, Uses};
use crate::matrix::{Cell, CellScope};
use crate::syntax::source::Span;
use crate::template::job::TemplateJob;

/// What is known of an instance before any job is built: the cell's values, its facts and its id.
pub struct EarlyScope<'a> {
    cell: &'a Cell,
    /// Otherwise `matrix` is GitHub's own.
    binds_matrix: bool,
    job: Span,
}

impl<'a> EarlyScope<'a> {
    pub fn new(job: &TemplateJob, cell: &'a Cell) -> Self {
        Self {
            cell,
            binds_matrix: job.strategy.matrix.is_some(),
            job: job.span,
        }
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
            _ if context.is_fact() && self.cell.resolution().is_err() => CellScope::new(self.cell)
                .read(context, path)
                .map_err(|fault| fault.at(self.job)),
            _ => CellScope::new(self.cell).read(context, path),
        }
    }

    fn replace(&self, expr: &Expr) -> Outcome<Option<Expr>> {
        CellScope::new(self.cell).replace(expr)
    }

    fn removes(&self) -> Uses {
        let kept = if self.binds_matrix {
            Uses::NOTHING
        } else {
            Uses::of(&[Context::Matrix])
        };
        CellScope::SETTLED.without(kept)
    }
}
