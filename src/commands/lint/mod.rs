//! `lint`: judges workflows that people wrote as they are, and generated ones at their sources.

pub mod sarif;

use crate::catalogue::lookup::Catalogue;
use crate::diagnostic::{Diagnostic, Diagnostics, error};
use crate::lint::finding::Findings;
use crate::lint::linter::Linter;
use crate::lint::rules::retired_runner::deprecations;
use crate::lint::subject::Surroundings;
use crate::ordered::IndexSet;
use crate::project::files::Files;
use crate::project::load::Project;
use crate::syntax::source::{FileId, Source, Sources, Span};
use crate::syntax::yaml;
use crate::workflow::file::Workflow;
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
    let mut findings = rendered.findings;
    for &file in &written {
        aging.extend(failures.take(lint_file(
            file,
            &project.sources,
            &rendered.catalogue,
            &mut findings,
        )));
    }
    let mut findings: Vec<Diagnostic> = findings.diagnostics(&project.sources).collect();
    findings.sort_by_key(Diagnostic::span);
    let deprecated = aging
        .iter()
        .flat_map(|aging| deprecations(aging, &rendered.catalogue.runners));
    Report {
        deprecations: deprecated
            .map(|warning| warning.title().to_owned())
            .collect(),
        sources: project.sources,
        findings,
        failures: failures.only_errors(),
        workflows: templates.len() + written.len(),
    }
}

pub fn lint_file(
    file: FileId,
    sources: &Sources,
    catalogue: &Catalogue,
    findings: &mut Findings,
) -> crate::diagnostic::Outcome<crate::workflow::file::AgingRunners> {
    let source = &sources[file];
    let root = yaml::read(&source.text, file)?;
    // A workflow that is commented out as a whole has nothing to judge.
    if root.is_empty_text() {
        return Ok(Default::default());
    }
    if root.get("jobs").is_none() {
        return Err(
            error("this file has no `jobs`, so it is not a workflow").at(Span::new(file, 0..0))
        );
    }
    let workflow = Workflow::of_tree(source, &root)?;
    let mut linter = Linter::new(
        Surroundings {
            sources,
            catalogue,
            settings: &workflow.settings,
            is_template: false,
        },
        findings,
    );
    workflow.jobs.iter().for_each(|job| linter.written_job(job));
    Ok(linter.into_aging_runners())
}
