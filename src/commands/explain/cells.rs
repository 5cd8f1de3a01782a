//! `explain KEY=VALUE`: why cells with some values exist or do not, and where each value came from.

use crate::catalogue::facts::Fact;
use crate::catalogue::refusal::FailureKind;
use crate::catalogue::system::Arch;
use crate::config::Declaration;
use crate::diagnostic::{Diagnostics, Outcome, counted, error, printable};
use crate::expr::{self, Context, Expr};
use crate::markup::{ADDED, BOLD, REMOVED, columns, styled};
use crate::matrix::{
    Cause, Cell, CellScope, Dropped, Expansion, Matrix, Ranges, Reader, find_missing,
};
use crate::project::load::Project;
use crate::project::render::Rendered;
use crate::syntax::caseless::same_text;
use crate::syntax::source::Span;
use crate::syntax::tree::{Entry, Map, Node, Value};

/// Of each matrix, this many cells are shown in full and this many dropped ones.
const SHOWN: usize = 12;

/// One `KEY=VALUE`.
#[derive(Clone)]
pub struct Term {
    key: String,
    wanted: String,
}

impl Term {
    pub fn parse(text: &str) -> Option<Self> {
        let is_key = |key: &str| !key.is_empty() && !key.contains([' ', '(']);
        let (key, wanted) = text.split_once('=').filter(|(key, _)| is_key(key))?;
        Some(Self {
            key: key.to_owned(),
            wanted: wanted.to_owned(),
        })
    }

    fn read(&self) -> Expr {
        Expr::of_cell(&self.key)
    }

    fn accepts(&self, value: &Value) -> bool {
        let is_arch = self.key.to_lowercase().ends_with("arch");
        let arch = |name: &str| Arch::named(name).filter(|_| is_arch);
        let is_wanted = |text: &str| {
            same_text(text, &self.wanted)
                || arch(text).is_some_and(|named| Some(named) == arch(&self.wanted))
        };
        is_wanted(&value.to_text())
            || value
                .as_list()
                .is_some_and(|items| items.iter().any(|item| self.accepts(item)))
    }

    fn value(&self, cell: &Cell) -> Value {
        if same_text(&self.key, "cell.id") {
            return cell.id.clone().into();
        }
        let scope = CellScope {
            cell,
            reader: Reader::TopLevelRule,
        };
        expr::fold(&self.read(), &scope)
            .and_then(|folded| expr::to_value(&folded))
            .unwrap_or(Value::Null)
    }
}

struct Explainer<'a> {
    project: &'a Project,
    rendered: &'a Rendered,
}

pub fn explain(
    terms: &[Term],
    only: Option<&str>,
    project: &Project,
    rendered: &Rendered,
) -> Outcome<String> {
    let explainer = Explainer { project, rendered };
    let all = project.config.matrices.values().flatten();
    let declarations: Vec<&Declaration> = all
        .filter(|declaration| only.is_none_or(|name| same_text(name, &declaration.name)))
        .collect();
    let rules = declarations
        .iter()
        .flat_map(|declaration| &declaration.rules)
        .chain(&project.config.rules);
    let mut written: Vec<Map> = rules
        .flat_map(|rule| &rule.writes)
        .map(|(_, entry)| Map(vec![entry.clone()]))
        .collect();
    written.extend(
        declarations
            .iter()
            .flat_map(|declaration| declaration.written_values()),
    );
    for read in &terms.iter().map(Term::read).collect::<Vec<_>>() {
        if let Expr::Read(Context::Matrix, path) = read
            && let Some(missing) = find_missing(path, written.iter(), &[])
        {
            return Err(missing.without_advice(read));
        }
        rendered
            .catalogue
            .mistakes_in(read)
            .into_iter()
            .try_for_each(Err)?;
    }
    let reports: Vec<String> = declarations
        .iter()
        .filter_map(|declaration| explainer.matrix(declaration, terms))
        .collect();
    Ok(if reports.is_empty() {
        explainer.nothing(terms, written)
    } else {
        reports.join("\n")
    })
}

impl Explainer<'_> {
    fn location(&self, span: Span) -> String {
        self.project.sources.location(span).unwrap_or_default()
    }

    fn nothing(&self, terms: &[Term], written: Vec<Map>) -> String {
        let cell = |values: Map| Cell::with_values(values, "".into(), &self.rendered.catalogue);
        let written: Vec<Cell> = written.into_iter().map(cell).collect();
        for term in terms
            .iter()
            .filter(|term| matches!(term.read(), Expr::Read(Context::Matrix, _)))
        {
            let values: Vec<Value> = written
                .iter()
                .map(|cell| term.value(cell))
                .filter(|found| *found != Value::Null)
                .collect();
            if !values.iter().any(|value| term.accepts(value)) {
                let advice = error("")
                    .suggest(&term.wanted, values.iter().map(Value::display))
                    .advice()
                    .collect::<String>();
                return printable(&format!(
                    "No such cell: `{}` is never `{}`; {advice}",
                    term.key, term.wanted
                )) + "\n";
            }
        }
        "No such cell: no row, axis or `include` entry puts these values together.\n".to_owned()
    }

    fn matrix(&self, declaration: &Declaration, terms: &[Term]) -> Option<String> {
        let catalogue = &self.rendered.catalogue;
        let (declaration, ranges) = Ranges::expand(declaration, catalogue).ok()?;
        let declaration = &declaration;
        let mut expansion =
            Expansion::new(declaration, ranges, &self.project.config.rules, catalogue).ok()?;
        let matrix = self.rendered.matrices.0.get(&declaration.name)?.as_ref();
        let built = |position: usize| matrix?.cell_at(position);
        let matches = |cell: &Cell| terms.iter().all(|term| term.accepts(&term.value(cell)));
        let mut out = String::new();
        let (mut present, mut dropped) = (0, 0);
        for position in 0..expansion.product.positions() {
            match expansion.cell_at(position, &mut Diagnostics::default()) {
                Some(Ok(cell)) if matches(built(cell.position).unwrap_or(&cell)) => {
                    present += 1;
                    out.extend(
                        (present <= SHOWN)
                            .then(|| self.cell(&cell, built(cell.position), declaration, matrix)),
                    );
                }
                Some(Err(gone)) if matches(&gone.cell) => {
                    dropped += 1;
                    out.extend((dropped <= SHOWN).then(|| self.dropped(&gone)));
                }
                _ => {}
            }
        }
        let hidden = present.saturating_sub(SHOWN) + dropped.saturating_sub(SHOWN);
        out.extend(
            (hidden > 0)
                .then(|| format!("\n{hidden} more are not shown. Add a KEY=VALUE to see them.\n")),
        );
        let title = format!(
            "Matrix {}: {}, {dropped} dropped",
            declaration.name,
            counted(present, "such cell")
        );
        (present + dropped > 0).then(|| format!("{}\n{out}", styled(BOLD, &title)))
    }

    fn dropped(&self, dropped: &Dropped) -> String {
        let mut out = format!(
            "\n{}\n",
            styled(REMOVED, &format!("- {}", dropped.cell.describe()))
        );
        out += &format!(
            "  {}: {}\n",
            self.location(dropped.cause.span()),
            printable(&dropped.cause.describe())
        );
        if let Cause::Unavailable(failure) = &dropped.cause {
            failure
                .diagnostic
                .advice()
                .filter(|line| !line.contains("unavailable ="))
                .for_each(|line| out += &format!("  {}\n", printable(line)));
        }
        out
    }

    fn cell(
        &self,
        cell: &Cell,
        built: Option<&Cell>,
        declaration: &Declaration,
        matrix: Option<&Matrix>,
    ) -> String {
        let mut rows: Vec<Vec<String>> = cell
            .values
            .iter()
            .flat_map(|entry| self.value_rows(cell, entry, declaration))
            .collect();
        rows.extend(self.fact_rows(cell));
        rows.extend(built.map(|built| vec!["cell.id".to_owned(), built.id.to_string()]));
        let mut lines: Vec<String> = columns(&rows, &[], false)
            .lines()
            .map(str::to_owned)
            .collect();
        if let Err(failure) = cell.resolution()
            && failure.kind != FailureKind::Unplaced
        {
            lines.push(printable(&format!(
                "{}: no facts: {}",
                self.location(failure.diagnostic.span()),
                failure.diagnostic.title()
            )));
        }
        if let Some(sample) = matrix.and_then(|matrix| matrix.sample.as_ref()) {
            let status = match built.is_some_and(|built| built.is_sampled) {
                true => "in the sample".to_owned(),
                false => format!(
                    "dropped by `sample`: other cells cover its values at strength {}",
                    sample.strength
                ),
            };
            lines.push(format!("{}: {status}", self.location(sample.span)));
        }
        lines.extend(
            self.jobs(cell, declaration)
                .iter()
                .map(|line| printable(line)),
        );
        format!(
            "\n{}\n{}",
            styled(ADDED, &format!("+ {}", cell.describe())),
            lines
                .iter()
                .map(|line| format!("  {line}\n"))
                .collect::<String>()
        )
    }

    /// A row for the value, and one more for each earlier rule that had a hand in it.
    fn value_rows(
        &self,
        cell: &Cell,
        entry: &Entry,
        declaration: &Declaration,
    ) -> Vec<Vec<String>> {
        let has = |map: &Map| map.iter().any(|written| written.key_span == entry.key_span);
        let any_has = |tables: &[Node]| tables.iter().filter_map(|table| table.as_map()).any(has);
        let kinds = [
            (has(&declaration.axes), "axis"),
            (any_has(&declaration.platforms), "platform"),
            (has(&declaration.defaults), "default"),
            (any_has(&declaration.include), "include"),
        ];
        let kind = kinds
            .into_iter()
            .find(|(is_it, _)| *is_it)
            .map(|(_, kind)| kind);
        let is_ruled = cell.rules_for(&entry.key).next().is_some();
        let mut origins = Vec::from_iter(kind.map(|kind| {
            (
                if is_ruled {
                    entry.key_span
                } else {
                    entry.node.span
                },
                kind.to_owned(),
            )
        }));
        for rule in cell.rules_for(&entry.key) {
            let span = rule
                .writes
                .iter()
                .find(|(_, written)| same_text(&written.key, &entry.key))
                .map_or(rule.span, |(_, written)| written.key_span);
            origins.push((
                span,
                rule.reason
                    .as_ref()
                    .map_or("rule".to_owned(), |reason| format!("rule: {reason}")),
            ));
        }
        let row = |(position, (span, kind)): (usize, (Span, String))| {
            let (key, value) = if position == 0 {
                (format!("matrix.{}", entry.key), entry.node.display())
            } else {
                Default::default()
            };
            vec![key, value, self.location(span), kind]
        };
        origins.into_iter().enumerate().map(row).collect()
    }

    fn fact_rows(&self, cell: &Cell) -> Vec<Vec<String>> {
        let Ok(platform) = cell.resolution() else {
            return Vec::new();
        };
        let mut rows = Vec::new();
        for context in [Context::Host, Context::Target, Context::Compiler] {
            let deciding: &[&str] = match context {
                Context::Target => &["arch", "sdk", "msystem"],
                Context::Compiler => &["compiler", "msystem", "container"],
                _ => &[],
            };
            let span = deciding
                .iter()
                .find_map(|key| cell.values.find(key))
                .map_or(platform.span, |node| node.span);
            let attributes = platform
                .machine
                .runner
                .attributes
                .keys()
                .filter(|_| context == Context::Host)
                .map(|key| &**key);
            for name in Fact::common_in(context)
                .map(|fact| fact.name)
                .chain(attributes)
            {
                let value = CellScope::new(cell)
                    .fact_value(platform, context, name)
                    .map_or("(not known)".to_owned(), |value| value.display());
                rows.push(vec![
                    format!("{}.{name}", context.name()),
                    value,
                    self.location(span),
                    "catalogue".to_owned(),
                ]);
            }
        }
        rows
    }

    fn jobs(&self, cell: &Cell, declaration: &Declaration) -> Vec<String> {
        let mut lines = Vec::new();
        for workflow in &self.rendered.workflows {
            for job in workflow
                .jobs
                .iter()
                .filter(|job| job.origin.matrix.as_ref() == Some(&declaration.name))
            {
                let Some(used) = job
                    .origin
                    .cells
                    .iter()
                    .find(|used| used.cell.position == cell.position)
                else {
                    continue;
                };
                let remark = match &used.skipped_on[..] {
                    [] if !used.cell.is_sampled => {
                        ", pulled into the sample by a partner or a condition".to_owned()
                    }
                    [] => String::new(),
                    events => format!(", skipped on {}", events.join(", ")),
                };
                lines.push(format!("job {} in {}{remark}", job.id, workflow.path));
            }
            let left_out = workflow.left_out.iter().filter(|omission| {
                omission.matrix == declaration.name && omission.position == cell.position
            });
            lines.extend(left_out.map(|omission| {
                format!(
                    "{}: left out of job {} by its `if` or its `needs`",
                    self.location(omission.span),
                    omission.job
                )
            }));
        }
        lines
    }
}
