//! Cells whose jobs differ only in name.

use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashMap, FxHasher};

use crate::catalogue::table::fits;
use crate::diagnostic::{Diagnostic, quoted_list, warning};
use crate::expr::Condition;
use crate::lint::finding::{CellValues, Findings, Occurrence, Rule};
use crate::lint::reading::{action_name, is_local_action};
use crate::lint::subject::Subject;
use crate::syntax::source::Span;
use crate::syntax::tree::Entry;
use crate::workflow::reading::facts::hash_with_keys;

pub const RULE: Rule = Rule {
    name: "identical-cells",
    summary: "Cells run the same job under different names.",
};

/// An axis of such a name repeats a job on purpose.
const REPETITIONS: &str = "i,n,run,runs,run*id,run*number,attempt*,iter*,repeat*,repetition*,retry,retries,round*,try,trial*,count,index,instance,copy";

/// The first cell of the current job with each fingerprint.
#[derive(Default)]
pub struct Seen {
    job: Span,
    cells: FxHashMap<u64, CellValues>,
}

pub fn check(subject: &Subject, seen: &mut Seen, findings: &mut Findings) {
    let job = subject.job;
    if std::mem::replace(&mut seen.job, job.span) != job.span {
        seen.cells.clear();
    }
    let first = seen
        .cells
        .entry(fingerprint(subject))
        .or_insert_with(|| job.cell.clone());
    if std::rc::Rc::ptr_eq(&first.values, &job.cell.values) || may_read_unseen(subject) {
        return;
    }
    let keys = differing(
        &job.cell.values.0[..job.cell.identity_length],
        &first.values.0[..first.identity_length],
    );
    if keys.iter().any(|entry| fits(REPETITIONS, &entry.key)) {
        return;
    }
    let finding = diagnostic(subject, &keys);
    findings.add(
        &RULE,
        finding.clone(),
        Occurrence {
            cell: Some(first.clone()),
            ..subject.occurrence(None)
        },
    );
    findings.add(&RULE, finding, subject.occurrence(None));
}

/// The entries of either that the other lacks, each under its path.
fn differing(left: &[Entry], right: &[Entry]) -> Vec<Entry> {
    let mut found = Vec::new();
    let is_only_right = |entry: &&Entry| left.iter().all(|other| other.key != entry.key);
    for entry in left {
        let other = right
            .iter()
            .find(|other| other.key == entry.key)
            .map(|other| &other.node);
        match entry
            .node
            .as_map()
            .zip(other.and_then(|other| other.as_map()))
        {
            Some((inner, other)) => found.extend(differing(&inner.0, &other.0).into_iter().map(
                |child| Entry {
                    key: format!("{}.{}", entry.key, child.key).into(),
                    ..child
                },
            )),
            None => found.extend((other != Some(&entry.node)).then(|| entry.clone())),
        }
    }
    found.extend(right.iter().filter(is_only_right).cloned());
    found
}

fn fingerprint(subject: &Subject) -> u64 {
    let mut hasher = FxHasher::default();
    subject.job.awaited.hash(&mut hasher);
    if *subject.job.condition != Condition::ABSENT.expr {
        subject.job.condition.to_string().hash(&mut hasher);
    }
    subject
        .job
        .keys
        .iter()
        .for_each(|entry| hash_with_keys(&entry.key, &entry.node, &mut hasher));
    subject
        .steps
        .iter()
        .for_each(|reading| reading.fingerprint.hash(&mut hasher));
    hasher.finish()
}

/// An expression that could not be worked out is the same text in every cell, and yet may read the cell.
fn may_read_unseen(subject: &Subject) -> bool {
    let mut nodes = subject
        .job
        .keys
        .iter()
        .map(|entry| &entry.node)
        .chain(subject.steps.iter().map(|reading| &reading.step.node));
    nodes.any(|node| {
        node.has_expression()
            && crate::lint::subject::node_mentions(
                node,
                &["matrix.", "matrix[", "matrix)", "strategy."],
            )
    }) || subject
        .steps
        .iter()
        .any(|reading| is_local_action(action_name(reading.step)))
}

fn diagnostic(subject: &Subject, differing: &[Entry]) -> Diagnostic {
    let Some(first) = differing.first() else {
        let place = subject
            .job
            .cell
            .values
            .0
            .first()
            .map_or(subject.job.span, |entry| entry.node.span);
        return warning("this cell repeats an earlier one")
            .at(place)
            .help("remove it");
    };
    let names: Vec<&str> = differing.iter().map(|entry| &*entry.key).collect();
    let finding = warning(format!(
        "cells that differ only in {} run the same job",
        quoted_list(&names)
    ))
    .at(first.key_span.or(subject.job.span));
    let is_for_recipe =
        |name: &&str| ["compiler", "std", "stdlib", "sanitizer", "xcode"].contains(name);
    let has_recipe = subject
        .steps
        .iter()
        .any(|reading| reading.step.is_from_built_in("compiler"));
    finding.help(
        match names.iter().any(is_for_recipe) && subject.job.is_generated {
            true if has_recipe => "they mean the same toolchain here; `exclude` one".to_owned(),
            true => {
                "add the step `- recipe: compiler`, which selects the cell's compiler and flags"
                    .to_owned()
            }
            false => format!(
                "have a step read `matrix.{}`, or `exclude` the cells that add nothing",
                first.key
            ),
        },
    )
}
