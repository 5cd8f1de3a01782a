//! A job that is named for x86_64, and builds for the Arm Mac that it runs on.

use crate::catalogue::system::Os;
use crate::catalogue::table::fits;
use crate::diagnostic::warning;
use crate::lint::finding::{Findings, Rule};
use crate::lint::invocation::Invocation;
use crate::lint::reading::{StepReading, action_name};
use crate::lint::subject::{Subject, node_mentions, step_mentions};
use crate::workflow::reading::script::Word;

pub const RULE: Rule = Rule {
    name: "wrong-processor",
    summary: "A job that is named for x86_64 builds natively on an Arm Mac.",
};

const INTEL: [&str; 5] = ["x86_64", "x86-64", "x64", "amd64", "intel"];
/// In the name, they show that it is not for Intel alone.
const OTHERS: [&str; 6] = ["arm", "aarch64", "universal", "cross", "not ", "non-"];
/// What these are given cannot change what was built.
const PACKING_PROGRAMS: &str = "tar,zip,7z,cp,mv,mkdir,shasum,strip,chmod,brew";
const PACKING_ACTIONS: &str = "actions/cache*,actions/upload-artifact,softprops/action-gh-release,Swatinem/rust-cache,hendrikmuhs/ccache-action";

pub fn check(subject: &Subject, commands: &[Invocation], findings: &mut Findings) -> Option<()> {
    let job = subject.job;
    let runner = job
        .runner
        .filter(|runner| runner.os == Some(Os::Macos) && job.platform.is_none())?;
    let name = job.name.to_ascii_lowercase();
    let claim = INTEL.iter().find(|word| {
        name.match_indices(**word)
            .any(|(at, _)| !name[at + word.len()..].starts_with(char::is_alphanumeric))
    })?;
    if runner.arch()?.name != "arm64" || OTHERS.iter().any(|word| name.contains(word)) {
        return None;
    }
    let builds = |invocation: &Invocation| {
        invocation.purpose.builds || invocation.command.program() == "cargo"
    };
    // A script or a preset of the project's own may choose any processor.
    let is_native = |invocation: &Invocation| {
        let may_choose = |word: &Word| {
            word.starts_with("--preset")
                || word.contains("TOOLCHAIN_FILE")
                || word.starts_with("--target")
                || word.contains("ARCH")
                || INTEL
                    .iter()
                    .any(|name| word.to_ascii_lowercase().contains(name))
        };
        fits(PACKING_PROGRAMS, invocation.command.program())
            || ((builds(invocation) || invocation.purpose.is_harmless)
                && !invocation.command.words.iter().any(may_choose))
    };
    let leaves_it_alone = |reading: &StepReading| match reading.step.uses() {
        Some(_) => {
            fits(PACKING_ACTIONS, action_name(reading.step))
                || (!reading.may_bring_tools && !step_mentions(reading.step, &INTEL))
        }
        None => {
            !reading.may_bring_tools
                && reading
                    .step
                    .node
                    .get("env")
                    .is_none_or(|env| !node_mentions(env, &INTEL))
                && reading
                    .step
                    .node
                    .get("shell")
                    .is_none_or(|shell| !node_mentions(shell, &INTEL))
        }
    };
    let settings = ["env", "defaults"]
        .into_iter()
        .flat_map(|key| [job.keys.get(key), subject.surroundings.settings.get(key)]);
    if commands.iter().any(builds)
        && commands.iter().all(is_native)
        && commands.len()
            == subject
                .steps
                .iter()
                .map(|reading| reading.commands().len())
                .sum::<usize>()
        && subject.steps.iter().all(leaves_it_alone)
        && !settings.flatten().any(|node| node_mentions(node, &INTEL))
    {
        let mut finding = warning(format!("this job is named for {claim}, but builds for arm64"))
            .note(format!("`{}` is an Arm Mac, and no step asks for another processor", runner.label))
            .help("give the build its target, as with `-DCMAKE_OSX_ARCHITECTURES=x86_64` or `--target x86_64-apple-darwin`");
        if !runner.sibling.is_empty() {
            finding = finding.help(format!("or run it on `{}`", runner.sibling));
        }
        findings.add(
            &RULE,
            subject.locate(finding, &runner.label, job.keys.get("runs-on")?.span),
            subject.occurrence(None),
        );
    }
    Some(())
}
