//! `check`.

use super::console::Annotation;
use super::session::Session;
use super::stop::{Finished, Stop};
use super::write;
use crate::diagnostic::{Severity, printable};
use crate::markup::{self, BOLD, coloured_diff, fenced, markdown, styled};
use crate::project::load::Project;
use crate::project::sync::Drift;
use crate::workflow::pins::differ_only_in_versions;

/// GitHub shows ten error annotations a step, and each file should get one.
const ANNOTATIONS_PER_FILE: usize = 3;
/// Of all diffs in the summary, which has a limit of 1 MiB.
const SUMMARY_BYTES: usize = 800_000;

const GENERATE: &str = "Run `matrixgen generate`, and commit the result. If you edited a generated file, move the edit to its template first.";
const ADOPT: &str = "Only action versions differ. If a bot changed them in the generated file, run `matrixgen adopt`; \
                     if you changed them in a template, run `matrixgen generate`.";

pub fn run(session: &Session) -> Finished {
    let (project, rendered) = &session.render(&session.disk)?;
    let drifts = write::drifts(session, &session.disk, project, rendered)?;
    if drifts.is_empty() {
        session.console.say(&write::all_current(rendered));
        return Ok(());
    }
    show(session, project, &drifts).and(Err(Stop::Stale))
}

fn show(session: &Session, project: &Project, drifts: &[Drift]) -> Finished {
    let console = session.console;
    let is_bump = |drift: &Drift| matches!(drift, Drift::Stale(workflow, text) if differ_only_in_versions(&workflow.text, text));
    let advice = if drifts.iter().all(is_bump) {
        ADOPT
    } else {
        GENERATE
    };
    let (mut shown, mut summary) = (
        String::new(),
        format!("### Workflows are out of date\n\n{advice}\n"),
    );
    for drift in drifts {
        let (path, (old, new)) = (drift.path(), drift.texts());
        let (state, annotated) = match drift {
            Drift::Missing(workflow) => ("is missing", &*project.sources[workflow.template].path),
            Drift::Stale(..) => ("is stale", path),
            Drift::Orphaned { .. } => ("is orphaned: its template is gone", path),
        };
        let (title, diff) = (format!("{path} {state}"), markup::diff(old, new, 3));
        let name = printable(path);
        shown += &format!(
            "{}\n--- a/{name}\n+++ b/{name}\n{}\n",
            styled(BOLD, &title),
            coloured_diff(&diff.text, "")
        );
        let kept = &diff.text[..diff.text.floor_char_boundary(SUMMARY_BYTES / drifts.len())];
        let remark = if kept.len() < diff.text.len() {
            "\nThe rest is in the log.\n"
        } else {
            ""
        };
        summary += &format!(
            "\n#### {}\n\n{}{remark}",
            markdown(&title),
            fenced("diff", kept)
        );
        for &line in diff.lines.iter().take(ANNOTATIONS_PER_FILE) {
            let message = format!("{title}. {}", if is_bump(drift) { ADOPT } else { GENERATE });
            console.annotate(
                &Annotation {
                    severity: Severity::Error,
                    path: Some(annotated),
                    range: [(line, 1); 2],
                    message,
                },
                session.disk.root(),
            );
        }
    }
    console.summarize(|| summary);
    console.show(&format!("{shown}{advice}\n"))
}
