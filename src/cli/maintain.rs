//! `upgrade` and `adopt`, which edit the sources.

use super::disk::Change;
use super::edits::EditKeeper;
use super::{Finished, Session, generate, git};
use crate::catalogue::Status;
use crate::diagnostic::Diagnostics;
use crate::maintain::{actions, upgrade};
use crate::ordered::IndexSet;
use crate::project::{Changed, FileSet, Files, Project, Rendered, Trial};
use crate::report::{changes, inventory};
use crate::source::Source;
use crate::workflow::{Detail, Workflow};

fn save(session: &Session, changes: &FileSet) -> Finished {
    let changes: Vec<(&str, Change)> = changes.iter().map(|(path, text)| (&**path, Change::Save(text))).collect();
    session.console.take(session.disk.apply(&changes))
}

pub fn upgrade(session: &Session) -> Finished {
    let before = Trial::of(&session.disk);
    if before.diagnostics.has_errors() {
        return session.report(before.diagnostics, &before.project.sources);
    }
    let say = |line: String| session.console.say(&line);
    let plan = upgrade::plan(&session.disk, &before);
    plan.stuck.iter().for_each(|(runner, reason)| say(format!("left {} alone: {reason}", runner.label)));
    in_handwritten_workflows(session, &before.project, &before.rendered).into_iter().for_each(say);
    if plan.moved.is_empty() && plan.stuck.is_empty() {
        say("no template uses a retired or deprecated runner".to_owned());
        return Ok(());
    }
    let Some(after) = plan.after else { return generate::run(session, false) };
    let changed = Changed { base: &session.disk, changes: &plan.changes };
    generate::drifts(session, &changed, &after.project, &after.rendered)?;
    save(session, &plan.changes)?;
    plan.moved.iter().for_each(|runner| say(format!("{} -> {}", runner.label, runner.successor)));
    plan.notes.into_iter().for_each(say);
    plan.changes.keys().for_each(|path| say(format!("edited {path}")));

    let [old, new] = [&before.rendered, &after.rendered]
        .map(|own| inventory::checks(&own.workflows, &own.catalogue, Detail::NameAndRunner));
    let changes = changes::compare(&old, &new);
    if !changes.vanished.is_empty() {
        say("These check names change. Update branch protection if it requires one:".to_owned());
        changes.vanished.iter().for_each(|name| say(format!("  - {name}")));
        let appearing = changes.added.iter().chain(changes.renamed.iter().map(|(_, new)| new));
        appearing.for_each(|check| say(format!("  + {}", check.run.check_name)));
    }
    // A runner that is left draws its warning or error. With none left, the trial is what generating would make.
    if upgrade::aging(&after.rendered).next().is_some() {
        return generate::run(session, false);
    }
    session.report(after.diagnostics, &after.project.sources)?;
    generate::write(session, &after.project, &after.rendered, false)
}

/// `upgrade` edits only sources, but should not pass over these in silence.
fn in_handwritten_workflows(session: &Session, project: &Project, rendered: &Rendered) -> IndexSet<String> {
    let paths = session.disk.yaml_paths(&project.config.folders.workflows).unwrap_or_default();
    let sources = paths.iter().filter_map(|path| session.disk.source(path).ok()?);
    let workflows: Vec<Workflow> =
        sources.filter(|own| !project.headers.is_generated(own)).filter_map(|own| Workflow::read(&own)).collect();
    let line = |check: &inventory::Check| {
        let runner = rendered.catalogue.runner_at(&check.run.runs_on).filter(|runner| runner.status != Status::Live)?;
        Some(format!(
            "{} is not generated: change {} to {} in it by hand",
            check.workflow.path, runner.label, runner.successor
        ))
    };
    inventory::checks(&workflows, &rendered.catalogue, Detail::NameAndRunner).iter().filter_map(line).collect()
}

/// Whether git shows that the two versions differ because the source changed, and not the generated file.
fn was_edited_after_workflow(session: &Session, usage: &actions::Usage, source: &Source) -> bool {
    let (root, workflow) = (session.disk.root(), &*usage.workflow.path);
    let (in_source, in_file) = (usage.in_sources.uses(), usage.in_file.uses());
    let committed = |path: &str| git::versions(root, path, &["HEAD"]).pop();
    let Some(committed_source) = committed(&source.path) else { return false };
    let count = |text: &str, uses: &str| {
        let goes_on = |char: char| char.is_ascii_alphanumeric() || char == '.';
        text.match_indices(uses).filter(|(at, _)| !text[at + uses.len()..].starts_with(goes_on)).count()
    };
    if count(&committed_source, &in_source) == 0 || count(&committed_source, &in_file) > count(&source.text, &in_file) {
        return true;
    }
    let is_file_as_committed = committed(workflow).is_some_and(|text| count(&text, &in_file) > 0);
    is_file_as_committed && git::last_to_change(root, &in_file, [&source.path, workflow]) == [true, false]
}

pub fn adopt(session: &Session) -> Finished {
    let (project, rendered) = session.render(&session.disk)?;
    let keeper = EditKeeper::new(&session.disk);
    let (mut usages, mut untouched) = (Vec::new(), IndexSet::default());
    for workflow in &rendered.workflows {
        let file = session.console.take(session.disk.source(&workflow.path))?;
        let Some(file) = file.filter(|file| project.headers.is_generated(file)) else { continue };
        usages.extend(actions::usages(workflow, &file.text, &project.sources));
        untouched.extend(keeper.was_written_here(&file.text).then_some(&workflow.path));
    }
    let was_source_edited = |usage: &actions::Usage, source: &Source| {
        untouched.contains(&usage.workflow.path) || was_edited_after_workflow(session, usage, source)
    };
    let mut diagnostics = Diagnostics::default();
    let adoption = actions::adopt(&usages, &project.sources, &was_source_edited, &mut diagnostics);
    session.report(diagnostics, &project.sources)?;
    adoption.kept.iter().for_each(|line| session.console.say(line));
    if adoption.changes.is_empty() && !adoption.kept.is_empty() {
        session.console.say("nothing to adopt: run `matrixgen generate`");
        return Ok(());
    }
    if adoption.changes.is_empty() {
        session.console.say("the generated files have the action versions of their sources");
        return Ok(());
    }
    let changed = Changed { base: &session.disk, changes: &adoption.changes };
    let Trial { project: adopted, rendered, diagnostics } = Trial::of(&changed);
    if diagnostics.has_errors() {
        return session.report(diagnostics, &adopted.sources);
    }
    let is_current = generate::drifts(session, &changed, &adopted, &rendered)?.is_empty();
    save(session, &adoption.changes)?;
    adoption.lines.iter().for_each(|line| session.console.say(line));
    if !is_current {
        session.console.say("other things differ too: run `matrixgen generate`");
    }
    Ok(())
}
