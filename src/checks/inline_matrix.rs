//! An inline matrix that GitHub would refuse.

use super::subject::Subject;
use crate::config::Declaration;
use crate::diagnostic::Diagnostic;
use crate::matrix::native_cells;

pub fn check(&Subject { job, .. }: &Subject) -> Option<Diagnostic> {
    let matrix = job
        .strategy
        .native
        .get("matrix")
        .filter(|matrix| job.strategy.matrix.is_none() && !matrix.has_expression())?;
    native_cells(&Declaration::from_native(&job.id, matrix).ok()?).err()
}
