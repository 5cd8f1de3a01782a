//! Lets a project generate although some of its jobs cannot work, by writing `# matrixgen: allow NAME` above each.

use super::files::FileSet;
use super::render::Trial;
use crate::diagnostic::{Diagnostic, Severity};
use crate::lint::allow::allowing;
use crate::lint::finding::Occurrence;
use crate::ordered::{IndexMap, IndexSet};
use crate::syntax::source::{FileId, Source, Span};
use crate::syntax::yaml;

/// What the lint rules report as an error, with where.
pub fn errors(trial: &Trial) -> impl Iterator<Item = &(Diagnostic, Occurrence)> {
    let findings = trial.rendered.findings.unallowed(&trial.project.sources);
    findings
        .flatten()
        .filter(|(diagnostic, _)| diagnostic.severity() == Severity::Error)
}

/// The sources that change, with a comment for each of those errors.
pub fn allow<'a>(
    trial: &Trial,
    errors: impl IntoIterator<Item = &'a (Diagnostic, Occurrence)>,
) -> FileSet {
    let mut comments: IndexMap<FileId, IndexSet<(Span, &str)>> = IndexMap::default();
    for (diagnostic, found) in errors {
        // Other jobs may call the same recipe.
        let is_jobs_own = found.step_span.file() == found.job_span.file();
        let span = if is_jobs_own {
            found.step_span
        } else {
            found.job_span
        };
        comments
            .entry(span.file())
            .or_default()
            .insert((span, diagnostic.rule().unwrap_or_default()));
    }
    let edited = |(file, comments): (FileId, IndexSet<(Span, &str)>)| {
        let source = &trial.project.sources[file];
        let mut scalars = Vec::new();
        if let Ok(root) = yaml::read(&source.text, file) {
            root.each_leaf(&mut |leaf| scalars.push(leaf.span));
        }
        let edits = comments
            .into_iter()
            .map(|(span, rule)| allowing(rule, outside_scalars(span, &scalars, source), source));
        (source.path.clone(), source.edited(edits.collect()))
    };
    comments.into_iter().map(edited).collect()
}

/// In `[...]` or `{...}`, a line may begin inside text from the line above. A comment there would become part of that text.
fn outside_scalars(mut span: Span, scalars: &[Span], source: &Source) -> Span {
    let continues = |scalar: &&Span, start: usize| scalar.start() < start && start < scalar.end();
    while let Some(scalar) = scalars
        .iter()
        .find(|scalar| continues(scalar, source.line_start(span.start())))
    {
        span = *scalar;
    }
    span
}
