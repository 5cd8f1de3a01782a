//! Describes a step of a finished workflow once for all the single jobs that agree on what it reads.
//!
//! `emit::cache` does the like for the generator. They stay apart, so that a mistake in one cannot hide in `import`'s proof.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::expressions::Expressions;
use super::step::Step;
use crate::expr::{Access, Context, Expr};
use crate::matrix::CellScope;
use crate::syntax::source::Span;
use crate::syntax::tree::{Map, Node, Value};

/// By the written step and its place.
#[derive(Default)]
pub struct KnownSteps(RefCell<FxHashMap<(Value, Span), Rc<KnownStep>>>);

pub struct KnownStep {
    reads: Reads,
    descriptions: RefCell<FxHashMap<Vec<Value>, Step>>,
}

#[derive(Default)]
struct Reads {
    matrix_paths: Vec<Rc<[Access]>>,
    runner: bool,
    steps: bool,
    /// Anything else that may differ from one single job to another.
    more: bool,
}

/// What a step may see of its single job.
pub struct View<'a> {
    pub values: Option<&'a Rc<Map>>,
    pub runner_os: Option<&'static str>,
    /// The ids of the earlier steps that cannot run.
    pub left_out: &'a [Rc<str>],
}

impl KnownSteps {
    pub fn of(&self, step: &Node, expressions: &Expressions) -> Rc<KnownStep> {
        let survey = || {
            let mut reads = Reads::default();
            expressions.each(step, &mut |expr, _| expr.walk(&mut |part| reads.add(part)));
            Rc::new(KnownStep {
                reads,
                descriptions: RefCell::default(),
            })
        };
        self.0
            .borrow_mut()
            .entry((step.value.clone(), step.span))
            .or_insert_with(survey)
            .clone()
    }
}

impl KnownStep {
    pub fn description(&self, view: &View, describe: impl FnOnce() -> Step) -> Step {
        match self.reads.answers(view) {
            Some(answers) => self
                .descriptions
                .borrow_mut()
                .entry(answers)
                .or_insert_with(describe)
                .clone(),
            None => describe(),
        }
    }
}

impl Reads {
    fn add(&mut self, expr: &Expr) {
        let Expr::Read(context, path) = expr else {
            return;
        };
        match context {
            Context::Matrix if self.matrix_paths.contains(path) => {}
            Context::Matrix => self.matrix_paths.push(path.clone()),
            Context::Runner => self.runner = true,
            Context::Steps => self.steps = true,
            Context::Github => {
                self.more |= path
                    .first()
                    .is_none_or(|name| name.key().is_none() || name.is("job"))
            }
            Context::Env | Context::Inputs | Context::Job | Context::Secrets | Context::Vars => {}
            _ => self.more = true,
        }
    }

    /// Equal for single jobs in which the step is the same. `None` if that cannot be told.
    fn answers(&self, view: &View) -> Option<Vec<Value>> {
        if self.more {
            return None;
        }
        let mut answers = Vec::with_capacity(self.matrix_paths.len() + usize::from(self.runner));
        for path in &self.matrix_paths {
            // A value's own expression may read anything.
            answers.push(
                Some(CellScope::descend(view.values?, path).0)
                    .filter(|value| !value.has_expression())?,
            );
        }
        answers.extend(
            self.runner
                .then(|| view.runner_os.map_or(Value::Null, Value::from)),
        );
        answers.extend(
            view.left_out
                .iter()
                .filter(|_| self.steps)
                .cloned()
                .map(Value::Text),
        );
        Some(answers)
    }
}
