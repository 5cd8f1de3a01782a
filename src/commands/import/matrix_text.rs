//! One native matrix as TOML that a person might have written, with its comments in their places.

use std::fmt::Write;

use super::candidate::{Candidate, Site};
use super::template_text::moved_range;
use crate::syntax::source::{Source, Span};
use crate::syntax::toml::write;
use crate::syntax::tree::{Entry, Node};

const LIST_WIDTH: usize = 100;
/// A table longer than this gets a line for each key.
const TABLE_WIDTH: usize = 140;

/// The comments that move with a matrix.
pub fn comments(candidate: &Candidate, site: &Site) -> Vec<Span> {
    let range = moved_range(&candidate.source, site);
    candidate
        .document
        .comments
        .iter()
        .copied()
        .filter(|comment| range.contains(&comment.start()))
        .collect()
}

/// TOML allows no control character in a comment but the tab.
pub fn comment_text(source: &Source, comment: Span) -> String {
    source.text[comment.range()].replace(|char: char| char.is_control() && char != '\t', " ")
}

struct Layout<'a> {
    source: &'a Source,
    /// Those of the current key that are still to be written, in order.
    comments: &'a [Span],
    out: String,
}

pub fn write(candidate: &Candidate, site: &Site, optional: &[String]) -> String {
    let (source, all_comments) = (&candidate.source, comments(candidate, site));
    let entries: Vec<&Entry> = site
        .matrix
        .node
        .as_map()
        .into_iter()
        .flat_map(|map| map.iter())
        .filter(|entry| entry.node.children().next().is_some())
        .collect();
    let is_axis = |entry: &Entry| !matches!(&*entry.key, "include" | "exclude");
    let is_long = |item: &Node| {
        let mut has_lines = false;
        item.each_leaf(&mut |leaf| {
            has_lines |= leaf
                .as_str()
                .is_some_and(|text| text.trim_end().contains('\n'))
        });
        has_lines || write::value(item).len() > TABLE_WIDTH
    };
    let wants_blocks = |entry: &Entry| {
        entry.node.children().all(|item| item.as_map().is_some())
            && entry.node.children().any(is_long)
    };
    // `[[tables]]` come last in TOML, and the order of the axes must not change.
    let has_blocks = |at: usize| {
        wants_blocks(entries[at])
            && (!is_axis(entries[at])
                || entries[at..]
                    .iter()
                    .all(|later| !is_axis(later) || wants_blocks(later)))
    };
    let only_axes =
        optional.is_empty() && (0..entries.len()).all(|at| is_axis(entries[at]) || has_blocks(at));

    let (mut pairs, mut blocks) = (String::new(), String::new());
    let mut rest = &all_comments[..];
    for (at, entry) in entries.iter().enumerate() {
        let end = entries
            .get(at + 1)
            .map_or(usize::MAX, |next| own_comments_end(source, entry, next));
        let (current, later) = rest.split_at(rest.partition_point(|comment| comment.start() < end));
        let mut layout = Layout {
            source,
            comments: current,
            out: String::new(),
        };
        let key = format!(
            "{}{}",
            if is_axis(entry) { "axes." } else { "" },
            write::key(&entry.key)
        );
        if has_blocks(at) {
            layout.blocks(&format!("[[matrix.{}.{key}]]", site.name), entry);
        } else {
            layout.list(
                if only_axes {
                    key.trim_start_matches("axes.")
                } else {
                    &key
                },
                entry,
            );
        }
        *(if has_blocks(at) {
            &mut blocks
        } else {
            &mut pairs
        }) += &layout.out;
        rest = later;
    }
    if !optional.is_empty() {
        pairs += &format!(
            "optional = {}\n",
            write::value(&crate::syntax::tree::Value::list(optional.iter().cloned()))
        );
    }
    match (pairs.is_empty(), only_axes) {
        (true, _) => blocks.trim_start().to_owned(),
        (false, true) => format!("[matrix.{}.axes]\n{pairs}{blocks}", site.name),
        (false, false) => format!("[matrix.{}]\n{pairs}{blocks}", site.name),
    }
}

/// A comment between two keys belongs to the first while it is on that one's line or indented below it.
fn own_comments_end(source: &Source, entry: &Entry, next: &Entry) -> usize {
    let mut end = source.line_end(entry.node.span.end());
    let indent = next.key_span.start() - source.line_start(next.key_span.start());
    for line in source
        .text
        .get(end..source.line_start(next.key_span.start()))
        .unwrap_or_default()
        .split('\n')
        .skip(1)
    {
        if !line.trim().is_empty() && line.len() - line.trim_start().len() <= indent {
            break;
        }
        end += 1 + line.len();
    }
    end.min(next.key_span.start())
}

impl Layout<'_> {
    fn comments_before(&mut self, offset: usize, indent: &str) {
        while let Some((&comment, later)) = self
            .comments
            .split_first()
            .filter(|(first, _)| first.start() < offset)
        {
            let _ = writeln!(self.out, "{indent}{}", comment_text(self.source, comment));
            self.comments = later;
        }
    }

    /// Ends the line, with the comment that follows the node on its own line.
    fn line(&mut self, text: &str, node: &Node) {
        self.out.push_str(text);
        let is_trailing = |comment: &Span| {
            self.source
                .text
                .get(node.span.end()..comment.start())
                .is_some_and(|gap| gap.trim_matches([' ', '\t', ',', ']']).is_empty())
        };
        if let Some((&comment, later)) = self
            .comments
            .split_first()
            .filter(|(first, _)| is_trailing(first))
        {
            let _ = write!(self.out, " {}", comment_text(self.source, comment));
            self.comments = later;
        }
        self.out.push('\n');
    }

    fn list(&mut self, key: &str, entry: &Entry) {
        self.comments_before(entry.key_span.start(), "");
        let one_line = format!("{key} = {}", write::value(&entry.node));
        let is_flow = self.source.text[entry.node.span.range()].starts_with('[');
        let has_inner_comments = self
            .comments
            .iter()
            .any(|comment| !is_flow || comment.start() < entry.node.span.end());
        let has_tables = entry
            .node
            .children()
            .filter(|item| item.as_map().is_some())
            .count()
            > 1;
        if one_line.len() <= LIST_WIDTH && !has_inner_comments && !has_tables {
            self.line(&one_line, &entry.node);
            return self.comments_before(usize::MAX, "");
        }
        let _ = writeln!(self.out, "{key} = [");
        for item in entry.node.children() {
            self.comments_before(item.span.end(), "  ");
            self.line(&format!("  {},", write::value(item)), item);
        }
        self.comments_before(usize::MAX, "  ");
        self.out.push_str("]\n");
    }

    fn blocks(&mut self, header: &str, entry: &Entry) {
        for item in entry.node.children() {
            self.out.push('\n');
            self.comments_before(item.span.start(), "");
            let _ = writeln!(self.out, "{header}");
            for pair in item.as_map().into_iter().flat_map(|map| map.iter()) {
                self.comments_before(pair.node.span.end(), "");
                self.line(&write::pair(pair), &pair.node);
            }
        }
        self.comments_before(usize::MAX, "");
    }
}
