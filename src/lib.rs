//! Expands a declarative matrix of OS, architecture and compiler into GitHub Actions workflows.
//!
//! [`generate`] renders a project that is held in memory, and [`run`] is the whole command line.
//! `ARCHITECTURE.md` in the repository describes the inside.

mod catalogue;
mod checks;
mod cli;
mod commands;
mod config;
mod cores;
mod diagnostic;
mod digest;
mod emit;
mod expr;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod limits;
mod lint;
mod markup;
mod matrix;
mod ordered;
mod plan;
mod project;
mod syntax;
mod template;
mod workflow;

use std::collections::BTreeMap;

pub use cli::run;

/// Mistakes in the sources. Its text is what the command would print, without colour.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(String);

impl std::fmt::Display for Error {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

/// Renders the workflows of a project. Both maps go from a path, relative to the project and with `/`, to a text.
///
/// It touches no file and does not report warnings.
///
/// ```
/// let template = "
/// on: push
/// jobs:
///   test:
///     strategy: {matrix: systems}
///     steps:
///       - run: echo ${{ target.arch }}
/// ";
/// let sources = [
///     ("matrix.toml".into(), "matrix.systems.axes.os = ['ubuntu-24.04', 'macos-15']".into()),
///     (".github/templates/ci.yml".into(), template.into()),
/// ];
/// let workflows = matrixgen::generate(&sources.into())?;
/// assert!(workflows[".github/workflows/ci.yml"].contains("run: echo arm64"));
/// # Ok::<(), matrixgen::Error>(())
/// ```
///
/// # Errors
///
/// If `matrix.toml`, a template or a recipe has a mistake, or a workflow would pass one of GitHub's limits.
pub fn generate(sources: &BTreeMap<String, String>) -> Result<BTreeMap<String, String>, Error> {
    let mut diagnostics = diagnostic::Diagnostics::default();
    let project = project::load::Project::load(sources, &mut diagnostics);
    let rendered = project.render(&mut diagnostics);
    if diagnostics.has_errors() {
        let messages: Vec<String> = diagnostics
            .into_sorted()
            .iter()
            .map(|diagnostic| diagnostic.render(&project.sources))
            .collect();
        return Err(Error(
            anstream::adapter::strip_str(&messages.join("\n\n")).to_string(),
        ));
    }
    Ok(rendered
        .workflows
        .into_iter()
        .map(|workflow| (workflow.path, workflow.text))
        .collect())
}
