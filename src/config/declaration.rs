//! One `[matrix.NAME]`, with what it inherits.

use std::rc::Rc;

use super::{Rule, keys, misplaced, texts};
use crate::diagnostic::{Diagnostics, Outcome, error};
use crate::expr::{self, Condition, Expr, Unbound, Uses};
use crate::limits;
use crate::syntax::source::Span;
use crate::syntax::toml::read::check_length;
use crate::syntax::tree::{Entry, Map, Node, Value};

#[derive(Clone, Debug)]
pub struct Declaration {
    pub name: Rc<str>,
    pub span: Span,
    /// Each is a table, as in `exclude` and `include`.
    pub platforms: Vec<Node>,
    pub axes: Map,
    pub exclude: Vec<Node>,
    pub include: Vec<Node>,
    pub defaults: Map,
    pub skips_unavailable: bool,
    pub rules: Vec<Rc<Rule>>,
    pub sample: Option<Sample>,
    pub optional: Vec<Rc<str>>,
    /// Whether it is a job's own `strategy.matrix`, which GitHub expands.
    pub is_inline: bool,
}

#[derive(Clone, Debug)]
pub struct Sample {
    pub span: Span,
    pub strength: usize,
    /// `None`: only the sample is generated.
    pub events: Option<Vec<Rc<str>>>,
    pub keep: Option<Condition>,
    /// The keys and facts to cover. `None` for the keys of the identity.
    pub cover: Option<Vec<Covered>>,
}

#[derive(Clone, Debug)]
pub struct Covered {
    pub read: Expr,
    pub span: Span,
}

#[rustfmt::skip]
const EVENTS: &[&str] = &[
    "pull_request", "push", "merge_group", "schedule", "workflow_dispatch", "pull_request_target", "release",
    "branch_protection_rule", "check_run", "check_suite", "create", "delete", "deployment", "deployment_status",
    "discussion", "discussion_comment", "fork", "gollum", "image_version", "issue_comment", "issues", "label",
    "milestone", "page_build", "public", "pull_request_review", "pull_request_review_comment", "registry_package",
    "repository_dispatch", "status", "watch", "workflow_run",
];

impl Declaration {
    fn empty(name: Rc<str>, span: Span) -> Self {
        Self {
            name,
            span,
            platforms: Vec::new(),
            axes: Map::default(),
            exclude: Vec::new(),
            include: Vec::new(),
            defaults: Map::default(),
            skips_unavailable: false,
            rules: Vec::new(),
            sample: None,
            optional: Vec::new(),
            is_inline: false,
        }
    }

    pub(super) fn read(
        declared: &Entry,
        all: &Map,
        text: &str,
        diagnostics: &mut Diagnostics,
    ) -> Option<Self> {
        let errors = diagnostics.error_count();
        let mut declaration = Self::empty(declared.key.clone(), declared.key_span);
        for table in diagnostics.take(lineage(declared, all))?.into_iter().rev() {
            keys::check(table, keys::MATRIX, "a matrix", diagnostics);
            misplaced::check_matrix(table, all, text, diagnostics);
            declaration.sample = None;
            for entry in table.iter() {
                let applied = declaration.apply(entry, diagnostics);
                diagnostics.take(applied);
            }
            // That has been reported, and merging on would only take longer.
            if declaration.axes.0.len().max(declaration.defaults.0.len()) > limits::TABLE_KEYS {
                break;
            }
        }
        (diagnostics.error_count() == errors).then_some(declaration)
    }

    fn apply(
        &mut self,
        Entry { key, node, .. }: &Entry,
        diagnostics: &mut Diagnostics,
    ) -> Outcome<()> {
        let what = format!("`{key}`");
        match &**key {
            "platforms" => self.platforms = tables(&cell_values(node)?, key)?,
            "exclude" => self.exclude = tables(&cell_values(node)?, key)?,
            "include" => self.include = tables(&cell_values(node)?, key)?,
            "axes" | "defaults" => {
                let merged = if &**key == "axes" {
                    &mut self.axes
                } else {
                    &mut self.defaults
                };
                cell_values(node)?
                    .expect_map(&what)?
                    .iter()
                    .for_each(|entry| merged.set(entry.clone()));
                check_length(merged)?;
            }
            "optional" => {
                let relative = |path: &Rc<str>| path.strip_prefix("matrix.").unwrap_or(path).into();
                self.optional = texts(node, "an optional path")?
                    .iter()
                    .map(relative)
                    .collect();
            }
            "rules" => self.rules.extend(Rule::read_all(Some(node), diagnostics)),
            "sample" => {
                keys::check(node.expect_map(&what)?, keys::SAMPLE, &what, diagnostics);
                self.sample = Some(Sample::read(node)?);
            }
            "unavailable" => match &*node.to_text().to_ascii_lowercase() {
                choice @ ("error" | "skip") => self.skips_unavailable = choice == "skip",
                _ => {
                    return Err(
                        error("`unavailable` must be `\"error\"` or `\"skip\"`").at(node.span)
                    );
                }
            },
            _ => {}
        }
        Ok(())
    }

    /// A job's inline `strategy.matrix`. It fails if only GitHub can compute it.
    pub fn from_native(name: &Rc<str>, matrix: &Node) -> Outcome<Self> {
        let computed = |node: &Node| error("GitHub computes this matrix at run time").at(node.span);
        let mut declaration = Self {
            is_inline: true,
            ..Self::empty(name.clone(), matrix.span)
        };
        for entry in matrix.as_map().ok_or_else(|| computed(matrix))?.iter() {
            let is_list_of_tables = entry.node.children().all(|item| item.as_map().is_some());
            let is_list = entry.node.as_list().is_some();
            match &*entry.key {
                key if crate::syntax::tree::has_expression(key) => return Err(computed(matrix)),
                "include" | "exclude" if entry.node.value == Value::Null => {}
                "include" if is_list && is_list_of_tables => {
                    declaration.include = tables(&cell_values(&entry.node)?, "include")?
                }
                "exclude" if is_list && is_list_of_tables => {
                    declaration.exclude = tables(&cell_values(&entry.node)?, "exclude")?
                }
                "include" | "exclude" => return Err(computed(&entry.node)),
                _ if is_list => declaration
                    .axes
                    .0
                    .push(entry.with(cell_values(&entry.node)?)),
                _ => return Err(computed(&entry.node)),
            }
        }
        Ok(declaration)
    }

    /// Every table of values that the declaration writes, for telling a key from a misspelling.
    pub fn written_values(&self) -> Vec<Map> {
        let single = |entry: &Entry, node: &Node| Map(vec![entry.with(node.clone())]);
        let spread = self.axes.iter().chain(
            self.platforms
                .iter()
                .filter_map(|row| row.as_map())
                .flat_map(Map::iter),
        );
        let mut maps: Vec<Map> = spread
            .flat_map(|entry| {
                entry
                    .node
                    .items()
                    .iter()
                    .map(move |item| single(entry, item))
            })
            .collect();
        maps.extend(
            self.include
                .iter()
                .filter_map(|entry| entry.as_map())
                .chain([&self.defaults])
                .cloned(),
        );
        maps
    }
}

/// The matrix's table, then those of its ancestors.
fn lineage<'a>(declared: &'a Entry, all: &'a Map) -> Outcome<Vec<&'a Map>> {
    let table = |entry: &'a Entry| {
        let help = "a matrix has a name: write `[matrix.NAME]`";
        entry
            .node
            .expect_map(&format!("`matrix.{}`", entry.key))
            .map_err(|fault| fault.help(help))
    };
    let mut line = vec![declared];
    while let Some(extends) = table(line[line.len() - 1])?.get("extends") {
        let name = extends.expect_text("`extends`")?;
        let unknown = || {
            error(format!("there is no matrix `{name}`"))
                .at(extends.span)
                .suggest(name, all.keys())
        };
        let parent = &all.0[all.position(name).ok_or_else(unknown)?];
        if let Some(start) = line.iter().position(|entry| entry.key == parent.key) {
            // Each member finds the same circle. Reporting it from the first makes it one error.
            let mut circle = line.split_off(start);
            let first = circle
                .iter()
                .enumerate()
                .min_by_key(|(_, entry)| entry.key_span)
                .map_or(0, |(at, _)| at);
            circle.rotate_left(first);
            let names: Vec<&str> = circle
                .iter()
                .chain(&circle[..1])
                .map(|entry| &*entry.key)
                .collect();
            let span = circle[0]
                .node
                .get("extends")
                .map_or(extends.span, |node| node.span);
            return Err(error(format!(
                "`extends` goes in a circle: {}",
                names.join(" -> ")
            ))
            .at(span));
        }
        if line.len() > limits::EXTENDS_DEPTH {
            let deepest = all
                .iter()
                .filter_map(|entry| entry.node.get("extends"))
                .next_back()
                .unwrap_or(extends);
            return Err(error(format!(
                "`extends` is nested more than {} levels deep",
                limits::EXTENDS_DEPTH
            ))
            .at(deepest.span));
        }
        line.push(parent);
    }
    line.into_iter().map(table).collect()
}

fn tables(node: &Node, key: &str) -> Outcome<Vec<Node>> {
    let what = format!("an entry of `{key}`");
    for item in node.items() {
        if item.expect_map(&what)?.0.is_empty() {
            return Err(error(format!("this entry of `{key}` is empty"))
                .at(item.span)
                .help("give it a key, or remove it"));
        }
    }
    Ok(node.items().to_vec())
}

/// Checks the expressions in values and evaluates the constant ones, which is how TOML says null: `"${{ null }}"`.
pub(super) fn cell_values(node: &Node) -> Outcome<Node> {
    if !node.has_expression() {
        return Ok(node.clone());
    }
    node.map_leaves(&mut |leaf| {
        let constant =
            expr::parse_value(leaf).and_then(|expr| match expr.uses().within(Uses::EXPRESSION) {
                true => expr::to_value(&expr::fold(&expr, &Unbound)?),
                false => Ok(leaf.value.clone()),
            });
        constant.map_err(|fault| fault.at(leaf.span))
    })
}

impl Sample {
    fn read(node: &Node) -> Outcome<Self> {
        let strength = match node.get("strength") {
            None => 2,
            Some(strength) => strength
                .to_text()
                .parse()
                .ok()
                .filter(|strength| (1..=4).contains(strength))
                .ok_or_else(|| {
                    error("`strength` must be 1, 2, 3 or 4")
                        .at(strength.span)
                        .help("2 covers every pair of values")
                })?,
        };
        let events = node.get("on").map(read_events).transpose()?;
        Ok(Self {
            span: node.span,
            strength,
            events,
            cover: node.get("cover").map(read_cover).transpose()?,
            keep: node.get("keep").map(Condition::parse_filled).transpose()?,
        })
    }
}

fn read_cover(node: &Node) -> Outcome<Vec<Covered>> {
    if node.items().is_empty() {
        return Err(error("`cover` lists nothing")
            .at(node.span)
            .help("name a key or a fact, or remove `cover`"));
    }
    let covered = |item: &Node| {
        Ok(Covered {
            read: Expr::of_cell(item.expect_text("a key or fact to cover")?),
            span: item.span,
        })
    };
    node.items().iter().map(covered).collect()
}

fn read_events(node: &Node) -> Outcome<Vec<Rc<str>>> {
    if node.items().is_empty() {
        return Err(error("`on` lists no event")
            .at(node.span)
            .help("name one, such as \"pull_request\", or remove `on`"));
    }
    let event = |item: &Node| {
        let name = item.expect_text("an event")?.to_ascii_lowercase();
        if !EVENTS.contains(&&*name) {
            return Err(error(format!("`github.event_name` is never `{name}`"))
                .at(item.span)
                .suggest(&name, EVENTS));
        }
        Ok(name.into())
    };
    node.items().iter().map(event).collect()
}
