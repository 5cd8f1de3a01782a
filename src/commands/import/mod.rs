//! Turns existing workflows into `matrix.toml` and templates that run the same jobs.
//!
//! Each matrix starts in the best form that might be faithful. The result is rendered, read back and compared with
//! the original, and a matrix that fails steps down: from split to compact, and from compact to staying inline.

mod candidate;
mod config_text;
mod findings;
mod matrix_text;
mod proof;
mod survey;
mod template_text;
#[cfg(test)]
mod tests;

use std::rc::Rc;

use self::candidate::Objection;
use crate::catalogue::runner::Status;
use crate::config;
use crate::diagnostic::{Diagnostics, Outcome, error};
use crate::lint::finding::Findings;
use crate::ordered::IndexSet;
use crate::project::files::{Changed, FileSet, Files};
use crate::project::load::Project;
use crate::project::render::{Rendered, Trial};
use crate::syntax::source::Source;
use crate::workflow::file::Workflow;
use crate::workflow::job::Job;

pub use self::candidate::{Candidate, Form};

pub struct Import {
    /// Every workflow that was looked at and has a matrix.
    pub candidates: Vec<Candidate>,
    /// The workflows that could not be looked at, each with the reason.
    pub skipped: Vec<(String, String)>,
    /// The new or extended `matrix.toml`, and the new templates.
    pub sources: FileSet,
    pub workflows: Vec<Workflow>,
    pub newly_allowed: Vec<Rc<str>>,
    /// What the lint rules find in the new templates, a line each.
    pub findings: Vec<String>,
    /// Workflows whose template an interrupted import wrote, each with the text that it is still to replace.
    pub unfinished: Vec<(Workflow, String)>,
    /// The project with the new sources.
    pub result: Trial,
}

/// `project` is what `files` hold now, and must have no mistake.
pub fn plan(
    files: &dyn Files,
    project: &Project,
    paths: &[String],
    compacts_all: bool,
) -> Outcome<Import> {
    let (mut candidates, mut skipped) = (Vec::new(), Vec::new());
    let templates = files.yaml_paths(&project.config.folders.templates)?;
    let (mut unfinished, mut rendered) = (Vec::new(), None);
    for path in paths {
        let read = files.source(path).and_then(|source| match source {
            Some(source) if !project.headers.is_generated(&source) => {
                Candidate::read(source, &project.config.folders, compacts_all)
            }
            _ => Ok(None),
        });
        match read {
            Ok(Some(candidate))
                if templates
                    .iter()
                    .any(|template| template.eq_ignore_ascii_case(&candidate.template_path)) =>
            {
                match take_equivalent(
                    &candidate,
                    rendered.get_or_insert_with(|| Trial::unlinted(files).rendered),
                ) {
                    Some(workflow) => unfinished.push((workflow, candidate.source.text)),
                    None => skipped.push((
                        path.clone(),
                        format!("{} exists already", candidate.template_path),
                    )),
                }
            }
            Ok(candidate) => candidates.extend(candidate),
            Err(fault) => skipped.push((path.clone(), fault.title().to_owned())),
        }
    }
    let existing = files
        .source(config::FILE_NAME)?
        .unwrap_or_else(|| Source::new(config::FILE_NAME, config::requirement::current_setting()));
    let assemble = |candidates: &mut [Candidate], allowed: &[Rc<str>]| {
        let text = config_text::extended(&existing, &project.config, candidates, allowed);
        let moving = candidates.iter().filter(|candidate| candidate.moves_any());
        let templates: FileSet = moving
            .map(|candidate| {
                (
                    candidate.template_path.clone(),
                    template_text::write(candidate),
                )
            })
            .collect();
        let config = (!templates.is_empty()).then(|| (config::FILE_NAME.to_owned(), text));
        templates.into_iter().chain(config).collect::<FileSet>()
    };
    while candidates.iter().any(Candidate::is_open) {
        let changes = assemble(&mut candidates, &[]);
        try_forms(
            &Changed {
                base: files,
                changes: &changes,
            },
            &mut candidates,
        )?;
    }
    let used = candidates
        .iter()
        .filter_map(|candidate| candidate.proven.as_ref())
        .flat_map(|workflow| workflow.aging_runners.values());
    let is_allowed = |label: &str| {
        project
            .config
            .allow_retired
            .iter()
            .any(|allowed| allowed.to_text().eq_ignore_ascii_case(label))
    };
    let retired =
        used.filter(|runner| runner.status == Status::Retired && !is_allowed(&runner.label));
    let newly_allowed: Vec<Rc<str>> = retired
        .map(|runner| runner.label.clone())
        .collect::<IndexSet<_>>()
        .into_iter()
        .collect();
    let mut sources = assemble(&mut candidates, &newly_allowed);
    let (result, findings) = findings::keep(files, &mut sources);
    let workflows = candidates
        .iter_mut()
        .filter_map(|candidate| candidate.proven.take())
        .collect();
    Ok(Import {
        candidates,
        skipped,
        sources,
        workflows,
        newly_allowed,
        findings,
        unfinished,
        result,
    })
}

/// The workflow that the existing sources make in the candidate's place, if it runs the same jobs.
fn take_equivalent(candidate: &Candidate, rendered: &mut Rendered) -> Option<Workflow> {
    let position = rendered
        .workflows
        .iter()
        .position(|workflow| workflow.path == candidate.source.path)?;
    let workflow = rendered.workflows.swap_remove(position);
    let has_original = |job: &Job| {
        candidate
            .original
            .jobs
            .iter()
            .any(|original| original.id == job.origin.id)
    };
    let is_same = workflow.jobs.iter().all(has_original)
        && proof::differences(&candidate.original, &workflow, &rendered.catalogue).is_empty();
    is_same.then_some(workflow)
}

/// One round: every open candidate is proven, or some matrix of it steps down.
fn try_forms(files: &dyn Files, candidates: &mut [Candidate]) -> Outcome<()> {
    let mut shared = Diagnostics::default();
    let project = Project::load(files, &mut shared);
    if project.config_file.is_none() {
        let reason = shared
            .errors()
            .next()
            .map_or(String::new(), |fault| fault.title().to_owned());
        return Err(error(format!("cannot add to {}", config::FILE_NAME))
            .note(reason)
            .help("write its matrices as `[matrix.NAME]` tables"));
    }

    let is_loaded = |path: &str| {
        project
            .templates
            .iter()
            .any(|&file| project.sources[file].path == path)
    };
    for candidate in candidates
        .iter_mut()
        .filter(|candidate| candidate.is_open() && !is_loaded(&candidate.template_path))
    {
        let fault = shared
            .errors()
            .find(|fault| fault.title().contains(&candidate.template_path));
        candidate.step_down(&Vec::from_iter(
            fault.map(|fault| Objection::general(fault.title())),
        ));
    }
    let mut attempts = Vec::new();
    let rendered = project.render_each(Findings::unwanted(), &mut shared, |file, render, _| {
        if let Some(position) = candidates.iter().position(|candidate| {
            candidate.is_open() && candidate.template_path == project.sources[file].path
        }) {
            let mut of_template = Diagnostics::default();
            attempts.push((position, render(&mut of_template), of_template));
        }
    });
    for (position, workflow, diagnostics) in attempts {
        let candidate = &mut candidates[position];
        let broken = |name: &str| rendered.matrices.0.get(name).is_some_and(Option::is_none);
        if candidate.keep_inline_where(
            broken,
            shared.errors().next().map_or("", |fault| fault.title()),
        ) {
            continue;
        }
        let mut objections: Vec<Objection> = diagnostics
            .errors()
            .map(|fault| Objection {
                job: fault.job().map(Rc::from),
                reason: fault.title().to_owned(),
            })
            .collect();
        if let Some(workflow) = &workflow {
            objections = proof::differences(&candidate.original, workflow, &rendered.catalogue);
        }
        match workflow.filter(|_| objections.is_empty()) {
            Some(workflow) => candidate.proven = Some(workflow),
            None => candidate.step_down(&objections),
        }
    }
    Ok(())
}
