//! Folds a job for one instance. Compact output starts from the same result.

use std::rc::Rc;

use super::fold_job::{FoldedBody, Heading, JobFolder};
use super::instance_scope::{ConditionScope, InstanceScope};
use crate::digest::Digest;
use crate::expr::{Comparison, Condition, Context, Expr, Logic};
use crate::plan::instance::Skipped;
use crate::syntax::tree::{Entry, Map, Node, Value};
use crate::template::key_rules::KeyRule;
use crate::template::pattern::{Faults, Scopes, admit, condition_node, kept};
use crate::workflow::names;

const HASH_DIGITS: usize = 16;

pub struct FoldedInstance {
    /// Without the test that sampling adds.
    pub unsampled_condition: Condition,
    pub condition: Condition,
    pub heading: Heading,
    pub body: FoldedBody,
}

/// `None` if the instance is left out.
pub fn fold(
    scope: &InstanceScope,
    folder: &mut JobFolder,
    faults: &mut Faults,
) -> Option<FoldedInstance> {
    let InstanceScope {
        job,
        instance,
        dependencies,
        ..
    } = scope;
    let written = if dependencies.success.is_some() {
        job.condition.with_explicit_success()
    } else {
        job.condition.clone()
    };
    let unsampled_condition = kept(written.fold(&ConditionScope(scope)), faults)
        .filter(|folded| !folded.became_false())?;
    let condition = match &instance.skipped {
        Skipped::On(events) if !events.is_empty() => {
            let is_not = |event: &Rc<str>| {
                Expr::compare(
                    Comparison::NotEqual,
                    Expr::read(Context::Github, &["event_name"]),
                    Expr::literal(event.clone()),
                )
            };
            unsampled_condition.requiring(Expr::chain(Logic::And, events.iter().map(is_not)))
        }
        _ => unsampled_condition.clone(),
    };
    let is_native = job.strategy.matrix.is_none();
    let heading = Heading {
        name: name(scope, faults),
        needs: None,
        condition: kept(
            condition_node(&condition, KeyRule::JOB_IF).map_err(|fault| fault.at(job.span)),
            faults,
        )
        .flatten(),
        strategy: job
            .native_strategy
            .as_ref()
            .filter(|_| is_native)
            .and_then(|strategy| strategy.fold(Scopes::single(scope), faults)),
    };
    Some(FoldedInstance {
        unsampled_condition,
        condition,
        heading,
        body: folder.fold(scope, faults),
    })
}

fn name(scope: &InstanceScope, faults: &mut Faults) -> Option<Node> {
    let job = scope.job;
    let written = job
        .name
        .as_ref()
        .and_then(|name| name.fold(Scopes::single(scope), faults));
    let has_text = written
        .as_ref()
        .is_some_and(|name| !name.to_text().trim().is_empty());
    if job.strategy.matrix.is_none() || (job.name_reads_cell && has_text) {
        return written;
    }
    let base = written
        .as_ref()
        .filter(|_| has_text)
        .map_or(job.id[..].into(), |name| name.to_text());
    let name = scope.values().and_then(|values| {
        names::default_name(&base, &values.0[..scope.instance.cell.identity_length])
    });
    let text = name.and_then(|name| admit(name.text.into(), KeyRule::JOB_NAME));
    Some(Node::at(
        kept(text.map_err(|fault| fault.at(job.span)), faults)??,
        job.span,
    ))
}

/// `cell.hash`, from a fold in which it was empty. It covers what can change a build, and not what only
/// describes it or what a bot bumps.
pub fn hash(scope: &InstanceScope, body: &FoldedBody, workflow: &Map) -> Rc<str> {
    let cell = &scope.instance.cell;
    let mut digest = Digest::new();
    digest.value(&Value::Map(cell.values.clone()));
    digest.value(
        &cell
            .resolution()
            .as_ref()
            .map_or(Value::Null, |platform| platform.toolchain()),
    );
    let picked = |map: &Map, keys: &[&str]| {
        Map(map
            .iter()
            .filter(|entry| keys.contains(&&*entry.key))
            .cloned()
            .collect())
    };
    digest.value(&picked(workflow, &["env", "defaults"]).into());
    digest.value(&without_labels_and_versions(&picked(
        &body.fields,
        &["runs-on", "container", "env", "defaults", "uses", "with"],
    )));
    body.steps
        .steps
        .iter()
        .filter_map(|step| step.node.as_map())
        .for_each(|step| _ = digest.value(&without_labels_and_versions(step)));
    digest.hex(HASH_DIGITS).into()
}

fn without_labels_and_versions(step: &Map) -> Value {
    let without_version = |entry: &Entry| match (&*entry.key, entry.node.as_str()) {
        ("uses", Some(action)) if !action.starts_with("docker://") => {
            entry.with(Node::new(action.split('@').next().unwrap_or(action)))
        }
        _ => entry.clone(),
    };
    Map(step
        .iter()
        .filter(|entry| &*entry.key != "name")
        .map(without_version)
        .collect())
    .into()
}
