//! Whether jobs still do what they did after their runner was renamed.
//!
//! Renaming a label in a condition is right for the cells that moved, and wrong for those that were on the
//! successor already. A condition on part of the label, such as `startsWith(matrix.os, 'ubuntu-22')`, is not renamed.

use super::exceptions::{Exceptions, Fate, JobKey, Objection, Remedy, job_key};
use super::new_findings::FindingsByCell;
use super::pairing::Pairing;
use super::release::Release;
use super::renaming::Renaming;
use crate::catalogue::table::fits;
use crate::lint::reading::action_name;
use crate::ordered::IndexSet;
use crate::project::load::Project;
use crate::project::render::Trial;
use crate::syntax::source::Span;
use crate::syntax::tree::{Map, Node};
use crate::workflow::file::Workflow;
use crate::workflow::inventory::Check;
use crate::workflow::step::Step;

/// Each check that would do something else, or draw a new finding.
pub fn objections(
    release: &Release,
    [before, after]: [&Trial; 2],
    exceptions: &Exceptions,
    new_checks: &[Check],
    pairing: &Pairing,
) -> Vec<Objection> {
    let reason = |check: &Check, change: &str, span: Span| {
        let place = before
            .project
            .sources
            .text_at(span)
            .and_then(|_| before.project.sources.location(span))
            .map_or(String::new(), |place| format!(" at {place}"));
        format!(
            "`{}` would {change}{place}; change that by hand",
            check.single.check_name
        )
    };
    // Such a job is meant to come and go with its runner, or with the sample.
    let may_come_and_go = |check: &Check| {
        let matrix = check
            .job
            .origin
            .matrix
            .as_ref()
            .and_then(|name| before.rendered.matrices.0.get(name)?.as_ref());
        check.job.origin.reads_retired
            || matrix
                .and_then(|matrix| matrix.sample.as_ref())
                .is_some_and(|sample| sample.events.is_none())
    };
    let successor = |position: usize| Some(&new_checks[pairing.successors[position]?]);
    let old_checks = exceptions.checks.iter().enumerate();
    let pairs: Vec<(&Check, &Check)> = old_checks
        .clone()
        .filter_map(|(position, old)| Some((old, successor(position)?)))
        .collect();
    let renaming = Renaming::of(release, &pairs);
    let [earlier_findings, findings] =
        [before, after].map(|side| FindingsByCell::of(&side.rendered.findings));

    let downloads: IndexSet<String> = new_checks
        .iter()
        .flat_map(|check| artifacts(check, "actions/download-artifact"))
        .collect();

    let complaint = |position: usize, old: &Check| -> Option<String> {
        let Some(new) = successor(position) else {
            return (!may_come_and_go(old)).then(|| reason(old, "no longer run", old.job.span));
        };
        let (fate, is_on_release) = (
            &exceptions.fates[position],
            exceptions.placings[position].runner.is_some(),
        );
        let moves = is_on_release && !exceptions.stays(position);
        if is_on_release && moves == (new.runner == old.runner) {
            let place = old
                .job
                .runs_on()
                .and_then(|runs_on| before.project.sources.location(runs_on.span))
                .unwrap_or_default();
            return Some(format!(
                "its label is computed at {place}; change that by hand"
            ));
        }
        if matches!(fate, Fate::Container(_))
            && !new
                .single
                .steps
                .iter()
                .any(|step| step.is_from_built_in("container-basics"))
        {
            return Some(reason(old, "not get its container", old.job.span));
        }
        match changed_part(&renaming, old, new, moves) {
            Some(span) => Some(reason(old, "do something else", span)),
            None => orphaned_download(old, new, &downloads).or_else(|| {
                findings
                    .added(new, &earlier_findings, old)
                    .map(|finding| format!("after the move, {}", finding.title()))
            }),
        }
    };
    let mut objections: Vec<Objection> = old_checks
        .filter_map(|(position, old)| {
            Some(Objection {
                position,
                reason: complaint(position, old)?,
                remedy: Remedy::Stay,
            })
        })
        .collect();
    for new in pairing
        .newcomers
        .iter()
        .map(|&position| &new_checks[position])
        .filter(|new| !may_come_and_go(new))
    {
        let shares_cause = |old: &Check| {
            job_key(old) == job_key(new)
                || (old.job.origin.matrix.is_some()
                    && old.job.origin.matrix == new.job.origin.matrix)
        };
        let reason = reason(new, "start to run", Span::NONE);
        objections.extend(exceptions.object(shares_cause, &reason));
    }
    objections
}

/// The names and patterns that the check gives to an action.
fn artifacts<'a>(check: &'a Check, action: &'a str) -> impl Iterator<Item = String> {
    let steps = check
        .single
        .steps
        .iter()
        .filter(move |step| action_name(step).eq_ignore_ascii_case(action));
    steps.filter_map(|step| {
        Some(
            step.input("name")
                .or(step.input("pattern"))?
                .to_text()
                .into_owned(),
        )
    })
}

/// An artifact may have the label in its name, while the job that downloads it has that name written out.
fn orphaned_download(old: &Check, new: &Check, downloads: &IndexSet<String>) -> Option<String> {
    if downloads.is_empty() {
        return None;
    }
    let mut renamed =
        artifacts(old, "actions/upload-artifact").zip(artifacts(new, "actions/upload-artifact"));
    let (name, _) = renamed.find(|(was, now)| {
        was != now
            && downloads
                .iter()
                .any(|wanted| fits(wanted, was) && !fits(wanted, now))
    })?;
    Some(format!(
        "a job downloads `{name}`, and that artifact would get another name; change both by hand"
    ))
}

fn changed_part(renaming: &Renaming, old: &Check, new: &Check, moves: bool) -> Option<Span> {
    let has_gained_container = moves
        && old.single.keys.get("container").is_none()
        && new.single.keys.get("container").is_some();
    let is_meant_to_change = |key: &str| match key {
        "runs-on" => true,
        // It is there only while a native matrix has several cells, and two may have merged.
        "strategy" => !old.single.is_open_ended,
        "container" | "defaults" => has_gained_container,
        "if" => old.job.origin.reads_retired || old.skipped_on() != new.skipped_on(),
        _ => false,
    };
    let are_alike = |old: Option<&Node>, new: Option<&Node>| {
        old.zip(new)
            .is_some_and(|(old, new)| renaming.explains(old, new))
    };
    for key in old
        .single
        .keys
        .keys()
        .chain(new.single.keys.keys())
        .filter(|key| !is_meant_to_change(key))
    {
        if !are_alike(old.single.keys.get(key), new.single.keys.get(key)) {
            return Some(
                old.single
                    .keys
                    .get(key)
                    .map_or(Span::NONE, |value| value.span)
                    .or(old.job.span),
            );
        }
    }
    let (before, after) = (compared_steps(old), compared_steps(new));
    let position =
        (0..before.len().max(after.len())).find(|&at| !are_alike(before.get(at), after.get(at)))?;
    // Where a step has appeared, the old one in its place is not to blame.
    let is_added = after.len() > before.len();
    let step = if is_added {
        after.get(position)
    } else {
        before.get(position)
    };
    Some(step.map_or(old.job.span, |step| step.span))
}

/// The `compiler` recipe is meant to follow the runner, so all that counts of it is whether it runs always, at times or never.
fn compared_steps(check: &Check) -> Vec<Node> {
    let is_toolchain = |step: &Step| step.is_from_built_in("compiler");
    let is_one_call =
        |step: &Step, next: &Step| is_toolchain(step) && step.node.span == next.node.span;
    let summary = |step: &Step| {
        Node::at(
            Map::of([("recipe", step.node.get("if").is_some().into())]),
            step.node.span,
        )
    };
    let last_steps = check
        .single
        .steps
        .chunk_by(is_one_call)
        .filter_map(<[Step]>::last);
    last_steps
        .filter(|step| !step.is_from_built_in("container-basics"))
        .map(|step| {
            if is_toolchain(step) {
                summary(step)
            } else {
                step.node.clone()
            }
        })
        .collect()
}

/// A line that still names the release. Comments and `name`s do not count.
pub struct Mention {
    pub place: String,
    /// The job that it is in, if any.
    pub job: Option<JobKey>,
    /// As a script does that compares the two.
    pub reads_cell: bool,
}

pub fn mentions(release: &Release, project: &Project, workflows: &[Workflow]) -> Vec<Mention> {
    let mut found = Vec::new();
    for &file in project.templates.iter().chain(&project.recipes) {
        let source = &project.sources[file];
        let jobs = workflows
            .iter()
            .filter(|workflow| workflow.template == file)
            .flat_map(|workflow| &workflow.jobs);
        let mut end = 0;
        for (number, line) in source.text.split_inclusive('\n').enumerate() {
            end += line.len();
            let code = line
                .split(" #")
                .next()
                .unwrap_or(line)
                .trim_start_matches([' ', '-']);
            if !code.starts_with('#')
                && !code.starts_with("name:")
                && release.renamed_text(code) != code.to_ascii_lowercase()
            {
                let job = jobs
                    .clone()
                    .filter(|job| job.span.start() < end)
                    .max_by_key(|job| job.span);
                found.push(Mention {
                    place: format!("{}:{}", source.path, number + 1),
                    job: job.map(|job| (file, job.origin.id.clone())),
                    reads_cell: code.contains("matrix.") || code.contains("host.label"),
                });
            }
        }
    }
    found
}
