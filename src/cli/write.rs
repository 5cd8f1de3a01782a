//! Brings the folder of workflows up to date, for every command that does.

use super::disk::Change;
use super::hand_edits::EditKeeper;
use super::session::Session;
use super::stop::Finished;
use crate::config::lock;
use crate::diagnostic::{Diagnostics, counted, error};
use crate::ordered::IndexSet;
use crate::project::files::{Changed, FileSet, Files};
use crate::project::load::Project;
use crate::project::render::Rendered;
use crate::project::sync::{self, Drift, LockDrift};
use crate::workflow::pins;

pub fn drifts<'a>(
    session: &Session,
    files: &dyn Files,
    project: &Project,
    rendered: &'a Rendered,
) -> Finished<Vec<Drift<'a>>> {
    let mut diagnostics = Diagnostics::default();
    let drifts = sync::drifts(project, &rendered.workflows, files, &mut diagnostics);
    session
        .report(diagnostics, &project.sources)
        .map(|()| drifts)
}

pub fn write(
    session: &Session,
    project: &Project,
    rendered: &Rendered,
    keeps_bumps: bool,
) -> Finished {
    let drifts = drifts(session, &session.disk, project, rendered)?;
    let mut diagnostics = Diagnostics::default();
    let mut lines = Vec::new();
    for drift in &drifts {
        lines.push(match drift {
            Drift::Missing(workflow) | Drift::Stale(workflow, _) => {
                format!(
                    "wrote {} ({})",
                    workflow.path,
                    counted(workflow.job_count(), "job")
                )
            }
            Drift::Orphaned { path, .. } => format!("removed {path}"),
        });
        let (Drift::Missing(workflow) | Drift::Stale(workflow, _)) = drift else {
            continue;
        };
        // A renamed template's earlier output is among the orphans.
        let is_earlier = |other: &&Drift| match drift {
            Drift::Missing(_) => matches!(other, Drift::Orphaned { .. }),
            _ => other.path() == drift.path(),
        };
        let earlier = drifts
            .iter()
            .filter(is_earlier)
            .map(|other| other.texts().0);
        let mut versions = IndexSet::default();
        for usage in earlier.flat_map(|text| pins::changed_usages(workflow, text, &project.sources))
        {
            let change = format!(
                "{} {} -> {}",
                usage.in_file.action, usage.in_file, usage.in_sources
            );
            if keeps_bumps && usage.may_be_bump() {
                let help = "`matrixgen adopt` keeps the file's version; `matrixgen generate` without `--keep-bumps` replaces it";
                diagnostics.push(
                    error(format!(
                        "this could undo an update in {}: {change}",
                        workflow.path
                    ))
                    .at(usage.span)
                    .help(help),
                );
            }
            versions.insert(format!("  {change}"));
        }
        lines.extend(versions);
    }
    session.report(diagnostics, &project.sources)?;
    let keeper = EditKeeper::new(&session.disk);
    for drift in drifts
        .iter()
        .filter(|drift| !matches!(drift, Drift::Missing(_)))
    {
        let (path, (text, replacement)) = (drift.path(), drift.texts());
        let Some(copy) = session.console.take(keeper.keep(path, text, replacement))? else {
            continue;
        };
        lines.push(format!(
            "{path} had edits that git does not hold; they are kept in {copy}"
        ));
        lines.push(match drift {
            Drift::Stale(workflow, _) => {
                format!(
                    "  Make such edits in the template, {}.",
                    project.sources[workflow.template].path
                )
            }
            _ => format!(
                "  Make such edits in a template, in {}.",
                project.config.folders.templates
            ),
        });
    }
    // Noted first, so that a run at the same time never finds a text that is not yet known.
    keeper.note_written(
        drifts
            .iter()
            .map(|drift| drift.texts().1)
            .filter(|text| !text.is_empty()),
    );
    let is_orphan = |drift: &Drift| matches!(drift, Drift::Orphaned { .. });
    let mut changes: Vec<_> = drifts
        .iter()
        .map(|drift| {
            (
                drift.path(),
                if is_orphan(drift) {
                    Change::Remove
                } else {
                    Change::Generate(drift.texts().1)
                },
            )
        })
        .collect();
    let lock = sync::lock_drift(project, &rendered.matrices);
    if let Some(LockDrift { wanted, .. }) = &lock {
        // The lock goes first. With it in place, a run after a kill makes the same workflows.
        changes.insert(
            0,
            (
                lock::FILE_NAME,
                wanted.as_deref().map_or(Change::Remove, Change::Save),
            ),
        );
        lines.insert(
            0,
            format!(
                "{} {}",
                if wanted.is_some() { "wrote" } else { "removed" },
                lock::FILE_NAME
            ),
        );
    }
    session.console.take(session.disk.apply(&changes))?;
    if lines.is_empty() {
        lines.push(all_current(rendered));
    }
    lines.iter().for_each(|line| session.console.say(line));
    Ok(())
}

pub fn all_current(rendered: &Rendered) -> String {
    let count = rendered.workflows.len();
    format!(
        "{} {} current",
        counted(count, "workflow"),
        if count == 1 { "is" } else { "are" }
    )
}

/// The same as `regenerate`, as if the lock were empty.
pub fn resample(session: &Session, keeps_bumps: bool) -> Finished {
    let has_lock = !matches!(session.disk.read(lock::FILE_NAME), Ok(None));
    let changes = FileSet::from_iter(has_lock.then(|| (lock::FILE_NAME.to_owned(), String::new())));
    let (project, rendered) = &session.render(&Changed {
        base: &session.disk,
        changes: &changes,
    })?;
    write(session, project, rendered, keeps_bumps)
}

/// Renders the sources on disk, and writes the result.
pub fn regenerate(session: &Session, keeps_bumps: bool) -> Finished {
    let (project, rendered) = &session.render(&session.disk)?;
    write(session, project, rendered, keeps_bumps)
}
