//! Builds the tree from parser events. Only this file knows the parser.

use std::rc::Rc;

use granit_parser::{Event, Parser, StructureStyle, Tag};
use rustc_hash::{FxHashMap, FxHashSet};

use super::scalar::plain_value;
use crate::diagnostic::{Outcome, error, syntax_error};
use crate::limits::{self, github};
use crate::syntax::source::{FileId, Span};
use crate::syntax::tree::{Entry, Map, Node, Value};

pub struct Document {
    pub root: Node,
    pub comments: Vec<Span>,
    pub aliases: Vec<Alias>,
}

pub struct Alias {
    pub span: Span,
    pub target: Node,
}

/// What a node amounts to once its aliases are expanded. The tree shares them, so counting costs nothing.
#[derive(Clone, Copy, Default)]
struct Extent {
    nodes: usize,
    bytes: usize,
    depth: usize,
}

struct OpenCollection {
    start: usize,
    is_flow: bool,
    anchor: usize,
    /// Where its own begin among the children of all the open collections.
    first_child: usize,
    extent: Extent,
}

/// The unquoted text so far. A workflow repeats its keys and most values, which then share their memory.
#[derive(Default)]
struct Words(FxHashSet<Rc<str>>);

impl Words {
    fn value(&mut self, text: &str) -> Value {
        if let Some(known) = self.0.get(text) {
            return Value::Text(known.clone());
        }
        let value = plain_value(text);
        if let Value::Text(word) = &value {
            self.0.insert(word.clone());
        }
        value
    }
}

pub fn read(text: &str, file: FileId) -> Outcome<Node> {
    build(text, file, false).map(|document| document.root)
}

/// With where its comments are, which takes longer.
pub fn read_document(text: &str, file: FileId) -> Outcome<Document> {
    build(text, file, true)
}

fn build(text: &str, file: FileId, emit_comments: bool) -> Outcome<Document> {
    // A long job may be commented out, and the file's size is limit enough.
    let options = granit_parser::options! { emit_comments: emit_comments, max_buffered_comment_events: usize::MAX };
    let mut document = Document {
        root: Node::at(Value::Null, Span::new(file, 0..0)),
        comments: vec![],
        aliases: vec![],
    };
    let mut open: Vec<OpenCollection> = Vec::new();
    let mut children: Vec<Node> = Vec::new();
    let mut anchors: FxHashMap<usize, (Node, Extent)> = FxHashMap::default();
    let mut words = Words::default();
    let mut has_root = false;
    for event in Parser::new_from_str_with_options(text, options) {
        let (event, position) = event.map_err(|fault| {
            let at = text.floor_char_boundary(fault.marker().byte_offset().unwrap_or(0));
            syntax_error("YAML", &fault.info(), text, Span::new(file, at..at))
        })?;
        let range = position.byte_range().unwrap_or(0..0);
        let written = text.get(range.clone()).unwrap_or_default();
        let span = Span::new(
            file,
            range.start..range.start + written.trim_end_matches([' ', '\t', '\n']).len(),
        );
        let (node, extent, anchor) = match event {
            Event::Comment { .. } => {
                document.comments.push(span);
                continue;
            }
            Event::DocumentStart { .. } if has_root => {
                return Err(error("a workflow file holds one YAML document")
                    .at(span)
                    .help("remove this separator"));
            }
            Event::SequenceStart {
                style, anchor_id, ..
            }
            | Event::MappingStart {
                style, anchor_id, ..
            } => {
                let is_flow = style == StructureStyle::Flow;
                let extent = Extent {
                    nodes: 1,
                    bytes: 0,
                    depth: 1,
                };
                open.push(OpenCollection {
                    start: range.start,
                    is_flow,
                    anchor: anchor_id,
                    first_child: children.len(),
                    extent,
                });
                check_extent(
                    Extent {
                        depth: open.len(),
                        ..extent
                    },
                    span,
                )?;
                continue;
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                let Some(done) = open.pop() else { continue };
                let last_child = children[done.first_child..]
                    .iter()
                    .map(|child| child.span.end())
                    .max()
                    .unwrap_or(done.start);
                let is_bracket = done.is_flow && written.starts_with([']', '}']);
                let end = if is_bracket {
                    range.start + 1
                } else {
                    last_child.max(done.start)
                };
                let is_map = matches!(event, Event::MappingEnd { .. });
                let own = children.drain(done.first_child..);
                let value = if is_map {
                    mapping(own)?.into()
                } else {
                    Value::List(own.collect())
                };
                (
                    Node::at(value, Span::new(file, done.start..end)),
                    done.extent,
                    done.anchor,
                )
            }
            Event::Scalar {
                value,
                style,
                anchor_id,
                tag,
                ..
            } => {
                let text = if style.is_omitted() { "" } else { &value };
                let tagged = position
                    .tag_start()
                    .and_then(|marker| marker.byte_offset())
                    .unwrap_or(range.start)..range.end;
                let typed = scalar(text, style.is_plain(), tag.as_deref(), &mut words)
                    .map_err(|fault| fault.at(Span::new(file, tagged)))?;
                (
                    Node::at(typed, span),
                    Extent {
                        nodes: 1,
                        bytes: text.len(),
                        depth: 0,
                    },
                    anchor_id,
                )
            }
            Event::Alias { anchor_id, .. } => {
                let (target, extent) = anchors.get(&anchor_id).ok_or_else(|| {
                    error("this alias refers to the value that contains it").at(span)
                })?;
                document.aliases.push(Alias {
                    span,
                    target: target.clone(),
                });
                // An action's version, and the comment that goes with it, are where the anchor is.
                let key = open
                    .last()
                    .and_then(|parent| children[parent.first_child..].last()?.as_str());
                (
                    Node::at(
                        target.value.clone(),
                        if key == Some("uses") {
                            target.span
                        } else {
                            span
                        },
                    ),
                    *extent,
                    0,
                )
            }
            _ => continue,
        };
        if anchor != 0 {
            anchors.insert(anchor, (node.clone(), extent));
        }
        let Some(parent) = open.last_mut() else {
            (document.root, has_root) = (node, true);
            continue;
        };
        parent.extent.nodes += extent.nodes;
        parent.extent.bytes += extent.bytes;
        parent.extent.depth = parent.extent.depth.max(extent.depth + 1);
        check_extent(parent.extent, span)?;
        children.push(node);
    }
    Ok(document)
}

fn check_extent(extent: Extent, span: Span) -> Outcome<()> {
    if extent.depth > github::YAML_DEPTH {
        return Err(error(format!(
            "YAML is nested more than {} levels deep",
            github::YAML_DEPTH
        ))
        .at(span));
    }
    if extent.nodes > limits::EXPANDED_NODES || extent.bytes > limits::EXPANDED_BYTES {
        let limit = format!(
            "{} values or {} bytes",
            limits::EXPANDED_NODES,
            limits::EXPANDED_BYTES
        );
        return Err(error(format!(
            "with its aliases expanded, this file passes the limit of {limit}"
        ))
        .at(span));
    }
    Ok(())
}

fn scalar(text: &str, is_plain: bool, tag: Option<&Tag>, words: &mut Words) -> Outcome<Value> {
    let Some(tag) = tag else {
        return Ok(if is_plain {
            words.value(text)
        } else {
            text.into()
        });
    };
    match (tag.core_suffix(), plain_value(text)) {
        (Some("str"), _) => Ok(text.into()),
        (Some("null"), value @ Value::Null)
        | (Some("bool"), value @ Value::Bool(_))
        | (Some("int" | "float"), value @ Value::Number(_)) => Ok(value),
        _ => Err(error(format!(
            "GitHub cannot read this value with the tag `{tag}`"
        ))
        .help(
            "a value that starts with `!` needs quotes, or `${{ }}` around it if it is a condition",
        )),
    }
}

fn mapping(mut children: impl ExactSizeIterator<Item = Node>) -> Outcome<Map> {
    let mut entries = Vec::with_capacity(children.len() / 2);

    while let Some((key, node)) = children.next().zip(children.next()) {
        let text = match key.value {
            Value::Text(text) if &*text == "<<" => {
                return Err(error("GitHub does not support merge keys")
                    .at(key.span)
                    .help("write the keys out, or make the whole value an alias"));
            }
            Value::Text(text) => text,
            Value::List(_) | Value::Map(_) => {
                return Err(key
                    .mismatch("a key", "text")
                    .help("an expression starts with `$`: `${{ ... }}`"));
            }
            scalar => scalar.to_text().into(),
        };
        entries.push(Entry {
            key: text,
            key_span: key.span,
            node,
        });
    }
    let map = Map(entries);
    map.check_unique_keys()?;
    Ok(map)
}
