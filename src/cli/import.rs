//! `import`.

use std::path::{Path, PathBuf};

use super::disk::Change;
use super::hand_edits::EditKeeper;
use super::session::Session;
use super::stop::Finished;
use crate::commands::import::{self, Candidate, Form, Import};
use crate::config;
use crate::diagnostic::{Diagnostics, Outcome, counted, error};
use crate::lint::finding::Findings;
use crate::markup::{self, BOLD, coloured_diff, styled};
use crate::project::files::Files;
use crate::project::load::Project;

use crate::project::{attributes, sync};

pub fn run(session: &Session, files: &[PathBuf], compacts_all: bool, is_dry_run: bool) -> Finished {
    let (disk, console) = (&session.disk, session.console);
    let mut diagnostics = Diagnostics::default();
    let project = Project::load(disk, &mut diagnostics);
    project.render_unjudged(Findings::unwanted(), &mut diagnostics);
    if diagnostics.has_errors() {
        return session.report(diagnostics, &project.sources);
    }
    session.take(
        sync::check_github_looks_there(&project, disk),
        &project.sources,
    )?;
    let folder = &project.config.folders.workflows;
    let mut paths = console.take(disk.yaml_paths(folder))?;
    if !files.is_empty() {
        let named = console.take(
            files
                .iter()
                .map(|file| workflow_path(session, file, &paths, folder))
                .collect::<Outcome<Vec<_>>>(),
        )?;
        paths.retain(|path| named.contains(path));
    }
    let (links, paths): (Vec<String>, _) = paths
        .into_iter()
        .partition(|path| disk.path(path).is_symlink());
    let mut import = console.take(import::plan(disk, &project, &paths, compacts_all))?;
    import.skipped.extend(
        links
            .into_iter()
            .map(|path| (path, "it is a symbolic link".to_owned())),
    );
    if import.workflows.is_empty() && import.unfinished.is_empty() {
        describe(&import).iter().for_each(|line| console.say(line));
        console.say("nothing to import");
        return Ok(());
    }
    if import.result.diagnostics.has_errors() {
        return session.report(import.result.diagnostics, &import.result.project.sources);
    }
    // The proof holds only if the sources as a whole make the very text that was proven.
    let whole = &import.result.rendered;
    if let Some(unproven) = import.workflows.iter().find(|proven| {
        !whole
            .workflows
            .iter()
            .any(|other| other.text == proven.text)
    }) {
        return console.take(Err(error(format!(
            "{} cannot be shown to stay the same",
            unproven.path
        ))
        .help("import the workflows one at a time")));
    }
    if is_dry_run {
        show_result(session, &import)?;
    } else {
        write(session, &import)?;
    }
    describe(&import).iter().for_each(|line| console.say(line));
    let (count, templates) = (
        counted(import.workflows.len() + import.unfinished.len(), "workflow"),
        &project.config.folders.templates,
    );
    console.say(&match is_dry_run {
        true => format!("Would import {count}, with the same jobs and check names. Nothing was written."),
        false => format!(
            "Imported {count}, with the same jobs and check names. From now on edit {} and {templates}.",
            config::FILE_NAME
        ),
    });
    Ok(())
}

/// A file may be named by a path, or by its name alone.
fn workflow_path(
    session: &Session,
    file: &Path,
    paths: &[String],
    folder: &str,
) -> Outcome<String> {
    let given = session.disk.start.join(file).canonicalize().ok();
    let is_it = |path: &&String| {
        (given.is_some() && session.disk.path(path).canonicalize().ok() == given)
            || Path::new(path).strip_prefix(folder) == Ok(file)
    };
    let missing = || {
        error(format!("{} is not a workflow in {folder}", file.display()))
            .suggest(&file.to_string_lossy(), paths)
    };
    paths.iter().find(is_it).cloned().ok_or_else(missing)
}

/// Sources first, so that a workflow is never replaced before its text is safe in a template.
fn write(session: &Session, import: &Import) -> Finished {
    let config = import
        .sources
        .get_key_value(config::FILE_NAME)
        .map(|(path, text)| (&**path, Change::Save(text)));
    let templates = import
        .sources
        .iter()
        .filter(|(path, _)| *path != config::FILE_NAME)
        .map(|(path, text)| (&**path, Change::Create(text)));
    let keeper = EditKeeper::new(&session.disk);
    // The template runs the same jobs, but the original may have gained comments since it was saved.
    for (workflow, original) in &import.unfinished {
        let copy = session
            .console
            .take(keeper.keep(&workflow.path, original, &workflow.text))?;
        copy.iter().for_each(|copy| {
            session
                .console
                .say(&format!("{} is kept in {copy}", workflow.path))
        });
    }
    let all = || {
        import
            .workflows
            .iter()
            .chain(import.unfinished.iter().map(|(workflow, _)| workflow))
    };
    keeper.note_written(all().map(|workflow| &*workflow.text));
    let paths: Vec<String> = all().map(|workflow| workflow.path.clone()).collect();
    let attributes = session
        .console
        .take(attributes::marking(&session.disk, &paths))?;
    let attributes = attributes
        .iter()
        .map(|(path, text)| (&**path, Change::Save(text)));
    let workflows = all().map(|workflow| (&*workflow.path, Change::Generate(&workflow.text)));
    session.console.take(
        session.disk.apply(
            &attributes
                .chain(config)
                .chain(templates)
                .chain(workflows)
                .collect::<Vec<_>>(),
        ),
    )
}

/// `matrix.toml` against what it is now, and each template against the workflow that it comes from.
fn show_result(session: &Session, import: &Import) -> Finished {
    let mut out = String::new();
    for (path, text) in import.sources.iter().rev() {
        let original = import
            .candidates
            .iter()
            .find(|candidate| candidate.template_path == *path)
            .map_or(path, |candidate| &candidate.source.path);
        let old = session
            .console
            .take(session.disk.source(original))?
            .map(|source| source.text)
            .unwrap_or_default();
        let title = if original == path {
            path.clone()
        } else {
            format!("{path}, from {original}")
        };
        out += &format!(
            "{}\n{}\n",
            styled(BOLD, &title),
            coloured_diff(
                &markup::diff(&old, &crate::syntax::source::normalized(text), 2).text,
                ""
            )
        );
    }
    session.console.show(&out)
}

fn describe(import: &Import) -> Vec<String> {
    let mut lines: Vec<String> = import
        .candidates
        .iter()
        .flat_map(describe_workflow)
        .collect();
    lines.extend(
        import
            .unfinished
            .iter()
            .map(|(workflow, _)| format!("{}: its template is there already", workflow.path)),
    );
    lines.extend(
        import
            .skipped
            .iter()
            .map(|(path, reason)| format!("{path}: left alone: {reason}")),
    );
    let retired = |label| {
        format!(
            "note: runner `{label}` is retired, so its jobs stay queued; it is now in `allow-retired`, and `matrixgen upgrade` replaces it"
        )
    };
    lines.extend(import.newly_allowed.iter().map(retired));
    lines.extend(
        import
            .findings
            .iter()
            .map(|finding| format!("note: {finding}")),
    );
    lines
}

fn describe_workflow(candidate: &Candidate) -> Vec<String> {
    let mut lines = vec![format!(
        "{}{}",
        candidate.source.path,
        if candidate.moves_any() {
            ""
        } else {
            ": left alone"
        }
    )];
    for site in &candidate.sites {
        let (jobs, name, cells) = (site.jobs.join(", "), &site.name, counted(site.cells, "job"));
        lines.push(match &site.form {
            Form::Split => format!("  {jobs}: matrix `{name}`, split into {cells}"),
            Form::Compact(reason) => {
                format!("  {jobs}: matrix `{name}`, {cells}, compact: {reason}")
            }
            Form::Inline(reason) => format!("  {jobs}: stays inline: {reason}"),
        });
        if site.moves() {
            let number = |(line, spelling, value)| {
                format!(
                    "    note: line {line}: GitHub reads the unquoted {spelling} as {value}, so that is what it stays"
                )
            };
            lines.extend(candidate.respelled_numbers(site).into_iter().map(number));
            lines.extend(site.optional.iter().map(|path| {
                format!("    note: no cell has `matrix.{path}`, so it is always empty; it is now in `optional`")
            }));
        }
    }
    lines
}
