//! Replaces each range in a declaration by its releases, and afterwards says what became of it.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::cell::Cell;
use crate::catalogue::lookup::Catalogue;
use crate::catalogue::platform::Failure;
use crate::catalogue::range::{Release, ReleaseRange};
use crate::catalogue::refusal::{FailureKind, unavailable};
use crate::config::Declaration;
use crate::diagnostic::{Diagnostic, Outcome, error, quoted_list, warning};
use crate::ordered::IndexMap;
use crate::syntax::caseless::same_text;
use crate::syntax::source::Span;
use crate::syntax::tree::{Entry, Map, Node, Value};

struct WrittenRange {
    span: Span,
    range: ReleaseRange,
    /// Its values that some cell has.
    reached: FxHashSet<Value>,
    first_obstacle: Option<Diagnostic>,
}

/// The ranges of one matrix. Each release keeps the span of its range, which is how a cell shows where it came from.
#[derive(Default)]
pub struct Ranges {
    written: Vec<WrittenRange>,
    /// For each plain value that stands beside a range, why its first cell dropped out. `None` once a cell has stayed.
    companions: IndexMap<Span, Option<Diagnostic>>,
}

impl Ranges {
    pub fn expand(
        declaration: &Declaration,
        catalogue: &Catalogue,
    ) -> Outcome<(Rc<Declaration>, Self)> {
        let parse = |key: &str, node: &Node| ReleaseRange::parse(key, node, &catalogue.declared);
        let mut ranges = Self::default();
        let mut spread = |values: &Map, is_source_of_cells: bool| -> Outcome<Map> {
            let mut expanded = values.clone();
            for entry in &mut expanded.0 {
                let mut items = Vec::new();
                let mut has_range = false;
                for item in entry.node.items() {
                    let Some(range) = parse(&entry.key, item)? else {
                        items.push(item.clone());
                        continue;
                    };
                    if range.releases.is_empty() {
                        return Err(gives_nothing(item.span)
                            .note(format!("the catalogue has {}", names(&range.known))));
                    }
                    has_range = true;
                    items.extend(
                        range
                            .releases
                            .iter()
                            .map(|release| Node::at(release.value.clone(), item.span)),
                    );
                    if is_source_of_cells {
                        ranges.written.push(WrittenRange {
                            span: item.span,
                            range,
                            reached: FxHashSet::default(),
                            first_obstacle: None,
                        });
                    }
                }
                if has_range {
                    entry.node.value = items.into();
                }
            }
            Ok(expanded)
        };
        let mut expanded = declaration.clone();
        for row in &mut expanded.platforms {
            row.value = spread(row.expect_map("a platform")?, true)?.into();
        }
        expanded.axes = spread(&declaration.axes, true)?;
        expanded.exclude.clear();
        for entry in &declaration.exclude {
            let written = entry.expect_map("an entry of `exclude`")?;
            expanded.exclude.extend(
                one_entry_for_each(written, &spread(written, false)?)
                    .into_iter()
                    .map(|tests| Node::at(tests, entry.span)),
            );
        }
        let singles = declaration
            .include
            .iter()
            .filter_map(|entry| entry.as_map())
            .chain([&declaration.defaults]);
        for entry in singles.flat_map(Map::iter) {
            if parse(&entry.key, &entry.node).is_ok_and(|range| range.is_some()) {
                return Err(error("a range cannot stand in `include` or `defaults`")
                    .at(entry.node.span)
                    .help("put it in `platforms` or `axes`"));
            }
        }
        Ok((Rc::new(expanded), ranges))
    }

    /// Why the cell drops out, if it comes from a range and cannot be had.
    pub fn obstacle(&mut self, cell: &Cell, is_excluded: bool) -> Option<Failure> {
        let mut obstacle = None;
        for written in &mut self.written {
            let Some(entry) = cell
                .identity()
                .iter()
                .find(|entry| entry.node.span == written.span)
            else {
                continue;
            };
            let failure = cell.obstacle().or_else(|| unknown_release(cell, entry));
            // The user has dealt with an excluded cell, so its end of the range needs no warning.
            match failure.filter(|_| !is_excluded) {
                Some(failure) => {
                    written
                        .first_obstacle
                        .get_or_insert_with(|| failure.diagnostic.clone());
                    obstacle = Some(failure);
                }
                None => _ = written.reached.insert(entry.node.value.clone()),
            }
        }
        if !self.written.is_empty() {
            self.note_companions(cell, obstacle.as_ref());
        }
        obstacle
    }

    fn note_companions(&mut self, cell: &Cell, obstacle: Option<&Failure>) {
        for span in cell.identity().iter().map(|entry| entry.node.span) {
            match obstacle {
                _ if self.written.iter().any(|written| written.span == span) => {}
                Some(failure) => {
                    _ = self
                        .companions
                        .entry(span)
                        .or_insert_with(|| Some(failure.diagnostic.clone()))
                }
                None => _ = self.companions.insert(span, None),
            }
        }
    }

    /// After a whole pass.
    pub fn findings(&self) -> Vec<Diagnostic> {
        let mut findings = Vec::new();
        for WrittenRange {
            span,
            range,
            reached,
            first_obstacle,
        } in &self.written
        {
            if let Some(obstacle) = first_obstacle.as_ref().filter(|_| reached.is_empty()) {
                let fault =
                    gives_nothing(*span).note(format!("for one thing, {}", obstacle.title()));
                findings.push(obstacle.advice().fold(fault, Diagnostic::note));
            }
            for nearest in range.unreached_ends(|value| reached.contains(value)) {
                findings.push(
                    warning(format!("this range goes only as far as `{}`", nearest.display()))
                        .at(*span)
                        .help("move its bound there; `matrixgen explain` says why the others cannot be had"),
                );
            }
        }
        // A range that gives nothing has said it all.
        if self
            .written
            .iter()
            .all(|written| !written.reached.is_empty())
        {
            let lost = self
                .companions
                .iter()
                .filter_map(|(span, obstacle)| Some((*span, obstacle.as_ref()?)));
            let mut reasons = FxHashSet::default();
            for (span, obstacle) in lost.filter(|(_, obstacle)| reasons.insert(obstacle.title())) {
                let finding = warning("every cell with this value drops out of its range")
                    .at(span)
                    .note(obstacle.title());
                findings.push(
                    obstacle
                        .advice()
                        .fold(finding, Diagnostic::note)
                        .help("correct it, or `exclude` it"),
                );
            }
        }
        findings
    }
}

fn gives_nothing(span: Span) -> Diagnostic {
    error("this range gives no cell").at(span)
}

fn names(releases: &[Release]) -> String {
    quoted_list(
        &releases
            .iter()
            .map(|release| release.value.display())
            .collect::<Vec<_>>(),
    )
}

/// A release that the catalogue cannot vouch for, as in a rolling image, and one that no image has.
fn unknown_release(cell: &Cell, from_range: &Entry) -> Option<Failure> {
    let diagnostic = match cell.resolution() {
        _ if !same_text(&from_range.key, "compiler") => return None,
        Ok(platform)
            if platform
                .compiler
                .as_ref()
                .is_ok_and(|compiler| compiler.is_taken_on_trust) =>
        {
            error(format!(
                "the catalogue does not know which releases `{}` has",
                platform.machine.name()
            ))
        }
        Err(failure)
            if failure.kind == FailureKind::Invalid
                && failure.diagnostic.span() == from_range.node.span =>
        {
            failure.diagnostic.clone()
        }
        _ => return None,
    };
    Some(unavailable(diagnostic.at(from_range.node.span)).into())
}

/// In `exclude` a list does not mean "any of", so a range there makes an entry for each release.
fn one_entry_for_each(written: &Map, expanded: &Map) -> Vec<Map> {
    let mut entries = vec![Map::default()];
    for (written, expanded) in written.iter().zip(expanded.iter()) {
        let values = if written.node.is_collection() {
            std::slice::from_ref(&written.node)
        } else {
            expanded.node.items()
        };
        let extended = |earlier: &Map, value: &Node| {
            Map([&earlier.0[..], &[written.with(value.clone())]].concat())
        };
        entries = entries
            .iter()
            .flat_map(|earlier| values.iter().map(move |value| extended(earlier, value)))
            .collect();
    }
    entries
}
