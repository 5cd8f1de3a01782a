//! The order of the stages, as `ARCHITECTURE.md` gives it.

use std::collections::{BTreeMap, BTreeSet};

use crate::project::*;

const STAGES: [&str; 14] = [
    "syntax",
    "expr",
    "config",
    "catalogue",
    "matrix",
    "workflow",
    "lint",
    "template",
    "plan",
    "checks",
    "emit",
    "project",
    "commands",
    "cli",
];
const WITHOUT_CYCLES: [&str; 7] = [
    "catalogue",
    "workflow",
    "lint",
    "template",
    "plan",
    "checks",
    "emit",
];

/// The text of each file below `src`, tests aside, by its module's path.
fn modules() -> BTreeMap<String, String> {
    let files = Project::copy_of(&repository().join("src"))
        .files()
        .into_iter();
    files
        .filter_map(|(path, text)| Some((path.strip_suffix(".rs")?.replace('/', "::"), text)))
        .filter(|(name, _)| !name.ends_with("tests"))
        .collect()
}

#[test]
fn a_stage_uses_only_earlier_ones_and_no_command_uses_another() {
    for (module, text) in modules() {
        let Some(position) = STAGES
            .iter()
            .position(|stage| module.starts_with(&format!("{stage}::")))
        else {
            continue;
        };
        for later in &STAGES[position + 1..] {
            assert!(
                !text.contains(&format!("crate::{later}")),
                "{module} uses {later}"
            );
        }
        if let Some(command) = module
            .strip_prefix("commands::")
            .and_then(|rest| rest.split("::").next())
        {
            assert!(
                text.split("crate::commands::")
                    .skip(1)
                    .all(|rest| rest.starts_with(command)),
                "{module}"
            );
        }
    }
}

#[test]
fn the_files_of_the_core_stages_have_no_cycle() {
    let mut modules = modules();
    modules.retain(|name, _| {
        WITHOUT_CYCLES.iter().any(|stage| name.starts_with(stage)) && !name.ends_with("::mod")
    });
    let uses = |module: &str, other: &str| {
        let (folder, name) = other.rsplit_once("::").unwrap();
        let text = modules[module].replace(
            "use super::",
            &format!("use crate::{}::", module.rsplit_once("::").unwrap().0),
        );
        let statements = text
            .split("use crate::")
            .skip(1)
            .filter_map(|rest| rest.split(';').next()?.strip_prefix(folder));
        statements.into_iter().any(|rest| {
            rest.split(|char: char| !char.is_alphanumeric() && char != '_')
                .any(|word| word == name)
        })
    };
    let mut left: BTreeSet<&str> = modules.keys().map(String::as_str).collect();
    while let Some(&leaf) = left.iter().find(|module| {
        !left
            .iter()
            .any(|other| other != *module && uses(module, other))
    }) {
        left.remove(leaf);
    }
    assert!(left.is_empty(), "{left:?}");
}
