//! `adopt`.

use super::edit_order::EditOrder;
use super::git::History;
use super::hand_edits::EditKeeper;
use super::session::Session;
use super::stop::Finished;
use super::write;
use crate::commands::adopt;
use crate::diagnostic::Diagnostics;
use crate::ordered::IndexSet;
use crate::project::files::{Changed, Files};
use crate::project::render::Trial;
use crate::syntax::source::Source;
use crate::workflow::pins;

pub fn run(session: &Session) -> Finished {
    let (project, rendered) = session.render(&session.disk)?;
    let keeper = EditKeeper::new(&session.disk);
    let (mut usages, mut untouched) = (Vec::new(), IndexSet::default());
    for workflow in &rendered.workflows {
        let file = session.console.take(session.disk.source(&workflow.path))?;
        let Some(file) = file.filter(|file| project.headers.is_generated(file)) else {
            continue;
        };
        usages.extend(pins::usages(workflow, &file.text, &project.sources));
        untouched.extend(
            keeper
                .was_written_here(&file.text)
                .then_some(&workflow.path),
        );
    }
    let outputs = rendered.workflows.iter().map(|workflow| &*workflow.path);
    let paths = project
        .sources
        .iter()
        .map(|source| &*source.path)
        .chain(outputs);
    let edits = EditOrder::new(
        History::new(session.disk.root(), session.disk.location()),
        paths.collect(),
    );
    let was_source_edited = |usage: &pins::Usage, source: &Source| {
        untouched.contains(&usage.workflow.path) || edits.source_came_last(usage, source)
    };
    let mut diagnostics = Diagnostics::default();
    let adoption = adopt::adopt(
        &usages,
        &project.sources,
        &was_source_edited,
        &mut diagnostics,
    );
    session.report(diagnostics, &project.sources)?;
    adoption
        .kept
        .iter()
        .for_each(|line| session.console.say(line));
    if adoption.changes.is_empty() && !adoption.kept.is_empty() {
        session
            .console
            .say("nothing to adopt: run `matrixgen generate`");
        return Ok(());
    }
    if adoption.changes.is_empty() {
        session.console.say(
            match write::drifts(session, &session.disk, &project, &rendered)?.is_empty() {
                true => "the generated files have the action versions of their sources",
                false => "found no action version to adopt; `matrixgen check` shows what differs",
            },
        );
        return Ok(());
    }
    let changed = Changed {
        base: &session.disk,
        changes: &adoption.changes,
    };
    let Trial {
        project: adopted,
        rendered,
        diagnostics,
    } = Trial::unlinted(&changed);
    if diagnostics.has_errors() {
        return session.report(diagnostics, &adopted.sources);
    }
    let is_current = write::drifts(session, &changed, &adopted, &rendered)?.is_empty();
    session.save(&adoption.changes)?;
    adoption
        .lines
        .iter()
        .for_each(|line| session.console.say(line));
    if !is_current {
        session
            .console
            .say("other things differ too: run `matrixgen generate`");
    }
    Ok(())
}
