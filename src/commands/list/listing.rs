//! `list` as a table, as JSON, and as one matrix for `fromJSON`.

use std::rc::Rc;

use serde_json::{Value as Json, json};

use crate::diagnostic::{Outcome, counted, error, printable};
use crate::expr;
use crate::limits::github;
use crate::markup::{BOLD, columns, dollars, styled};
use crate::matrix::{Cell, Matrices, Matrix};
use crate::ordered::{IndexMap, IndexSet};
use crate::syntax::tree::Value;
use crate::workflow::inventory::{Check, total_price};

fn shown_price(checks: &[&Check]) -> String {
    if checks.iter().all(|check| check.price.is_none()) {
        "-".to_owned()
    } else {
        dollars(total_price(checks.iter().copied()))
    }
}

fn by_runner<'a>(checks: &'a [Check]) -> IndexMap<&'a str, Vec<&'a Check<'a>>> {
    let mut groups: IndexMap<&str, Vec<&Check>> = IndexMap::default();
    checks
        .iter()
        .for_each(|check| groups.entry(&check.runner).or_default().push(check));
    groups.sort_keys();
    groups
}

pub fn table(checks: &[Check], matrices: &[&Matrix], fresh: &Matrices) -> String {
    let mut out = String::new();
    for of_workflow in checks.chunk_by(|left, right| left.workflow.path == right.workflow.path) {
        let has_skips = of_workflow
            .iter()
            .any(|check| !check.skipped_on().is_empty());
        let mut rows = vec![
            [
                "JOB",
                "CHECK",
                "RUNNER",
                "$/MIN",
                if has_skips { "SKIPPED ON" } else { "" },
            ]
            .map(str::to_owned)
            .to_vec(),
        ];
        for check in of_workflow {
            let name = check.single.check_name.clone()
                + if check.single.is_open_ended {
                    " (matrix computed at run time)"
                } else {
                    ""
                };
            rows.push(vec![
                check.job.id.to_string(),
                name,
                check.runner.clone(),
                shown_price(&[check]),
                check.skipped_on().join(", "),
            ]);
        }
        out += &format!(
            "{}\n{}\n",
            styled(BOLD, &of_workflow[0].workflow.path),
            columns(&rows, &[3], true)
        );
    }
    out += &columns(&totals(checks), &[1, 2], true);
    sampling(checks, matrices, fresh)
        .iter()
        .for_each(|line| out += &format!("{}\n", printable(line)));
    out
}

/// With a heading, and a last row for all runners.
pub fn totals(checks: &[Check]) -> Vec<Vec<String>> {
    let row = |name: &str, on_runner: &[&Check]| {
        vec![
            name.to_owned(),
            on_runner.len().to_string(),
            shown_price(on_runner),
        ]
    };
    let mut rows = vec![["RUNNER", "JOBS", "$/MIN"].map(str::to_owned).to_vec()];
    rows.extend(
        by_runner(checks)
            .iter()
            .map(|(runner, on_runner)| row(runner, on_runner)),
    );
    rows.push(row("total", &checks.iter().collect::<Vec<_>>()));
    rows
}

/// How many cells `generate --resample` would leave. `fresh` has the matrices as they would be then.
fn fresh_size(matrix: &Matrix, fresh: &Matrices) -> usize {
    fresh
        .find(&matrix.name)
        .ok()
        .flatten()
        .unwrap_or(matrix)
        .sampled_cells()
        .count()
}

/// Sampled against full, for each sampled matrix and each event.
pub fn sampling(checks: &[Check], matrices: &[&Matrix], fresh: &Matrices) -> Vec<String> {
    let of_matrix = |matrix: &&Matrix| {
        let (strength, sampled) = (
            matrix.sample.as_ref()?.strength,
            matrix.sampled_cells().count(),
        );
        let prices = matrix
            .prices
            .filter(|(_, full)| *full > 0.0)
            .map(|(of_sample, full)| {
                format!(", ${} of ${} a minute", dollars(of_sample), dollars(full))
            });
        let is_pulled_in = |check: &&Check| {
            check.job.origin.matrix.as_ref() == Some(&matrix.name)
                && check.skipped_on().is_empty()
                && check.cell.is_some_and(|used| !used.cell.is_sampled)
        };
        let pulled_in = Some(checks.iter().filter(is_pulled_in).count()).filter(|count| *count > 0);
        let pulled_in = pulled_in.map_or(String::new(), |count| {
            format!(" Partners and conditions pull in {count} more.")
        });
        let surplus = match sampled.saturating_sub(fresh_size(matrix, fresh)) {
            0 => String::new(),
            more => format!(" That is {more} more than `generate --resample` would leave."),
        };
        Some(format!(
            "Matrix {} samples {sampled} of {} at strength {strength}{}.{surplus}{pulled_in}",
            matrix.name,
            counted(matrix.full_size, "cell"),
            prices.unwrap_or_default()
        ))
    };
    let of_event = |event: &Rc<str>| {
        let running: Vec<&Check> = checks
            .iter()
            .filter(|check| !check.skipped_on().contains(event))
            .collect();
        let (of_sample, full) = (
            dollars(total_price(running.iter().copied())),
            dollars(total_price(checks)),
        );
        format!(
            "On {event}, sampling leaves {} of {}, ${of_sample} of ${full} a minute.",
            running.len(),
            counted(checks.len(), "job")
        )
    };
    let events: IndexSet<&Rc<str>> = checks.iter().flat_map(Check::skipped_on).collect();
    matrices
        .iter()
        .filter_map(of_matrix)
        .chain(events.into_iter().map(of_event))
        .collect()
}

pub fn json(checks: &[Check], matrices: &[&Matrix], fresh: &Matrices) -> String {
    let rounded = |price: f64| (price * 1e6).round() / 1e6 + 0.0;
    let texts = |items: &[Rc<str>]| {
        items
            .iter()
            .map(|item| Json::from(&**item))
            .collect::<Json>()
    };
    let job = |check: &Check| {
        json!({
            "workflow": check.workflow.path,
            "id": *check.job.id,
            "template-id": *check.job.origin.id,
            "name": check.single.check_name,
            "runs-on": check.single.runs_on.to_json(),
            "price": check.price,
            "needs": texts(&check.job.needs),
            "matrix": check.job.origin.matrix.as_deref(),
            "values": check.values().map(|values| Value::Map(values.clone()).to_json()),
            "skipped-on": texts(check.skipped_on()),
        })
    };
    let runner = |(name, on_runner): (&str, Vec<&Check>)| json!({ "runner": name, "jobs": on_runner.len(), "price": rounded(total_price(on_runner)) });
    let matrix = |matrix: &&Matrix| json!({ "name": *matrix.name, "cells": matrix.full_size, "sampled": matrix.sampled_cells().count(), "fresh-sample": fresh_size(matrix, fresh) });
    let report = json!({
        "jobs": checks.iter().map(job).collect::<Json>(),
        "runners": by_runner(checks).into_iter().map(runner).collect::<Json>(),
        "matrices": matrices.iter().map(matrix).collect::<Json>(),
        "price": rounded(total_price(checks)),
    });
    format!("{report:#}\n")
}

/// On one line, as `GITHUB_OUTPUT` takes it.
pub fn include(matrix: &Matrix) -> Outcome<String> {
    let generates_all = matrix
        .sample
        .as_ref()
        .is_none_or(|sample| sample.events.is_some());
    let entry = |cell: &Rc<Cell>| {
        let values = expr::parse_value(&Value::Map(cell.values.clone()))?;
        values.known().map(Value::to_json).ok_or_else(|| {
            let span = cell
                .values
                .iter()
                .find(|entry| entry.node.has_expression())
                .map(|entry| entry.node.span)
                .unwrap_or_default();
            error("GitHub does not evaluate an expression that arrives through `fromJSON`")
                .at(span)
                .help("use `strategy.compact` instead")
        })
    };
    let entries: Vec<Json> = matrix
        .cells
        .iter()
        .filter(|cell| generates_all || cell.is_sampled)
        .map(entry)
        .collect::<Outcome<_>>()?;
    if entries.len() > github::MATRIX_JOBS {
        return Err(error(format!(
            "matrix `{}` has {} cells, and GitHub's limit is {}",
            matrix.name,
            entries.len(),
            github::MATRIX_JOBS
        ))
        .help("use `sample`, or `strategy.compact`, which divides it"));
    }
    Ok(format!("{}\n", json!({ "include": entries })))
}
