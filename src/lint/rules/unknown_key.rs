//! A read of a key that no cell has, which is always empty.
//!
//! For a matrix in `matrix.toml` this is an error, found before any job is filled in.

use rustc_hash::FxHashSet;

use crate::diagnostic::Severity;
use crate::expr::{Expr, Logic};
use crate::lint::finding::{Findings, Rule};
use crate::lint::matrix_use::MatrixUse;
use crate::matrix::find_missing;

pub const RULE: Rule = Rule {
    name: "unknown-key",
    summary: "The job reads a key that no cell has.",
};

pub fn check(matrix: &MatrixUse, findings: &mut Findings) {
    if matrix.is_named() {
        return;
    }
    let mut with_fallback: Vec<*const Expr> = Vec::new();
    for (expr, _) in &matrix.expressions {
        expr.walk(&mut |part| {
            if let Expr::Chain(Logic::Or, operands) = part {
                with_fallback.extend(operands.iter().rev().skip(1).map(std::ptr::from_ref));
            }
        });
    }
    let mut reported = FxHashSet::default();
    matrix.each_read(|read, path, span| {
        let keys: Vec<&str> = path
            .iter()
            .map_while(|access| access.key())
            .map(|key| &**key)
            .collect();
        let Some(missing) = find_missing(path, matrix.cells.iter().map(|(cell, _)| *cell), &[])
        else {
            return (1..=keys.len()).for_each(|depth| {
                findings.acquit(
                    span,
                    format!("no cell has `matrix.{}`", keys[..depth].join(".")),
                )
            });
        };
        // `matrix.key || 'default'` leaves room for a cell that may be added.
        if with_fallback.contains(&std::ptr::from_ref(read))
            || !reported.insert(missing.path.to_lowercase())
        {
            return;
        }
        let finding = missing
            .without_advice(read)
            .with_severity(Severity::Warning)
            .at(span);
        let reason = if matrix.declaration.is_some() {
            "it is always empty"
        } else {
            "this job has no matrix, so it is always empty"
        };
        findings.add(
            &RULE,
            finding
                .opening_note(reason.to_owned())
                .help("give a cell that key, or remove the read"),
            matrix.occurrence(),
        );
    });
}
