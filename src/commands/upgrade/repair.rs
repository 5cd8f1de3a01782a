//! Edits to `matrix.toml` that give a matrix the cells it should have, where renaming a label alone does not.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::cells::{declared, declared_cells};
use super::meaning::{Meaning, Meanings};
use crate::config::Declaration;
use crate::matrix::{Cell, Matrix};
use crate::project::load::Project;
use crate::project::render::Rendered;
use crate::syntax::edits;
use crate::syntax::source::{Edit, Source};
use crate::syntax::toml::write;
use crate::syntax::tree::{Entry, Map, Node, Value};

pub struct Repair<'a> {
    pub project: &'a Project,
    pub rendered: &'a Rendered,
    pub source: &'a Source,
    pub declaration: &'a Declaration,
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

    fn matrix(&self) -> Option<&Matrix> {
        self.rendered
            .matrices
            .0
            .get(&self.declaration.name)?
            .as_ref()
    }

    /// To the matrix's `include`, `exclude` or `rules`.
    pub fn append(&self, key: &str, entries: &[Map]) -> Vec<Edit> {
        let name = &self.declaration.name;
        let written = self
            .project
            .config
            .written
            .get("matrix")
            .and_then(|all| all.get(name))
            .and_then(|table| table.get(key));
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
                    &format!("[[matrix.{}.{key}]]\n{pairs}", write::key(name)),
                )
            }
        };
        let mut edits: Vec<Edit> = entries.iter().map(add).collect();
        // In a list that was empty, nothing has put a comma before the later ones.
        if bracketed.is_some_and(|list| list.children().next().is_none()) {
            edits
                .iter_mut()
                .skip(1)
                .for_each(|edit| edit.text.insert_str(0, ", "));
        }
        edits
    }
}

/// Into the row or `include` entry that names the compiler, or else through a new `include` entry.
pub fn add_containers(repair: &Repair, expected: &[Rc<Map>]) -> Vec<Edit> {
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
    edits
        .into_iter()
        .chain(repair.append("include", &includes))
        .collect()
}

/// Cells that stay on the old runner, and those that only it had, where its value merged into the successor's.
pub fn add_missing_cells(repair: &Repair, expected: &[Rc<Map>]) -> Vec<Edit> {
    let mut meanings = Meanings::new(&repair.rendered.catalogue);
    let Some(actual) = repair
        .matrix()
        .and_then(declared_cells)
        .filter(|actual| actual != expected)
    else {
        return Vec::new();
    };
    let present: FxHashSet<Meaning> = actual.iter().map(|cell| meanings.of(cell)).collect();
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
        .filter(|cell| !present.contains(&meanings.of(cell)) && !is_barred(cell));
    repair.append(
        "include",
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

/// Cells that renaming made of those that stay, and `include` entries that then match nothing and so become cells.
pub fn remove_extra_cells(repair: &Repair, expected: &[Rc<Map>]) -> Vec<Edit> {
    let mut meanings = Meanings::new(&repair.rendered.catalogue);
    let Some(matrix) = repair.matrix().filter(|matrix| {
        matrix.cells.len() == matrix.full_size && matrix.cells.len() > expected.len()
    }) else {
        return Vec::new();
    };
    let wanted: FxHashSet<Meaning> = expected.iter().map(|cell| meanings.of(cell)).collect();
    let (kept, extra): (Vec<&Cell>, Vec<&Cell>) = matrix
        .cells
        .iter()
        .map(|cell| &**cell)
        .partition(|cell| wanted.contains(&meanings.of(&declared(cell))));
    let entry_of = |cell: &Cell| {
        let first = cell.identity().first()?.key_span;
        repair.declaration.include.iter().find(|entry| {
            entry
                .as_map()
                .is_some_and(|entry| entry.iter().any(|value| value.key_span == first))
        })
    };
    let of_product = |cells: &[&'_ Cell]| -> Vec<Map> {
        cells
            .iter()
            .filter(|cell| entry_of(cell).is_none())
            .map(|cell| Map(cell.identity().to_vec()))
            .collect()
    };
    let strays = extra
        .iter()
        .filter_map(|cell| entry_of(cell))
        .map(|entry| edits::remove_item(repair.source, entry));
    strays
        .chain(repair.append(
            "exclude",
            &selectors(&of_product(&extra), &of_product(&kept)),
        ))
        .collect()
}

/// Few short tests that between them pick the chosen cells, and none of the others.
pub fn selectors(chosen: &[Map], others: &[Map]) -> Vec<Map> {
    let picks = |tests: &Map, cell: &Map| {
        tests
            .iter()
            .all(|test| cell.find(&test.key) == Some(&test.node))
    };
    let mut selectors: Vec<Map> = Vec::new();
    for cell in chosen {
        if selectors.iter().any(|tests| picks(tests, cell)) {
            continue;
        }
        let mut tests = cell.clone();
        for position in (0..cell.0.len()).rev() {
            let dropped = tests.0.remove(position);
            if tests.0.is_empty() || others.iter().any(|other| picks(&tests, other)) {
                tests.0.insert(position, dropped);
            }
        }
        selectors.push(tests);
    }
    selectors
}
