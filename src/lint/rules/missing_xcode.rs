//! An Xcode that the job selects, and that its image does not have.

use super::missing_compiler::described;
use crate::catalogue::machine::Machine;
use crate::catalogue::system::Os;
use crate::catalogue::xcode::{XCODES, Xcode};
use crate::diagnostic::{Diagnostic, Severity, error};
use crate::expr::Version;
use crate::lint::finding::{Findings, Rule};
use crate::lint::invocation::{Given, Invocation, Variable};
use crate::lint::subject::Subject;
use crate::workflow::reading::tool_names::xcodes_in;
use crate::workflow::step::Step;

pub const RULE: Rule = Rule {
    name: "missing-xcode",
    summary: "The job selects an Xcode that its image does not have.",
};

const SIGNS_OF_OWN_XCODE: [&str; 5] = ["xcodes ", "xcversion", ".xip", "ln -s", "mv /applications"];

pub fn check(subject: &Subject, commands: &[Invocation], findings: &mut Findings) {
    if subject.job.runner.and_then(|runner| runner.os) != Some(Os::Macos) {
        return;
    }
    let mut judge = |version: &str, span, step: &Step| {
        if let Some(finding) = subject
            .machine()
            .and_then(|machine| lacking(machine, version))
            && !subject.mentions(&SIGNS_OF_OWN_XCODE)
        {
            findings.add(
                &RULE,
                subject.locate(finding, version, span),
                subject.occurrence(Some(step)),
            );
        }
    };
    for invocation in commands.iter().filter(|invocation| invocation.is_sure()) {
        let selected: Vec<Given> = match invocation.command.program() {
            "xcode-select" => invocation
                .command
                .arguments()
                .iter()
                .filter_map(|word| invocation.word(word))
                .collect(),
            program
                if invocation.purpose.builds
                    || ["xcodebuild", "xcrun", "swift", "cargo", "clang", "clang++"]
                        .contains(&program) =>
            {
                match invocation.variable("DEVELOPER_DIR") {
                    Variable::Known(folder) => vec![folder],
                    _ => continue,
                }
            }
            _ => continue,
        };
        for folder in selected {
            xcodes_in(&folder.text)
                .for_each(|version| judge(version, folder.span, invocation.reading.step));
        }
    }
    for reading in subject
        .steps
        .iter()
        .filter(|reading| reading.is_sure && reading.uses("maxim-lobanov/setup-xcode"))
    {
        if let Some(version) = reading.step.input("xcode-version") {
            judge(&version.to_text(), version.span, reading.step);
        }
    }
}

fn lacking(machine: &Machine, version: &str) -> Option<Diagnostic> {
    let wanted = Version::parse(version)?;
    let there: Vec<&Xcode> = Xcode::on(machine.image_name()).collect();
    let elsewhere = XCODES
        .iter()
        .find(|xcode| xcode.released && xcode.is_called(version));
    // The image may have gained a release that the catalogue has not heard of.
    let newest = Version::parse(&there.first()?.version)?;
    let may_be_new = elsewhere.is_none() && wanted > newest;
    if may_be_new || there.iter().any(|xcode| xcode.is_called(version)) {
        return None;
    }
    let versions: Vec<&str> = there.iter().map(|xcode| &*xcode.version).collect();
    let finding = error(format!("{} has no Xcode {version}", described(machine)))
        .note(format!("it has {}", versions.join(", ")))
        .help("use one of those; `matrixgen catalogue xcode` lists those of each image");
    Some(finding.with_severity(if machine.may_change() {
        Severity::Warning
    } else {
        Severity::Error
    }))
}
