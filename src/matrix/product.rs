//! GitHub's own matrix semantics: the product, then `exclude`, then `include`.
//!
//! Follows `MatrixBuilder.cs` in GitHub's `actions/runner`. A platform row's keys count as axes.
//! Combinations are made one at a time from their position, so a huge product costs no memory.

use std::rc::Rc;

use super::versions::are_confused;
use crate::config::Declaration;
use crate::diagnostic::{Diagnostic, Outcome, error, warning};
use crate::expr;
use crate::limits::{self, github};
use crate::ordered::IndexSet;
use crate::syntax::caseless::same_text;
use crate::syntax::source::Span;
use crate::syntax::tree::{Entry, Map, Node, Value};

/// One choice along a dimension: an axis value, or a platform row with its lists spread out.
pub struct Choice {
    pub entries: Vec<Entry>,
    named: Option<Rc<[bool]>>,
}

struct Filter {
    span: Span,
    tests: Map,
    /// What an `include` entry adds.
    extras: Vec<Entry>,
    has_matched: bool,
    equal: Equality,
}

type Equality = fn(&Value, &Value) -> bool;

/// `==`, but for telling 3.1 from "3.10". An inline matrix is GitHub's to expand, and has `==` as it is.
fn same_value(left: &Value, right: &Value) -> bool {
    expr::equal(left, right) && !are_confused(left, right)
}

pub struct Product<'a> {
    pub dimensions: Vec<Vec<Choice>>,
    pub size: usize,
    declaration: &'a Declaration,
    excludes: Vec<Filter>,
    includes: Vec<Filter>,
}

#[derive(Default)]
pub struct Combination {
    pub values: Map,
    pub identity_length: usize,
    pub(super) named: Option<Rc<[bool]>>,
    pub excluded_by: Option<Span>,
}

impl Combination {
    pub fn add_defaults(&mut self, defaults: &Map) {
        for default in defaults.iter() {
            if self.values.find(&default.key).is_none() {
                self.values.0.push(default.clone());
            }
        }
    }
}

impl<'a> Product<'a> {
    pub fn new(declaration: &'a Declaration) -> Outcome<Self> {
        let rows = || declaration.platforms.iter().filter_map(|row| row.as_map());
        let spread = || rows().flat_map(Map::iter).chain(declaration.axes.iter());
        if let Some(empty) = spread().find(|entry| entry.node.items().is_empty()) {
            return Err(error(format!("`{}` has no values", empty.key))
                .at(empty.node.span)
                .help("give it one, or remove it"));
        }
        for entry in rows().flat_map(Map::iter) {
            if let Some(axis) = declaration
                .axes
                .position(&entry.key)
                .map(|at| &declaration.axes.0[at])
            {
                return Err(error(format!(
                    "`{}` is both an axis and a key of a platform",
                    axis.key
                ))
                .at(axis.key_span)
                .related(entry.key_span, "the platform's key")
                .help("keep one; a list inside a row multiplies only that row"));
            }
        }
        let count = |map: &Map| {
            map.iter().fold(1_usize, |count, entry| {
                count.saturating_mul(entry.node.items().len())
            })
        };
        let row_count = rows().map(count).fold(0, usize::saturating_add);
        let size = if spread().next().is_none() {
            0
        } else {
            row_count.max(1).saturating_mul(count(&declaration.axes))
        };
        if size > limits::COMBINATIONS || row_count > limits::CELLS {
            let (limit, what) = if size > limits::COMBINATIONS {
                (limits::COMBINATIONS, "combinations")
            } else {
                (limits::CELLS, "platforms")
            };
            return Err(error(format!(
                "matrix `{}` has more than {limit} {what}",
                declaration.name
            ))
            .at(declaration.span)
            .help("divide it into several matrices"));
        }
        for (key, entries) in [
            ("exclude", &declaration.exclude),
            ("include", &declaration.include),
        ] {
            if let Some(extra) = entries.get(limits::FILTERS).filter(|_| size > 0) {
                return Err(
                    error(format!("`{key}` has more than {} entries", limits::FILTERS))
                        .at(extra.span)
                        .help("a rule can skip many cells, or set a value in them"),
                );
            }
        }

        let mut dimensions =
            Vec::from_iter((row_count > 0).then(|| rows().flat_map(spread_row).collect()));
        for axis in declaration.axes.iter() {
            let choice = |item: &Node| Choice {
                entries: vec![axis.with(item.clone())],
                named: None,
            };
            dimensions.push(axis.node.items().iter().map(choice).collect());
        }
        let axes: IndexSet<&Rc<str>> = spread().map(|axis| &axis.key).collect();
        let equal: Equality = if declaration.is_inline {
            expr::equal
        } else {
            same_value
        };
        let filter = |node: &Node| {
            let entries = node.as_map().into_iter().flat_map(Map::iter).cloned();
            let (tests, extras) = entries
                .partition(|entry: &Entry| axes.iter().any(|axis| same_text(axis, &entry.key)));
            Filter {
                span: node.span,
                tests: Map(tests),
                extras,
                has_matched: false,
                equal,
            }
        };
        let excludes: Vec<Filter> = declaration.exclude.iter().map(filter).collect();
        if let Some(stray) = excludes.iter().find_map(|exclude| exclude.extras.first()) {
            return Err(error(format!(
                "`exclude` names `{}`, which is not an axis or a platform's key",
                stray.key
            ))
            .at(stray.key_span)
            .suggest(&stray.key, spread().map(|entry| &entry.key))
            .note("a rule with `skip = true` can test other values and facts"));
        }
        Ok(Self {
            dimensions,
            size,
            declaration,
            excludes,
            includes: declaration.include.iter().map(filter).collect(),
        })
    }

    /// The combinations, then one position for each `include` entry.
    pub fn positions(&self) -> usize {
        self.size + self.includes.len()
    }

    /// `None` for an `include` entry that matched. So a first pass must go through the positions in order.
    pub fn at(&mut self, position: usize) -> Outcome<Option<Combination>> {
        if let Some(include) = position.checked_sub(self.size).map(|at| &self.includes[at]) {
            let values = Map(include
                .tests
                .iter()
                .chain(&include.extras)
                .cloned()
                .collect());
            let named = values
                .find("name")
                .map(|_| values.keys().map(|key| !same_text(key, "name")).collect());
            let combination = Combination {
                identity_length: values.0.len(),
                values,
                named,
                excluded_by: None,
            };
            return Ok((!include.has_matched).then_some(combination));
        }
        let mut values = Map(Vec::with_capacity(
            self.dimensions.len() + self.declaration.defaults.0.len(),
        ));
        let (mut block, mut named) = (self.size, None);
        for dimension in &self.dimensions {
            block /= dimension.len();
            let choice = &dimension[position / block % dimension.len()];
            values.0.extend_from_slice(&choice.entries);
            named = named.or_else(|| choice.named.clone());
        }
        let mut excluded_by = None;
        for exclude in &mut self.excludes {
            if (excluded_by.is_none() || !exclude.has_matched)
                && exclude.test(&values, "exclude")?
            {
                excluded_by.get_or_insert(exclude.span);
            }
        }
        let identity_length = values.0.len();
        for include in self.includes.iter_mut().filter(|_| excluded_by.is_none()) {
            if include.test(&values, "include")? {
                include
                    .extras
                    .iter()
                    .for_each(|extra| values.set(extra.clone()));
            }
        }
        Ok(Some(Combination {
            values,
            identity_length,
            named,
            excluded_by,
        }))
    }

    /// After a whole pass: each entry, with a warning if it did nothing.
    pub fn effects(&self) -> impl Iterator<Item = (Span, Option<Diagnostic>)> {
        let written = if self.excludes.iter().all(|exclude| exclude.has_matched) {
            Vec::new()
        } else {
            self.declaration.written_values()
        };
        let mut idle = 0;
        let excludes = self.excludes.iter().map(move |exclude| {
            idle += usize::from(!exclude.has_matched);
            let is_reported = !exclude.has_matched && idle <= limits::MISTAKES;
            (
                exclude.span,
                is_reported.then(|| self.idle_exclude(exclude, &written)),
            )
        });
        let includes = self.includes.iter().map(|include| {
            let idle = || {
                warning("this `include` entry has no effect")
                    .at(include.span)
                    .note("it matches existing cells and adds no value")
            };
            (
                include.span,
                (include.has_matched && include.extras.is_empty()).then(idle),
            )
        });
        excludes.chain(includes)
    }

    fn idle_exclude(&self, exclude: &Filter, written: &[Map]) -> Diagnostic {
        let diagnostic = warning("this `exclude` entry has no effect");
        for test in exclude.tests.iter() {
            let declared = self
                .dimensions
                .iter()
                .flatten()
                .flat_map(|choice| &choice.entries);
            let values: Vec<&Node> = declared
                .filter(|entry| same_text(&entry.key, &test.key))
                .map(|entry| &entry.node)
                .collect();
            if values
                .iter()
                .any(|value| matches(&test.node, value, exclude.equal) != Some(false))
            {
                continue;
            }
            let diagnostic = diagnostic.at(test.node.span).note(format!(
                "`{}` has no value `{}`",
                test.key,
                test.node.display()
            ));
            let is_included = written
                .iter()
                .any(|map| map.find(&test.key) == Some(&test.node));
            return match &test.node.value {
                Value::List(_) => diagnostic
                    .help("a list here does not mean \"any of\": write an entry for each value"),
                _ if is_included => {
                    diagnostic.help("`exclude` never removes a cell that `include` adds")
                }
                _ => diagnostic.suggest(
                    &test.node.display(),
                    values.iter().map(|value| value.display()),
                ),
            };
        }
        diagnostic
            .at(exclude.span)
            .note("no combination has all of these values")
    }
}

/// A list inside a row multiplies the row, the last varying fastest.
fn spread_row(row: &Map) -> Vec<Choice> {
    let stands_for =
        |entry: &Entry| !same_text(&entry.key, "name") && entry.node.as_list().is_none();
    let named: Option<Rc<[bool]>> = row
        .find("name")
        .map(|_| row.iter().map(stands_for).collect());
    let mut rows = vec![Vec::new()];
    for entry in row.iter() {
        let extended = |earlier: &Vec<Entry>, item: &Node| {
            [earlier.as_slice(), &[entry.with(item.clone())]].concat()
        };
        rows = rows
            .iter()
            .flat_map(|earlier| {
                entry
                    .node
                    .items()
                    .iter()
                    .map(|item| extended(earlier, item))
            })
            .collect();
    }
    rows.into_iter()
        .map(|entries| Choice {
            entries,
            named: named.clone(),
        })
        .collect()
}

impl Filter {
    fn test(&mut self, values: &Map, key: &str) -> Outcome<bool> {
        let is_match = all_match(&self.tests, values, self.equal).ok_or_else(|| {
            error(format!(
                "this `{key}` entry would have to test a value that is only known at run time"
            ))
            .at(self.span)
            .help("test it in the job's `if` instead")
        })?;
        self.has_matched |= is_match;
        Ok(is_match)
    }
}

/// Whether an `exclude` or `include` entry's tests hold for these values.
pub fn filter_matches(tests: &Map, values: &Map) -> Option<bool> {
    all_match(tests, values, same_value)
}

fn all_match(tests: &Map, values: &Map, equal: Equality) -> Option<bool> {
    all(tests.iter().map(|test| {
        matches(
            &test.node,
            values.find(&test.key).map_or(&Value::Null, |node| node),
            equal,
        )
    }))
}

/// Compares each scalar of the filter with the value's. `None` if that takes a run-time value.
fn matches(filter: &Value, value: &Value, equal: Equality) -> Option<bool> {
    let child = |found: Option<&Node>, filter: &Node| match found {
        Some(found) => matches(filter, found, equal),
        None if value.as_str().is_some() && value.has_expression() => None,
        None => matches(filter, &Value::Null, equal),
    };
    match filter {
        Value::Map(tests) => all(tests.iter().map(|test| {
            child(
                value.as_map().and_then(|map| map.find(&test.key)),
                &test.node,
            )
        })),
        Value::List(tests) => all(tests
            .iter()
            .enumerate()
            .map(|(at, test)| child(value.as_list().and_then(|list| list.get(at)), test))),
        _ if filter.has_expression() || (!value.is_collection() && value.has_expression()) => {
            (filter == value).then_some(true)
        }
        _ => Some(equal(filter, value)),
    }
}

/// One certain mismatch decides, whatever else is unknown.
fn all(results: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let mut outcome = Some(true);
    for result in results {
        match result {
            Some(false) => return result,
            None => outcome = None,
            Some(true) => {}
        }
    }
    outcome
}

/// The jobs of an inline matrix, as GitHub expands it.
pub fn native_cells(declaration: &Declaration) -> Outcome<Vec<Combination>> {
    let mut product = Product::new(declaration)?;
    let mut cells = Vec::new();
    for position in 0..product.positions() {
        cells.extend(
            product
                .at(position)?
                .filter(|combination| combination.excluded_by.is_none()),
        );
        if cells.len() > github::MATRIX_JOBS {
            return Err(error(format!(
                "this matrix has more than GitHub's limit of {} jobs",
                github::MATRIX_JOBS
            ))
            .at(declaration.span)
            .help("move it to matrix.toml, where `strategy.compact` divides it"));
        }
    }
    Ok(cells)
}
