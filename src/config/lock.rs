//! `matrix.lock`: the cells of each sample, so that an edit to a matrix leaves the others where they are.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::declaration::cell_values;
use crate::diagnostic::Outcome;
use crate::ordered::IndexMap;
use crate::syntax::caseless::{caseless, same_text};
use crate::syntax::source::FileId;
use crate::syntax::toml::{read, write};
use crate::syntax::tree::{Entry, Map, Value};

pub const FILE_NAME: &str = "matrix.lock";
const HEADER: &str = "# The cells of each sample. `matrixgen generate` keeps those that still exist, and `--resample` starts afresh.\n";
const REBUILD: &str = "`matrixgen generate --resample` writes it anew";

/// By matrix, the identity of each sampled cell.
#[derive(Default)]
pub struct Lock(pub IndexMap<Rc<str>, Vec<Map>>);

/// Equal for the same cell, however its keys are ordered or spelled.
pub fn cell_key(identity: &[Entry]) -> Vec<(String, Value)> {
    let mut key: Vec<(String, Value)> = identity
        .iter()
        .map(|entry| (caseless(&entry.key), entry.node.value.clone()))
        .collect();
    key.sort_by(|left, right| left.0.cmp(&right.0));
    key
}

pub fn has_conflict(text: &str) -> bool {
    text.lines()
        .any(|line| line.starts_with("<<<<<<<") || line.starts_with(">>>>>>>"))
}

impl Lock {
    /// One with a merge conflict holds nothing, and so is rebuilt.
    pub fn read(text: &str, file: FileId) -> Outcome<Self> {
        if has_conflict(text) {
            return Ok(Self::default());
        }
        let sample = |entry: &Entry| {
            let cells = cell_values(&entry.node)?;
            let cells = cells
                .items()
                .iter()
                .map(|cell| cell.expect_map("a sampled cell").cloned());
            Ok((entry.key.clone(), cells.collect::<Outcome<_>>()?))
        };
        let samples = read::read(text, file)
            .and_then(|written| written.iter().map(sample).collect::<Outcome<_>>());
        samples.map(Self).map_err(|fault| fault.help(REBUILD))
    }

    pub fn cells_of(&self, matrix: &str) -> FxHashSet<Vec<(String, Value)>> {
        let cells = self
            .0
            .iter()
            .filter(|(name, _)| same_text(name, matrix))
            .flat_map(|(_, cells)| cells);
        cells.map(|cell| cell_key(&cell.0)).collect()
    }

    /// Order and layout do not count.
    pub fn has_same_cells(&self, other: &Self) -> bool {
        self.0
            .keys()
            .chain(other.0.keys())
            .all(|name| self.cells_of(name) == other.cells_of(name))
    }

    pub fn to_text(&self) -> String {
        let mut text = HEADER.to_owned();
        for (name, cells) in &self.0 {
            text += &format!("\n{} = [\n", write::key(name));
            for cell in cells {
                text += &format!("  {},\n", write::value(&cell.clone().into()));
            }
            text += "]\n";
        }
        text
    }
}
