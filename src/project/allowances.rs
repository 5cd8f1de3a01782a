//! Lets a project generate although some of its jobs cannot work, by writing `# matrixgen: allow NAME` above each.

use super::files::FileSet;
use super::render::Trial;
use crate::diagnostic::{Diagnostic, Severity};
use crate::lint::allow::allowing;
use crate::lint::finding::Occurrence;
use crate::ordered::{IndexMap, IndexSet};
use crate::syntax::source::{FileId, Span};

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
        let span = found.step_span.or(found.job_span);
        comments
            .entry(span.file())
            .or_default()
            .insert((span, diagnostic.rule().unwrap_or_default()));
    }
    let edited = |(file, comments): (FileId, IndexSet<(Span, &str)>)| {
        let source = &trial.project.sources[file];
        let edits = comments
            .into_iter()
            .map(|(span, rule)| allowing(rule, span, source));
        (source.path.clone(), source.edited(edits.collect()))
    };
    comments.into_iter().map(edited).collect()
}
