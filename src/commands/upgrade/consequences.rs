//! What a move changes that no check can judge: the tools of the new image, and the coverage of cells that merge.

use std::rc::Rc;

use crate::catalogue::family::Family;
use crate::catalogue::machine::Machine;
use crate::catalogue::preinstalled::{Preinstalled, native_offers, visual_studio};
use crate::catalogue::runner::Runner;
use crate::diagnostic::counted;
use crate::workflow::inventory::Check;

pub const NAMES_SHOWN: usize = 3;

/// The name of each tool and its default version there, where that is known.
fn tools(runner: &Rc<Runner>) -> [(&'static str, Option<String>); 7] {
    let machine = Machine::new(runner, None);
    let compiler = |family: Family| {
        Some(
            native_offers(&machine, family)
                .next()?
                .compiler
                .version?
                .to_string(),
        )
    };
    let known = |version: Option<&str>| {
        version
            .filter(|version| !version.is_empty())
            .map(str::to_owned)
    };
    let there = Preinstalled::on(&machine);
    [
        ("glibc", known(machine.image.map(|image| image.glibc))),
        ("gcc", compiler(Family::Gcc)),
        ("clang", compiler(Family::Clang)),
        ("Apple clang", compiler(Family::AppleClang)),
        ("Xcode", known(there.map(|there| there.xcode))),
        (
            "Visual Studio",
            visual_studio(&machine).map(|release| release.year().to_owned()),
        ),
        ("CMake", known(there.map(|there| there.cmake))),
    ]
}

/// Each tool that differs, with its old version if that is known, and its new one.
fn differences(
    old: &Rc<Runner>,
    new: &Rc<Runner>,
) -> impl Iterator<Item = (&'static str, Option<String>, String)> {
    let pairs = tools(old).into_iter().zip(tools(new));
    // Of an old image only the major version may be known.
    let is_same = |was: &Option<String>, now: &str| {
        was.as_ref()
            .is_some_and(|was| format!("{now}.").starts_with(&format!("{was}.")))
    };
    pairs.filter_map(move |((name, was), (_, now))| {
        let now = now.filter(|now| !is_same(&was, now))?;
        Some((name, was, now))
    })
}

/// `glibc 2.35 -> 2.39, gcc 11.4 -> 13.3`.
pub fn image_changes(old: &Rc<Runner>, new: &Rc<Runner>) -> String {
    let change = |(name, was, now): (&str, Option<String>, String)| match was {
        Some(was) => format!("{name} {was} -> {now}"),
        None => format!("{name} is now {now}"),
    };
    differences(old, new)
        .map(change)
        .collect::<Vec<_>>()
        .join(", ")
}

/// `merged` are the checks on the old runner that became ones which were there already.
pub fn lost_coverage(merged: &[&Check], old: &Rc<Runner>, new: &Rc<Runner>) -> String {
    let lost: Vec<String> = differences(old, new)
        .filter_map(|(name, was, _)| Some(format!("{name} {}", was?)))
        .collect();
    let lost = if lost.is_empty() {
        String::new()
    } else {
        format!(" ({})", lost.join(", "))
    };
    format!(
        "{} merged into those on {}, so {}{lost} is no longer tested by: {}",
        counted(merged.len(), "check"),
        new.label,
        old.label,
        named(merged)
    )
}

pub fn named(checks: &[&Check]) -> String {
    let names: Vec<&str> = checks
        .iter()
        .take(NAMES_SHOWN)
        .map(|check| &*check.single.check_name)
        .collect();
    match checks.len().saturating_sub(NAMES_SHOWN) {
        0 => names.join("; "),
        hidden => format!("{}; and {hidden} more", names.join("; ")),
    }
}
