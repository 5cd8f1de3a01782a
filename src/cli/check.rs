//! `check`.

use super::console::Annotation;
use super::session::Session;
use super::stop::{Finished, Stop};
use super::write;
use crate::config::lock;
use crate::diagnostic::{Severity, printable};
use crate::markup::{self, BOLD, Diff, coloured_diff, fenced, markdown, styled};
use crate::project::load::Project;
use crate::project::sync::{self, Drift, LockDrift};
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
    // A project from before its first `generate` with a lock has none, and needs none to be current.
    let lock = sync::lock_drift(project, &rendered.matrices).filter(|lock| lock.current.is_some());
    if drifts.is_empty() && lock.is_none() {
        session.console.say(&write::all_current(rendered));
        return Ok(());
    }
    let findings = lock.iter().map(Finding::of_lock).chain(
        drifts
            .iter()
            .map(|drift| Finding::of_workflow(drift, project)),
    );
    show(session, &findings.collect::<Vec<_>>()).and(Err(Stop::Unsatisfied))
}

/// A file that is not as it should be.
struct Finding<'a> {
    path: &'a str,
    state: &'a str,
    /// The file that annotations go on, which must exist.
    annotated: &'a str,
    diff: Diff,
    advice: &'static str,
}

impl<'a> Finding<'a> {
    fn of_workflow(drift: &'a Drift, project: &'a Project) -> Self {
        let (path, (old, new)) = (drift.path(), drift.texts());
        let (state, annotated) = match drift {
            Drift::Missing(workflow) => ("is missing", &*project.sources[workflow.template].path),
            Drift::Stale(..) => ("is stale", path),
            Drift::Orphaned { .. } => ("is orphaned: its template is gone", path),
        };
        let advice = if differ_only_in_versions(old, new) {
            ADOPT
        } else {
            GENERATE
        };
        Self {
            path,
            state,
            annotated,
            diff: markup::diff(old, new, 3),
            advice,
        }
    }

    fn of_lock(drift: &LockDrift) -> Self {
        let diff = markup::diff(
            drift.current.unwrap_or_default(),
            drift.wanted.as_deref().unwrap_or_default(),
            3,
        );
        Self {
            path: lock::FILE_NAME,
            state: "no longer fits the matrices",
            annotated: lock::FILE_NAME,
            diff,
            advice: GENERATE,
        }
    }
}

fn show(session: &Session, findings: &[Finding]) -> Finished {
    let console = session.console;
    let advice = if findings.iter().all(|finding| finding.advice == ADOPT) {
        ADOPT
    } else {
        GENERATE
    };
    let (mut shown, mut summary) = (
        String::new(),
        format!("### Workflows are out of date\n\n{advice}\n"),
    );
    for Finding {
        path,
        state,
        annotated,
        diff,
        advice,
    } in findings
    {
        let title = format!("{path} {state}");
        let name = printable(path);
        shown += &format!(
            "{}\n--- a/{name}\n+++ b/{name}\n{}\n",
            styled(BOLD, &title),
            coloured_diff(&diff.text, "")
        );
        let kept = &diff.text[..diff
            .text
            .floor_char_boundary(SUMMARY_BYTES / findings.len())];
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
            let message = format!("{title}. {advice}");
            console.annotate(
                &Annotation {
                    severity: Severity::Error,
                    path: Some(annotated),
                    range: [(line, 1); 2],
                    rule: None,
                    message,
                },
                session.disk.root(),
            );
        }
    }
    console.summarize(|| summary);
    console.show(&format!("{shown}{advice}\n"))
}
