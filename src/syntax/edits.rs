//! Small edits to TOML and YAML that leave comments and layout as they are.

use std::ops::Range;

use super::source::{Edit, Source};
use super::tree::Node;

/// From a node's start to the end of its last value. A `[[table]]`'s own span is only its header.
pub fn extent(node: &Node) -> Range<usize> {
    let ends = node.children().map(|child| extent(child).end);
    node.span.start()..ends.fold(node.span.end(), usize::max)
}

/// Removes a list's item with its comma or dash, and its line if nothing else is on it.
pub fn remove_item(source: &Source, item: &Node) -> Edit {
    let Range { mut start, mut end } = extent(item);
    let before = &source.text[source.line_start(start)..start];
    let after = &source.text[end..source.line_end(end)];
    let after_comma = after.trim_start().strip_prefix(',');
    end += after.len() - after_comma.unwrap_or(after).trim_start().len();
    match before.trim() {
        "" | "-" if end == source.line_end(end) => {
            (start, end) = (start - before.len(), source.text.len().min(end + 1))
        }
        "-" => start -= before.trim_start().len(),
        text if text.ends_with(',') && after_comma.is_none() => {
            start -= before.len() - before.trim_end().len() + 1
        }
        _ => {}
    }
    Edit::replace(start..end, "")
}

/// Adds to a TOML array that is written with brackets.
pub fn append_item(source: &Source, list: &Node, item: &str) -> Edit {
    let Some(last) = list.children().last() else {
        return Edit::insert(list.span.start() + 1, item);
    };
    let indent = &source.text[source.line_start(last.span.start())..last.span.start()];
    let ends_with_comma = source.text[last.span.end()..].starts_with(',');
    if indent.trim().is_empty()
        && ends_with_comma
        && source.line_end(last.span.end()) < list.span.end()
    {
        return Edit::insert(
            source.line_end(last.span.end()),
            format!("\n{indent}{item},"),
        );
    }
    Edit::insert(last.span.end(), format!(", {item}"))
}

/// Adds a key to a TOML table, inline or not, after the given value.
pub fn insert_pair(source: &Source, table: &Node, after: &Node, pair: &str) -> Edit {
    if source.text[table.span.range()].starts_with('{') {
        Edit::insert(after.span.end(), format!(", {pair}"))
    } else {
        Edit::insert(source.line_end(after.span.end()), format!("\n{pair}"))
    }
}

/// Adds a block at the end, after a blank line.
pub fn append_block(source: &Source, block: &str) -> Edit {
    let newlines = source.text.len() - source.text.trim_end_matches('\n').len();
    let gap = if source.text.is_empty() {
        0
    } else {
        2_usize.saturating_sub(newlines)
    };
    Edit::insert(source.text.len(), "\n".repeat(gap) + block)
}
