//! Why a cell cannot be had.

use crate::diagnostic::Diagnostic;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailureKind {
    /// The cell says nothing about a runner.
    Unplaced,
    /// A value is unknown, and may be a typing mistake. Such a cell is never skipped.
    Invalid,
    /// The values are known, and cannot go together.
    Unavailable,
}

/// A part of a platform. Its refusal is an error only for a job that reads that part.
pub type Part<T> = Result<T, Refusal>;

#[derive(Clone, Debug)]
pub struct Refusal {
    pub kind: FailureKind,
    pub diagnostic: Diagnostic,
}

impl From<Diagnostic> for Refusal {
    fn from(diagnostic: Diagnostic) -> Self {
        Self {
            kind: FailureKind::Invalid,
            diagnostic,
        }
    }
}

pub fn unavailable(diagnostic: Diagnostic) -> Refusal {
    Refusal {
        kind: FailureKind::Unavailable,
        diagnostic,
    }
}
