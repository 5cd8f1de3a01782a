//! Only Linux runners start containers. See `ContainerOperationProvider.cs` in actions/runner.

use crate::catalogue::system::Os;
use crate::diagnostic::error;
use crate::lint::finding::{Findings, Rule};
use crate::lint::subject::Subject;
use crate::syntax::tree::Node;

pub const RULE: Rule = Rule {
    name: "linux-only",
    summary: "The job has `container` or `services` on a runner that cannot start them.",
};

pub fn check(subject: &Subject, findings: &mut Findings) {
    let Some(runner) = subject
        .job
        .runner
        .filter(|runner| runner.is_slim() || runner.os.is_some_and(|os| os != Os::Linux))
    else {
        return;
    };
    // An image that only the runner can work out may turn out empty, and then nothing is started.
    let starts = |container: &Node| !container.get("image").unwrap_or(container).has_expression();
    for entry in subject.job.keys.iter() {
        let is_started = match &*entry.key {
            "container" => starts(&entry.node),
            "services" => entry.node.children().any(starts),
            _ => false,
        };
        if is_started {
            let finding = error(format!(
                "`{}` needs a full Linux runner, and `{}` is not one",
                entry.key, runner.label
            ))
            .at(entry.key_span.or(entry.node.span))
            .help("give such cells a job of their own, or an empty image");
            findings.add(&RULE, finding, subject.occurrence(None));
        }
    }
}
