//! The one tree for TOML, YAML and expression values. Every node knows where it was written.

use std::borrow::Cow;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use super::caseless::same_text;
use super::number;
use super::source::Span;
use crate::diagnostic::Outcome;

#[derive(Clone, Debug)]
pub enum Value {
    Null,
    Bool(bool),
    Number(f64),
    Text(Rc<str>),
    List(Rc<[Node]>),
    Map(Rc<Map>),
}

#[derive(Clone, Debug)]
pub struct Node {
    pub value: Value,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub key: Rc<str>,
    pub key_span: Span,
    pub node: Node,
}

/// Entries in written order. Maps are small, so a search beats a hash table.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Map(pub Vec<Entry>);

impl Value {
    pub fn list(items: impl IntoIterator<Item = impl Into<Value>>) -> Self {
        Self::List(items.into_iter().map(Node::new).collect())
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Self::Text(text) = self {
            Some(text)
        } else {
            None
        }
    }

    pub fn as_list(&self) -> Option<&[Node]> {
        if let Self::List(items) = self {
            Some(items)
        } else {
            None
        }
    }

    pub fn as_map(&self) -> Option<&Map> {
        if let Self::Map(map) = self {
            Some(map)
        } else {
            None
        }
    }

    pub fn is_collection(&self) -> bool {
        matches!(self, Self::List(_) | Self::Map(_))
    }

    pub fn is_empty_text(&self) -> bool {
        matches!(self, Self::Null) || self.as_str().is_some_and(str::is_empty)
    }

    /// The entry of a map, spelled exactly.
    pub fn get(&self, key: &str) -> Option<&Node> {
        self.as_map()?.get(key)
    }

    /// A list's items or a map's values.
    pub fn children(&self) -> impl Iterator<Item = &Node> {
        let entries = self.as_map().map_or(&[][..], |map| &map.0);
        self.as_list()
            .unwrap_or_default()
            .iter()
            .chain(entries.iter().map(|entry| &entry.node))
    }

    /// Whether any text in it has a `${{ }}`.
    pub fn has_expression(&self) -> bool {
        match self {
            Self::Text(text) => has_expression(text),
            _ => self.is_collection() && self.children().any(|child| child.has_expression()),
        }
    }

    /// The text that GitHub makes of the value.
    pub fn to_text(&self) -> Cow<'_, str> {
        match self {
            Self::Null => "".into(),
            Self::Bool(value) => if *value { "true" } else { "false" }.into(),
            Self::Number(value) => number::to_text(*value),
            Self::Text(text) => Cow::Borrowed(text),
            Self::List(_) => "Array".into(),
            Self::Map(_) => "Object".into(),
        }
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Bool(_) => "a boolean",
            Self::Number(_) => "a number",
            Self::Text(_) => "text",
            Self::List(_) => "a list",
            Self::Map(_) => "a table",
        }
    }
}

pub fn has_expression(text: &str) -> bool {
    // Most text is a short word, for which looking for one byte beats setting up a search.
    if text.len() <= 32 && !text.bytes().any(|byte| byte == b'$') {
        false
    } else {
        text.contains("${{")
    }
}

/// Exact equality, wherever the two were written. GitHub's `==` is `expr::equal`.
impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Null, Self::Null) => true,
            (Self::Bool(left), Self::Bool(right)) => left == right,
            (Self::Number(left), Self::Number(right)) => {
                left == right || (left.is_nan() && right.is_nan())
            }
            // Cells and jobs share their texts, so most equal ones are the same one.
            (Self::Text(left), Self::Text(right)) => Rc::ptr_eq(left, right) || left == right,
            (Self::List(left), Self::List(right)) => left == right,
            (Self::Map(left), Self::Map(right)) => left == right,
            _ => false,
        }
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Self::Null => {}
            Self::Bool(value) => value.hash(state),
            // Both zeros are equal, and so is every NaN. Whole numbers differ only in their high bits, and a hash table
            // looks at the low ones.
            Self::Number(value) => (!value.is_nan())
                .then(|| (value + 0.0).to_bits().swap_bytes())
                .hash(state),
            Self::Text(text) => text.hash(state),
            Self::List(_) | Self::Map(_) => {
                self.children().for_each(|child| child.value.hash(state))
            }
        }
    }
}

impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key && self.node == other.node
    }
}

impl std::ops::Deref for Node {
    type Target = Value;

    fn deref(&self) -> &Value {
        &self.value
    }
}

impl Node {
    /// A node that no user wrote.
    pub fn new(value: impl Into<Value>) -> Self {
        Self::at(value, Span::NONE)
    }

    pub fn at(value: impl Into<Value>, span: Span) -> Self {
        Self {
            value: value.into(),
            span,
        }
    }

    /// Visits the scalars, depth first.
    pub fn each_leaf<'a>(&'a self, visit: &mut impl FnMut(&'a Node)) {
        if self.is_collection() {
            self.children().for_each(|child| child.each_leaf(visit))
        } else {
            visit(self)
        }
    }

    /// The same tree with each scalar replaced.
    pub fn map_leaves(&self, replace: &mut impl FnMut(&Node) -> Outcome<Value>) -> Outcome<Node> {
        let value = match &self.value {
            Value::List(items) => Value::List(
                items
                    .iter()
                    .map(|item| item.map_leaves(replace))
                    .collect::<Outcome<_>>()?,
            ),
            Value::Map(map) => {
                let entries = map
                    .iter()
                    .map(|entry| Ok(entry.with(entry.node.map_leaves(replace)?)));
                Map(entries.collect::<Outcome<_>>()?).into()
            }
            _ => replace(self)?,
        };
        Ok(Node::at(value, self.span))
    }

    /// A list's items. Anything else counts as a list of itself, as people write single values bare.
    pub fn items(&self) -> &[Node] {
        self.as_list().unwrap_or(std::slice::from_ref(self))
    }
}

impl Entry {
    pub fn new(key: impl Into<Rc<str>>, node: Node) -> Self {
        Self {
            key: key.into(),
            key_span: Span::NONE,
            node,
        }
    }

    /// Keys are a few bytes long, and a loop compares those sooner than a call would.
    fn is(&self, key: &str) -> bool {
        self.key.len() == key.len()
            && self
                .key
                .bytes()
                .zip(key.bytes())
                .all(|(left, right)| left == right)
    }

    /// The same key with another value.
    pub fn with(&self, node: Node) -> Self {
        Self {
            key: self.key.clone(),
            key_span: self.key_span,
            node,
        }
    }
}

impl Map {
    pub fn of<'a>(pairs: impl IntoIterator<Item = (&'a str, Value)>) -> Self {
        Self(
            pairs
                .into_iter()
                .map(|(key, value)| Entry::new(key, Node::new(value)))
                .collect(),
        )
    }

    pub fn iter(&self) -> std::slice::Iter<'_, Entry> {
        self.0.iter()
    }

    pub fn keys(&self) -> impl Iterator<Item = &Rc<str>> {
        self.iter().map(|entry| &entry.key)
    }

    pub fn entry(&self, key: &str) -> Option<&Entry> {
        self.iter().find(|entry| entry.is(key))
    }

    /// By exact spelling, as GitHub reads a workflow's own keys.
    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entry(key).map(|entry| &entry.node)
    }

    /// Ignoring case, as GitHub reads data.
    pub fn position(&self, key: &str) -> Option<usize> {
        // Nearly every key is spelled as it was declared, and no two differ only in case.
        let exact = self.iter().position(|entry| entry.is(key));
        exact.or_else(|| match key.is_ascii() {
            true => self
                .iter()
                .position(|entry| entry.key.eq_ignore_ascii_case(key)),
            false => self.iter().position(|entry| same_text(&entry.key, key)),
        })
    }

    pub fn find(&self, key: &str) -> Option<&Node> {
        self.position(key).map(|position| &self.0[position].node)
    }

    /// Overwrites in place, or else appends.
    pub fn set(&mut self, entry: Entry) {
        match self.position(&entry.key) {
            Some(position) => self.0[position].node = entry.node,
            None => self.0.push(entry),
        }
    }
}
