//! What must hold for any input. The targets in `fuzz/` and the property tests call these.

use crate::commands::import;
use crate::diagnostic::Diagnostics;
use crate::expr::{self, Unbound};
use crate::project::files::{FileSet, Files};
use crate::project::load::Project;
use crate::syntax::source::{FileId, Source};
use crate::syntax::tree::Map;
use crate::workflow::file::Workflow;
use crate::workflow::job::Job;
use crate::workflow::step::Step;

/// Panics unless an expression that parses also prints as one that parses to the same tree, and folds.
pub fn expression(text: &str) {
    let Ok(parsed) = expr::parse(text) else {
        return;
    };
    let printed = parsed.to_string();
    // Printing adds spaces and digits, which can pass the limit on length.
    if printed.len() <= crate::limits::github::EXPRESSION_LENGTH {
        assert_eq!(
            expr::parse(&printed).ok().as_ref(),
            Some(&parsed),
            "{printed}"
        );
    }
    let _ = expr::fold(&parsed, &Unbound);
}

/// Panics unless the sources give messages that can be shown, or YAML that reads back as the jobs it came from.
pub fn sources(config: &str, template: &str) {
    let files = FileSet::from([
        ("matrix.toml".into(), config.into()),
        (".github/templates/ci.yml".into(), template.into()),
    ]);
    let mut diagnostics = Diagnostics::default();
    let project = Project::load(&files, &mut diagnostics);
    for workflow in project.render(&mut diagnostics).workflows {
        let read_back = Workflow::read(&Source::new("", workflow.text.clone()), FileId::NONE)
            .unwrap_or_else(|fault| panic!("{}\n{}", fault.title(), workflow.text));
        assert!(
            read_back
                .jobs
                .iter()
                .map(contents)
                .eq(workflow.jobs.iter().map(contents)),
            "{}",
            workflow.text
        );
    }
    diagnostics
        .into_sorted()
        .iter()
        .for_each(|diagnostic| _ = diagnostic.render(&project.sources));
}

fn contents(job: &Job) -> (&Map, &[Step]) {
    (&job.keys, &job.steps)
}

/// Panics if importing the workflow does, or if it yields sources that do not generate.
pub fn workflow(text: &str) {
    let files = FileSet::from([(".github/workflows/ci.yml".into(), text.into())]);
    let paths = files.yaml_paths(".github/workflows").unwrap_or_default();
    if let Ok(import) = import::plan(&files, &Project::default(), &paths, false) {
        let generated = crate::generate(&import.sources).unwrap_or_else(|fault| panic!("{fault}"));
        assert!(
            generated
                .values()
                .eq(import.workflows.iter().map(|workflow| &workflow.text))
        );
    }
}
