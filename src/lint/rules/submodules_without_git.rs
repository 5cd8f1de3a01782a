//! Without git, the checkout downloads an archive, and then fails on `submodules`. See the README of actions/checkout.

use crate::catalogue::table::fits;
use crate::diagnostic::error;
use crate::lint::finding::{Findings, Rule};
use crate::lint::invocation::Invocation;
use crate::lint::reading::is_past_version_one;
use crate::lint::subject::Subject;

pub const RULE: Rule = Rule {
    name: "submodules-without-git",
    summary: "Submodules are checked out in a container that has no git yet.",
};

/// Any other package may bring git along.
const WITHOUT_GIT: &str = "bash,build-essential,ca-certificates,ccache,clang*,cmake,curl,g++*,gcc*,lib*-dev,make,ninja*,pkg-config,\
    python3,python3-pip,sudo,tar,unzip,wget";

pub fn check(subject: &Subject, commands: &[Invocation], findings: &mut Findings) -> Option<()> {
    subject.job.keys.get("container")?;
    let container = subject
        .machine()?
        .container
        .as_ref()
        .filter(|container| container.stock.is_some_and(|stock| !stock.git))?;
    let (position, submodules) =
        subject
            .steps
            .iter()
            .enumerate()
            .find_map(|(position, reading)| {
                let is_checkout = reading.is_sure
                    && reading.uses("actions/checkout")
                    && is_past_version_one(reading.step, subject.surroundings.sources);
                let wanted = reading
                    .step
                    .input("submodules")
                    .filter(|input| is_checkout && fits("true,recursive", &input.to_text()))?;
                Some((position, wanted))
            })?;
    let earlier = &subject.steps[..position];
    let brings_no_git = |invocation: &Invocation| match invocation.command.program() {
        "apt" | "apt-get" | "apk" | "dnf" | "yum" => invocation
            .command
            .arguments()
            .iter()
            .all(|word| fits("-*,add,install,update,upgrade", word) || fits(WITHOUT_GIT, word)),
        program => fits(",echo,set,cat,uname", program),
    };
    let mut earlier_commands = commands
        .iter()
        .filter(|invocation| invocation.step_position < position);
    let is_known = earlier.iter().all(|reading| {
        !reading.may_bring_tools
            && reading.step.recipe.is_none()
            && reading.step.node.get("shell").is_none()
    });
    if is_known && earlier_commands.all(brings_no_git) {
        let finding = error(format!(
            "`{}` has no git to check out submodules with",
            container.reference()
        ))
        .at(submodules.span)
        .help("install git in a step before the checkout");
        findings.add(
            &RULE,
            finding,
            subject.occurrence(Some(subject.steps[position].step)),
        );
    }
    Some(())
}
