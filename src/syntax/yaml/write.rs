//! Lays a tree out as a person would: block maps, short lists on one line, scripts as literal blocks.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::scalar::{Quoter, fits_literal_block, plain_value};
use crate::syntax::source::Sources;
use crate::syntax::tree::{Entry, Map, Node, Value};

const FLOW_WIDTH: usize = 80;

/// A name under which a value is written once.
pub struct Anchor {
    name: String,
    is_written: bool,
}

impl Anchor {
    pub fn new(name: String) -> Self {
        Self {
            name,
            is_written: false,
        }
    }

    /// Writes `&NAME` the first time and `*NAME` later. Says whether the value must follow.
    fn write(&mut self, out: &mut String) -> bool {
        let is_first = !std::mem::replace(&mut self.is_written, true);
        out.push(if is_first { '&' } else { '*' });
        out.push_str(&self.name);
        is_first
    }
}

pub struct Writer<'a> {
    pub out: String,
    /// Supplies the comments and number spellings that are kept.
    sources: &'a Sources,
    quoter: Quoter,
    /// While they apply: the anchors for texts under a key `run`.
    scripts: FxHashMap<Rc<str>, Anchor>,
    /// While set, a map in a list takes one line.
    writes_rows: bool,
}

/// A value by itself, for showing to people.
pub fn to_text(value: &Value) -> String {
    let sources = Sources::default();
    let mut writer = Writer::new(&sources, String::new());
    match value {
        Value::Map(map) => map.iter().for_each(|entry| writer.entry(entry, 0)),
        Value::List(items) => writer.items(items, 0),
        scalar => writer.out = format!("{}\n", scalar.to_text().trim_end_matches('\n')),
    }
    writer.out
}

/// A value on one line, valid wherever YAML takes a value.
pub fn to_flow(node: &Node) -> String {
    let sources = Sources::default();
    let mut writer = Writer::new(&sources, String::new());
    writer.inline(node, true);
    writer.out
}

impl<'a> Writer<'a> {
    pub fn new(sources: &'a Sources, out: String) -> Self {
        Self {
            out,
            sources,
            quoter: Quoter::default(),
            scripts: FxHashMap::default(),
            writes_rows: false,
        }
    }

    pub fn entry(&mut self, entry: &Entry, indent: usize) {
        self.indent(indent);
        self.entry_in_place(entry, indent);
    }

    /// The same, with each map in a list on one line.
    pub fn entry_with_rows(&mut self, entry: &Entry, indent: usize) {
        self.writes_rows = true;
        self.entry(entry, indent);
        self.writes_rows = false;
    }

    /// A list's item that has an anchor, or whose scripts may.
    pub fn shared_item(
        &mut self,
        item: &Node,
        indent: usize,
        anchor: Option<&mut Anchor>,
        scripts: &mut FxHashMap<Rc<str>, Anchor>,
    ) {
        std::mem::swap(&mut self.scripts, scripts);
        if let Some((anchor, map)) = anchor.zip(item.as_map()) {
            self.indent(indent);
            self.out.push_str("- ");
            let is_first = anchor.write(&mut self.out);
            self.out.push('\n');
            map.iter()
                .filter(|_| is_first)
                .for_each(|entry| self.entry(entry, indent + 2));
        } else {
            self.items(std::slice::from_ref(item), indent);
        }
        std::mem::swap(&mut self.scripts, scripts);
    }

    /// A blank line, unless it would become part of a block that keeps its final newlines.
    pub fn separate(&mut self) {
        if !self.out.ends_with("\n\n") {
            self.out.push('\n');
        }
    }

    fn indent(&mut self, width: usize) {
        const SPACES: &str = "                ";
        self.out.push_str(&SPACES[..width % SPACES.len()]);
        (0..width / SPACES.len()).for_each(|_| self.out.push_str(SPACES));
    }

    /// A key whose value follows on lines of its own.
    pub fn heading(&mut self, key: &str, indent: usize) {
        self.indent(indent);
        self.quoter.write(&mut self.out, key, false);
        self.out.push_str(":\n");
    }

    fn map_in_place(&mut self, map: &Map, indent: usize) {
        self.entry_in_place(&map.0[0], indent);
        map.0[1..]
            .iter()
            .for_each(|entry| self.entry(entry, indent));
    }

    fn entry_in_place(&mut self, Entry { key, node, .. }: &Entry, indent: usize) {
        match &**key {
            "on" if indent == 0 => self.out.push_str(key),
            _ => self.quoter.write(&mut self.out, key, false),
        }
        self.out.push(':');
        match &node.value {
            Value::Null => self.out.push('\n'),
            Value::Map(map) if !map.0.is_empty() => {
                self.out.push('\n');
                self.indent(indent + 2);
                self.map_in_place(map, indent + 2);
            }
            Value::List(items) if !fits_one_line(items) => {
                self.out.push('\n');
                self.items(items, indent + 2);
            }
            _ => {
                self.out.push(' ');
                self.leaf(node, indent, key);
            }
        }
    }

    pub fn items(&mut self, items: &[Node], indent: usize) {
        for item in items {
            self.indent(indent);
            match &item.value {
                Value::Map(map) if !map.0.is_empty() && !self.writes_rows => {
                    self.out.push_str("- ");
                    self.map_in_place(map, indent + 2);
                }
                Value::List(inner) if !fits_one_line(inner) => {
                    self.out.push_str("-\n");
                    self.items(inner, indent + 2);
                }
                _ => {
                    self.out.push_str("- ");
                    self.leaf(item, indent, "");
                }
            }
        }
    }

    fn leaf(&mut self, node: &Node, indent: usize, key: &str) {
        if let Some(anchor) = node
            .as_str()
            .filter(|_| key == "run")
            .and_then(|script| self.scripts.get_mut(script))
        {
            if !anchor.write(&mut self.out) {
                return self.out.push('\n');
            }
            self.out.push(' ');
        }
        if let Some(text) = node
            .as_str()
            .filter(|text| text.as_bytes().contains(&b'\n') && fits_literal_block(text))
        {
            return self.literal_block(text, indent + 2);
        }
        self.inline(node, false);
        // Bots keep an action's version in its comment, and zizmor reads its exemptions from comments.
        let comment = self
            .sources
            .get(node.span.file())
            .and_then(|source| source.comment_after(node.span.end()));
        if let Some(comment) =
            comment.filter(|comment| key == "uses" || comment.contains("zizmor:"))
        {
            self.out.push(' ');
            self.out.extend(
                comment
                    .chars()
                    .filter(|char| !char.is_control() && !matches!(char, '\u{2028}' | '\u{2029}')),
            );
        }
        self.out.push('\n');
    }

    fn literal_block(&mut self, text: &str, indent: usize) {
        self.out.push('|');
        if text.trim_start_matches('\n').starts_with([' ', '\t']) {
            self.out.push('2');
        }
        let body = text.strip_suffix('\n');
        self.out.push_str(body.map_or(
            "-\n",
            |body| if body.ends_with('\n') { "+\n" } else { "\n" },
        ));
        for line in body.unwrap_or(text).split('\n') {
            if !line.is_empty() {
                self.indent(indent);
                self.out.push_str(line);
            }
            self.out.push('\n');
        }
    }

    fn inline(&mut self, node: &Node, in_flow: bool) {
        match &node.value {
            Value::Null => self.out.push_str("null"),
            Value::Bool(_) => self.out.push_str(&node.to_text()),
            Value::Number(number) => match self.sources.text_at(node.span) {
                Some(spelling) if plain_value(spelling) == node.value => {
                    self.out.push_str(spelling)
                }
                _ if number.is_finite() => self.out.push_str(&number.to_string()),
                _ => self
                    .out
                    .push_str(serde_yaml::to_string(number).unwrap_or_default().trim_end()),
            },
            Value::Text(text) => self.quoter.write(&mut self.out, text, in_flow),
            Value::List(items) => {
                self.out.push('[');
                for (position, item) in items.iter().enumerate() {
                    self.out.push_str(if position == 0 { "" } else { ", " });
                    self.inline(item, true);
                }
                self.out.push(']');
            }
            Value::Map(map) => {
                self.out.push('{');
                for (position, entry) in map.iter().enumerate() {
                    self.out.push_str(if position == 0 { "" } else { ", " });
                    self.quoter.write(&mut self.out, &entry.key, true);
                    self.out.push_str(": ");
                    self.inline(&entry.node, true);
                }
                self.out.push('}');
            }
        }
    }
}

fn fits_one_line(items: &[Node]) -> bool {
    let width = |item: &Node| match &item.value {
        Value::Text(text) if text.contains([' ', '\n', ':']) => None,
        Value::List(_) | Value::Map(_) => None,
        scalar => Some(scalar.to_text().len() + 2),
    };
    items
        .iter()
        .map(width)
        .sum::<Option<usize>>()
        .is_some_and(|width| width <= FLOW_WIDTH)
}
