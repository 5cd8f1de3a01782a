//! A part of a template with its expressions parsed, ready to be folded once for each cell.

use std::rc::Rc;

use super::key_rules::{KeyRule, Shape, WhenEmpty};
use crate::diagnostic::{Diagnostic, Outcome, error};
use crate::expr::{self, Condition, Expr, FoldedText, Scope, Text, Uses};
use crate::syntax::source::Span;
use crate::syntax::tree::{Entry, Map, Node, Value, has_expression};

/// Shorter text cannot pass any of GitHub's limits on expressions.
const SURELY_WITHIN_LIMITS: usize = 100;

pub enum Pattern {
    /// Has no expression, so all jobs share it.
    Fixed(Node),
    Text(Hole),
    Condition(Condition, KeyRule),
    List(Vec<Pattern>, Span),
    Map(Vec<Member>, Span),
}

pub struct Hole {
    text: Text,
    span: Span,
    rule: KeyRule,
}

pub struct Member {
    key: Rc<str>,
    key_span: Span,
    computed_key: Option<Hole>,
    value: Pattern,
}

enum Part<'a> {
    Hole(&'a Hole),
    Condition(&'a Condition),
}

/// A compact job has a second scope, `rigid`, for the keys that a native matrix cannot vary.
#[derive(Clone, Copy)]
pub struct Scopes<'a> {
    pub flexible: &'a dyn Scope,
    pub rigid: Option<&'a dyn Scope>,
}

impl<'a> Scopes<'a> {
    pub fn single(scope: &'a dyn Scope) -> Self {
        Self {
            flexible: scope,
            rigid: None,
        }
    }
}

/// Mistakes are collected, so that one does not hide the next.
pub type Faults = Vec<Diagnostic>;

pub fn kept<T>(outcome: Outcome<T>, faults: &mut Faults) -> Option<T> {
    outcome.map_err(|fault| faults.push(fault)).ok()
}

impl Pattern {
    pub fn compile(node: &Node, rule: KeyRule, faults: &mut Faults) -> Self {
        let compiled = match &node.value {
            _ if rule.shape == Shape::Condition => {
                Condition::parse(node).map(|condition| Some(Self::Condition(condition, rule)))
            }
            Value::Text(text) if has_expression(text) => {
                Hole::new(text, node.span, rule).map(|hole| Some(Self::Text(hole)))
            }
            value if value.is_empty_text() && rule.when_empty == WhenEmpty::Refuse => {
                Err(empty(rule))
            }
            value => rule
                .check_shape(value)
                .map(|()| Self::compile_children(node, rule, faults)),
        };
        kept(compiled.map_err(|fault| fault.at(node.span)), faults)
            .flatten()
            .unwrap_or_else(|| Self::Fixed(node.clone()))
    }

    fn compile_children(node: &Node, rule: KeyRule, faults: &mut Faults) -> Option<Self> {
        let is_fixed = |pattern: &Self| matches!(pattern, Self::Fixed(_));
        let Some(map) = node.as_map() else {
            let items: Vec<Self> = node
                .children()
                .map(|item| Self::compile(item, rule.item(), faults))
                .collect();
            return (!items.iter().all(is_fixed)).then_some(Self::List(items, node.span));
        };
        let mut member = |entry: &Entry| {
            // `${{ insert }}` is a directive of GitHub's parser, which merges the value into the map.
            let is_insert = entry.key.split_whitespace().collect::<String>() == "${{insert}}";
            let computed_key = (has_expression(&entry.key) && !is_insert)
                .then(|| Hole::new(&entry.key, entry.key_span, rule.key()));
            let computed_key = computed_key.and_then(|hole| kept(hole, faults));
            let value = Self::compile(
                &entry.node,
                if is_insert {
                    rule
                } else {
                    rule.child(&entry.key)
                },
                faults,
            );
            Member {
                key: entry.key.clone(),
                key_span: entry.key_span,
                computed_key,
                value,
            }
        };
        let members: Vec<Member> = map.iter().map(&mut member).collect();
        (!members
            .iter()
            .all(|member| member.computed_key.is_none() && is_fixed(&member.value)))
        .then_some(Self::Map(members, node.span))
    }

    /// `None` when the key is to be left out.
    pub fn fold(&self, scopes: Scopes, faults: &mut Faults) -> Option<Node> {
        match self {
            Self::Fixed(node) => Some(node.clone()),
            Self::Text(hole) => kept(hole.fold(scopes), faults).flatten(),
            Self::Condition(condition, rule) => kept(
                condition
                    .fold(scopes.flexible)
                    .and_then(|folded| condition_node(&folded, *rule)),
                faults,
            )
            .flatten(),
            Self::List(items, span) => Some(Node::at(
                Value::List(
                    items
                        .iter()
                        .filter_map(|item| item.fold(scopes, faults))
                        .collect(),
                ),
                *span,
            )),
            Self::Map(members, span) => {
                Some(Node::at(Self::fold_members(members, scopes, faults), *span))
            }
        }
    }

    fn fold_members(members: &[Member], scopes: Scopes, faults: &mut Faults) -> Map {
        let mut map = Map(Vec::with_capacity(members.len()));
        for Member {
            key,
            key_span,
            computed_key,
            value,
        } in members
        {
            let key = match computed_key {
                Some(hole) => kept(hole.fold(scopes), faults)
                    .flatten()
                    .map(|key| key.to_text().into()),
                None => Some(key.clone()),
            };
            map.0.extend(
                key.zip(value.fold(scopes, faults))
                    .map(|(key, node)| Entry {
                        key,
                        key_span: *key_span,
                        node,
                    }),
            );
        }
        if members.iter().any(|member| member.computed_key.is_some()) {
            kept(map.check_unique_keys(), faults);
        }
        map
    }

    fn each_part<'a>(&'a self, visit: &mut impl FnMut(Part<'a>)) {
        match self {
            Self::Fixed(_) => {}
            Self::Text(hole) => visit(Part::Hole(hole)),
            Self::Condition(condition, _) => visit(Part::Condition(condition)),
            Self::List(items, _) => items.iter().for_each(|item| item.each_part(visit)),
            Self::Map(members, _) => members.iter().for_each(|member| {
                member
                    .computed_key
                    .iter()
                    .for_each(|hole| visit(Part::Hole(hole)));
                member.value.each_part(visit);
            }),
        }
    }

    pub fn each_expression<'a>(&'a self, visit: &mut impl FnMut(&'a Expr, Span)) {
        self.each_part(&mut |part| match part {
            Part::Hole(hole) => hole
                .text
                .expressions()
                .for_each(|expr| visit(expr, hole.span)),
            Part::Condition(condition) => visit(&condition.expr, condition.span),
        });
    }

    pub fn expressions(&self) -> Vec<&Expr> {
        let mut expressions = Vec::new();
        self.each_expression(&mut |expr, _| expressions.push(expr));
        expressions
    }

    /// Those of the steps inside a `parallel` step.
    pub fn conditions(&self) -> Vec<&Condition> {
        let mut conditions = Vec::new();
        self.each_part(&mut |part| {
            if let Part::Condition(condition) = part {
                conditions.push(condition);
            }
        });
        conditions
    }

    /// What two cells must agree on to share a native matrix: rigid values, and which keys are left out.
    pub fn rigid_values(&self, scope: &dyn Scope, values: &mut Vec<Node>) {
        self.each_part(&mut |part| {
            if let Part::Hole(hole) = part
                && hole.depends_on_rigid()
            {
                let folded = hole.fold(Scopes::single(scope)).ok().flatten();
                values.push(if hole.rule.is_flexible() {
                    Node::new(folded.is_some())
                } else {
                    folded.unwrap_or(Node::new(Value::Null))
                });
            }
        });
    }
}

/// The value of an `if`, checked.
pub fn condition_node(condition: &Condition, rule: KeyRule) -> Outcome<Option<Node>> {
    let Some(node) = condition.to_node() else {
        return Ok(None);
    };
    let text = node
        .as_str()
        .filter(|text| text.len() > SURELY_WITHIN_LIMITS);
    let checked = rule
        .check_uses(condition.expr.uses())
        .and_then(|()| text.map_or(Ok(()), |_| Condition::parse(&node).map(drop)));
    checked
        .map(|()| Some(node))
        .map_err(|fault| fault.at(condition.span))
}

fn empty(rule: KeyRule) -> Diagnostic {
    error(format!("{} is empty", rule.describe()))
        .help("give every cell a value, for example with `defaults`")
}

impl Hole {
    fn new(source: &Rc<str>, span: Span, rule: KeyRule) -> Outcome<Self> {
        Ok(Self {
            text: Text::parse(source).map_err(|fault| fault.at(span))?,
            span,
            rule,
        })
    }

    fn depends_on_rigid(&self) -> bool {
        !self.rule.is_flexible() || self.rule.when_empty == WhenEmpty::Omit
    }

    fn fold(&self, scopes: Scopes) -> Outcome<Option<Node>> {
        if let Some(rigid) = scopes.rigid.filter(|_| self.depends_on_rigid()) {
            let folded = self.fold(Scopes::single(rigid))?;
            if folded.is_none() || !self.rule.is_flexible() {
                return Ok(folded);
            }
        }
        let value = self
            .value(scopes.flexible)
            .map_err(|fault| fault.at(self.span))?;
        Ok(value.map(|value| Node::at(value, self.span)))
    }

    fn value(&self, scope: &dyn Scope) -> Outcome<Option<Value>> {
        match self.text.fold(scope)? {
            FoldedText::Unchanged
                if self.rule.allows == Uses::NOTHING && self.text.uses == Uses::EXPRESSION =>
            {
                admit(
                    expr::to_value(&expr::fold(&self.text.to_expr(), scope)?)?,
                    self.rule,
                )
            }
            FoldedText::Unchanged => {
                admit_text(self.text.source.clone(), self.text.uses, self.rule)
            }
            FoldedText::Whole(whole) => {
                let value = expr::to_value(&whole)?;
                let admitted = if whole.known().is_none() && !whole.is_collection() {
                    admit_text(value.to_text().into(), whole.uses(), self.rule)
                } else {
                    admit(value, self.rule)
                };
                admitted
                    .map_err(|fault| self.text.whole().into_iter().fold(fault, Diagnostic::word))
            }
            FoldedText::Mixed(joiner) => match joiner.finish(self.rule.shape != Shape::Text) {
                (text, Uses::NOTHING) => admit(text.into(), self.rule),
                (text, uses) => admit_text(text.into(), uses, self.rule),
            },
        }
    }
}

fn admit_text(text: Rc<str>, uses: Uses, rule: KeyRule) -> Outcome<Option<Value>> {
    rule.check_uses(uses)?;
    if text.len() > SURELY_WITHIN_LIMITS {
        Text::check_limits(&text)?;
    }
    Ok(Some(text.into()))
}

/// Checks a value that a cell supplied against the key that it goes to.
pub fn admit(value: Value, rule: KeyRule) -> Outcome<Option<Value>> {
    if let Value::Text(text) = &value
        && has_expression(text)
    {
        return admit_text(text.clone(), Text::parse(text)?.uses, rule);
    }
    if value.is_empty_text() {
        return match rule.when_empty {
            WhenEmpty::Write if rule.shape == Shape::Any => Ok(Some(value)),
            WhenEmpty::Write => Ok(Some("".into())),
            WhenEmpty::WriteAsExpression => Ok(Some("${{ null }}".into())),
            WhenEmpty::Absent | WhenEmpty::Omit => Ok(None),
            WhenEmpty::Refuse => Err(empty(rule)),
        };
    }
    rule.check_shape(&value)?;
    let child = |node: &Node, rule: KeyRule| {
        Ok(admit(node.value.clone(), rule)?.map(|value| Node::at(value, node.span)))
    };
    Ok(Some(match &value {
        Value::List(items) => Value::List(
            items
                .iter()
                .filter_map(|item| child(item, rule.item()).transpose())
                .collect::<Outcome<_>>()?,
        ),
        Value::Map(map) => {
            let entry = |entry: &Entry| {
                child(&entry.node, rule.child(&entry.key))
                    .map(|node| node.map(|node| entry.with(node)))
            };
            Map(map
                .iter()
                .filter_map(|written| entry(written).transpose())
                .collect::<Outcome<_>>()?)
            .into()
        }
        _ => value,
    }))
}
