//! A step that a job leaves out must still read as skipped.

use std::rc::Rc;

use crate::diagnostic::Outcome;
use crate::expr::{Access, Context, Expr, Scope, Uses};
use crate::syntax::caseless::same_text;
use crate::syntax::tree::Map;

/// False, but not a constant, which linters would flag in a file that nobody may edit.
pub const NEVER: &str = "${{ !always() }}";

/// Adds to a scope that the steps left out so far read as skipped.
pub struct AfterSteps<'a> {
    pub scope: &'a dyn Scope,
    pub left_out: &'a [Rc<str>],
}

impl Scope for AfterSteps<'_> {
    fn read(&self, context: Context, path: &[Access]) -> Outcome<Option<Expr>> {
        match (context, path) {
            (Context::Steps, [Access::Key(id), rest @ ..])
                if self.left_out.iter().any(|absent| same_text(absent, id)) =>
            {
                let state = [
                    ("outputs", Map::default().into()),
                    ("outcome", "skipped".into()),
                    ("conclusion", "skipped".into()),
                ];
                Ok(Some(Expr::literal(Map::of(state)).access(rest)))
            }
            _ => self.scope.read(context, path),
        }
    }

    fn replace(&self, expr: &Expr) -> Outcome<Option<Expr>> {
        self.scope.replace(expr)
    }

    fn removes(&self) -> Uses {
        self.scope.removes()
    }
}
