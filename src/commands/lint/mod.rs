//! `lint`: judges workflows that people wrote as they are, and generated ones at their sources.

pub mod sarif;
mod written;

use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::lint::finding::Findings;
use crate::lint::rules::retired_runner::deprecations;
use crate::ordered::IndexSet;
use crate::project::files::Files;
use crate::project::load::Project;
use crate::syntax::source::{FileId, Source, Sources};
use crate::workflow::header::Author;

pub struct Report {
    pub sources: Sources,
    pub findings: Vec<Diagnostic>,
    /// Files that could not be judged, and mistakes in the sources of generated ones.
    pub failures: Diagnostics,
    /// Runners that still work, and will be retired.
    pub deprecations: IndexSet<String>,
    pub workflows: usize,
}

/// `given` are the files that the user named; with `None` it judges all the project's workflows.
pub fn lint(files: &dyn Files, given: Option<Vec<Source>>) -> Report {
    let mut failures = Diagnostics::default();
    let mut project = Project::load(files, &mut failures);
    // Without `matrix.toml`, a folder `templates` is not ours.
    if project.config_file.is_none()
        && files
            .read(crate::config::FILE_NAME)
            .is_ok_and(|text| text.is_none())
    {
        (project, failures) = (Project::default(), Diagnostics::default());
    }
    let is_everything = given.is_none();
    let candidates = given.unwrap_or_else(|| {
        let paths = failures
            .take(files.yaml_paths(&project.config.folders.workflows))
            .unwrap_or_default();
        paths
            .iter()
            .filter_map(|path| failures.take(files.source(path))?)
            .collect()
    });
    let (mut templates, mut written) = (IndexSet::default(), Vec::new());
    templates.extend(project.templates.iter().filter(|_| is_everything));
    for source in candidates {
        let is_generated = matches!(project.headers.author(&source), Author::ThisProject { .. });
        let is_its_template = |file: &&FileId| {
            project.sources[**file].path == source.path
                || (is_generated && project.output_path(**file) == source.path)
        };
        match project.templates.iter().find(is_its_template) {
            Some(&template) => _ = templates.insert(template),
            None if project
                .sources
                .iter()
                .any(|shared| shared.path == source.path) =>
            {
                templates.extend(&project.templates)
            }
            None => written.push(source),
        }
    }
    let written: Vec<FileId> = written
        .into_iter()
        .map(|source| project.sources.add(source))
        .collect();

    let mut aging = Vec::new();
    let rendered = project.render_each(
        Findings::default(),
        &mut failures,
        |file, render, failures| {
            if templates.contains(&file) {
                aging.extend(render(failures).map(|workflow| workflow.aging_runners));
            }
        },
    );
    let mut findings: Vec<Diagnostic> = rendered.findings.diagnostics(&project.sources).collect();
    let runners = &rendered.catalogue.runners;
    let mut deprecated: Vec<Diagnostic> = aging
        .iter()
        .flat_map(|aging| deprecations(aging, runners))
        .collect();
    for verdict in written::judge_all(&written, project.config_file, &project.sources) {
        let verdict = failures.take(verdict).unwrap_or_default();
        findings.extend(verdict.findings);
        deprecated.extend(verdict.deprecations);
    }
    findings.sort_by_key(Diagnostic::span);
    Report {
        deprecations: deprecated
            .iter()
            .map(|warning| warning.title().to_owned())
            .collect(),
        sources: project.sources,
        findings,
        failures: failures.only_errors(),
        workflows: templates.len() + written.len(),
    }
}
