//! Recognises the reads of a cell in an expression.

use crate::expr::{Access, Context, Expr};

/// The context and path of a read of the job's own cell, or of a partner's: `needs.build.target.arch`.
pub fn fact_path(expr: &Expr) -> Option<(Context, &[Access])> {
    match expr {
        Expr::Read(Context::Needs, path) => partner_path(path),
        Expr::Read(context, path) => is_of_cell(*context).then_some((*context, path)),
        _ => None,
    }
}

/// The same for a path below `needs`.
pub fn partner_path(path: &[Access]) -> Option<(Context, &[Access])> {
    let [_, Access::Key(name), rest @ ..] = path else {
        return None;
    };
    Context::named(name)
        .filter(|&context| is_of_cell(context))
        .zip(Some(rest))
}

fn is_of_cell(context: Context) -> bool {
    context.is_fact() || context == Context::Matrix
}
