//! A list in `runs-on` asks for one runner that has every label, and each of GitHub's has one.

use crate::diagnostic::error;
use crate::lint::finding::{Findings, Rule};
use crate::lint::subject::Subject;

pub const RULE: Rule = Rule {
    name: "two-hosted-labels",
    summary: "`runs-on` lists two of GitHub's labels, and no runner has both.",
};

pub fn check(subject: &Subject, findings: &mut Findings) {
    let Some(runs_on) = subject
        .job
        .keys
        .get("runs-on")
        .filter(|_| subject.job.runner.is_none())
    else {
        return;
    };
    let runners = &subject.surroundings.catalogue.runners;
    let hosted = |label: &crate::syntax::tree::Node| {
        runners
            .selected_by(label)
            .filter(|runner| runner.is_hosted())
    };
    // Beside any other label, they may be labels of the user's own runner.
    let all: Option<Vec<_>> = runs_on
        .get("labels")
        .unwrap_or(runs_on)
        .items()
        .iter()
        .map(hosted)
        .collect();
    if let Some([first, second, ..]) = all.as_deref()
        && first.label != second.label
        && runs_on.get("group").is_none()
    {
        let finding = error(format!(
            "no runner is both `{}` and `{}`",
            first.label, second.label
        ))
        .at(runs_on.span)
        .note("a list asks for one runner that has every label, so the job stays queued")
        .help("to run on each, make them an axis of the matrix");
        findings.add(&RULE, finding, subject.occurrence(None));
    }
}
