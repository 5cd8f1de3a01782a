//! Folds a job for one leg. Compact output starts from the same result.

use std::rc::Rc;

use super::job::{FoldedBody, Heading};
use super::legs::Skipped;
use super::names;
use super::pattern::{Faults, Scopes, condition_node, kept};
use super::scope::{ConditionScope, LegScope};
use super::slot::Slot;
use crate::digest::Digest;
use crate::expr::{Comparison, Condition, Context, Expr, Logic};
use crate::tree::{Entry, Map, Node, Value};

const HASH_DIGITS: usize = 16;

pub struct FoldedLeg {
    /// Without the test that sampling adds.
    pub own_condition: Condition,
    pub condition: Condition,
    pub heading: Heading,
    pub body: FoldedBody,
}

/// `None` if the leg is left out.
pub fn fold(scope: &LegScope, faults: &mut Faults) -> Option<FoldedLeg> {
    let LegScope { job, leg, waits, .. } = scope;
    let written = if waits.success.is_some() { job.condition.with_explicit_success() } else { job.condition.clone() };
    let own_condition = kept(written.fold(&ConditionScope(scope)), faults).filter(|own| !own.became_false())?;
    let condition = match &leg.skipped {
        Skipped::On(events) if !events.is_empty() => {
            let is_not = |event: &Rc<str>| {
                Expr::compare(
                    Comparison::NotEqual,
                    Expr::read(Context::Github, &["event_name"]),
                    Expr::literal(event.clone()),
                )
            };
            own_condition.requiring(Expr::chain(Logic::And, events.iter().map(is_not)))
        }
        _ => own_condition.clone(),
    };
    let is_native = job.strategy.matrix.is_none();
    let heading = Heading {
        name: name(scope, faults),
        needs: None,
        condition: kept(condition_node(&condition, Slot::JOB_IF).map_err(|fault| fault.at(job.span)), faults).flatten(),
        strategy: job
            .native_strategy
            .as_ref()
            .filter(|_| is_native)
            .and_then(|own| own.fold(Scopes::single(scope), faults)),
    };
    Some(FoldedLeg { own_condition, condition, heading, body: job.fold(scope, faults) })
}

fn name(scope: &LegScope, faults: &mut Faults) -> Option<Node> {
    let job = scope.job;
    let written = job.name.as_ref().and_then(|name| name.fold(Scopes::single(scope), faults));
    let has_text = written.as_ref().is_some_and(|name| !name.to_text().trim().is_empty());
    if job.strategy.matrix.is_none() || (job.name_reads_cell && has_text) {
        return written;
    }
    let base = written.as_ref().filter(|_| has_text).map_or(job.id[..].into(), |name| name.to_text());
    let name =
        scope.values().and_then(|values| names::default_name(&base, &values.0[..scope.leg.cell.identity_length]));
    let text = name.and_then(|name| super::pattern::admit(name.text.into(), Slot::JOB_NAME));
    Some(Node::at(kept(text.map_err(|fault| fault.at(job.span)), faults)??, job.span))
}

/// `cell.hash`, from a fold in which it was empty. It covers what can change a build, and not what only
/// describes it or what a bot bumps.
pub fn hash(scope: &LegScope, body: &FoldedBody, workflow: &Map) -> Rc<str> {
    let cell = &scope.leg.cell;
    let mut digest = Digest::new();
    digest.value(&Value::Map(cell.values.clone()));
    digest.value(&cell.resolution().as_ref().map_or(Value::Null, |platform| platform.toolchain()));
    let picked =
        |map: &Map, keys: &[&str]| Map(map.iter().filter(|entry| keys.contains(&&*entry.key)).cloned().collect());
    digest.value(&picked(workflow, &["env", "defaults"]).into());
    digest.value(&essence(&picked(&body.fields, &["runs-on", "container", "env", "defaults", "uses", "with"])));
    body.steps.nodes.iter().filter_map(|step| step.as_map()).for_each(|step| _ = digest.value(&essence(step)));
    digest.hex(HASH_DIGITS).into()
}

fn essence(step: &Map) -> Value {
    let without_version = |entry: &Entry| match (&*entry.key, entry.node.as_str()) {
        ("uses", Some(action)) if !action.starts_with("docker://") => {
            entry.with(Node::new(action.split('@').next().unwrap_or(action)))
        }
        _ => entry.clone(),
    };
    Map(step.iter().filter(|entry| &*entry.key != "name").map(without_version).collect()).into()
}
