//! The cells that each matrix should have after a move.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::meaning::{Meaning, Meanings};
use super::release::Release;
use crate::catalogue::lookup::Catalogue;
use crate::catalogue::refusal::FailureKind;
use crate::config::Declaration;
use crate::matrix::{Cell, Matrix, native_cells};
use crate::ordered::IndexMap;
use crate::project::render::Rendered;
use crate::syntax::source::Span;
use crate::syntax::tree::{Entry, Map, Node, Value};
use crate::workflow::file::Workflow;
use crate::workflow::inventory::Check;
use crate::workflow::job::Job;

/// The values of each matrix's cells, by the matrix's name.
pub type Expected = IndexMap<Rc<str>, Vec<Rc<Map>>>;

/// A cell by its matrix and its declared values.
pub type CellKey = (Rc<str>, Value);

/// Whether they mean the same cells, each as often.
pub fn are_alike(wanted: &[Rc<Map>], found: &[Rc<Map>], catalogue: &Catalogue) -> bool {
    let mut meanings = Meanings::new(catalogue);
    let mut counts = |cells: &[Rc<Map>]| {
        let mut counts: FxHashMap<Meaning, usize> = FxHashMap::default();
        cells
            .iter()
            .for_each(|cell| *counts.entry(meanings.of(cell)).or_default() += 1);
        counts
    };
    wanted == found || counts(wanted) == counts(found)
}

/// What rules wrote is left out, as it may follow from the runner.
pub fn declared(cell: &Cell) -> Rc<Map> {
    let mut values = cell.values.clone();
    if !cell.written_by.is_empty() {
        Rc::make_mut(&mut values)
            .0
            .retain(|entry| cell.rules_for(&entry.key).next().is_none());
    }
    values
}

/// An inline matrix goes by its workflow and job.
pub fn matrix_name(workflow: &Workflow, job: &Job) -> Rc<str> {
    job.origin
        .matrix
        .clone()
        .unwrap_or_else(|| format!("{}: {}", workflow.path, job.id).into())
}

pub fn cell_key(check: &Check) -> CellKey {
    let values = check.cell.map_or_else(
        || check.single.values.clone().map_or(Value::Null, Value::Map),
        |used| Value::Map(declared(&used.cell)),
    );
    (matrix_name(check.workflow, check.job), values)
}

/// `None` if the matrix keeps only its sample.
pub fn declared_cells(matrix: &Matrix) -> Option<Vec<Rc<Map>>> {
    (matrix.cells.len() == matrix.full_size)
        .then(|| matrix.cells.iter().map(|cell| declared(cell)).collect())
}

pub fn cells_by_matrix(rendered: &Rendered) -> Expected {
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
                    matrix_name(workflow, job),
                    cells.into_iter().map(|cell| Rc::new(cell.values)).collect(),
                )
            }));
        }
    }
    all
}

/// Which cells move.
pub struct Moving<'a> {
    /// Where the labels are that get renamed.
    pub spans: &'a FxHashSet<Span>,
    /// Cells that keep their runner although they share such a label.
    pub staying: &'a FxHashSet<CellKey>,
}

#[derive(Default)]
pub struct Forecast {
    pub cells: Expected,
    /// Compilers that the catalogue finds only in a container of the old system.
    pub notes: Vec<String>,
    /// Cells whose compiler cannot be had after the move, each with the reason.
    pub stranded: FxHashMap<CellKey, String>,
}

pub fn forecast(release: &Release, before: &Rendered, moving: &Moving) -> Forecast {
    let catalogue = &before.catalogue;
    let has_label = |cell: &Map| {
        let mut is_used = false;
        cell.iter().for_each(|entry| {
            entry
                .node
                .each_leaf(&mut |leaf| is_used |= moving.spans.contains(&leaf.span))
        });
        is_used
    };
    let mut forecast = Forecast::default();
    let mut meanings = Meanings::new(catalogue);
    for (name, cells) in cells_by_matrix(before)
        .into_iter()
        .filter(|(_, cells)| cells.iter().any(|cell| has_label(cell)))
    {
        let key = |cell: &Map| (name.clone(), Value::from(cell.clone()));
        let moves = |cell: &Map| {
            has_label(cell) && (moving.staying.is_empty() || !moving.staying.contains(&key(cell)))
        };
        let mut jobs = before.workflows.iter().flat_map(|workflow| &workflow.jobs);
        let takes_container =
            jobs.any(|job| job.origin.takes_container && job.origin.matrix.as_ref() == Some(&name));
        let mut present: FxHashSet<Meaning> = cells
            .iter()
            .filter(|cell| !moves(cell))
            .map(|cell| meanings.of(cell))
            .collect();
        let mut wanted = Vec::new();
        for cell in cells {
            if !moves(&cell) {
                wanted.push(cell);
                continue;
            }
            let mut new = Map(cell
                .iter()
                .map(|entry| entry.with(release.renamed(&entry.node)))
                .collect());
            match container_for_compiler(release, catalogue, &cell, &new, takes_container) {
                Ok(None) => {}
                Ok(Some((compiler, image))) => {
                    let note = format!("{compiler} now runs in the container {image}");
                    forecast
                        .notes
                        .extend((!forecast.notes.contains(&note)).then_some(note));
                    new.set(Entry::new("container", Node::new(image)));
                }
                Err(reason) => _ = forecast.stranded.insert(key(&cell), reason),
            }
            if present.insert(meanings.of(&new)) {
                wanted.push(Rc::new(new));
            }
        }
        forecast.cells.insert(name, wanted);
    }
    forecast
}

/// The cell's compiler and the image that still has it, if the successor cannot install it.
fn container_for_compiler(
    release: &Release,
    catalogue: &Catalogue,
    old: &Map,
    new: &Map,
    takes_container: bool,
) -> Result<Option<(String, String)>, String> {
    let Some(compiler) = old.find("compiler").map(|compiler| compiler.display()) else {
        return Ok(None);
    };
    let is_lost = match &*catalogue.resolve(new) {
        Ok(platform) => release.has(&platform.machine.runner),
        Err(failure) => failure.kind == FailureKind::Unavailable,
    };
    let place = is_lost.then(|| catalogue.resolve(old));
    let Some(Ok(platform)) = place.as_deref() else {
        return Ok(None);
    };
    let runner = &platform.machine.runner;
    let refusal = format!("`{}` cannot install `{compiler}`", runner.successor);
    match runner.container() {
        None => Err(format!("{refusal}; choose another compiler")),
        Some(_) if !takes_container => Err(format!(
            "{refusal}, and a job with its own `runs-on` takes no container from its cell"
        )),
        Some(image) => Ok(Some((compiler, image))),
    }
}
