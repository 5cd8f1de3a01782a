//! How an output job sees its cell, if it is split, or its cells, if it is compact.

use crate::expr::Condition;
use crate::plan::instance::Instance;
use crate::template::pattern::Scopes;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Job,
    StepCondition,
    StepBody(usize),
}

/// How one output job sees its cell or cells.
pub trait Binding {
    fn scopes(&self, place: Place) -> Scopes<'_>;

    /// A step's condition, where it is settled already. `Some(None)` leaves the step out.
    fn settled_condition(&self, _step: usize) -> Option<Option<Condition>> {
        None
    }

    /// The one instance that it stands for, if that is one of a matrix.
    fn instance(&self) -> Option<&Instance> {
        None
    }
}
