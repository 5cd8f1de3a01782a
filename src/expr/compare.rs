//! Truth and comparison, with GitHub's coercions.

use std::cmp::Ordering;
use std::rc::Rc;

use super::ast::Comparison;
use crate::syntax::caseless::{fold_case, same_text};
use crate::syntax::number;
use crate::syntax::tree::Value;

pub fn is_truthy(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(value) => *value,
        Value::Number(number) => *number != 0.0 && !number.is_nan(),
        Value::Text(text) => !text.is_empty(),
        Value::List(_) | Value::Map(_) => true,
    }
}

pub(super) fn to_number(value: &Value) -> f64 {
    match value {
        Value::Null => 0.0,
        Value::Bool(value) => f64::from(*value),
        Value::Number(number) => *number,
        Value::Text(text) => number::from_text(text),
        Value::List(_) | Value::Map(_) => f64::NAN,
    }
}

/// GitHub's `==`. A list or map equals only itself.
pub fn equal(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Text(left), Value::Text(right)) => same_text(left, right),
        (Value::List(left), Value::List(right)) => Rc::ptr_eq(left, right),
        (Value::Map(left), Value::Map(right)) => Rc::ptr_eq(left, right),
        _ => to_number(left) == to_number(right),
    }
}

fn order(left: &Value, right: &Value) -> Option<Ordering> {
    match (left, right) {
        (Value::Text(left), Value::Text(right)) => Some(fold_case(left).cmp(fold_case(right))),
        _ => to_number(left).partial_cmp(&to_number(right)),
    }
}

impl Comparison {
    pub(super) fn holds(self, left: &Value, right: &Value) -> bool {
        let is = |wanted: Ordering| order(left, right) == Some(wanted);
        match self {
            Self::Equal => equal(left, right),
            Self::NotEqual => !equal(left, right),
            Self::Less => is(Ordering::Less),
            Self::Greater => is(Ordering::Greater),
            Self::LessOrEqual => equal(left, right) || is(Ordering::Less),
            Self::GreaterOrEqual => equal(left, right) || is(Ordering::Greater),
        }
    }
}
