//! What a job's own scripts need of their image.
//!
//! The lint rules speak only when they are sure. Here a doubt is enough, since leaving a job where it is breaks nothing.

use std::rc::Rc;

use crate::catalogue::family::Family;
use crate::catalogue::machine::Machine;
use crate::catalogue::preinstalled::{Availability, availability, native_offers, visual_studio};
use crate::catalogue::request::Request;
use crate::catalogue::runner::Runner;
use crate::catalogue::system::Os;
use crate::catalogue::table::fits;
use crate::catalogue::visual_studio::VisualStudio;
use crate::catalogue::xcode::Xcode;
use crate::lint::reading::action_name;
use crate::workflow::inventory::Check;
use crate::workflow::reading::script::{self, Command};
use crate::workflow::reading::tool_names::{
    compiler_command, compiler_of_package, generators_in, xcodes_in,
};
use crate::workflow::step::{RecipeName, Step, flattened};

/// What a stock container has once the recipe `container-basics` has run.
const IN_CONTAINER: &str = ",[,[[,apt,apt-get,cat,cd,cmake,cp,ctest,curl,echo,exit,git,ln,ls,make,mkdir,mv,ninja,nproc,printf,pwd,rm,set,tar,test,true,uname";
const ACTIONS_IN_CONTAINER: &str = "actions/checkout,actions/cache*,actions/*-artifact";

pub struct Loss {
    pub reason: String,
    /// Whether the job installs the tool, and could do so in a container of its old system.
    pub is_installed: bool,
}

fn written_steps<'a>(check: &'a Check) -> impl Iterator<Item = &'a Step> {
    flattened(&check.single.steps)
        .into_iter()
        .filter(|step| !matches!(step.recipe, Some(RecipeName::BuiltIn(_))))
}

fn commands(step: &Step) -> Vec<Command> {
    step.script()
        .map(|script| script::commands(&script.to_text()))
        .unwrap_or_default()
}

/// A tool that the job names anywhere, and that it cannot get on the new runner as it did on the old.
pub fn lost_tool(check: &Check, old: &Rc<Runner>, new: &Rc<Runner>) -> Option<Loss> {
    if check.single.keys.get("container").is_some() {
        return None;
    }
    let steps = written_steps(check)
        .flat_map(|step| step.node.as_map())
        .flat_map(|step| step.iter());
    let nodes = steps
        .filter(|entry| !matches!(&*entry.key, "name" | "if" | "uses"))
        .map(|entry| &entry.node);
    let mut text = String::new();
    for node in nodes
        .chain(check.single.keys.get("env"))
        .chain(check.workflow.settings.get("env"))
    {
        node.each_leaf(&mut |leaf| {
            text.extend(
                leaf.to_text()
                    .lines()
                    .filter(|line| !line.trim_start().starts_with('#'))
                    .flat_map(|line| [line, "\n"]),
            )
        });
    }
    // These actions install the package of the version that they are given.
    for step in written_steps(check) {
        if let Some((family, version)) = action_name(step)
            .strip_prefix("egor-tensin/setup-")
            .zip(step.input("version"))
        {
            text += &format!("{family}-{}\n", version.to_text());
        }
    }
    let (before, after) = (Machine::new(old, None), Machine::new(new, None));
    let lacks = |tool: &str| Loss {
        reason: format!("`{}` has no {tool}", new.label),
        is_installed: false,
    };
    let has_xcodes = Xcode::on(after.image_name()).next().is_some();
    if let Some(version) = xcodes_in(&text).find(|version| {
        has_xcodes && !Xcode::on(after.image_name()).any(|xcode| xcode.is_called(version))
    }) {
        return Some(lacks(&format!("Xcode {version}")));
    }
    if let Some(was) = visual_studio(&before)
        .filter(|was| visual_studio(&after).is_some_and(|there| there.version != was.version))
    {
        let has_folder = ["/", "\\", "\\\\"]
            .iter()
            .any(|separator| text.contains(&format!("Visual Studio{separator}{}", was.year())));
        if has_folder || generators_in(&text).any(|wanted| wanted.version == was.version) {
            return Some(lacks(&format!("Visual Studio {}", was.year())));
        }
    }
    let words = || {
        text.split(|char: char| {
            !char.is_ascii_alphanumeric() && !matches!(char, '+' | '-' | '.' | '_')
        })
    };
    let has_toolset = |version: &str| {
        native_offers(&after, Family::Msvc).any(|offer| offer.compiler.series() == version)
    };
    let is_lost_toolset = |word: &&str| {
        let toolset = word
            .strip_prefix("msvc-")
            .or(Some(*word).filter(|word| word.starts_with("v14")));
        toolset
            .and_then(VisualStudio::meant_by)
            .is_some_and(|(version, _)| !has_toolset(version))
    };
    if let Some(toolset) = words()
        .filter(|_| new.os == Some(Os::Windows))
        .find(is_lost_toolset)
    {
        return Some(lacks(&format!("toolset {toolset}")));
    }
    if new.os == Some(Os::Macos)
        && text
            .split("OS=")
            .skip(1)
            .any(|rest| rest.starts_with(|first: char| first.is_ascii_digit()))
        && text.contains("-destination")
    {
        return Some(Loss {
            reason: format!(
                "the job names the version of a simulator, and `{}` has others",
                new.label
            ),
            is_installed: false,
        });
    }
    // As package sources spell the release: `jammy`, `ubuntu2204` or `ubuntu22.04`.
    let suite = before.image.map_or("", |image| image.suite);
    let spellings = [
        suite.to_owned(),
        format!("ubuntu{}", old.version),
        format!("ubuntu{}", old.version.replace('.', "")),
    ];
    let is_named = |spelling: &&String| {
        !suite.is_empty()
            && text.contains(*spelling)
            && words().any(|word| word.split(['-', '_']).any(|part| part == *spelling))
    };
    if let Some(spelling) = spellings.iter().find(is_named) {
        return Some(Loss {
            reason: format!("the job names `{spelling}`, the release of `{}`", old.label),
            is_installed: false,
        });
    }
    words()
        .filter_map(compiler_of_package)
        .find_map(|compiler| lost_compiler(check, &text, &compiler, [&before, &after]))
}

fn lost_compiler(
    check: &Check,
    text: &str,
    compiler: &Request,
    [before, after]: [&Machine; 2],
) -> Option<Loss> {
    let now = availability(after, compiler).filter(|now| *now != Availability::OnPath)?;
    let (was, series) = (availability(before, compiler), compiler.series());
    let installs = |command: &Command| {
        command.words.iter().any(|word| word == "install")
            && command
                .words
                .iter()
                .any(|word| word.contains(&series) || word.starts_with('$'))
    };
    let is_installed = written_steps(check)
        .flat_map(commands)
        .any(|command| installs(&command));
    let adds_repository = ["ppa:", "apt.llvm.org"]
        .iter()
        .any(|sign| text.contains(sign));
    let reason = match now {
        Availability::FromPackageManager if is_installed => return None,
        Availability::FromMakersRepository if adds_repository => return None,
        Availability::FromPackageManager => "does not come with",
        _ => "cannot install",
    };
    // One that the old runner could not have either is only mentioned, or comes from elsewhere.
    let is_lost = was.is_none_or(|was| was > now)
        || (now == Availability::FromPackageManager && was == Some(Availability::OnPath));
    is_lost.then(|| Loss {
        reason: format!(
            "`{}` {reason} {}",
            after.runner.label,
            compiler.short_name()
        ),
        is_installed: is_installed && was >= Some(Availability::FromPackageManager),
    })
}

/// Whether all that the job runs is known to be in a stock container, or installed by the job without a question.
pub fn would_run_in_container(check: &Check) -> bool {
    let is_there = |command: &Command| {
        let program = command.program();
        let would_ask = program.starts_with("apt")
            && command.words.iter().any(|word| word == "install")
            && !command
                .words
                .iter()
                .any(|word| fits("-y*,-qy*,-qqy*,--yes,--assume-yes", word));
        (fits(IN_CONTAINER, program) || compiler_command(program).is_some()) && !would_ask
    };
    let would_run = |step: &Step| match step.uses() {
        Some(_) => fits(ACTIONS_IN_CONTAINER, action_name(step)),
        // `runner.workspace` and `github.workspace` give the host's paths, which are others inside a container.
        None => {
            commands(step).iter().all(is_there)
                && !crate::lint::subject::step_mentions(step, &[".workspace", "runner.temp"])
                && step
                    .node
                    .get("shell")
                    .is_none_or(|shell| fits("bash*,sh", &shell.to_text()))
        }
    };
    check.single.keys.get("services").is_none() && written_steps(check).all(would_run)
}
