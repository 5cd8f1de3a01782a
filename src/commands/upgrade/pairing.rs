//! Finds what each check became.

use rustc_hash::FxHashMap;

use super::exceptions::{Exceptions, JobKey, job_key};
use super::release::{Release, canonical_values};
use crate::catalogue::lookup::Catalogue;
use crate::syntax::tree::{Entry, Map, Value};
use crate::workflow::inventory::Check;

pub struct Pairing {
    /// For each old check, the position of the new one. `None` if it is gone.
    pub successors: Vec<Option<usize>>,
    /// The new checks that no old one became.
    pub newcomers: Vec<usize>,
}

/// Equal for a check and the one that it becomes: its job, and what its values mean.
fn lineage(check: &Check, release: &Release, catalogue: &Catalogue) -> (JobKey, Value) {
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
    (job_key(check), canonical_values(&renamed, catalogue))
}

pub fn pair(
    release: &Release,
    exceptions: &Exceptions,
    new_checks: &[Check],
    catalogue: &Catalogue,
) -> Pairing {
    let mut by_lineage: FxHashMap<(JobKey, Value), Vec<usize>> = FxHashMap::default();
    for (position, check) in new_checks.iter().enumerate() {
        by_lineage
            .entry(lineage(check, release, catalogue))
            .or_default()
            .push(position);
    }
    let mut is_accounted_for = vec![false; new_checks.len()];
    let container = |check: &Check| {
        check
            .values()
            .and_then(|values| values.find("container").cloned())
    };
    let successor = |(position, old): (usize, &Check)| {
        let candidates = by_lineage.get(&lineage(old, release, catalogue))?;
        candidates
            .iter()
            .for_each(|&candidate| is_accounted_for[candidate] = true);
        let keeps_runner = exceptions.stays(position) || !exceptions.is_concerned(position);
        let unlikeness = |&candidate: &usize| {
            let new = &new_checks[candidate];
            (
                (new.runner == old.runner) != keeps_runner,
                container(new) != container(old),
                new.single.check_name != old.single.check_name,
            )
        };
        candidates.iter().copied().min_by_key(unlikeness)
    };
    let successors = exceptions
        .checks
        .iter()
        .enumerate()
        .map(successor)
        .collect();
    Pairing {
        successors,
        newcomers: (0..new_checks.len())
            .filter(|&position| !is_accounted_for[position])
            .collect(),
    }
}
