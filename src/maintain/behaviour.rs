//! Whether jobs still do what they did after their runner was renamed.
//!
//! Renaming a label in a condition is right for the cells that moved, and wrong for those that were on the
//! successor already. A condition on part of the label, such as `startsWith(matrix.os, 'ubuntu-22')`, is not renamed.

use rustc_hash::FxHashMap;

use super::relabel::{Release, essence};
use crate::project::{Project, Rendered};
use crate::report::inventory::{self, Check};
use crate::source::Span;
use crate::tree::{Map, Node};
use crate::workflow::Detail;

/// The first job that would do something else, as a reason not to move.
pub fn difference(release: &Release, project: &Project, before: &Rendered, after: &Rendered) -> Option<String> {
    let [old, new] = [before, after].map(|own| inventory::checks(&own.workflows, &own.catalogue, Detail::Everything));
    let key = |check: &Check| {
        let renamed = Map(check.identity().iter().map(|entry| entry.with(release.renamed(&entry.node))).collect());
        (check.workflow.template, check.job.origin.clone(), essence(&renamed, &after.catalogue))
    };
    let new: FxHashMap<_, &Check> = new.iter().map(|check| (key(check), check)).collect();
    old.iter().find_map(|old| {
        // A job that reads facts is meant to follow its runner.
        let has_moved = before.catalogue.runner_at(&old.run.runs_on).is_some_and(|runner| release.has(runner));
        let new = new.get(&key(old)).filter(|_| !(has_moved && old.job.reads_facts))?;
        let step = changed_step(release, old, new)?;
        let place = project.sources.location(step).map_or(String::new(), |place| format!(" at {place}"));
        Some(format!("`{}` would do something else{place}; change that by hand", old.run.check_name))
    })
}

fn changed_step(release: &Release, old: &Check, new: &Check) -> Option<Span> {
    // What a job reads of other jobs has their ids and hashes in it, and those may change.
    let text = |node: &Node| old.job.needs.is_empty().then(|| release.renamed_text(&node.to_json().to_string()));
    let parts = |check: &'_ Check| {
        let steps = check.run.body.get("steps").into_iter().flat_map(|steps| steps.children());
        steps
            .chain(["if", "env", "with"].iter().filter_map(|key| check.run.body.get(key)))
            .cloned()
            .collect::<Vec<Node>>()
    };
    let (before, after) = (parts(old), parts(new));
    let differs = |[old, new]: [Option<&Node>; 2]| old != new && old.map(text) != new.map(text);
    let position = (0..before.len().max(after.len())).find(|&at| differs([before.get(at), after.get(at)]))?;
    Some(before.get(position).map_or(old.job.body.span, |part| part.span))
}

/// The lines that still name the release, comments and `name`s aside. Each says whether it also reads a cell, as a
/// script that compares the two does.
pub fn mentions(release: &Release, project: &Project) -> Vec<(String, bool)> {
    let mut found = Vec::new();
    for source in project.templates.iter().chain(&project.recipes).map(|&file| &project.sources[file]) {
        for (number, line) in source.text.lines().enumerate() {
            let code = line.split(" #").next().unwrap_or(line).trim_start_matches([' ', '-']);
            if !code.starts_with('#')
                && !code.starts_with("name:")
                && release.renamed_text(code) != code.to_ascii_lowercase()
            {
                found.push((
                    format!("{}:{}", source.path, number + 1),
                    code.contains("matrix.") || code.contains("host.label"),
                ));
            }
        }
    }
    found
}
