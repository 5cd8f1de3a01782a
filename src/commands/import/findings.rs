//! Import keeps behaviour, bugs included. So it lists what the lint rules find, and allows what would be an error.

use crate::diagnostic::Severity;
use crate::lint::allow::allowing;
use crate::lint::finding::Occurrence;
use crate::ordered::{IndexMap, IndexSet};
use crate::project::files::{Changed, FileSet, Files};
use crate::project::render::Trial;
use crate::syntax::source::{FileId, Span};

/// Adds the comments to the new templates among `sources`. Returns the project that they make, and a line for each finding
/// in those templates.
pub fn keep(files: &dyn Files, sources: &mut FileSet) -> (Trial, Vec<String>) {
    let mut trial = Trial::of(&Changed {
        base: files,
        changes: sources,
    });
    let all = &trial.project.sources;
    let is_new = |found: &Occurrence| sources.contains_key(&all[found.job_span.file()].path);
    let mut comments: IndexMap<FileId, IndexSet<(Span, &str)>> = IndexMap::default();
    let mut severities = Vec::new();
    for finding in trial.rendered.findings.all() {
        let mut reported = finding.unallowed(all);
        reported.retain(|(_, found)| is_new(found));
        let errors = reported
            .iter()
            .filter(|(diagnostic, _)| diagnostic.severity() == Severity::Error);
        severities.push(
            errors
                .clone()
                .chain(&reported)
                .next()
                .map(|(diagnostic, _)| diagnostic.severity()),
        );
        for (diagnostic, found) in errors {
            let span = found.step_span.or(found.job_span);
            comments
                .entry(span.file())
                .or_default()
                .insert((span, diagnostic.rule().unwrap_or_default()));
        }
    }
    if !comments.is_empty() {
        for (file, comments) in comments {
            let edits = comments
                .into_iter()
                .map(|(span, rule)| allowing(rule, span, &all[file]))
                .collect();
            sources.insert(all[file].path.clone(), all[file].edited(edits));
        }
        // The comments have moved the lines.
        trial = Trial::of(&Changed {
            base: files,
            changes: sources,
        });
    }
    let all = &trial.project.sources;
    let line = |(finding, severity): (&crate::lint::finding::Finding, Option<Severity>)| {
        let (diagnostic, _) = finding.0.first()?;
        let remark = if severity? == Severity::Error {
            "; a comment now allows it"
        } else {
            ""
        };
        Some(format!(
            "{}: {} [{}]{remark}",
            all.location(diagnostic.place(all))?,
            diagnostic.title(),
            diagnostic.rule()?
        ))
    };
    let findings = trial.rendered.findings.all().zip(severities);
    // A value that several steps use has a finding for each.
    let lines: IndexSet<String> = findings.filter_map(line).collect();
    (trial, Vec::from_iter(lines))
}
