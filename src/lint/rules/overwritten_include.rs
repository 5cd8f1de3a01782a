//! An `include` entry that was meant to add a cell, and whose values a later entry replaces.

use rustc_hash::FxHashSet;

use crate::diagnostic::warning;
use crate::lint::finding::{Findings, Rule};
use crate::lint::matrix_use::MatrixUse;
use crate::syntax::source::Span;
use crate::syntax::tree::{Entry, Map};

pub const RULE: Rule = Rule {
    name: "overwritten-include",
    summary: "A later `include` entry replaces this one's values in every cell.",
};

pub fn check(matrix: &MatrixUse, findings: &mut Findings) {
    let Some(declaration) = matrix
        .declaration
        .filter(|declaration| declaration.include.len() > 1)
    else {
        return;
    };
    let rows = || {
        declaration
            .platforms
            .iter()
            .filter_map(|row| row.as_map())
            .chain([&declaration.axes])
    };
    let is_test = |entry: &&Entry| rows().any(|row| row.find(&entry.key).is_some());
    // A value keeps its place in the file, so that shows which ones reach a cell.
    let surviving: FxHashSet<Span> = matrix
        .cells
        .iter()
        .flat_map(|(cell, _)| cell.iter())
        .map(|entry| entry.node.span)
        .collect();
    let entries: Vec<&Map> = declaration
        .include
        .iter()
        .filter_map(|entry| entry.as_map())
        .collect();
    for (position, entry) in entries.iter().enumerate() {
        let lost = entry
            .iter()
            .filter(|value| !is_test(value) && !surviving.contains(&value.node.span));
        let replaced = lost.filter_map(|value| {
            // One that tests more is an exception to this one, as it should be.
            let mut later = entries[position + 1..].iter().filter(|other| {
                other
                    .iter()
                    .filter(is_test)
                    .all(|test| entry.find(&test.key) == Some(&test.node))
            });
            let winner = later.find_map(|other| {
                other
                    .find(&value.key)
                    .filter(|node| **node != value.node && surviving.contains(&node.span))
            })?;
            Some((value, winner))
        });
        if let Some((value, winner)) = replaced.into_iter().next() {
            let finding = warning(format!("a later `include` entry overwrites this `{}`", value.key))
                .at(value.node.span)
                .related(winner.span, "every cell gets this instead")
                .note("an entry that agrees with existing cells adds its values to them, and makes no cell of its own")
                .help(format!("to have both, make `{}` an axis", value.key));
            findings.add(&RULE, finding, matrix.occurrence());
        }
    }
}
