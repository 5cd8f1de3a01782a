//! A label that GitHub has retired. It also notes the deprecated ones, which still work.

use std::rc::Rc;

use crate::catalogue::runner::{Runner, Status};
use crate::catalogue::runners::Runners;
use crate::diagnostic::{Diagnostic, error, warning};
use crate::expr::{self, Expr};
use crate::lint::finding::{Findings, Rule};
use crate::lint::subject::{FilledJob, Surroundings};
use crate::syntax::caseless::same_text;
use crate::syntax::source::Span;
use crate::syntax::tree::{Map, Value};
use crate::workflow::file::AgingRunners;

pub const RULE: Rule = Rule {
    name: "retired-runner",
    summary: "The job's runner label has been retired.",
};

pub fn check(
    job: &FilledJob,
    surroundings: Surroundings,
    aging: &mut AgingRunners,
    findings: &mut Findings,
) {
    let runners = &surroundings.catalogue.runners;
    let is_live = |runner: &Rc<Runner>| runner.status == Status::Live;
    let Some(runs_on) = job
        .keys
        .get("runs-on")
        .filter(|_| !job.runner.is_some_and(is_live))
    else {
        return;
    };
    for runner in possible_runners(runs_on, runners)
        .into_iter()
        .filter(|runner| !is_live(runner))
    {
        let Runner { label, end, .. } = &**runner;
        let platform = job
            .platform
            .filter(|platform| platform.machine.runner.label == *label);
        let span = named_at(&job.cell.values, label)
            .or(platform.map(|platform| platform.span))
            .unwrap_or(runs_on.span);
        aging.insert((span, label.clone()), runner.clone());
        if runner.status == Status::Retired
            && !runners.is_tolerated(runner)
            && *job.condition != Expr::literal(false)
        {
            let finding = error(format!("runner `{label}` was retired on {end}"))
                .word(label)
                .at(span);
            findings.add(
                &RULE,
                finding
                    .note("a job on it stays queued")
                    .help(advice(runner, surroundings.is_template)),
                job.occurrence(),
            );
        }
    }
}

/// These are no findings, since their jobs still work.
pub fn deprecations(aging: &AgingRunners, runners: &Runners) -> impl Iterator<Item = Diagnostic> {
    let deprecated = aging
        .iter()
        .filter(|(_, runner)| runner.status == Status::Deprecated && !runners.is_tolerated(runner));
    deprecated.map(|(&(span, _), runner)| {
        warning(format!(
            "runner `{}` is deprecated, and retires on {}",
            runner.label, runner.end
        ))
        .word(&runner.label)
        .at(span)
        .help(advice(runner, true))
    })
}

fn advice(
    Runner {
        label, successor, ..
    }: &Runner,
    is_template: bool,
) -> String {
    match is_template {
        true => format!(
            "use `{successor}`, as `matrixgen upgrade` does where it can, or list `{label}` in `allow-retired`"
        ),
        false => format!("use `{successor}`"),
    }
}

/// An expression such as `vars.BIG && 'a' || 'b'` may give either label.
fn possible_runners<'a>(runs_on: &Value, runners: &'a Runners) -> Vec<&'a Rc<Runner>> {
    if runs_on.is_collection() || !runs_on.has_expression() {
        return Vec::from_iter(runners.selected_by(runs_on));
    }
    let Ok(choice) = expr::parse_value(runs_on) else {
        return Vec::new();
    };
    let labels = choice.outcomes().into_iter().filter_map(Expr::known);
    labels
        .filter_map(|label| runners.selected_by(label))
        .collect()
}

fn named_at(values: &Map, label: &str) -> Option<Span> {
    let mut found = None;
    for entry in values.iter() {
        entry.node.each_leaf(&mut |leaf| {
            if leaf.as_str().is_some_and(|text| same_text(text, label)) {
                found.get_or_insert(leaf.span);
            }
        });
    }
    found
}
