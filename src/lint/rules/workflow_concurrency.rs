//! A job that waits for the concurrency group which its own workflow holds. GitHub cancels the run as a deadlock.

use super::shared_concurrency::group;
use crate::diagnostic::error;
use crate::lint::finding::{Findings, Rule};
use crate::lint::subject::Subject;

pub const RULE: Rule = Rule {
    name: "workflow-concurrency",
    summary: "A job has the concurrency group of its own workflow.",
};

pub fn check(subject: &Subject, findings: &mut Findings) -> Option<()> {
    let (of_job, name) = group(subject.job.keys.get("concurrency")?)?;
    let (of_workflow, _) = group(subject.surroundings.settings.get("concurrency")?)
        .filter(|(_, other)| *other == name)?;
    let finding = error("this job has its workflow's concurrency group")
        .at(of_job.span)
        .related(
            of_workflow.span,
            "the workflow holds it until its jobs are done",
        )
        .note("GitHub cancels the run as a deadlock")
        .help("remove one of the two, or add the job's name to its group");
    findings.add(&RULE, finding, subject.occurrence(None));
    Some(())
}
