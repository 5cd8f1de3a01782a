//! Moves the sources off retired and deprecated runners, one release at a time.
//!
//! Each move is tried in memory and kept only if every matrix then has exactly the cells that it should:
//! the old ones on the new runner, with their architecture and compiler, and none twice.

mod behaviour;
mod relabel;
mod renaming;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use self::relabel::{Relabeller, Release, canonical_values};
use crate::catalogue::lookup::Catalogue;
use crate::catalogue::refusal::FailureKind;
use crate::catalogue::runner::{Runner, Status};
use crate::config::{self, Declaration};
use crate::matrix::{Cell, Matrix, native_cells};
use crate::ordered::IndexMap;
use crate::project::files::{Changed, FileSet, Files};
use crate::project::load::Project;
use crate::project::render::{Rendered, Trial};
use crate::syntax::edits;
use crate::syntax::source::{Edit, Source};
use crate::syntax::toml::write;
use crate::syntax::tree::{Entry, Map, Node, Value};

#[derive(Default)]
pub struct Upgrade {
    pub changes: FileSet,
    /// The sources with the changes, if there are any.
    pub after: Option<Trial>,
    pub moved: Vec<Rc<Runner>>,
    /// Cells that went into a container, and lines that still name an old label.
    pub notes: Vec<String>,
    /// Each with the reason.
    pub stuck: Vec<(Rc<Runner>, String)>,
}

/// The values that each matrix's cells should have, by the matrix's name.
type Expected = IndexMap<Rc<str>, Vec<Map>>;

/// `before` is of `files`, and must have no mistake.
pub fn plan(files: &dyn Files, before: &Trial) -> Upgrade {
    let mut upgrade = Upgrade::default();
    let mut tried: Vec<Rc<str>> = Vec::new();
    loop {
        let current = Changed {
            base: files,
            changes: &upgrade.changes,
        };
        let Trial {
            project, rendered, ..
        } = upgrade.after.as_ref().unwrap_or(before);
        let Some(runner) = aging(rendered)
            .find(|runner| !tried.contains(&runner.label))
            .cloned()
        else {
            return upgrade;
        };
        let sibling = rendered
            .catalogue
            .runners
            .named(runner.sibling)
            .filter(|sibling| sibling.status != Status::Live);
        let release = Release([runner].into_iter().chain(sibling.cloned()).collect());
        tried.extend(release.0.iter().map(|runner| runner.label.clone()));
        let used = release
            .0
            .iter()
            .filter(|member| aging(rendered).any(|runner| runner.label == member.label))
            .cloned();
        let mut notes = Vec::new();
        match attempt(&release, &current, project, rendered, &mut notes) {
            Ok((changes, after)) => {
                upgrade.changes.extend(changes);
                upgrade.moved.extend(used);
                upgrade.after = Some(after);
                upgrade.notes.extend(notes);
            }
            Err(reason) => upgrade
                .stuck
                .extend(used.map(|runner| (runner, reason.clone()))),
        }
    }
}

pub fn aging(rendered: &Rendered) -> impl Iterator<Item = &Rc<Runner>> {
    rendered
        .workflows
        .iter()
        .flat_map(|workflow| workflow.aging_runners.values())
}

fn attempt(
    release: &Release,
    files: &dyn Files,
    project: &Project,
    before: &Rendered,
    notes: &mut Vec<String>,
) -> Result<(FileSet, Trial), String> {
    let expected = expected_cells(release, before, notes)?;
    let mut changes = Relabeller::run(release, project, before);
    let mut trial = Trial::of(&Changed {
        base: files,
        changes: &changes,
    });
    // Containers first: a cell that lacks only its container would otherwise look missing.
    for repair in [add_containers, add_missing_cells] {
        let Trial {
            project, rendered, ..
        } = &trial;
        let Some(source) = project.config_file.map(|file| &project.sources[file]) else {
            break;
        };
        let mut edits = Vec::new();
        for (name, cells) in &expected {
            if let Some(declaration) = project.config.matrices.get(name).and_then(Option::as_ref) {
                edits.extend(repair(
                    &Repair {
                        project,
                        rendered,
                        source,
                        declaration,
                    },
                    cells,
                ));
            }
        }
        if !edits.is_empty() {
            changes.insert(config::FILE_NAME.to_owned(), source.edited(edits));
            trial = Trial::of(&Changed {
                base: files,
                changes: &changes,
            });
        }
    }
    let Trial {
        project: upgraded,
        rendered: after,
        diagnostics,
    } = &trial;
    if let Some(fault) = diagnostics.errors().next() {
        return Err(format!("after the move, {}", fault.title()));
    }
    let mut uses = after
        .workflows
        .iter()
        .flat_map(|workflow| &workflow.aging_runners);
    if let Some((&span, _)) = uses.find(|(_, runner)| release.has(runner)) {
        return Err(format!(
            "its label is computed at {}; change that by hand",
            upgraded.sources.location(span).unwrap_or_default()
        ));
    }
    let actual = cells_by_matrix(after);
    for (name, cells) in &expected {
        if !are_alike(cells, actual.get(name).unwrap_or(cells), &after.catalogue) {
            return Err(format!(
                "matrix `{name}` already has the successor, with other values or excludes; merge the two by hand"
            ));
        }
    }
    behaviour::difference(release, project, before, after).map_or(Ok(()), Err)?;
    for (place, reads_cell) in behaviour::mentions(release, upgraded) {
        if reads_cell {
            return Err(format!(
                "{place} has the label beside a cell's value, and may compare them; change that by hand"
            ));
        }
        notes.push(format!(
            "{place} still names the old runner; see whether it should"
        ));
    }
    Ok((changes, trial))
}

/// Whether they mean the same cells, each as often.
fn are_alike(wanted: &[Map], found: &[Map], catalogue: &Catalogue) -> bool {
    let counts = |cells: &[Map]| {
        let mut counts: FxHashMap<Value, usize> = FxHashMap::default();
        cells
            .iter()
            .for_each(|cell| *counts.entry(canonical_values(cell, catalogue)).or_default() += 1);
        counts
    };
    wanted == found || counts(wanted) == counts(found)
}

/// What rules wrote is left out, as it may follow from the runner. `None` if the matrix keeps only its sample.
fn declared_cells(matrix: &Matrix) -> Option<Vec<Map>> {
    let declared = |cell: &Rc<Cell>| {
        Map(cell
            .values
            .iter()
            .filter(|entry| cell.rules_for(&entry.key).next().is_none())
            .cloned()
            .collect())
    };
    (matrix.cells.len() == matrix.full_size).then(|| matrix.cells.iter().map(declared).collect())
}

/// Named matrices, and inline ones under their workflow and job.
fn cells_by_matrix(rendered: &Rendered) -> Expected {
    let named = rendered.matrices.0.values().flatten();
    let mut all: Expected = named
        .filter_map(|matrix| Some((matrix.name.clone(), declared_cells(matrix)?)))
        .collect();
    for workflow in &rendered.workflows {
        for job in workflow
            .jobs
            .iter()
            .filter(|job| job.origin.matrix.is_none())
        {
            let cells = job.native_matrix().and_then(|matrix| {
                native_cells(&Declaration::from_native(&job.id, matrix).ok()?).ok()
            });
            all.extend(cells.map(|cells| {
                (
                    format!("{}: {}", workflow.path, job.id).into(),
                    cells.into_iter().map(|cell| cell.values).collect(),
                )
            }));
        }
    }
    all
}

fn expected_cells(
    release: &Release,
    before: &Rendered,
    notes: &mut Vec<String>,
) -> Result<Expected, String> {
    let catalogue = &before.catalogue;
    let uses: Vec<_> = before
        .workflows
        .iter()
        .flat_map(|workflow| &workflow.aging_runners)
        .filter(|(_, runner)| release.has(runner))
        .collect();
    let is_affected = |cell: &Map| {
        let mut is_used = false;
        cell.iter().for_each(|entry| {
            entry
                .node
                .each_leaf(&mut |leaf| is_used |= uses.iter().any(|(span, _)| **span == leaf.span))
        });
        is_used
    };
    let mut expected = Expected::default();
    for (name, cells) in cells_by_matrix(before)
        .into_iter()
        .filter(|(_, cells)| cells.iter().any(is_affected))
    {
        let jobs = || {
            before
                .workflows
                .iter()
                .flat_map(|workflow| &workflow.jobs)
                .filter(|job| job.origin.matrix.as_ref() == Some(&name))
        };
        let mut moved: Vec<Map> = Vec::new();
        let mut meanings: FxHashSet<Value> = cells
            .iter()
            .filter(|cell| !is_affected(cell))
            .map(|cell| canonical_values(cell, catalogue))
            .collect();
        for cell in &cells {
            let mut new = Map(cell
                .iter()
                .map(|entry| entry.with(release.renamed(&entry.node)))
                .collect());
            let (old_place, new_place) = (catalogue.resolve(cell), catalogue.resolve(&new));
            let loses_compiler = match &*new_place {
                Ok(platform) => release.has(&platform.machine.runner),
                Err(failure) => failure.kind == FailureKind::Unavailable,
            };
            if let Some((old, compiler)) = old_place
                .as_ref()
                .as_ref()
                .ok()
                .zip(cell.find("compiler"))
                .filter(|_| loses_compiler)
            {
                let (compiler, successor) = (compiler.display(), old.machine.runner.successor);
                if !old.machine.runner.image.starts_with("ubuntu-") {
                    return Err(format!(
                        "`{successor}` cannot install `{compiler}`; choose another compiler"
                    ));
                }
                if !jobs().any(|job| job.origin.takes_container) {
                    return Err(format!(
                        "`{successor}` cannot install `{compiler}`, and a job with its own `runs-on` takes no container from its cell"
                    ));
                }
                let image = format!("ubuntu:{}", old.machine.runner.version);
                notes.extend(
                    Some(format!("{compiler} now runs in the container {image}"))
                        .filter(|line| !notes.contains(line)),
                );
                new.set(Entry::new("container", Node::new(image)));
            }
            if meanings.insert(canonical_values(&new, catalogue)) || !is_affected(cell) {
                moved.push(new);
            }
        }
        expected.insert(name, moved);
    }
    Ok(expected)
}

struct Repair<'a> {
    project: &'a Project,
    rendered: &'a Rendered,
    source: &'a Source,
    declaration: &'a Declaration,
}

impl Repair<'_> {
    fn excludes(&self, values: &Map) -> bool {
        let mut tests = self
            .declaration
            .exclude
            .iter()
            .filter_map(|entry| entry.as_map());
        tests.any(|tests| crate::matrix::filter_matches(tests, values) == Some(true))
    }

    fn include(&self, entries: &[Map]) -> Vec<Edit> {
        let name = &self.declaration.name;
        let written = self
            .project
            .config
            .written
            .get("matrix")
            .and_then(|all| all.get(name))
            .and_then(|table| table.get("include"));
        let bracketed = written.filter(|list| {
            list.as_list().is_some() && !self.source.text[list.span.range()].starts_with("[[")
        });
        let add = |entry: &Map| match bracketed {
            Some(list) => {
                edits::append_item(self.source, list, &write::value(&entry.clone().into()))
            }
            None => {
                let pairs: String = entry
                    .iter()
                    .map(|value| write::pair(value) + "\n")
                    .collect();
                edits::append_block(
                    self.source,
                    &format!("[[matrix.{}.include]]\n{pairs}", write::key(name)),
                )
            }
        };
        entries.iter().map(add).collect()
    }
}

/// Into the row or `include` entry that names the compiler, or else through a new `include` entry.
fn add_containers(repair: &Repair, expected: &[Map]) -> Vec<Edit> {
    let declaration = repair.declaration;
    let (mut edits, mut includes) = (Vec::new(), Vec::new());
    for cell in expected {
        let Some(container) = cell
            .entry("container")
            .filter(|entry| entry.node.span.is_none())
        else {
            continue;
        };
        let placing = Map(cell
            .iter()
            .filter(|entry| ["os", "compiler"].contains(&&*entry.key.to_lowercase()))
            .cloned()
            .collect());
        let names_both = |row: &&Node| {
            row.get("container").is_none()
                && placing
                    .iter()
                    .all(|value| row.get(&value.key) == Some(&value.node))
        };
        let rows: Vec<&Node> = declaration
            .platforms
            .iter()
            .chain(&declaration.include)
            .filter(names_both)
            .collect();
        edits.extend(rows.iter().filter_map(|row| {
            Some(edits::insert_pair(
                repair.source,
                row,
                row.get("compiler")?,
                &write::pair(container),
            ))
        }));
        let has_value = |value: &Entry| {
            declaration
                .written_values()
                .iter()
                .any(|values| values.find(&value.key) == Some(&value.node))
        };
        let entry = Map(placing.iter().chain([container]).cloned().collect());
        if rows.is_empty()
            && placing.iter().all(has_value)
            && !repair.excludes(&placing)
            && !includes.contains(&entry)
        {
            includes.push(entry);
        }
    }
    edits.into_iter().chain(repair.include(&includes)).collect()
}

/// Cells that only the old runner had, where its value merged into the successor's.
fn add_missing_cells(repair: &Repair, expected: &[Map]) -> Vec<Edit> {
    let catalogue = &repair.rendered.catalogue;
    let matrix = repair
        .rendered
        .matrices
        .0
        .get(&repair.declaration.name)
        .and_then(Option::as_ref);
    let Some(actual) = matrix
        .and_then(declared_cells)
        .filter(|actual| actual != expected)
    else {
        return Vec::new();
    };
    let present: FxHashSet<Value> = actual
        .iter()
        .map(|cell| canonical_values(cell, catalogue))
        .collect();
    let is_default = |entry: &Entry| {
        repair
            .declaration
            .defaults
            .find(&entry.key)
            .map(|node| &node.value)
            == Some::<&Value>(&entry.node.value)
    };
    // What the user excluded for the successor comes back only if a container gives it the old system.
    let is_barred = |cell: &Map| {
        repair.excludes(cell)
            && cell
                .get("container")
                .is_none_or(|container| !container.span.is_none())
    };
    let missing = expected
        .iter()
        .filter(|cell| !present.contains(&canonical_values(cell, catalogue)) && !is_barred(cell));
    repair.include(
        &missing
            .map(|cell| {
                Map(cell
                    .iter()
                    .filter(|entry| !is_default(entry))
                    .cloned()
                    .collect())
            })
            .collect::<Vec<_>>(),
    )
}
