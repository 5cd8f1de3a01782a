//! A step as it is once no recipe is left, and the kinds of step that need care.

use std::rc::Rc;

use crate::expr::Condition;
use crate::syntax::source::Span;
use crate::syntax::tree::{Map, Node, Value};
use crate::workflow::step::RecipeName;

/// An ordinary step, with its condition set apart.
pub struct PlainStep {
    /// Still has the `if` key, if there was one, to mark its place.
    pub map: Map,
    pub span: Span,
    pub condition: Condition,
    /// The conditions that the user wrote on it and on the calls that led to it, joined.
    pub selector: Condition,
    pub recipe: Option<RecipeName>,
}

/// Whether it only waits for or cancels background steps. Such a step takes no `if`: see `workflow-v1.0.json` in
/// actions/languageservices.
pub fn is_control_step(step: &Map) -> bool {
    ["wait", "wait-all", "cancel"]
        .iter()
        .any(|key| step.get(key).is_some())
}

/// Changes each step inside a `parallel` step.
pub fn edit_parallel_steps(step: &mut Map, edit: &mut dyn FnMut(&mut Map)) {
    let Some(group) = step.0.iter_mut().find(|entry| &*entry.key == "parallel") else {
        return;
    };
    let mut items: Vec<Node> = group.node.children().cloned().collect();
    for item in &mut items {
        match &mut item.value {
            Value::Map(inner) if inner.get("parallel").is_some() => {
                edit_parallel_steps(Rc::make_mut(inner), edit)
            }
            Value::Map(inner) => edit(Rc::make_mut(inner)),
            _ => {}
        }
    }
    group.node.value = items.into();
}

/// The steps, and those inside `parallel` steps.
pub fn with_nested(steps: &[Node]) -> Vec<&Node> {
    let mut all = Vec::new();
    for step in steps {
        all.push(step);
        all.extend(with_nested(
            step.get("parallel")
                .and_then(|group| group.as_list())
                .unwrap_or_default(),
        ));
    }
    all
}
