//! What a finished workflow runs, in a form that does not depend on how it was written.
//!
//! Native matrices are expanded, expressions folded and respelled, and steps that cannot run removed. Two single
//! jobs that are equal behave alike whatever the runner supplies. `import` proves itself with this, and `list` and
//! `diff` report from it. It takes only GitHub's own syntax, and shares no decision with the generator.

use std::rc::Rc;

use super::expressions::Expressions;
use super::job::{Job, without_empty_images};
use super::known_steps::{KnownStep, KnownSteps, View};
use super::names;
use super::needs::NeedsView;
use super::skipped_steps::{AfterSteps, NEVER};
use super::step::Step;
use crate::catalogue::lookup::Catalogue;
use crate::catalogue::runner::Runner;
use crate::config::Declaration;
use crate::diagnostic::Outcome;
use crate::expr::{self, Access, Condition, Context, Expr, Scope, Text};
use crate::limits::github;
use crate::matrix::{CellScope, Combination, native_cells};
use crate::syntax::tree::{Entry, Map, Node, Value, has_expression};

const FALSE: &str = "${{ false }}";

pub struct SingleJob {
    pub check_name: String,
    pub runs_on: Value,
    /// What that selects, if the catalogue knows it.
    pub runner: Option<Rc<Runner>>,
    pub values: Option<Rc<Map>>,
    /// How many of the values, from the first, a default check name shows.
    pub identity_length: usize,
    /// Whether GitHub computes the matrix, so that this stands for an unknown number of jobs.
    pub is_open_ended: bool,
    /// Without `name`, `needs` and `steps`. This and `steps` are empty unless [`Detail::Everything`] was asked for.
    pub keys: Map,
    /// Those that can run.
    pub steps: Vec<Step>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    NameAndRunner,
    Everything,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Owner {
    Job,
    Step,
}

pub struct Expander<'a> {
    catalogue: &'a Catalogue,
    detail: Detail,
    pub expressions: Expressions,
    known_steps: KnownSteps,
}

#[derive(Clone, Copy)]
struct SingleJobScope<'a> {
    id: &'a Rc<str>,
    values: Option<&'a Rc<Map>>,
    strategy: Option<&'a dyn Fn() -> Value>,
    runner_os: Option<&'static str>,
    needs: Option<&'a NeedsView>,
    /// One for each of the job's steps, unless only names and runners are wanted.
    steps: &'a [Rc<KnownStep>],
}

impl Scope for SingleJobScope<'_> {
    fn read(&self, context: Context, path: &[Access]) -> Outcome<Option<Expr>> {
        match (context, path) {
            (Context::Matrix, _) => {
                let outside = Self {
                    values: None,
                    ..*self
                };
                self.values
                    .map(|values| expr::fold(&CellScope::value_at(values, path)?, &outside))
                    .transpose()
            }
            (Context::Strategy, _) => Ok(self
                .strategy
                .and_then(|strategy| Some(expr::parse_value(&strategy()).ok()?.access(path)))),
            (Context::Github, [name]) if name.is("job") => Ok(Some(Expr::literal(self.id.clone()))),
            (Context::Runner, [name]) if name.is("os") => Ok(self.runner_os.map(Expr::literal)),
            _ => self
                .needs
                .map_or(Ok(None), |needs| needs.read(context, path)),
        }
    }
}

impl<'a> Expander<'a> {
    pub fn new(catalogue: &'a Catalogue, detail: Detail) -> Self {
        Self {
            catalogue,
            detail,
            expressions: Expressions::default(),
            known_steps: KnownSteps::default(),
        }
    }

    /// With `needs`, reads of other jobs are rewritten as if those had been split so.
    pub fn single_jobs(&self, job: &Job, needs: Option<&NeedsView>) -> Vec<SingleJob> {
        let id = &job.id;
        let wanted = job
            .steps
            .iter()
            .filter(|_| self.detail == Detail::Everything);
        let steps: Vec<Rc<KnownStep>> = wanted
            .map(|step| self.known_steps.of(&step.node, &self.expressions))
            .collect();
        let outside = SingleJobScope {
            id,
            steps: &steps,
            values: None,
            strategy: None,
            runner_os: None,
            needs,
        };
        let strategy = job.strategy();
        let Some(matrix) = strategy.and_then(|strategy| strategy.get("matrix")) else {
            let whole = strategy.filter(|strategy| strategy.has_expression());
            return vec![self.single_job(job, outside, &[], whole.cloned())];
        };
        let Ok(cells) =
            Declaration::from_native(id, matrix).and_then(|declaration| native_cells(&declaration))
        else {
            return vec![self.single_job(
                job,
                outside,
                &[],
                strategy.map(|strategy| self.normal(strategy, &outside, true)),
            )];
        };
        let total = cells.len();
        let setting = |key: &str| {
            strategy
                .and_then(|settings| settings.get(key))
                .map(|node| self.normal(node, &outside, true).value)
        };
        let (fail_fast, max_parallel) = (
            setting("fail-fast").unwrap_or(true.into()),
            setting("max-parallel"),
        );
        let mut coordination = Map::of(
            [("fail-fast", fail_fast.clone())]
                .into_iter()
                .chain(max_parallel.clone().map(|limit| ("max-parallel", limit))),
        );
        coordination
            .0
            .retain(|entry| total > 1 && entry.node.value != Value::Bool(false));
        let name = job
            .name()
            .and_then(|name| self.expressions.text(&name.to_text().into()));
        let name_reads_cell = name
            .is_some_and(|name| name.uses.has(Context::Matrix) || name.uses.has(Context::Strategy));
        let run = |(index, cell): (usize, Combination)| {
            let context = || {
                Value::from(Map::of([
                    ("fail-fast", fail_fast.clone()),
                    ("job-index", index.into()),
                    ("job-total", total.into()),
                    ("max-parallel", max_parallel.clone().unwrap_or(total.into())),
                ]))
            };
            let values = Rc::new(cell.values);
            let scope = SingleJobScope {
                values: Some(&values),
                strategy: Some(&context),
                ..outside
            };
            let shown: Vec<Entry> = values.0[..if name_reads_cell {
                0
            } else {
                cell.identity_length
            }]
                .iter()
                .map(|entry| entry.with(self.normal(&entry.node, &outside, true)))
                .collect();
            SingleJob {
                identity_length: cell.identity_length,
                ..self.single_job(
                    job,
                    scope,
                    &shown,
                    (!coordination.0.is_empty()).then(|| Node::new(coordination.clone())),
                )
            }
        };
        cells.into_iter().enumerate().map(run).collect()
    }

    fn single_job(
        &self,
        job: &Job,
        scope: SingleJobScope,
        shown: &[Entry],
        strategy: Option<Node>,
    ) -> SingleJob {
        let runs_on = job.runs_on().map_or(Value::Null, |runs_on| {
            self.normal(runs_on, &scope, false).value
        });
        let runner = self.catalogue.runners.selected_by(&runs_on);
        let runner_os = runner.and_then(|runner| runner.os).map(|os| os.title());
        let scope = SingleJobScope { runner_os, ..scope };
        let (check_name, is_exact) = self.check_name(job, &scope, shown);
        let is_open_ended = strategy.is_some() && scope.values.is_none();
        let (mut keys, mut steps) = (Map::default(), Vec::new());
        if self.detail == Detail::Everything {
            (keys, steps) = self.keys_and_steps(job, &scope);
            keys.0
                .extend(strategy.map(|strategy| Entry::new("strategy", strategy)));
            keys.0.extend(
                (!is_exact).then(|| Entry::new("name", Node::new("leaves out empty values"))),
            );
        }
        SingleJob {
            check_name,
            runner: runner.cloned(),
            runs_on,
            values: scope.values.cloned(),
            identity_length: 0,
            is_open_ended,
            keys,
            steps,
        }
    }

    fn check_name(&self, job: &Job, scope: &SingleJobScope, shown: &[Entry]) -> (String, bool) {
        let written = job.name().filter(|name| !name.is_empty_text());
        let name = written.map(|name| self.normal(name, scope, false));
        let base = name
            .as_ref()
            .map_or(scope.id[..].into(), |name| name.to_text());
        match names::default_name(&base, shown) {
            Ok(name) => (name.text, name.is_exact),
            Err(_) => (base.into_owned(), false),
        }
    }

    fn keys_and_steps(&self, job: &Job, scope: &SingleJobScope) -> (Map, Vec<Step>) {
        let mut left_out = Vec::new();
        let mut steps = Vec::with_capacity(job.steps.len());
        for (written, known) in job.steps.iter().zip(scope.steps) {
            let view = View {
                values: scope.values,
                runner_os: scope.runner_os,
                left_out: &left_out,
            };
            let step = known.description(&view, || {
                self.step(
                    written,
                    &AfterSteps {
                        scope,
                        left_out: &left_out,
                    },
                )
            });
            if step.node.get("if").is_some_and(never_holds) {
                left_out.extend(step.id().map(|id| id.to_text().into()));
            } else {
                steps.push(step);
            }
        }
        let scope = AfterSteps {
            scope,
            left_out: &left_out,
        };
        let (test, _) = self.condition(job.keys.get("if"), &scope);
        let entries = job
            .keys
            .iter()
            .filter(|entry| !["name", "needs", "strategy", "steps"].contains(&&*entry.key));
        (self.keys(entries, test, &scope, Owner::Job), steps)
    }

    /// Of a step that cannot run, only its `if` and `id`.
    fn step(&self, written: &Step, scope: &dyn Scope) -> Step {
        let (test, condition) = self.condition(written.node.get("if"), scope);
        let can_run = !test.as_ref().is_some_and(never_holds);
        let entries = written.node.as_map().into_iter().flat_map(Map::iter);
        let entries = entries.filter(|entry| can_run || matches!(&*entry.key, "if" | "id"));

        Step::new(
            Node::at(
                self.keys(entries, test, scope, Owner::Step),
                written.node.span,
            ),
            condition,
            written.recipe.clone(),
        )
    }

    /// The keys of a job or step, without those that say what their absence would. `test` is what its `if` has become.
    fn keys<'e>(
        &self,
        entries: impl Iterator<Item = &'e Entry>,
        mut test: Option<Node>,
        scope: &dyn Scope,
        owner: Owner,
    ) -> Map {
        let normal = |entry: &Entry| {
            let node = match &*entry.key {
                "if" => test.take()?,
                // A called workflow's inputs have types. An action's are text.
                key => without_empty_images(
                    key,
                    self.normal(&entry.node, scope, key == "with" && owner == Owner::Job),
                )?,
            };
            let is_default = match &*entry.key {
                "environment" => node.is_empty_text(),
                "continue-on-error" => node.is_empty_text() || node.to_text() == "false",
                _ => false,
            };
            (!is_default).then(|| entry.with(node))
        };
        Map(entries.filter_map(normal).collect())
    }

    pub fn normal(&self, node: &Node, scope: &dyn Scope, keeps_types: bool) -> Node {
        let value = match &node.value {
            Value::List(_) | Value::Map(_) if is_plain_text(node) => node.value.clone(),
            Value::List(items) => Value::List(
                items
                    .iter()
                    .map(|item| self.normal(item, scope, keeps_types))
                    .collect(),
            ),
            Value::Map(map) => {
                let key = |key: &Rc<str>| {
                    if has_expression(key) {
                        self.folded(key, scope, false).to_text().into()
                    } else {
                        key.clone()
                    }
                };
                Map(map
                    .iter()
                    .map(|entry| Entry {
                        key: key(&entry.key),
                        ..entry.with(self.normal(&entry.node, scope, keeps_types))
                    })
                    .collect())
                .into()
            }
            Value::Text(text) if has_expression(text) => self.folded(text, scope, keeps_types),
            scalar => plain(scalar, keeps_types),
        };
        Node::at(value, node.span)
    }

    /// What cannot be folded stays as written, and so equals only itself.
    fn folded(&self, text: &Rc<str>, scope: &dyn Scope, keeps_types: bool) -> Value {
        let fold = |text: &Text| {
            let Some(whole) = text.whole() else {
                return Ok(text.respelled(scope)?.finish(keeps_types).0.into());
            };
            let folded = expr::fold(whole, scope)?;
            if keeps_types || folded.is_collection() {
                return Node::new(expr::to_value(&folded)?)
                    .map_leaves(&mut |leaf| Ok(plain(leaf, keeps_types)))
                    .map(|node| node.value);
            }
            let mut joiner = expr::Joiner::default();
            joiner.push(&folded).map(|()| joiner.finish(false).0.into())
        };
        // GitHub refuses one that is a good deal shorter, and a copy for each cell could fill the memory.
        let is_far_too_long = text.len() > 4 * github::EXPRESSION_LENGTH;
        let parsed = self.expressions.text(text).filter(|_| !is_far_too_long);
        parsed
            .and_then(|parsed| fold(&parsed).ok())
            .unwrap_or_else(|| text.clone().into())
    }

    /// The value of the `if`, unless it means what none does, and what it has become.
    fn condition(&self, written: Option<&Node>, scope: &dyn Scope) -> (Option<Node>, Condition) {
        let fold = |node: &Node| self.expressions.condition(node)?.fold(scope).ok();
        let Some((node, folded)) = written.zip(written.and_then(fold)) else {
            return (written.cloned(), Condition::ABSENT);
        };
        let text = match folded.became_false() {
            true => Some(FALSE.to_owned()),
            false => folded.meaning().map(|test| format!("${{{{ {test} }}}}")),
        };
        (text.map(|text| Node::at(text, node.span)), folded)
    }
}

fn plain(scalar: &Value, keeps_types: bool) -> Value {
    match scalar {
        Value::Text(_) => scalar.clone(),
        Value::Bool(_) | Value::Number(_) if keeps_types => scalar.clone(),
        _ => (*scalar.to_text()).into(),
    }
}

/// Whether all its keys and values are text without an expression, which is its own normal form.
fn is_plain_text(value: &Value) -> bool {
    match value {
        Value::Text(text) => !has_expression(text),
        Value::List(items) => items.iter().all(|item| is_plain_text(item)),
        Value::Map(map) => map
            .iter()
            .all(|entry| !has_expression(&entry.key) && is_plain_text(&entry.node)),
        _ => false,
    }
}

fn never_holds(test: &Node) -> bool {
    matches!(test.as_str(), Some(NEVER | FALSE))
}
