//! Finds the expressions in a workflow as it is written.

use crate::expr::{Condition, Expr, Text};
use crate::syntax::source::Span;
use crate::syntax::tree::{Node, Value, has_expression};

/// Those in values, conditions and keys. One that does not parse is passed over.
pub fn each_expression(node: &Node, visit: &mut impl FnMut(&Expr, Span)) {
    match &node.value {
        Value::Text(text) if has_expression(text) => {
            if let Ok(text) = Text::parse(text) {
                text.expressions().for_each(|expr| visit(expr, node.span));
            }
        }
        Value::Map(map) => {
            for entry in map.iter() {
                each_expression(&Node::at(entry.key.clone(), entry.key_span), visit);
                match (&*entry.key == "if").then(|| Condition::parse(&entry.node)) {
                    Some(Ok(condition)) => visit(&condition.expr, condition.span),
                    _ => each_expression(&entry.node, visit),
                }
            }
        }
        _ => node
            .children()
            .for_each(|child| each_expression(child, visit)),
    }
}
