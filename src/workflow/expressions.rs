//! The expressions of a workflow as it is written. Cells and jobs repeat their text, so each text is parsed once.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::expr::{Condition, Expr, Text};
use crate::syntax::source::Span;
use crate::syntax::tree::{Node, Value, has_expression};

/// `None` stands for what does not parse.
#[derive(Default)]
pub struct Expressions {
    texts: RefCell<FxHashMap<Rc<str>, Option<Rc<Text>>>>,
    conditions: RefCell<FxHashMap<Value, Option<Rc<Condition>>>>,
}

impl Expressions {
    pub fn text(&self, text: &Rc<str>) -> Option<Rc<Text>> {
        let parse = || Text::parse(text).ok().map(Rc::new);
        self.texts
            .borrow_mut()
            .entry(text.clone())
            .or_insert_with(parse)
            .clone()
    }

    /// Without its spelling, and with the span of the first `if` that had this value.
    pub fn condition(&self, node: &Node) -> Option<Rc<Condition>> {
        let parse = || Some(Rc::new(Condition::parse(node).ok()?.without_spelling()));
        self.conditions
            .borrow_mut()
            .entry(node.value.clone())
            .or_insert_with(parse)
            .clone()
    }

    /// Those in values, conditions and keys. One that does not parse is passed over.
    pub fn each(&self, node: &Node, visit: &mut impl FnMut(&Expr, Span)) {
        match &node.value {
            Value::Text(text) if has_expression(text) => {
                if let Some(text) = self.text(text) {
                    text.expressions().for_each(|expr| visit(expr, node.span));
                }
            }
            Value::Map(map) => {
                for entry in map.iter() {
                    self.each(&Node::at(entry.key.clone(), entry.key_span), visit);
                    match (&*entry.key == "if")
                        .then(|| self.condition(&entry.node))
                        .flatten()
                    {
                        Some(condition) => visit(&condition.expr, entry.node.span),
                        None => self.each(&entry.node, visit),
                    }
                }
            }
            _ => node.children().for_each(|child| self.each(child, visit)),
        }
    }
}
