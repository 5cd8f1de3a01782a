//! Import keeps behaviour, bugs included. So it lists what the lint rules find, and allows what would be an error.

use crate::diagnostic::{Diagnostic, Severity};
use crate::lint::finding::{Finding, Occurrence};
use crate::ordered::IndexSet;
use crate::project::allowances;
use crate::project::files::{Changed, FileSet, Files};
use crate::project::render::Trial;

/// Adds the comments to the new templates among `sources`. Returns the project that they make, and a line for each finding
/// in those templates.
pub fn keep(files: &dyn Files, sources: &mut FileSet) -> (Trial, Vec<String>) {
    let mut trial = Trial::of(&Changed {
        base: files,
        changes: sources,
    });
    let all = &trial.project.sources;
    let is_new = |found: &Occurrence| sources.contains_key(&all[found.job_span.file()].path);
    let gravest = |occurrences: Vec<&(Diagnostic, Occurrence)>| {
        let reported = occurrences.into_iter().filter(|(_, found)| is_new(found));
        reported
            .map(|(diagnostic, _)| diagnostic.severity())
            .min_by_key(|severity| *severity != Severity::Error)
    };
    let severities: Vec<Option<Severity>> = trial
        .rendered
        .findings
        .unallowed(all)
        .map(gravest)
        .collect();
    let errors = allowances::errors(&trial).filter(|(_, found)| is_new(found));
    let commented = allowances::allow(&trial, errors);
    if !commented.is_empty() {
        sources.extend(commented);
        // The comments have moved the lines.
        trial = Trial::of(&Changed {
            base: files,
            changes: sources,
        });
    }
    let all = &trial.project.sources;
    let line = |(finding, severity): (&Finding, Option<Severity>)| {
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
