//! A numbered compiler that the job installs or runs, and that its image does not have.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::catalogue::container::Container;
use crate::catalogue::family::Family;
use crate::catalogue::image::Installer;
use crate::catalogue::machine::Machine;
use crate::catalogue::offer::Offer;
use crate::catalogue::preinstalled::{Availability, Preinstalled, availability, native_offers};
use crate::catalogue::request::Request;
use crate::catalogue::system::Os;
use crate::diagnostic::{Diagnostic, Severity, error, warning};
use crate::lint::compiler_use::CompilerUse;
use crate::lint::finding::{Findings, Rule};
use crate::lint::invocation::Invocation;
use crate::lint::subject::Subject;
use crate::workflow::reading::tool_names::compiler_of_package;

pub const RULE: Rule = Rule {
    name: "missing-compiler",
    summary: "The job installs or runs a compiler that its image does not have.",
};

/// What has been said of each package on each machine, since many cells ask the same.
#[derive(Default)]
pub struct Verdicts(FxHashMap<Question, Option<Diagnostic>>);

#[derive(PartialEq, Eq, Hash)]
struct Question {
    label: Rc<str>,
    container: String,
    family: Family,
    release: Option<Rc<str>>,
}

impl Verdicts {
    fn on_package(&mut self, machine: &Machine, compiler: &Request) -> Option<Diagnostic> {
        let container = machine.container.as_ref().map_or("", Container::reference);
        let question = Question {
            label: machine.runner.label.clone(),
            container: container.to_owned(),
            family: compiler.family,
            release: compiler.version.clone(),
        };
        self.0
            .entry(question)
            .or_insert_with(|| lacking_package(machine, compiler))
            .clone()
    }
}

pub fn check(
    subject: &Subject,
    commands: &[Invocation],
    compilers: &[CompilerUse],
    verdicts: &mut Verdicts,
    findings: &mut Findings,
) {
    // There a compiler has no number in its name.
    if subject.job.runner.and_then(|runner| runner.os) == Some(Os::Windows) {
        return;
    }
    for invocation in commands
        .iter()
        .filter(|invocation| invocation.is_sure() && invocation.sees_only_the_image)
    {
        for given in invocation
            .apt_packages()
            .into_iter()
            .flatten()
            .filter_map(|word| invocation.word(word))
        {
            for package in given.text.split_whitespace() {
                if let Some(compiler) = compiler_of_package(package)
                    && let Some(finding) = subject
                        .machine()
                        .and_then(|machine| verdicts.on_package(machine, &compiler))
                {
                    // As far as its release, which is the part that a cell may supply.
                    let name = compiler
                        .version
                        .and_then(|release| package.split_inclusive(&*release).next())
                        .unwrap_or(package);
                    findings.add(
                        &RULE,
                        subject.locate(finding, name, given.span),
                        subject.occurrence(Some(invocation.reading.step)),
                    );
                    // The rest of the job would only repeat it.
                    return;
                }
            }
        }
    }
    // With `install = false`, the cell says that the compiler is there.
    if subject
        .job
        .cell
        .values
        .find("install")
        .is_some_and(|installs| installs.to_text() == "false")
    {
        return;
    }
    for used in compilers
        .iter()
        .filter(|used| used.invocation.sees_only_the_image && used.compiler.version.is_some())
    {
        if let Some(named) = &used.named
            && let Some(finding) = subject
                .machine()
                .and_then(|machine| lacking_command(machine, &used.compiler, &named.text, commands))
        {
            return findings.add(
                &RULE,
                subject.locate(finding, &named.text, named.span),
                subject.occurrence(Some(used.invocation.reading.step)),
            );
        }
    }
}

fn lacking_package(machine: &Machine, compiler: &Request) -> Option<Diagnostic> {
    let found = availability(machine, compiler)
        .filter(|found| *found < Availability::FromPackageManager)?;
    let mut packaged: Vec<Offer> = native_offers(machine, compiler.family)
        .filter(|offer| {
            offer.source.installer == Installer::Apt && offer.source.repository.is_empty()
        })
        .collect();
    packaged.sort_by_key(|offer| offer.compiler.parsed_version());
    let (oldest, newest) = (packaged.first()?, packaged.last()?);
    // Only Ubuntu's lists are known in full. Debian's updates add newer compilers.
    let is_too_old = compiler.parsed_version() < oldest.compiler.parsed_version();
    if !is_too_old && !machine.image_name().starts_with("ubuntu-") {
        return None;
    }
    let releases: Vec<String> = packaged
        .iter()
        .map(|offer| offer.compiler.series())
        .collect();
    let name = compiler.short_name();
    let finding = error(format!("{} has no package of {name}", described(machine)))
        .note(format!("it has {} {}", compiler.family.name(), releases.join(", ")))
        .help(match found {
            Availability::FromMakersRepository if compiler.family == Family::Gcc => "add the repository `ppa:ubuntu-toolchain-r/test` first".to_owned(),
            Availability::FromMakersRepository => "add LLVM's own apt repository first".to_owned(),
            _ => format!("use one of those, or a container that has it: `matrixgen catalogue {name}` lists them"),
        });
    // An update of the system may still bring a newer compiler.
    let may_change =
        machine.may_change() || compiler.parsed_version() > newest.compiler.parsed_version();
    Some(finding.with_severity(if may_change {
        Severity::Warning
    } else {
        Severity::Error
    }))
}

fn lacking_command(
    machine: &Machine,
    compiler: &Request,
    command: &str,
    commands: &[Invocation],
) -> Option<Diagnostic> {
    let found = availability(machine, compiler).filter(|found| *found != Availability::OnPath)?;
    let series = compiler.series();
    // Other packages of that release, and CUDA's, depend on the compiler. But `gcc-N` does not bring `g++-N`.
    let brings_it = |package: &str| {
        (package.contains(&series)
            && !(command.starts_with("g++") && package == format!("gcc-{series}")))
            || package.contains("cuda")
    };
    let may_install_it = |invocation: &Invocation| {
        let mut packages = invocation.apt_packages().into_iter().flatten();
        invocation.command.program() == "brew"
            || packages.any(|word| {
                invocation
                    .word(word)
                    .is_none_or(|given| given.text.split_whitespace().any(brings_it))
            })
    };
    if commands.iter().any(may_install_it)
        || machine
            .container
            .as_ref()
            .is_some_and(|container| container.stock.is_none_or(|stock| stock.brings.is_some()))
    {
        return None;
    }
    if let Some(finding) = lacking_package(machine, compiler) {
        return Some(finding);
    }
    let there = Some(Preinstalled::on(machine)?.releases(compiler.family))
        .filter(|releases| !releases.is_empty())?;
    // GitHub changes what its images come with from month to month, so this is never an error.
    let finding = warning(format!(
        "{} does not come with `{}`, and the job does not install it",
        described(machine),
        command
    ))
    .note(format!(
        "it comes with {} {}",
        compiler.family.name(),
        there.replace(',', ", ")
    ));
    Some(finding.help(if found == Availability::FromPackageManager {
        "install it in an earlier step, or use one of those"
    } else {
        "use one of those"
    }))
}

/// An alias is shown with what it now stands for.
pub fn described(machine: &Machine) -> String {
    match machine.may_change() {
        true => format!("`{}` (now {})", machine.name(), machine.image_name()),
        false => format!("`{}`", machine.name()),
    }
}
