//! Takes a project through every stage, from its sources to its workflows.

use std::rc::Rc;

use super::files::Files;
use super::load::Project;
use crate::catalogue::lookup::Catalogue;
use crate::diagnostic::{Diagnostic, Diagnostics, Severity, error};
use crate::emit::file;
use crate::lint::finding::Findings;
use crate::lint::rules::retired_runner::{self, deprecations};
use crate::matrix::Matrices;
use crate::syntax::source::{FileId, Span};
use crate::template::recipe::library::Recipes;
use crate::template::resources::Resources;
use crate::workflow::file::Workflow;

/// Complete only if rendering reported no error.
pub struct Rendered {
    pub catalogue: Rc<Catalogue>,
    pub matrices: Matrices,
    pub workflows: Vec<Workflow>,
    pub findings: Findings,
}

/// A look at sources that may be old, and whose jobs need not all work. What the lint rules find is not among its diagnostics.
pub struct Trial {
    pub project: Project,
    pub rendered: Rendered,
    pub diagnostics: Diagnostics,
}

impl Trial {
    pub fn of(files: &dyn Files) -> Self {
        Self::collecting(Findings::default(), files)
    }

    /// Quicker, and with no findings.
    pub fn unlinted(files: &dyn Files) -> Self {
        Self::collecting(Findings::unwanted(), files)
    }

    fn collecting(findings: Findings, files: &dyn Files) -> Self {
        let mut diagnostics = Diagnostics::default();
        let project = Project::load_of_any_age(files, &mut diagnostics);
        let rendered = project.render_unjudged(findings, &mut diagnostics);
        Self {
            project,
            rendered,
            diagnostics,
        }
    }
}

impl Project {
    /// GitHub only runs files whose ending is in lower case.
    pub fn output_path(&self, template: FileId) -> String {
        let (stem, extension) = self.sources[template]
            .file_name()
            .rsplit_once('.')
            .unwrap_or_default();
        format!(
            "{}/{stem}.{}",
            self.config.folders.workflows,
            extension.to_ascii_lowercase()
        )
    }

    pub fn render(&self, diagnostics: &mut Diagnostics) -> Rendered {
        let rendered = self.render_unjudged(Findings::default(), diagnostics);
        self.judge(&rendered, diagnostics);
        rendered
    }

    /// Reports what the lint rules found, and the runners that will be retired.
    pub fn judge(&self, rendered: &Rendered, diagnostics: &mut Diagnostics) {
        // Beside a mistake in the sources, what merely tests too little can wait.
        let is_sound = !diagnostics.has_errors();
        let findings = rendered.findings.diagnostics(&self.sources);
        findings
            .filter(|finding| is_sound || finding.severity() == Severity::Error)
            .for_each(|finding| diagnostics.push(with_way_out(finding)));
        for workflow in &rendered.workflows {
            deprecations(&workflow.aging_runners, &rendered.catalogue.runners)
                .for_each(|warning| diagnostics.push(warning));
        }
    }

    pub fn render_unjudged(&self, findings: Findings, diagnostics: &mut Diagnostics) -> Rendered {
        let mut workflows = Vec::new();
        let rendered = self.render_each(findings, diagnostics, |_, render, diagnostics| {
            workflows.extend(render(diagnostics))
        });
        Rendered {
            workflows,
            ..rendered
        }
    }

    /// Lets the caller decide, template by template, where diagnostics go and what is kept.
    pub fn render_each(
        &self,
        mut findings: Findings,
        diagnostics: &mut Diagnostics,
        mut visit: impl FnMut(
            FileId,
            &mut dyn FnMut(&mut Diagnostics) -> Option<Workflow>,
            &mut Diagnostics,
        ),
    ) -> Rendered {
        let catalogue = Rc::new(Catalogue::new(&self.config, diagnostics));
        let matrices = Matrices::build(&self.config, &self.lock, &catalogue, diagnostics);
        let recipes = Recipes::new(&self.sources, &self.recipes);
        let resources = Resources {
            sources: &self.sources,
            catalogue: &catalogue,
            matrices: &matrices,
            recipes: &recipes,
            uses_anchors: !self.config.writes_everything_out,
            headers: &self.headers,
        };
        let mut outputs = rustc_hash::FxHashMap::default();

        for &file in &self.templates {
            let path = self.output_path(file);
            if let Some(other) = outputs.insert(path.to_lowercase(), file) {
                let fault = error(format!(
                    "this template's name differs from {} only in letter case",
                    self.sources[other].path
                ));
                diagnostics.push(
                    fault
                        .at(Span::new(file, 0..0))
                        .help("rename one: on macOS and Windows they are one file"),
                );
            }
            visit(
                file,
                &mut |diagnostics| {
                    file::render(file, path.clone(), &resources, &mut findings, diagnostics)
                },
                diagnostics,
            );
        }
        Rendered {
            catalogue,
            matrices,
            workflows: Vec::new(),
            findings,
        }
    }
}

/// An error stops `generate`, so it must say how to go on even if the job cannot be mended today.
fn with_way_out(finding: Diagnostic) -> Diagnostic {
    match finding.rule() {
        Some(rule)
            if finding.severity() == Severity::Error && rule != retired_runner::RULE.name =>
        {
            finding.help(format!(
                "to keep it as it is, put `# matrixgen: allow {rule}` above the job"
            ))
        }
        _ => finding,
    }
}
