//! Fills a recipe's steps in with the inputs and ids of one call.

use std::rc::Rc;

use super::step_ids::Renaming;
use crate::diagnostic::{Outcome, error};
use crate::expr::{
    self, Access, Comparison, Condition, Context, Expr, FoldedText, Scope, Text, Uses,
};
use crate::syntax::caseless::same_text;
use crate::syntax::source::Span;
use crate::syntax::tree::{Entry, Map, Node, Value};

/// One use of a recipe.
pub struct Call {
    pub inputs: Vec<(Rc<str>, Expr)>,
    pub ids: Vec<Renaming>,
}

impl Call {
    /// A built-in recipe has no file to show, so its parts are moved to `place`, where it is used.
    pub fn fill(&self, node: &Node, place: Option<Span>, is_step: bool) -> Outcome<Node> {
        let span = place.unwrap_or(node.span);
        let value = match &node.value {
            Value::Text(text) => self.fill_text(text).map_err(|fault| fault.at(span))?,
            Value::List(items) => Value::List(
                items
                    .iter()
                    .map(|item| self.fill(item, place, false))
                    .collect::<Outcome<_>>()?,
            ),
            Value::Map(map) => {
                let entry = |Entry {
                                 key,
                                 key_span,
                                 node,
                             }: &Entry| {
                    let key_span = place.unwrap_or(*key_span);
                    let node = match &**key {
                        "if" if is_step => Node::at(node.value.clone(), place.unwrap_or(node.span)),
                        "id" | "wait" | "cancel" if is_step => {
                            self.fill(&self.with_new_ids(node)?, place, false)?
                        }
                        "parallel" if is_step => {
                            let steps = node
                                .children()
                                .map(|step| self.fill_parallel_step(step, place));
                            Node::at(steps.collect::<Outcome<Vec<_>>>()?, node.span)
                        }
                        _ => self.fill(node, place, false)?,
                    };
                    Ok(Entry {
                        key: self
                            .fill_text(key)
                            .map_err(|fault| fault.at(key_span))?
                            .to_text()
                            .into(),
                        key_span,
                        node,
                    })
                };
                Map(map.iter().map(entry).collect::<Outcome<_>>()?).into()
            }
            scalar => scalar.clone(),
        };
        Ok(Node::at(value, span))
    }

    fn fill_parallel_step(&self, step: &Node, place: Option<Span>) -> Outcome<Node> {
        let mut step = self.fill(step, place, true)?;
        let condition = step
            .get("if")
            .map(|written| Condition::parse(written)?.fold(self))
            .transpose()?;
        if let (Value::Map(map), Some(condition)) = (&mut step.value, condition) {
            Rc::make_mut(map).set(Entry::new(
                "if",
                condition.to_node().unwrap_or(Node::new("success()")),
            ));
        }
        Ok(step)
    }

    fn with_new_ids(&self, ids: &Node) -> Outcome<Node> {
        ids.map_leaves(&mut |id| {
            Ok(self
                .new_id(&id.to_text())
                .map_or(id.value.clone(), |new| new.clone().into()))
        })
    }

    fn fill_text(&self, text: &Rc<str>) -> Outcome<Value> {
        Ok(match Text::parse(text)?.fold(self)? {
            FoldedText::Unchanged => text.clone().into(),
            FoldedText::Whole(whole) => expr::to_value(&whole)?,
            FoldedText::Mixed(joiner) => joiner.finish(false).0.into(),
        })
    }

    fn new_id(&self, id: &str) -> Option<&Rc<str>> {
        self.ids
            .iter()
            .find(|(old, new)| same_text(old, id) && old != new)
            .map(|(_, new)| new)
    }
}

impl Scope for Call {
    fn read(&self, context: Context, path: &[Access]) -> Outcome<Option<Expr>> {
        match (context, path) {
            (Context::Inputs, [Access::Key(name), ..])
                if !self
                    .inputs
                    .iter()
                    .any(|(declared, _)| same_text(declared, name)) =>
            {
                Err(error(format!("this recipe declares no input `{name}`"))
                    .suggest(name, self.inputs.iter().map(|(declared, _)| declared)))
            }
            (Context::Inputs, _) => Ok(Some(Expr::map(self.inputs.clone()).access(path))),
            (Context::Steps, [Access::Key(id), rest @ ..]) => Ok(self
                .new_id(id)
                .map(|id| Expr::read(context, &[id]).access(rest))),
            _ => Ok(None),
        }
    }

    /// An action's inputs are text, so people write `inputs.x == 'true'`. A recipe's keep their type; this serves both.
    fn replace(&self, expr: &Expr) -> Outcome<Option<Expr>> {
        let Expr::Compare(comparison @ (Comparison::Equal | Comparison::NotEqual), sides) = expr
        else {
            return Ok(None);
        };
        let ([
            input @ Expr::Read(Context::Inputs, _),
            word @ Expr::Literal(Value::Text(_)),
        ]
        | [
            word @ Expr::Literal(Value::Text(_)),
            input @ Expr::Read(Context::Inputs, _),
        ]) = &**sides
        else {
            return Ok(None);
        };
        if !word.known().is_some_and(|word| {
            ["true", "false"]
                .iter()
                .any(|boolean| word.to_text().eq_ignore_ascii_case(boolean))
        }) {
            return Ok(None);
        }
        let text = Expr::concatenation([&expr::fold(input, self)?]);
        expr::fold(
            &Expr::compare(*comparison, text, word.clone()),
            &expr::Unbound,
        )
        .map(Some)
    }

    fn removes(&self) -> Uses {
        Uses::of(&[Context::Inputs])
    }
}
