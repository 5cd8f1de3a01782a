//! Finds what each check became.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::exceptions::{Exceptions, JobKey, job_key};
use super::meaning::{Meaning, Meanings};
use super::release::Release;
use crate::catalogue::lookup::Catalogue;
use crate::syntax::tree::{Entry, Map};
use crate::workflow::inventory::Check;

pub struct Pairing {
    /// For each old check, the position of the new one. `None` if it is gone.
    pub successors: Vec<Option<usize>>,
    /// The new checks that no old one became.
    pub newcomers: Vec<usize>,
}

/// Equal for a check and the one that it becomes: its job, and what its values mean.
fn lineage(check: &Check, release: &Release, meanings: &mut Meanings) -> (JobKey, Meaning) {
    // A cell may gain a container by moving, and what a rule wrote may follow from the runner.
    let is_declared = |entry: &Entry| {
        !entry.key.eq_ignore_ascii_case("container")
            && check
                .cell
                .is_none_or(|used| used.cell.rules_for(&entry.key).next().is_none())
    };
    let mut values = check.values().cloned().unwrap_or_default();
    if !values
        .iter()
        .all(|entry| is_declared(entry) && !release.is_in(&entry.node))
    {
        let declared = values.iter().filter(|entry| is_declared(entry));
        values = Rc::new(Map(declared
            .map(|entry| entry.with(release.renamed(&entry.node)))
            .collect()));
    }
    (job_key(check), meanings.of(&values))
}

pub fn pair(
    release: &Release,
    exceptions: &Exceptions,
    new_checks: &[Check],
    catalogue: &Catalogue,
) -> Pairing {
    let mut meanings = Meanings::new(catalogue);
    let mut by_lineage: FxHashMap<(JobKey, Meaning), Vec<usize>> = FxHashMap::default();
    for (position, check) in new_checks.iter().enumerate() {
        by_lineage
            .entry(lineage(check, release, &mut meanings))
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
        let candidates = by_lineage.get(&lineage(old, release, &mut meanings))?;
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
