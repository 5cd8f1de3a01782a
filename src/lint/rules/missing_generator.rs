//! A CMake generator for a Visual Studio that the image does not have.

use super::missing_compiler::described;
use crate::catalogue::preinstalled::visual_studio;
use crate::catalogue::system::Os;
use crate::diagnostic::{Severity, error};
use crate::lint::finding::{Findings, Rule};
use crate::lint::invocation::{Given, Invocation, Variable};
use crate::lint::subject::Subject;
use crate::workflow::reading::tool_names::generators_in;

pub const RULE: Rule = Rule {
    name: "missing-generator",
    summary: "CMake is told to use a Visual Studio that the image does not have.",
};

const SIGNS_OF_OWN_VISUAL_STUDIO: [&str; 7] = [
    "visualstudio20",
    "visualstudio.20",
    "vs_buildtools",
    "vs_community",
    "vs_enterprise",
    "vs_professional",
    "generator_instance",
];

pub fn check(subject: &Subject, commands: &[Invocation], findings: &mut Findings) {
    if subject.job.runner.and_then(|runner| runner.os) != Some(Os::Windows) {
        return;
    }
    for invocation in commands.iter().filter(|invocation| {
        invocation.is_sure() && invocation.command.program() == "cmake" && invocation.purpose.builds
    }) {
        if let Some(generator) = generator(invocation)
            && let Some(wanted) = generators_in(&generator.text).next()
            && let Some(machine) = subject.machine()
            && let Some(there) =
                visual_studio(machine).filter(|there| there.version != wanted.version)
            && !subject.mentions(&SIGNS_OF_OWN_VISUAL_STUDIO)
            && !subject.steps.iter().any(|reading| {
                reading.step.uses().is_some()
                    && reading.may_bring_tools
                    && may_install_visual_studio(reading)
            })
        {
            let mut finding = error(format!(
                "{} has no Visual Studio {}",
                described(machine),
                wanted.year()
            ))
            .with_severity(if machine.may_change() {
                Severity::Warning
            } else {
                Severity::Error
            })
            .help(format!(
                "use `{}`, or no generator at all",
                there.generator()
            ));
            let runners = &subject.surroundings.catalogue.runners;
            let has_it = |runner: &&std::rc::Rc<crate::catalogue::runner::Runner>| {
                runner.is_pickable
                    && visual_studio(&crate::catalogue::machine::Machine::new(runner, None))
                        .is_some_and(|other| other.version == wanted.version)
            };
            if let Some(other) = runners.all().find(has_it) {
                finding = finding.help(format!("`{}` has it", other.label));
            }
            findings.add(
                &RULE,
                subject.locate(finding, &generator.text, generator.span),
                subject.occurrence(Some(invocation.reading.step)),
            );
        }
    }
}

fn may_install_visual_studio(reading: &crate::lint::reading::StepReading) -> bool {
    let name = crate::lint::reading::action_name(reading.step).to_ascii_lowercase();
    crate::lint::reading::is_local_action(&name)
        || ["visual", "install-vs", "setup-vs20"]
            .iter()
            .any(|part| name.contains(part))
}

fn generator<'a>(invocation: &Invocation<'a>) -> Option<Given<'a>> {
    let arguments = invocation.command.arguments();
    if let Some(position) = arguments.iter().rposition(|word| word.starts_with("-G")) {
        let attached = Some(&arguments[position][2..]).filter(|name| !name.is_empty());
        return invocation
            .word(attached.or(arguments.get(position + 1).map(|word| word.as_str()))?);
    }
    let may_name_another = arguments
        .iter()
        .any(|word| word.starts_with("--preset") || word.starts_with(['$', '%', '@']));
    match invocation.variable("CMAKE_GENERATOR") {
        Variable::Known(generator) if !may_name_another => Some(generator),
        _ => None,
    }
}
