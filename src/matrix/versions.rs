//! Versions that are equal as numbers, such as 3.1 and 3.10. GitHub's `==` takes one for the other.
//! See `CoerceTypes` in `EvaluationResult.cs` of actions/runner.

use super::CellScope;
use crate::diagnostic::{Diagnostic, error};
use crate::expr::{self, Access, Comparison, Context, Expr, Function, Unbound};
use crate::syntax::tree::{Map, Node, Value};

/// Whether `==` holds for them although they are different versions. 12 and "12.0" are one version.
pub fn are_confused(left: &Value, right: &Value) -> bool {
    let minor = |value: &Value| {
        value
            .to_text()
            .split_once('.')
            .and_then(|(_, minor)| minor.parse::<u64>().ok())
    };
    matches!(
        (left, right),
        (Value::Number(_), Value::Text(_)) | (Value::Text(_), Value::Number(_))
    ) && expr::equal(left, right)
        && minor(left)
            .zip(minor(right))
            .is_some_and(|(left, right)| left != right)
}

/// An error for each test in the expression that would select the wrong version among these cells.
pub fn confused_versions<'a>(
    expr: &Expr,
    cells: impl Iterator<Item = &'a Map> + Clone,
) -> Vec<Diagnostic> {
    let mut faults = Vec::new();
    expr.walk(&mut |part| {
        let Some((read @ Expr::Read(_, path), constant)) = tested_value(part) else { return };
        let is_fraction = |wanted: &&Node| crate::syntax::number::from_text(&wanted.to_text()).fract().abs() > 0.0;
        for wanted in Node::new(constant).items().iter().filter(is_fraction) {
            let values = cells.clone().filter_map(|cell| value_at(cell, path));
            let selected: Vec<Value> = values.filter(|value| expr::equal(value, wanted)).collect();
            // A number has lost its spelling, so `== 3.10` may well mean "3.10". It is wrong if it selects two.
            let meant = if wanted.as_str().is_some() { Some(&wanted.value) } else { selected.first() };
            let Some(meant) = meant else { continue };
            let is_other = |value: &&Value| {
                are_confused(value, meant)
                    || (value.as_str().is_some() && value.to_text() != meant.to_text() && are_confused(value, wanted))
            };
            if let Some(other) = selected.iter().find(is_other) {
                let (meant, other) = (meant.to_text(), other.to_text());
                faults.push(
                    error(format!("this test cannot tell {meant} from {other}, since it compares them as numbers"))
                        .word(read)
                        .help("put quotes around the versions, both in the matrix and here"),
                );
            }
        }
    });
    faults
}

fn value_at(cell: &Map, path: &[Access]) -> Option<Value> {
    CellScope::value_at(&cell.clone().into(), path)
        .ok()?
        .known()
        .cloned()
}

/// The read of `matrix` and the constant, if the expression tests one against the other.
fn tested_value(expr: &Expr) -> Option<(&Expr, Value)> {
    let (left, right) = match expr {
        Expr::Compare(Comparison::Equal | Comparison::NotEqual, sides) => (&sides[0], &sides[1]),
        Expr::Call(Function::Contains, sides)
            if matches!(sides[0], Expr::Call(Function::FromJson, _)) =>
        {
            (&sides[0], &sides[1])
        }
        _ => return None,
    };
    let (read, other) = [(left, right), (right, left)]
        .into_iter()
        .find(|(read, _)| matches!(read, Expr::Read(Context::Matrix, _)))?;
    Some((read, expr::fold(other, &Unbound).ok()?.known()?.clone()))
}
