//! Raises `requires` to this version, and moves the sources off retired and deprecated runners, one release at a time.
//!
//! A project from an earlier version may have jobs that this one's rules refuse. They are kept, with a comment.
//!
//! Each move is tried in memory. A check that would lose a tool, do something else or draw a new finding goes into a
//! container of its old system, or stays; then the move is tried again, until nothing objects.

mod attempt;
mod behaviour;
mod cells;
mod consequences;
mod exceptions;
mod job_edits;
mod meaning;
mod new_findings;
mod pairing;
mod relabel;
mod release;
mod renaming;
mod repair;
mod tools;

use std::rc::Rc;

use self::attempt::Success;
use self::exceptions::{Exceptions, Fate, Objection, Remedy};
use self::release::Release;
use crate::catalogue::runner::{Runner, Status};
use crate::catalogue::runners::Runners;
use crate::diagnostic::Diagnostic;
use crate::lint::finding::Occurrence;
use crate::lint::rules::retired_runner;
use crate::ordered::{IndexMap, IndexSet};
use crate::project::allowances;
use crate::project::files::{Changed, FileSet, Files};
use crate::project::render::Trial;
use crate::syntax::source::Edit;
use crate::workflow::inventory::{self, Check};
use crate::workflow::single_job::Detail;

#[derive(Default)]
pub struct Upgrade {
    pub changes: FileSet,
    /// The sources with the changes, if there are any.
    pub after: Option<Trial>,
    /// What moved and what did not, for the user. Empty if there was nothing to do.
    pub report: Vec<String>,
    /// Whether `requires` is raised, so that any job may have changed.
    pub changes_version: bool,
    /// Before the first move, and after the last.
    check_names: Option<[IndexSet<String>; 2]>,
}

impl Upgrade {
    /// A line for each check name that the moves take away, and then for each that they bring. None if none goes.
    pub fn renamed_checks(&self) -> Vec<String> {
        let Some([old, new]) = self
            .check_names
            .as_ref()
            .filter(|[old, new]| !old.is_subset(new))
        else {
            return Vec::new();
        };
        let gone = old.difference(new).map(|name| format!("  - {name}"));
        gone.chain(new.difference(old).map(|name| format!("  + {name}")))
            .collect()
    }
}

/// `before` is of `files`, and must have no mistake. `in_other_workflows` are the runners of those that have no template.
pub fn plan(files: &dyn Files, before: &Trial, in_other_workflows: &[Rc<Runner>]) -> Upgrade {
    let mut upgrade = Upgrade::default();
    raise_requirement(&mut upgrade, files, before);
    move_releases(&mut upgrade, files, before, in_other_workflows);
    if upgrade.changes_version || before.project.config.requirement.is_none() {
        allow_errors(&mut upgrade, files, before);
    }
    upgrade
}

/// Those that keep a project from generating, and that no move can mend. `allow-retired` is for a retired runner.
pub fn lasting_errors(trial: &Trial) -> impl Iterator<Item = &(Diagnostic, Occurrence)> {
    allowances::errors(trial).filter(|(error, _)| error.rule() != Some(retired_runner::RULE.name))
}

fn allow_errors(upgrade: &mut Upgrade, files: &dyn Files, before: &Trial) {
    let current = upgrade.after.as_ref().unwrap_or(before);
    let line = |(error, found): &(Diagnostic, Occurrence)| {
        let path = &current.project.sources[found.job_span.file()].path;
        let (title, rule) = (error.title(), error.rule().unwrap_or_default());
        format!(
            "{path}, job {}: {title} [{rule}]; a comment now allows it",
            found.job
        )
    };
    let lines: IndexSet<String> = lasting_errors(current).map(line).collect();
    if !lines.is_empty() {
        upgrade
            .changes
            .extend(allowances::allow(current, lasting_errors(current)));
        upgrade.after = Some(Trial::of(&Changed {
            base: files,
            changes: &upgrade.changes,
        }));
        upgrade.report.extend(lines);
    }
}

fn raise_requirement(upgrade: &mut Upgrade, files: &dyn Files, before: &Trial) {
    if let Some(requirement) = &before.project.config.requirement
        && let Some((old, new)) = requirement.raised()
    {
        let source = &before.project.sources[requirement.span.file()];
        upgrade.changes.insert(
            source.path.clone(),
            source.edited(vec![Edit::replace(
                requirement.span.range(),
                format!("\"{new}\""),
            )]),
        );
        upgrade.after = Some(Trial::of(&Changed {
            base: files,
            changes: &upgrade.changes,
        }));
        upgrade.report.push(format!("requires {old} -> {new}"));
        upgrade.changes_version = true;
    }
}

fn move_releases(
    upgrade: &mut Upgrade,
    files: &dyn Files,
    before: &Trial,
    in_other_workflows: &[Rc<Runner>],
) {
    let mut tried: Vec<Rc<str>> = Vec::new();
    loop {
        let current = upgrade.after.as_ref().unwrap_or(before);
        let mut aging = current
            .rendered
            .workflows
            .iter()
            .flat_map(|workflow| workflow.aging_runners.values());
        let Some(runner) = aging.find(|runner| !tried.contains(&runner.label)).cloned() else {
            return;
        };
        let sibling = current
            .rendered
            .catalogue
            .runners
            .named(runner.sibling)
            .filter(|sibling| sibling.status != Status::Live);
        let release = Release([runner].into_iter().chain(sibling.cloned()).collect());
        tried.extend(release.0.iter().map(|runner| runner.label.clone()));
        let checks = inventory::checks(
            &current.rendered.workflows,
            &current.rendered.catalogue,
            Detail::Everything,
        );
        let (success, report) = move_release(
            &release,
            &Changed {
                base: files,
                changes: &upgrade.changes,
            },
            current,
            Exceptions::none(&release, &checks, in_other_workflows),
        );
        let names_before: IndexSet<String> = checks
            .into_iter()
            .map(|check| check.single.check_name)
            .collect();
        upgrade.report.extend(report);
        if let Some(Success {
            changes,
            after,
            notes,
            check_names,
        }) = success
        {
            let original = upgrade
                .check_names
                .take()
                .map_or(names_before, |[original, _]| original);
            upgrade.check_names = Some([original, check_names]);
            upgrade
                .report
                .extend(notes.iter().map(|note| format!("  {note}")));
            upgrade.changes.extend(changes);
            upgrade.after = Some(after);
        }
    }
}

fn move_release(
    release: &Release,
    files: &dyn Files,
    before: &Trial,
    mut exceptions: Exceptions,
) -> (Option<Success>, Vec<String>) {
    let catalogue = &before.rendered.catalogue;

    let losses = exceptions
        .movers()
        .filter_map(|position| loss_of_tool(position, &exceptions, &catalogue.runners))
        .collect();
    exceptions.concede(losses);
    let mut last_reason = None;
    while exceptions.movers().next().is_some() {
        match attempt::attempt(release, files, before, &exceptions) {
            Ok(success) => {
                return (
                    Some(success),
                    report(release, &exceptions, &catalogue.runners),
                );
            }
            Err(objections) => {
                let reason = objections.first().map_or(
                    "moving it would change which jobs run; change it by hand".to_owned(),
                    |first| first.reason.clone(),
                );
                if !exceptions.concede(objections) {
                    last_reason = Some(reason);
                    break;
                }
            }
        }
    }
    let reason = |fate: &Fate| {
        if let Fate::Stays(reason) = fate {
            Some(reason.clone())
        } else {
            None
        }
    };
    let reasons: IndexSet<String> = exceptions
        .fates
        .iter()
        .filter_map(reason)
        .chain(last_reason)
        .collect();
    (
        None,
        reasons
            .iter()
            .map(|reason| format!("left {} alone: {reason}", release.0[0].label))
            .collect(),
    )
}

fn loss_of_tool(position: usize, exceptions: &Exceptions, runners: &Runners) -> Option<Objection> {
    let (check, old) = (
        &exceptions.checks[position],
        exceptions.placings[position].runner.as_ref()?,
    );
    let loss = tools::lost_tool(check, old, runners.named(old.successor)?)?;
    let has_container =
        loss.is_installed && old.container().is_some() && tools::would_run_in_container(check);
    Some(Objection {
        position,
        reason: loss.reason,
        remedy: if has_container {
            Remedy::Container
        } else {
            Remedy::Stay
        },
    })
}

fn report(release: &Release, exceptions: &Exceptions, runners: &Runners) -> Vec<String> {
    let runner_of = |position: usize| -> &Rc<Runner> {
        exceptions.placings[position]
            .runner
            .as_ref()
            .unwrap_or(&release.0[0])
    };
    let mut lines = Vec::new();
    for old in release.0.iter().filter(|old| {
        exceptions
            .movers()
            .any(|position| runner_of(position).label == old.label)
    }) {
        lines.push(format!("{} -> {}", old.label, old.successor));
        let changes = runners
            .named(old.successor)
            .map(|new| consequences::image_changes(old, new))
            .filter(|changes| !changes.is_empty());
        lines.extend(changes.map(|changes| format!("  the image changes: {changes}")));
    }
    let mut by_outcome: IndexMap<String, Vec<&Check>> = IndexMap::default();
    for (position, fate) in exceptions.fates.iter().enumerate() {
        let outcome = match fate {
            Fate::Moves => continue,
            Fate::Container(reason) => format!(
                "{reason}, so in the container {}",
                runner_of(position).container().unwrap_or_default()
            ),
            Fate::Stays(reason) => format!("{reason}. Left on {}", runner_of(position).label),
        };
        by_outcome
            .entry(outcome)
            .or_default()
            .push(&exceptions.checks[position]);
    }
    lines.extend(
        by_outcome
            .iter()
            .map(|(outcome, checks)| format!("  {outcome}: {}", consequences::named(checks))),
    );
    lines
}
