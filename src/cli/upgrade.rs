//! `upgrade`.

use std::rc::Rc;

use super::session::Session;
use super::stop::Finished;
use super::write;
use crate::catalogue::runner::{Runner, Status};
use crate::commands::diff::{self, Medium};
use crate::commands::upgrade;
use crate::ordered::IndexMap;
use crate::project::files::{Changed, Files};
use crate::project::load::Project;
use crate::project::render::{Rendered, Trial};
use crate::project::sync::Drift;
use crate::syntax::source::{FileId, Source};
use crate::workflow::file::Workflow;
use crate::workflow::single_job::Detail;
use crate::workflow::{changes, inventory};

pub fn run(session: &Session) -> Finished {
    let before = Trial::of(&session.disk);
    if before.diagnostics.has_errors() {
        return session.report(before.diagnostics, &before.project.sources);
    }
    let say = |line: String| session.console.say(&line);
    let by_hand = in_handwritten_workflows(session, &before.project, &before.rendered);
    let runners: Vec<Rc<Runner>> = by_hand.values().cloned().collect();
    let plan = upgrade::plan(&session.disk, &before, &runners);

    let cannot_generate = |trial: &Trial| upgrade::lasting_errors(trial).next().is_some();
    if cannot_generate(&before) && plan.after.as_ref().is_none_or(cannot_generate) {
        // This reports the errors, and so writes nothing.
        return write_judged(session, before);
    }
    by_hand.into_keys().for_each(say);
    if plan.report.is_empty() {
        say("no template uses a retired or deprecated runner".to_owned());
        return Ok(());
    }
    let renamed = plan.renamed_checks();
    let Some(after) = plan.after else {
        plan.report.into_iter().for_each(say);
        return write_judged(session, before);
    };
    let changed = Changed {
        base: &session.disk,
        changes: &plan.changes,
    };
    let drifts = write::drifts(session, &changed, &after.project, &after.rendered)?;
    let version_changes = plan
        .changes_version
        .then(|| changes_on_disk(&drifts, &after.rendered));
    session.save(&plan.changes)?;
    plan.report.into_iter().for_each(say);
    plan.changes
        .keys()
        .for_each(|path| say(format!("edited {path}")));

    match version_changes {
        Some(report) => session.console.show(&report)?,
        None if renamed.is_empty() => {}
        None => {
            say(
                "These check names change. Update branch protection if it requires one:".to_owned(),
            );
            session.console.say_all(&renamed);
        }
    }
    drop(drifts);
    write_judged(session, after)
}

/// What the earlier version generated is known only from its files.
fn changes_on_disk(drifts: &[Drift], rendered: &Rendered) -> String {
    let texts = |pick: for<'a> fn((&'a str, &'a str)) -> &'a str| -> Vec<Workflow> {
        let read = |drift: &Drift| {
            Workflow::read(
                &Source::new(drift.path(), pick(drift.texts()).to_owned()),
                FileId::NONE,
            )
            .ok()
        };
        drifts.iter().filter_map(read).collect()
    };
    let sides = [texts(|(old, _)| old), texts(|(_, new)| new)];
    let [old, new] = sides
        .each_ref()
        .map(|side| inventory::checks(side, &rendered.catalogue, Detail::Everything));
    diff::write(
        &changes::compare(&old, &new),
        "the last `generate`",
        Medium::Terminal,
    )
}

/// A runner that is left draws its warning or error, as it would in `generate`.
fn write_judged(
    session: &Session,
    Trial {
        project,
        rendered,
        mut diagnostics,
    }: Trial,
) -> Finished {
    project.judge(&rendered, &mut diagnostics);
    session.report(diagnostics, &project.sources)?;
    write::write(session, &project, &rendered, false)
}

/// A line for each runner that is not live. `upgrade` edits only sources, but should not pass over these in silence.
fn in_handwritten_workflows(
    session: &Session,
    project: &Project,
    rendered: &Rendered,
) -> IndexMap<String, Rc<Runner>> {
    let paths = session
        .disk
        .yaml_paths(&project.config.folders.workflows)
        .unwrap_or_default();
    let sources = paths
        .iter()
        .filter_map(|path| session.disk.source(path).ok()?);
    let workflows: Vec<Workflow> = sources
        .filter(|source| !project.headers.is_generated(source))
        .filter_map(|source| Workflow::read(&source, FileId::NONE).ok())
        .collect();
    let line = |check: &inventory::Check| {
        let runner = check
            .single
            .runner
            .as_ref()
            .filter(|runner| runner.status != Status::Live)?;
        let line = format!(
            "{} is not generated: change {} to {} in it by hand",
            check.workflow.path, runner.label, runner.successor
        );
        Some((line, runner.clone()))
    };
    inventory::checks(&workflows, &rendered.catalogue, Detail::NameAndRunner)
        .iter()
        .filter_map(line)
        .collect()
}
