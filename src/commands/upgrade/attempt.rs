//! One try at moving a release, in memory.

use rustc_hash::FxHashSet;

use super::cells::{self, Expected, Moving, are_alike, cell_key, cells_by_matrix, matrix_name};
use super::exceptions::{Exceptions, Objection, Remedy, job_key};
use super::pairing::{self, Pairing};
use super::relabel::Relabeller;
use super::release::Release;
use super::repair::{Repair, add_containers, add_missing_cells, remove_extra_cells};
use super::{behaviour, consequences, job_edits};
use crate::config;
use crate::ordered::{IndexMap, IndexSet};
use crate::project::files::{Changed, FileSet, Files};
use crate::project::render::Trial;
use crate::syntax::source::Span;
use crate::workflow::inventory::{self, Check};
use crate::workflow::single_job::Detail;

pub struct Success {
    pub changes: FileSet,
    pub after: Trial,
    pub notes: Vec<String>,
    pub check_names: IndexSet<String>,
}

/// Each objection names a check that has to be treated otherwise.
pub fn attempt(
    release: &Release,
    files: &dyn Files,
    before: &Trial,
    exceptions: &Exceptions,
) -> Result<Success, Vec<Objection>> {
    let protected = exceptions.protected_labels();
    let labels = before
        .rendered
        .workflows
        .iter()
        .flat_map(|workflow| &workflow.aging_runners);
    let spans: FxHashSet<Span> = labels
        .filter(|((span, _), runner)| release.has(runner) && !protected.contains(span))
        .map(|((span, _), _)| *span)
        .collect();
    let forecast = cells::forecast(
        release,
        &before.rendered,
        &Moving {
            spans: &spans,
            staying: &exceptions.staying_cells(),
        },
    );
    if !forecast.stranded.is_empty() {
        let objection = |position: usize| {
            Some(Objection {
                position,
                reason: forecast
                    .stranded
                    .get(&cell_key(&exceptions.checks[position]))?
                    .clone(),
                remedy: Remedy::Stay,
            })
        };
        refuse_if_any(exceptions.movers().filter_map(objection).collect())?;
    }

    let mut changes = Relabeller::run(
        release,
        before,
        exceptions,
        &spans,
        job_edits::edits(release, before, exceptions),
    );
    let after = repaired(
        files,
        &mut changes,
        &forecast.cells,
        !exceptions.staying_cells().is_empty(),
    );
    if let Some(fault) = after.diagnostics.errors().next() {
        let is_to_blame =
            |check: &Check| fault.job().is_none_or(|job| *job == *check.job.origin.id);
        return Err(exceptions.object(is_to_blame, &format!("after the move, {}", fault.title())));
    }
    let actual = cells_by_matrix(&after.rendered);
    let unlike = forecast.cells.iter().filter(|(name, cells)| {
        !are_alike(
            cells,
            actual.get(*name).unwrap_or(cells),
            &after.rendered.catalogue,
        )
    });
    refuse_if_any(unlike.flat_map(|(name, _)| {
        let reason = format!("matrix `{name}` already has the successor, with other values or excludes; merge the two by hand");
        exceptions.object(|check| matrix_name(check.workflow, check.job) == *name, &reason)
    }).collect())?;

    let new_checks = inventory::checks(
        &after.rendered.workflows,
        &after.rendered.catalogue,
        Detail::Everything,
    );
    let pairing = pairing::pair(release, exceptions, &new_checks, &after.rendered.catalogue);
    refuse_if_any(behaviour::objections(
        release,
        [before, &after],
        exceptions,
        &new_checks,
        &pairing,
    ))?;

    let mut notes = forecast.notes;
    notes.extend(merges(before, exceptions, &pairing));
    notes.extend(stale_names(exceptions, &pairing, &new_checks));
    for mention in behaviour::mentions(release, &after.project, &after.rendered.workflows) {
        if mention
            .job
            .as_ref()
            .is_some_and(|job| exceptions.held.contains_key(job))
        {
            continue;
        }
        if mention.reads_cell {
            let reason = format!(
                "{} has the label beside a cell's value, and may compare them; change that by hand",
                mention.place
            );
            return Err(exceptions.object(
                |check| {
                    mention
                        .job
                        .as_ref()
                        .is_none_or(|job| *job == job_key(check))
                },
                &reason,
            ));
        }
        notes.push(format!(
            "{} still names the old runner; see whether it should",
            mention.place
        ));
    }
    let check_names = new_checks
        .into_iter()
        .map(|check| check.single.check_name)
        .collect();
    Ok(Success {
        changes,
        after,
        notes,
        check_names,
    })
}

fn refuse_if_any(objections: Vec<Objection>) -> Result<(), Vec<Objection>> {
    if objections.is_empty() {
        Ok(())
    } else {
        Err(objections)
    }
}

/// Adds to the changes until the matrices have the expected cells, as far as that goes.
fn repaired(
    files: &dyn Files,
    changes: &mut FileSet,
    expected: &Expected,
    has_staying_cells: bool,
) -> Trial {
    let mut trial = Trial::of(&Changed {
        base: files,
        changes,
    });
    // Containers first: a cell that lacks only its container would otherwise look missing. Excluding a cell can leave an
    // `include` entry without a match, hence the second removal.
    let removals = std::iter::repeat_n(
        remove_extra_cells as fn(&Repair, &[_]) -> _,
        if has_staying_cells { 2 } else { 0 },
    );
    for repair in [add_containers, add_missing_cells]
        .into_iter()
        .chain(removals)
    {
        let Trial {
            project, rendered, ..
        } = &trial;
        let Some(source) = project.config_file.map(|file| &project.sources[file]) else {
            break;
        };
        let declared = expected.iter().filter_map(|(name, cells)| {
            Some((project.config.matrices.get(name)?.as_ref()?, cells))
        });
        let edits: Vec<_> = declared
            .flat_map(|(declaration, cells)| {
                repair(
                    &Repair {
                        project,
                        rendered,
                        source,
                        declaration,
                    },
                    cells,
                )
            })
            .collect();
        if !edits.is_empty() {
            changes.insert(config::FILE_NAME.to_owned(), source.edited(edits));
            trial = Trial::of(&Changed {
                base: files,
                changes,
            });
        }
    }
    trial
}

/// Checks such as `Ubuntu 20.04`, which would now claim a system that they do not test.
fn stale_names(exceptions: &Exceptions, pairing: &Pairing, new_checks: &[Check]) -> Option<String> {
    let is_stale = |position: usize| {
        let (old, new) = (
            exceptions.placings[position].runner.as_ref()?,
            &new_checks[pairing.successors[position]?],
        );
        // The number of a macOS release is as likely to be a compiler's.
        let release = if old.version.len() > 2 {
            old.version
        } else {
            &old.label
        };
        (new.single.check_name.contains(release) && new.single.keys.get("container").is_none())
            .then_some(new)
    };
    let stale: Vec<&Check> = exceptions.movers().filter_map(is_stale).collect();
    (!stale.is_empty()).then(|| {
        format!(
            "these still have the old release in their names: {}",
            consequences::named(&stale)
        )
    })
}

/// A line for each runner whose checks became ones that others became too.
fn merges(before: &Trial, exceptions: &Exceptions, pairing: &Pairing) -> Vec<String> {
    let unmoved = (0..exceptions.checks.len())
        .filter(|&position| exceptions.placings[position].runner.is_none());
    let taken: FxHashSet<usize> = unmoved
        .filter_map(|position| pairing.successors[position])
        .collect();
    let mut by_label: IndexMap<&str, Vec<&Check>> = IndexMap::default();
    for position in exceptions
        .movers()
        .filter(|&position| pairing.successors[position].is_some_and(|new| taken.contains(&new)))
    {
        let check = &exceptions.checks[position];
        by_label.entry(&check.runner).or_default().push(check);
    }
    let runners = &before.rendered.catalogue.runners;
    let line = |(label, merged): (&&str, &Vec<&Check>)| {
        let old = runners.named(label)?;
        Some(consequences::lost_coverage(
            merged,
            old,
            runners.named(old.successor)?,
        ))
    };
    by_label.iter().filter_map(line).collect()
}
