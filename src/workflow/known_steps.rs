//! Describes a step of a finished workflow once for all the runs that agree on what it reads.
//!
//! `emit::cache` does the like for the generator. They stay apart, so that a mistake in one cannot hide in `import`'s proof.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::step::Step;
use crate::expr::{self, Access, Condition, Context, Expr};
use crate::ordered::IndexSet;
use crate::syntax::caseless::same_text;
use crate::syntax::source::Span;
use crate::syntax::tree::{Map, Node, Value, has_expression};

/// By the written step and its place.
#[derive(Default)]
pub struct KnownSteps(RefCell<FxHashMap<(Value, Span), KnownStep>>);

/// All that a step sees of a single job.
#[derive(PartialEq, Eq, Hash)]
struct Seen {
    runner_os: Option<&'static str>,
    values: Vec<Value>,
}

struct KnownStep {
    /// The matrix's keys that it reads. `None` if it may read more of a run than those and `runner.os`.
    keys: Option<Vec<Rc<str>>>,
    descriptions: FxHashMap<Seen, Step>,
}

impl KnownSteps {
    pub fn get_or(
        &self,
        step: &Node,
        values: Option<&Rc<Map>>,
        runner_os: Option<&'static str>,
        describe: impl FnOnce() -> Step,
    ) -> Step {
        let mut steps = self.0.borrow_mut();
        let known = steps
            .entry((step.value.clone(), step.span))
            .or_insert_with(|| KnownStep {
                keys: matrix_keys_read(step),
                descriptions: FxHashMap::default(),
            });
        let plain_value = |key: &Rc<str>| {
            let value = values?
                .find(key)
                .map_or(Value::Null, |node| node.value.clone());
            (!value.has_expression()).then_some(value)
        };
        match known
            .keys
            .as_ref()
            .and_then(|keys| keys.iter().map(plain_value).collect())
        {
            Some(values) => known
                .descriptions
                .entry(Seen { runner_os, values })
                .or_insert_with(describe)
                .clone(),
            None => describe(),
        }
    }
}

fn matrix_keys_read(step: &Node) -> Option<Vec<Rc<str>>> {
    let condition = step
        .get("if")
        .map_or(Ok(Condition::ABSENT), Condition::parse)
        .ok()?;
    let (mut keys, mut reads_more) = (IndexSet::default(), has_computed_key(step));
    for expr in [condition.expr, expr::parse_value(step).ok()?] {
        expr.walk(&mut |part| {
            let Expr::Read(context, path) = part else {
                return;
            };
            match (context, path.first().and_then(Access::key)) {
                (Context::Matrix, Some(key)) => _ = keys.insert(key.clone()),
                (Context::Github, Some(key)) => reads_more |= same_text(key, "job"),
                (
                    Context::Env
                    | Context::Inputs
                    | Context::Runner
                    | Context::Secrets
                    | Context::Vars,
                    _,
                ) => {}
                _ => reads_more = true,
            }
        });
    }
    (!reads_more).then(|| keys.into_iter().collect())
}

fn has_computed_key(value: &Value) -> bool {
    value
        .as_map()
        .is_some_and(|map| map.keys().any(|key| has_expression(key)))
        || value.children().any(|child| has_computed_key(child))
}
