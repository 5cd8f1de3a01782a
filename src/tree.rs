//! The one tree for TOML, YAML and expression values. Every node knows where it was written.

use std::borrow::Cow;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::diagnostic::{Diagnostic, Outcome, error};
use crate::number;
use crate::source::Span;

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

/// Upper case as .NET's ordinal comparison sees it: one character for one.
pub fn fold_case(text: &str) -> impl Iterator<Item = char> {
    text.chars().map(|char| {
        let mut upper = char.to_uppercase();
        if upper.len() == 1 { upper.next().unwrap_or(char) } else { char }
    })
}

/// Equal for all text that is [`same_text`].
pub fn caseless(text: &str) -> String {
    if text.is_ascii() { text.to_ascii_uppercase() } else { fold_case(text).collect() }
}

/// Equality as GitHub has it for keys and text: ignoring case.
#[inline]
pub fn same_text(left: &str, right: &str) -> bool {
    left.eq_ignore_ascii_case(right) || (!left.is_ascii() && !right.is_ascii() && fold_case(left).eq(fold_case(right)))
}

impl Value {
    pub fn list(items: impl IntoIterator<Item = impl Into<Value>>) -> Self {
        Self::List(items.into_iter().map(Node::new).collect())
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn as_list(&self) -> Option<&[Node]> {
        if let Self::List(items) = self { Some(items) } else { None }
    }

    pub fn as_map(&self) -> Option<&Map> {
        if let Self::Map(map) = self { Some(map) } else { None }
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
        self.as_list().unwrap_or_default().iter().chain(entries.iter().map(|entry| &entry.node))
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
            Self::Number(value) => number::to_text(*value).into(),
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

    pub fn to_json(&self) -> serde_json::Value {
        match self {
            Self::Null => serde_json::Value::Null,
            Self::Bool(value) => (*value).into(),
            Self::Number(value) if value.fract() == 0.0 && value.abs() < 1e15 => (*value as i64).into(),
            Self::Number(value) => (*value).into(),
            Self::Text(text) => (**text).into(),
            Self::List(items) => items.iter().map(|item| item.to_json()).collect(),
            Self::Map(map) => map.iter().map(|entry| (entry.key.to_string(), entry.node.to_json())).collect(),
        }
    }

    pub fn from_json(json: &serde_json::Value) -> Self {
        use serde_json::Value as Json;
        match json {
            Json::Null => Self::Null,
            Json::Bool(value) => Self::Bool(*value),
            Json::Number(value) => Self::Number(value.as_f64().unwrap_or(f64::NAN)),
            Json::String(text) => text.as_str().into(),
            Json::Array(items) => Self::list(items.iter().map(Self::from_json)),
            Json::Object(map) => Map::of(map.iter().map(|(key, item)| (key.as_str(), Self::from_json(item)))).into(),
        }
    }

    /// For messages: text bare, anything else as JSON.
    pub fn display(&self) -> String {
        match self.as_str() {
            Some(text) if !text.is_empty() => text.to_owned(),
            _ => self.to_json().to_string(),
        }
    }
}

pub fn has_expression(text: &str) -> bool {
    // Most text is a short word, for which looking for one byte beats setting up a search.
    if text.len() <= 32 && !text.bytes().any(|byte| byte == b'$') { false } else { text.contains("${{") }
}

/// Exact equality, wherever the two were written. GitHub's `==` is `expr::equal`.
impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Null, Self::Null) => true,
            (Self::Bool(left), Self::Bool(right)) => left == right,
            (Self::Number(left), Self::Number(right)) => left == right || (left.is_nan() && right.is_nan()),
            (Self::Text(left), Self::Text(right)) => left == right,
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
            // Both zeros are equal, and so is every NaN.
            Self::Number(value) => (!value.is_nan()).then(|| (value + 0.0).to_bits()).hash(state),
            Self::Text(text) => text.hash(state),
            Self::List(_) | Self::Map(_) => self.children().for_each(|child| child.value.hash(state)),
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

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Self::Bool(value)
    }
}

impl From<usize> for Value {
    fn from(value: usize) -> Self {
        Self::Number(value as f64)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

impl From<Rc<str>> for Value {
    fn from(text: Rc<str>) -> Self {
        Self::Text(text)
    }
}

impl From<Map> for Value {
    fn from(map: Map) -> Self {
        Self::Map(Rc::new(map))
    }
}

impl From<Vec<Node>> for Value {
    fn from(items: Vec<Node>) -> Self {
        Self::List(items.into())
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
        Self { value: value.into(), span }
    }

    /// Visits the scalars, depth first.
    pub fn each_leaf<'a>(&'a self, visit: &mut impl FnMut(&'a Node)) {
        if self.is_collection() { self.children().for_each(|child| child.each_leaf(visit)) } else { visit(self) }
    }

    /// The same tree with each scalar replaced.
    pub fn map_leaves(&self, replace: &mut impl FnMut(&Node) -> Outcome<Value>) -> Outcome<Node> {
        let value = match &self.value {
            Value::List(items) => {
                Value::List(items.iter().map(|item| item.map_leaves(replace)).collect::<Outcome<_>>()?)
            }
            Value::Map(map) => {
                let entries = map.iter().map(|entry| Ok(entry.with(entry.node.map_leaves(replace)?)));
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

    pub fn mismatch(&self, what: &str, expected: &str) -> Diagnostic {
        error(format!("{what} must be {expected}, not {}", self.kind())).at(self.span)
    }

    pub fn expect_map(&self, what: &str) -> Outcome<&Map> {
        self.as_map().ok_or_else(|| self.mismatch(what, "a table of keys and values"))
    }

    pub fn expect_text(&self, what: &str) -> Outcome<&Rc<str>> {
        if let Value::Text(text) = &self.value { Ok(text) } else { Err(self.mismatch(what, "text")) }
    }

    pub fn expect_bool(&self, what: &str) -> Outcome<bool> {
        if let Value::Bool(value) = self.value { Ok(value) } else { Err(self.mismatch(what, "`true` or `false`")) }
    }
}

impl Entry {
    pub fn new(key: impl Into<Rc<str>>, node: Node) -> Self {
        Self { key: key.into(), key_span: Span::NONE, node }
    }

    /// The same key with another value.
    pub fn with(&self, node: Node) -> Self {
        Self { key: self.key.clone(), key_span: self.key_span, node }
    }

    pub fn unknown<S: AsRef<str>>(&self, place: &str, known: impl IntoIterator<Item = S>) -> Diagnostic {
        error(format!("unknown key `{}` in {place}", self.key)).at(self.key_span).suggest(&self.key, known)
    }
}

impl Map {
    pub fn of<'a>(pairs: impl IntoIterator<Item = (&'a str, Value)>) -> Self {
        Self(pairs.into_iter().map(|(key, value)| Entry::new(key, Node::new(value))).collect())
    }

    pub fn iter(&self) -> std::slice::Iter<'_, Entry> {
        self.0.iter()
    }

    pub fn keys(&self) -> impl Iterator<Item = &Rc<str>> {
        self.iter().map(|entry| &entry.key)
    }

    pub fn entry(&self, key: &str) -> Option<&Entry> {
        self.iter().find(|entry| &*entry.key == key)
    }

    /// By exact spelling, as GitHub reads a workflow's own keys.
    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entry(key).map(|entry| &entry.node)
    }

    /// Ignoring case, as GitHub reads data.
    pub fn position(&self, key: &str) -> Option<usize> {
        // Nearly every key is spelled as it was declared, and no two differ only in case.
        let exact = self.iter().position(|entry| &*entry.key == key);
        exact.or_else(|| self.iter().position(|entry| same_text(&entry.key, key)))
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

    /// GitHub refuses keys that differ only in case, in every map.
    pub fn check_unique_keys(&self) -> Outcome<()> {
        const FEW: usize = 16;
        let clash = if self.0.len() <= FEW {
            self.iter().enumerate().find_map(|(at, entry)| {
                self.0[..at].iter().find(|earlier| same_text(&earlier.key, &entry.key)).map(|earlier| (earlier, entry))
            })
        } else {
            let mut seen = FxHashMap::with_capacity_and_hasher(self.0.len(), FxBuildHasher);
            self.iter().find_map(|entry| seen.insert(caseless(&entry.key), entry).zip(Some(entry)))
        };
        let Some((earlier, entry)) = clash else { return Ok(()) };
        Err(error(format!("duplicate key `{}`", entry.key))
            .at(entry.key_span)
            .related(earlier.key_span, "first written here")
            .help("remove or rename one; GitHub ignores letter case in keys"))
    }
}
