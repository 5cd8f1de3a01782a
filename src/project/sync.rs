//! Compares rendered workflows with the files that are there. `generate` acts on the result; `check` reports it.

use super::files::Files;
use super::load::{Project, top_workflows_folder};
use crate::diagnostic::{Diagnostic, Diagnostics, Outcome, error, warning};
use crate::matrix::Matrices;
use crate::syntax::source::{FileId, Source, Span};
use crate::workflow::file::Workflow;
use crate::workflow::header::{Author, from_top};

pub enum Drift<'a> {
    Missing(&'a Workflow),
    /// With the text that is there, its line ends normalized.
    Stale(&'a Workflow, String),
    /// A generated file whose template is gone.
    Orphaned {
        path: String,
        text: String,
    },
}

impl Drift<'_> {
    pub fn path(&self) -> &str {
        match self {
            Self::Missing(workflow) | Self::Stale(workflow, _) => &workflow.path,
            Self::Orphaned { path, .. } => path,
        }
    }

    /// What is there, and what should be.
    pub fn texts(&self) -> (&str, &str) {
        match self {
            Self::Missing(workflow) => ("", &workflow.text),
            Self::Stale(workflow, text) => (text, &workflow.text),
            Self::Orphaned { text, .. } => (text, ""),
        }
    }
}

/// `workflows` has one for each of the project's templates.
pub fn drifts<'a>(
    project: &Project,
    workflows: &'a [Workflow],
    files: &dyn Files,
    diagnostics: &mut Diagnostics,
) -> Vec<Drift<'a>> {
    if diagnostics
        .take(check_github_looks_there(project, files))
        .is_none()
    {
        return Vec::new();
    }
    let compare = |workflow| diagnostics.take(drift(project, workflow, files)).flatten();
    let mut drifts: Vec<Drift> = workflows.iter().filter_map(compare).collect();
    let mut has_generated_files = false;
    for path in diagnostics
        .take(files.yaml_paths(&project.config.folders.workflows))
        .unwrap_or_default()
    {
        let is_expected = workflows.iter().any(|workflow| workflow.path == path);
        // A file that cannot be read is not shown to be ours, so it is left alone.
        if !is_expected
            && let Ok(Some(file)) = files.source(&path)
            && let Author::ThisProject { sources } = project.headers.author(&file)
        {
            has_generated_files = true;
            let template = sources.first().cloned().unwrap_or_else(|| {
                format!("{}/{}", project.config.folders.templates, file.file_name())
            });
            if !project.templates.is_empty()
                && diagnostics.take(is_gone(&template, &path, project, files)) == Some(true)
            {
                drifts.push(Drift::Orphaned {
                    path,
                    text: file.text,
                });
            }
        }
    }
    if project.templates.is_empty() {
        diagnostics.push(no_templates(project, has_generated_files));
    }
    drifts
}

/// A `matrix.lock` that does not hold the samples that were rendered.
pub struct LockDrift<'a> {
    /// `None` if there is no such file.
    pub current: Option<&'a str>,
    /// `None` if no matrix samples.
    pub wanted: Option<String>,
}

pub fn lock_drift<'a>(project: &'a Project, matrices: &Matrices) -> Option<LockDrift<'a>> {
    let (current, samples) = (
        project.lock_file.map(|file| &*project.sources[file].text),
        matrices.lock(),
    );
    let wanted = (!samples.0.is_empty()).then(|| samples.to_text());
    let is_current = current.is_some() == wanted.is_some() && samples.has_same_cells(&project.lock);
    (!is_current).then_some(LockDrift { current, wanted })
}

/// GitHub reads only the folder at the top of a repository.
pub fn check_github_looks_there(project: &Project, files: &dyn Files) -> Outcome<()> {
    let location = files.location();
    if location.is_empty() || project.config.written.get("workflows").is_some() {
        return Ok(());
    }
    Err(error(format!(
        "GitHub would never run the workflows in {}",
        from_top(location, &project.config.folders.workflows)
    ))
    .at(Span::new(project.config_file.unwrap_or(FileId::NONE), 0..0))
    .help(format!(
        "put `workflows = \"{}\"` at the top of matrix.toml",
        top_workflows_folder(location)
    ))
    .help(
        "if they are only meant as an example, set `workflows` to the folder that they are in now",
    ))
}

fn drift<'a>(
    project: &Project,
    workflow: &'a Workflow,
    files: &dyn Files,
) -> Outcome<Option<Drift<'a>>> {
    let path = &workflow.path;
    let file = match files.text(path)? {
        None => return Ok(Some(Drift::Missing(workflow))),
        Some(saved) if saved == workflow.text => return Ok(None),
        Some(saved) => Source::new(path, saved),
    };
    if file.text == workflow.text {
        return Ok(None);
    }
    let taken = |author: &str| {
        error(format!(
            "this template would replace {path}, which {author}"
        ))
        .at(Span::new(workflow.template, 0..0))
    };
    match project.headers.author(&file) {
        Author::Person => Err(taken("matrixgen did not write")
            .help(
                "rename the template, or delete that workflow if the template is to take its place",
            )
            .help("if `matrixgen import` was interrupted, run it again")),
        // If the other project is gone, its folder was renamed to this one.
        Author::OtherProject { config } if exists(files, &config) || files.is_withheld(&config) => {
            Err(taken(&format!("comes from {config}")).help("rename the template"))
        }
        Author::OtherProject { .. } => Ok(Some(Drift::Stale(workflow, file.text))),
        // Without a recipe of the user's, the built-in one that it hides would silently take its place.
        Author::ThisProject { sources } => {
            match sources
                .iter()
                .find(|source| !exists(files, source) && files.is_withheld(source))
            {
                Some(source) => Err(error(format!(
                    "{path} is made from {source}, which is not checked out"
                ))
                .help("add it to the sparse checkout")),
                None => Ok(Some(Drift::Stale(workflow, file.text))),
            }
        }
    }
}

fn exists(files: &dyn Files, path: &str) -> bool {
    !matches!(files.read(path), Ok(None))
}

fn is_gone(template: &str, workflow: &str, project: &Project, files: &dyn Files) -> Outcome<bool> {
    if !exists(files, template) {
        return Ok(!files.is_withheld(template));
    }
    // Where letter case does not count, a template that was renamed only in that is still found.
    if project
        .templates
        .iter()
        .any(|&file| project.sources[file].path.eq_ignore_ascii_case(template))
    {
        return Ok(true);
    }
    let folder = &project.config.folders.templates;
    Err(error(format!(
        "{workflow} is made from {template}, which is not in the folder of templates"
    ))
    .help(format!(
        "move it to {folder}, or delete it to have the workflow removed"
    )))
}

/// A mistyped or renamed folder must not read as every template having been deleted.
fn no_templates(project: &Project, has_generated_files: bool) -> Diagnostic {
    let folders = &project.config.folders;
    let title = format!("there is no template in {}", folders.templates);
    let setting = project
        .config
        .written
        .get("templates")
        .map(|setting| setting.span);
    if has_generated_files {
        return error(title)
            .at(setting.unwrap_or_default())
            .note(format!(
                "{} still has generated workflows",
                folders.workflows
            ))
            .help("restore or check out the templates, or set `templates` to their folder")
            .help("if you removed the last one on purpose, delete its workflow too");
    }
    let fault = setting.map_or_else(|| warning(&title), |span| error(&title).at(span));
    fault.help("write one there, or run `matrixgen import` to make them from existing workflows")
}
