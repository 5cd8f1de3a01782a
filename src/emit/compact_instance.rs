//! An instance of a compact job, waiting to be put into a group.

use super::fold_job::Heading;
use super::fold_steps::FoldedSteps;
use super::instance_scope::InstanceScope;
use super::split::FoldedInstance;
use crate::digest::Digest;
use crate::expr::Condition;
use crate::syntax::tree::{Node, Value};

/// What is kept of an instance's own fold.
pub struct CompactInstance<'a> {
    /// Among the instances of its job.
    pub position: usize,
    pub scope: InstanceScope<'a>,
    pub condition: Condition,
    pub steps: FoldedSteps,
    pub heading: Heading,
    pub has_container: bool,
    pub signature: u64,
}

impl<'a> CompactInstance<'a> {
    /// Instances with different `audience` are kept apart, so that each can be read by itself.
    pub fn new(
        position: usize,
        scope: InstanceScope<'a>,
        folded: FoldedInstance,
        audience: u64,
    ) -> Self {
        let mut rigid = Vec::from_iter(folded.heading.condition.clone());
        scope
            .job
            .other_fields()
            .for_each(|(_, pattern)| pattern.rigid_values(&scope, &mut rigid));
        for (position, step) in scope.job.steps.iter().enumerate() {
            let before = rigid.len();
            step.body.rigid_values(&scope, &mut rigid);
            // A step that is left out need not be valid for its cell.
            if folded.body.steps.kept(position).is_none() {
                rigid[before..].fill(Node::new(Value::Null));
            }
        }
        let signature = Digest::new()
            .number(scope.dependencies.signature)
            .number(audience)
            .value(&rigid.into())
            .finish();
        let FoldedInstance {
            condition,
            heading,
            body,
            ..
        } = folded;
        Self {
            position,
            scope,
            condition,
            has_container: body.fields.get("container").is_some(),
            steps: body.steps,
            heading,
            signature,
        }
    }
}
