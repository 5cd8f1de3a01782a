//! The template is the workflow's own text with each moved matrix replaced by a name.

use std::ops::Range;

use super::candidate::{Candidate, Form, Site};
use crate::syntax::source::{Edit, Source};
use crate::syntax::yaml;

pub fn write(candidate: &Candidate) -> String {
    let source = &candidate.source;
    let mut edits: Vec<Edit> = candidate
        .sites
        .iter()
        .filter(|site| site.moves())
        .map(|site| replacement(source, site))
        .collect();
    // An anchor inside a matrix leaves with it, so its aliases get the value itself.
    let is_removed = |offset: usize| edits.iter().any(|edit| edit.range.contains(&offset));
    let orphans =
        candidate.document.aliases.iter().filter(|alias| {
            is_removed(alias.target.span.start()) && !is_removed(alias.span.start())
        });
    let inlined: Vec<Edit> = orphans
        .map(|alias| Edit::replace(alias.span.range(), yaml::to_flow(&alias.target)))
        .collect();
    edits.extend(inlined);
    source.edited(edits)
}

fn column(source: &Source, offset: usize) -> usize {
    offset - source.line_start(offset)
}

fn is_in_flow(source: &Source, site: &Site) -> bool {
    let before = source.text[..site.matrix.key_span.start()].trim_end_matches(' ');
    !before.ends_with('\n') || source.text[site.strategy.span.range()].starts_with('{')
}

/// From the end of the `matrix` key to the end of its value, with the comments that are indented below it.
pub fn moved_range(source: &Source, site: &Site) -> Range<usize> {
    let (key, mut end) = (site.matrix.key_span, site.matrix.node.span.end());
    if !is_in_flow(source, site) {
        let is_block = source.line_end(key.end()) < site.matrix.node.span.start();
        let mut line_end = source.line_end(end);
        end = line_end;
        for line in source.text[line_end..]
            .split('\n')
            .skip(1)
            .take_while(|_| is_block)
        {
            line_end += 1 + line.len();
            match line.trim_start() {
                "" => {}
                text if text.starts_with('#')
                    && line.len() - text.len() > column(source, key.start()) =>
                {
                    end = line_end
                }
                _ => break,
            }
        }
    }
    key.end()..end
}

fn replacement(source: &Source, site: &Site) -> Edit {
    let separator = if is_in_flow(source, site) {
        ", ".to_owned()
    } else {
        format!(
            "\n{}",
            " ".repeat(column(source, site.matrix.key_span.start()))
        )
    };
    let mut text = format!(": {}", site.name);
    if matches!(site.form, Form::Compact(_)) {
        text += &format!("{separator}compact: true");
        // GitHub's default is on, and ours is off.
        if site.strategy.get("fail-fast").is_none() {
            text += &format!("{separator}fail-fast: true");
        }
    }
    Edit::replace(moved_range(source, site), text)
}
