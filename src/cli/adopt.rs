//! `adopt`.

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
    let history = History::new(session.disk.root(), session.disk.location());
    let was_source_edited = |usage: &pins::Usage, source: &Source| {
        untouched.contains(&usage.workflow.path)
            || was_edited_after_workflow(&history, usage, source)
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
        session
            .console
            .say("the generated files have the action versions of their sources");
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

/// Whether git shows that the two versions differ because the source changed, and not the generated file.
fn was_edited_after_workflow(history: &History, usage: &pins::Usage, source: &Source) -> bool {
    let workflow = &*usage.workflow.path;
    let (in_source, in_file) = (usage.in_sources.uses(), usage.in_file.uses());
    let committed = |path: &str| history.version(path, "HEAD");
    let Some(committed_source) = committed(&source.path) else {
        return false;
    };
    let count = |text: &str, uses: &str| {
        let goes_on = |char: char| char.is_ascii_alphanumeric() || char == '.';
        text.match_indices(uses)
            .filter(|(at, _)| !text[at + uses.len()..].starts_with(goes_on))
            .count()
    };
    if count(&committed_source, &in_source) == 0
        || count(&committed_source, &in_file) > count(&source.text, &in_file)
    {
        return true;
    }
    let is_file_as_committed = committed(workflow).is_some_and(|text| count(&text, &in_file) > 0);
    is_file_as_committed
        && history.last_to_change(&in_file, [&source.path, workflow]) == [true, false]
}
