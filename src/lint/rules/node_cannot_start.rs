//! JavaScript actions run the runner's own Node inside the job's container. See `StepHost.cs` in actions/runner.

use crate::catalogue::container::Container;
use crate::catalogue::table::fits;
use crate::diagnostic::error;
use crate::lint::finding::{Findings, Rule};
use crate::lint::reading::{action_name, is_past_version_one};
use crate::lint::subject::{Subject, node_mentions, step_mentions};
use crate::workflow::step::Step;

pub const RULE: Rule = Rule {
    name: "node-cannot-start",
    summary: "A JavaScript action cannot start in the job's container.",
};

const JAVASCRIPT_ACTIONS: &str =
    "actions/checkout,actions/cache*,actions/setup-*,actions/*-artifact,actions/github-script";
/// The runner keeps its Node below `/__e`. The others are ways to make that one start.
const SIGNS_OF_OWN_NODE: [&str; 7] = [
    "/__e",
    "node",
    "os-release",
    "lib64",
    "amd64",
    "gcompat",
    "glibc",
];

pub fn check(subject: &Subject, findings: &mut Findings) -> Option<()> {
    let container = Container::of(subject.job.keys.get("container")?);
    let machine = subject.machine()?;
    let reason = match machine.image {
        _ if container.is_32_bit() => {
            "it is a 32-bit system, and the runner's Node is not".to_owned()
        }
        Some(image) if image.starts_node(machine.runner.arch()?) => return None,
        Some(image) if image.has_musl() => {
            "the runner has a Node for musl only on x86_64".to_owned()
        }
        image => format!(
            "it has glibc {}, and the runner's Node needs 2.28",
            image?.glibc
        ),
    };
    let needs_node = |step: &Step| {
        fits(JAVASCRIPT_ACTIONS, action_name(step))
            && is_past_version_one(step, subject.surroundings.sources)
    };
    let position = subject
        .steps
        .iter()
        .position(|reading| reading.is_sure && needs_node(reading.step))?;
    let step = subject.steps[position].step;
    let has_mounts = container.node.get("volumes").is_some()
        || container
            .node
            .get("options")
            .is_some_and(|options| node_mentions(options, &["-v", "--mount", "${{"]));
    let is_prepared = subject.steps[..position]
        .iter()
        .any(|reading| step_mentions(reading.step, &SIGNS_OF_OWN_NODE));
    if !has_mounts && !is_prepared {
        let finding = error(format!(
            "`{}` cannot start in `{}`",
            action_name(step),
            container.reference()
        ));
        let image = container.node.get("image").unwrap_or(&container.node);
        let finding = subject
            .locate(finding, container.reference(), image.span)
            .note(reason);
        findings.add(
            &RULE,
            finding.help(
                "use a newer 64-bit image, or do without actions: `git` can fetch the sources",
            ),
            subject.occurrence(Some(step)),
        );
    }
    Some(())
}
