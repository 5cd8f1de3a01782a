//! Whether jobs still do what they did after their runner was renamed.
//!
//! Renaming a label in a condition is right for the cells that moved, and wrong for those that were on the
//! successor already. A condition on part of the label, such as `startsWith(matrix.os, 'ubuntu-22')`, is not renamed.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::relabel::{Release, canonical_values};
use super::renaming::Renaming;
use crate::project::load::Project;
use crate::project::render::Rendered;
use crate::syntax::source::{FileId, Span};
use crate::syntax::tree::{Entry, Map, Node, Value};
use crate::workflow::inventory::{self, Check};
use crate::workflow::single_job::Detail;
use crate::workflow::step::Step;

/// Equal for a check and the one that it becomes: its template, its job there, and what its values mean.
type Lineage = (FileId, Rc<str>, Value);

/// The first job that would do something else, as a reason not to move.
pub fn difference(
    release: &Release,
    project: &Project,
    before: &Rendered,
    after: &Rendered,
) -> Option<String> {
    let [old_checks, new_checks] = [before, after]
        .map(|side| inventory::checks(&side.workflows, &side.catalogue, Detail::Everything));
    let lineage = |check: &Check| -> Lineage {
        // A cell may gain a container by moving, and what a rule wrote may follow from the runner.
        let is_declared = |entry: &&Entry| {
            !entry.key.eq_ignore_ascii_case("container")
                && check
                    .cell
                    .is_none_or(|used| used.cell.rules_for(&entry.key).next().is_none())
        };
        let values = check
            .values()
            .into_iter()
            .flat_map(|values| values.iter())
            .filter(is_declared);
        let renamed = Map(values
            .map(|entry| entry.with(release.renamed(&entry.node)))
            .collect());
        (
            check.workflow.template,
            check.job.origin.id.clone(),
            canonical_values(&renamed, &after.catalogue),
        )
    };
    let mut successors: FxHashMap<Lineage, Vec<usize>> = FxHashMap::default();
    new_checks
        .iter()
        .enumerate()
        .for_each(|(position, check)| successors.entry(lineage(check)).or_default().push(position));
    let reason = |check: &Check, change: &str, span: Span| {
        let place = project
            .sources
            .location(span)
            .map_or(String::new(), |place| format!(" at {place}"));
        Some(format!(
            "`{}` would {change}{place}; change that by hand",
            check.single.check_name
        ))
    };
    // Such a job is meant to come and go with its runner, or with the sample.
    let may_come_and_go = |check: &Check| {
        let matrix = check
            .job
            .origin
            .matrix
            .as_ref()
            .and_then(|name| before.matrices.0.get(name)?.as_ref());
        check.job.origin.reads_retired
            || matrix
                .and_then(|matrix| matrix.sample.as_ref())
                .is_some_and(|sample| sample.events.is_none())
    };

    let mut pairs = Vec::new();
    let mut is_accounted_for = vec![false; new_checks.len()];
    for old in &old_checks {
        let candidates = successors.get(&lineage(old)).map_or(&[][..], Vec::as_slice);
        let container = |check: &Check| {
            check
                .values()
                .and_then(|values| values.find("container").cloned())
        };
        candidates
            .iter()
            .for_each(|&position| is_accounted_for[position] = true);
        let same_container = candidates
            .iter()
            .find(|&&position| container(&new_checks[position]) == container(old));
        match same_container.or(candidates.first()) {
            Some(&position) => pairs.push((old, &new_checks[position])),
            None if may_come_and_go(old) => {}
            None => return reason(old, "no longer run", old.job.span),
        }
    }
    let mut appearing = new_checks
        .iter()
        .zip(is_accounted_for)
        .filter(|(check, is_known)| !is_known && !may_come_and_go(check));
    if let Some((check, _)) = appearing.next() {
        return reason(check, "start to run", Span::NONE);
    }
    let renaming = Renaming::of(release, &pairs);
    pairs
        .iter()
        .find_map(|(old, new)| reason(old, "do something else", changed_part(&renaming, old, new)?))
}

fn changed_part(renaming: &Renaming, old: &Check, new: &Check) -> Option<Span> {
    let has_gained_container = old.single.keys.get("container").is_none()
        && new
            .values()
            .is_some_and(|values| values.find("container").is_some());
    let is_meant_to_change = |key: &str| match key {
        "runs-on" => true,
        // It is there only while a native matrix has several cells, and two may have merged.
        "strategy" => !old.single.is_open_ended,
        "container" => has_gained_container,
        "if" => old.job.origin.reads_retired || old.skipped_on() != new.skipped_on(),
        _ => false,
    };
    let are_alike = |old: Option<&Node>, new: Option<&Node>| {
        old.zip(new)
            .is_some_and(|(old, new)| renaming.explains(old, new))
    };
    for key in old
        .single
        .keys
        .keys()
        .chain(new.single.keys.keys())
        .filter(|key| !is_meant_to_change(key))
    {
        if !are_alike(old.single.keys.get(key), new.single.keys.get(key)) {
            return Some(
                old.single
                    .keys
                    .get(key)
                    .map_or(Span::NONE, |value| value.span)
                    .or(old.job.span),
            );
        }
    }
    let (before, after) = (compared_steps(old), compared_steps(new));
    let position =
        (0..before.len().max(after.len())).find(|&at| !are_alike(before.get(at), after.get(at)))?;
    Some(before.get(position).map_or(old.job.span, |step| step.span))
}

/// The `compiler` recipe is meant to follow the runner, so all that counts of it is whether it runs always, at times or never.
fn compared_steps(check: &Check) -> Vec<Node> {
    let is_toolchain = |step: &Step| step.is_from_built_in("compiler");
    let is_one_call =
        |step: &Step, next: &Step| is_toolchain(step) && step.node.span == next.node.span;
    let summary = |step: &Step| {
        Node::at(
            Map::of([("recipe", step.node.get("if").is_some().into())]),
            step.node.span,
        )
    };
    let last_steps = check
        .single
        .steps
        .chunk_by(is_one_call)
        .filter_map(<[Step]>::last);
    last_steps
        .filter(|step| !step.is_from_built_in("container-basics"))
        .map(|step| {
            if is_toolchain(step) {
                summary(step)
            } else {
                step.node.clone()
            }
        })
        .collect()
}

/// The lines that still name the release, comments and `name`s aside. Each says whether it also reads a cell, as a
/// script that compares the two does.
pub fn mentions(release: &Release, project: &Project) -> Vec<(String, bool)> {
    let mut found = Vec::new();
    for source in project
        .templates
        .iter()
        .chain(&project.recipes)
        .map(|&file| &project.sources[file])
    {
        for (number, line) in source.text.lines().enumerate() {
            let code = line
                .split(" #")
                .next()
                .unwrap_or(line)
                .trim_start_matches([' ', '-']);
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
