//! Judges workflows that people wrote. No rule looks from one file into another, so each core takes the next.

use std::cmp::Reverse;

use crate::catalogue::lookup::Catalogue;
use crate::config::Config;
use crate::cores;
use crate::diagnostic::{Diagnostic, Diagnostics, Outcome, error};
use crate::lint::finding::Findings;
use crate::lint::linter::Linter;
use crate::lint::rules::retired_runner::deprecations;
use crate::lint::subject::Surroundings;
use crate::syntax::source::{FileId, Sources, Span};
use crate::syntax::yaml;
use crate::workflow::file::Workflow;

#[derive(Default)]
pub struct Verdict {
    pub findings: Vec<Diagnostic>,
    pub deprecations: Vec<Diagnostic>,
}

/// One for each file, in the order of the sources.
pub fn judge_all(
    files: &[FileId],
    config_file: Option<FileId>,
    sources: &Sources,
) -> Vec<Outcome<Verdict>> {
    // The largest go first, so that the cores finish together.
    let mut by_size = files.to_vec();
    by_size.sort_by_key(|&file| Reverse(sources[file].text.len()));
    let mut verdicts = cores::map(&by_size, || {
        let catalogue = own_catalogue(config_file, sources);
        move |&file| (file, judge(file, sources, &catalogue))
    });
    verdicts.sort_by_key(|(file, _)| *file);
    verdicts.into_iter().map(|(_, verdict)| verdict).collect()
}

/// Threads cannot share one. Mistakes in `matrix.toml` were reported when the project was loaded.
fn own_catalogue(config_file: Option<FileId>, sources: &Sources) -> Catalogue {
    let reported = &mut Diagnostics::default();
    let config =
        config_file.and_then(|file| Config::read(&sources[file].text, file, reported).ok());
    Catalogue::new(&config.unwrap_or_default(), reported)
}

fn judge(file: FileId, sources: &Sources, catalogue: &Catalogue) -> Outcome<Verdict> {
    let source = &sources[file];
    let root = yaml::read(&source.text, file)?;
    // A workflow that is commented out as a whole has nothing to judge.
    if root.is_empty_text() {
        return Ok(Verdict::default());
    }
    if root.get("jobs").is_none() {
        return Err(
            error("this file has no `jobs`, so it is not a workflow").at(Span::new(file, 0..0))
        );
    }
    let workflow = Workflow::of_tree(source, &root)?;
    let surroundings = Surroundings {
        sources,
        catalogue,
        settings: &workflow.settings,
        is_template: false,
    };
    let mut findings = Findings::default();
    let mut linter = Linter::new(surroundings, &mut findings);
    workflow.jobs.iter().for_each(|job| linter.written_job(job));
    let aging = linter.into_aging_runners();
    Ok(Verdict {
        findings: findings.diagnostics(sources).collect(),
        deprecations: deprecations(&aging, &catalogue.runners).collect(),
    })
}
