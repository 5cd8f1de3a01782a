//! Compares rendered workflows with the files that are there. `generate` acts on the result; `check` reports it.

use crate::diagnostic::{Diagnostics, error, warning};
use crate::project::{Files, Project};
use crate::source::{Source, Span};
use crate::workflow::{Workflow, header};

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
    let mut drifts = Vec::new();
    for workflow in workflows {
        let path = &workflow.path;
        match diagnostics.take(files.text(path)) {
            Some(None) => drifts.push(Drift::Missing(workflow)),
            Some(Some(saved)) if saved == workflow.text => {}
            Some(Some(saved)) => match Source::new(path, saved) {
                file if file.text == workflow.text => {}
                file if header::is_generated(&file) => drifts.push(Drift::Stale(workflow, file.text)),
                _ => diagnostics.push(
                    error(format!("this template would replace {path}, which matrixgen did not write"))
                        .at(Span::new(workflow.template, 0..0))
                        .help("rename the template, or delete that workflow if the template is to take its place"),
                ),
            },
            None => {}
        }
    }
    let folders = &project.config.folders;
    for path in diagnostics.take(files.yaml_paths(&folders.workflows)).unwrap_or_default() {
        let is_expected = workflows.iter().any(|workflow| workflow.path == path);
        // A file that cannot be read is not shown to be ours, so it is left alone.
        if !is_expected
            && let Ok(Some(file)) = files.source(&path)
            && header::is_generated(&file)
        {
            drifts.push(Drift::Orphaned { path, text: file.text });
        }
    }
    // A mistyped folder must not read as every template having been deleted.
    let setting = project.config.written.get("templates");
    if project.templates.is_empty() {
        let title = format!("there is no template in {}", folders.templates);
        let fault = setting.map_or_else(|| warning(&title), |setting| error(&title).at(setting.span));
        diagnostics.push(fault.help("write one there, or run `matrixgen import` to make them from existing workflows"));
    }
    drifts
}
