//! What a rule about a whole matrix is shown: the matrix, and what one job reads of it.

use std::rc::Rc;

use super::finding::Occurrence;
use crate::config::Declaration;
use crate::expr::{Access, Context, Expr};
use crate::syntax::source::{Sources, Span};
use crate::syntax::tree::Map;

pub struct MatrixUse<'a> {
    pub job: &'a Rc<str>,
    pub span: Span,
    /// `None` for a job without a matrix.
    pub declaration: Option<&'a Declaration>,
    /// Each with how many of its values, from the first, the job's check name shows unread.
    pub cells: Vec<(&'a Map, usize)>,
    /// The job's, as they are written.
    pub expressions: Vec<(&'a Expr, Span)>,
    /// What its steps use.
    pub actions: Vec<&'a str>,
    pub sources: &'a Sources,
}

impl MatrixUse<'_> {
    /// Whether it is in `matrix.toml`, where other jobs, rules and the catalogue read it too.
    pub fn is_named(&self) -> bool {
        self.declaration
            .is_some_and(|declaration| !declaration.is_inline)
    }

    pub fn each_read(&self, mut visit: impl FnMut(&Expr, &[Access], Span)) {
        for &(expr, span) in &self.expressions {
            expr.walk(&mut |part| {
                if let Expr::Read(Context::Matrix, path) = part {
                    visit(part, path, span)
                }
            });
        }
    }

    pub fn occurrence(&self) -> Occurrence {
        Occurrence {
            job: self.job.clone(),
            job_span: self.span,
            step_span: Span::NONE,
            cell: None,
        }
    }
}
