//! Finds the checks that a user means by a name as GitHub shows it, or by a job's id.

use super::inventory::Check;
use crate::diagnostic::{Diagnostic, error, nearest, quoted_list};
use crate::syntax::caseless::same_text;
use crate::syntax::tree::has_expression;

/// With its workflow's name before it, as on a pull request.
pub fn full_name(check: &Check) -> String {
    format!("{} / {}", workflow_name(check), check.single.check_name)
}

fn workflow_name(check: &Check) -> String {
    check
        .workflow
        .settings
        .get("name")
        .map_or(check.workflow.path.clone(), |name| {
            name.to_text().into_owned()
        })
}

/// The positions of those that fit in the most exact way that any does.
pub fn select(checks: &[Check], wanted: &str) -> Vec<usize> {
    let wanted = wanted.trim();
    // A pull request also shows the event: `CI / build (macos-15) (push)`.
    let without_event = wanted
        .strip_suffix(')')
        .and_then(|rest| rest.rsplit_once(" ("));
    let is_named = |check: &Check, text: &str, same: &dyn Fn(&str, &str) -> bool| {
        let file_name = check.workflow.path.rsplit('/').next().unwrap_or_default();
        let after_workflow =
            [&workflow_name(check), &check.workflow.path, file_name].map(|start| {
                text.strip_prefix(start)
                    .and_then(|rest| rest.strip_prefix(" / "))
            });
        after_workflow
            .into_iter()
            .flatten()
            .chain([text])
            .any(|name| {
                same(&check.single.check_name, name)
                    || same(&check.job.id, name)
                    || cell_id(check).is_some_and(|id| same(&id, name))
            })
    };
    let has_event = |check: &Check, event: &str| {
        check.workflow.settings.get("on").is_some_and(|on| {
            on.get(event).is_some() || on.items().iter().any(|item| item.as_str() == Some(event))
        })
    };
    let is_meant = |check: &Check, same: &dyn Fn(&str, &str) -> bool| {
        is_named(check, wanted, same)
            || without_event
                .is_some_and(|(name, event)| has_event(check, event) && is_named(check, name, same))
    };
    let ways: [&dyn Fn(&Check) -> bool; 4] = [
        &|check| is_meant(check, &|name, text| name == text),
        &|check| is_meant(check, &same_text),
        &|check| same_text(&check.job.origin.id, wanted),
        &|check| is_meant(check, &could_become),
    ];
    let found = ways.iter().map(|fits| {
        (0..checks.len())
            .filter(|&position| fits(&checks[position]))
            .collect::<Vec<_>>()
    });
    found
        .into_iter()
        .find(|positions| !positions.is_empty())
        .unwrap_or_default()
}

/// The id that its job has when split, which serves for a cell of a compact job too.
fn cell_id(check: &Check) -> Option<String> {
    Some(format!("{}-{}", check.job.origin.id, check.cell?.cell.id))
}

/// Whether the runner could make the text of a name that still has expressions in it.
fn could_become(name: &str, text: &str) -> bool {
    let mut parts = name.split("${{");
    let mut rest = text.strip_prefix(parts.next().unwrap_or_default());
    let words: Vec<&str> = parts
        .map(|part| part.split_once("}}").map_or("", |(_, words)| words))
        .collect();
    for words in &words {
        rest = rest.and_then(|rest| Some(rest.split_once(words)?.1));
    }
    has_expression(name)
        && rest.is_some()
        && text.ends_with(words.last().unwrap_or(&""))
        && name
            .split_once("}}")
            .is_some_and(|(_, after)| !after.is_empty() || !name.starts_with("${{"))
}

pub fn no_such_check(checks: &[Check], wanted: &str) -> Diagnostic {
    let names: Vec<&str> = checks
        .iter()
        .flat_map(|check| [&*check.single.check_name, &*check.job.id])
        .collect();
    let fault = error(format!("there is no check or job `{wanted}`"));
    match nearest(wanted, &names) {
        Some(near) => fault.help(format!("did you mean `{near}`?")),
        None if checks.is_empty() => fault,
        None => fault.help(format!(
            "the checks are {}",
            quoted_list(
                &checks
                    .iter()
                    .map(|check| &check.single.check_name)
                    .collect::<Vec<_>>()
            )
        )),
    }
}
