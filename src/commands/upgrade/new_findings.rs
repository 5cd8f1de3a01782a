//! What the lint rules find after a move, and did not find before.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::exceptions::{JobKey, job_key};
use crate::diagnostic::{Diagnostic, Severity};
use crate::lint::finding::Findings;
use crate::syntax::tree::Value;
use crate::workflow::inventory::Check;

/// By job and cell. A finding about a whole job has null for its cell. Those that a comment allows count too, since it
/// was written for the cells that had them.
pub struct FindingsByCell<'a>(FxHashMap<(JobKey, Value), Vec<&'a Diagnostic>>);

impl<'a> FindingsByCell<'a> {
    pub fn of(findings: &'a Findings) -> Self {
        let mut by_cell: FxHashMap<_, Vec<&Diagnostic>> = FxHashMap::default();
        for (diagnostic, found) in findings.all().flat_map(|finding| &finding.0) {
            let cell = found
                .cell
                .as_ref()
                .map_or(Value::Null, |cell| Value::Map(cell.values.clone()));
            by_cell
                .entry(((found.job_span.file(), found.job.clone()), cell))
                .or_default()
                .push(diagnostic);
        }
        Self(by_cell)
    }

    fn about(&self, check: &Check) -> Vec<&'a Diagnostic> {
        let cells = [
            Value::Map(check.values().map_or_else(Rc::default, Rc::clone)),
            Value::Null,
        ];
        cells
            .into_iter()
            .filter_map(|cell| self.0.get(&(job_key(check), cell)))
            .flatten()
            .copied()
            .collect()
    }

    /// A finding of `new`, by a rule that found less of `old` among the earlier ones, or less that was as grave.
    pub fn added(&self, new: &Check, earlier: &Self, old: &Check) -> Option<&'a Diagnostic> {
        if self.0.is_empty() {
            return None;
        }
        let now = Some(self.about(new)).filter(|now| !now.is_empty())?;
        let before = earlier.about(old);
        let count = |findings: &[&Diagnostic], like: &Diagnostic| {
            findings
                .iter()
                .filter(|finding| finding.rule() == like.rule())
                .filter(|finding| {
                    finding.severity() == Severity::Error || like.severity() != Severity::Error
                })
                .count()
        };
        now.iter()
            .copied()
            .find(|finding| count(&now, finding) > count(&before, finding))
    }
}
