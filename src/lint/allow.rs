//! `# matrixgen: allow NAME`, which turns a rule off for one line.

use crate::syntax::source::{Edit, Source, Sources, Span};

/// Whether the comment is on the line where the span starts, or among the comments right above it.
pub fn is_allowed(rule: &str, span: Span, sources: &Sources) -> bool {
    let Some(source) = sources.get(span.file()) else {
        return false;
    };
    let start = source.line_start(span.start());
    let line = &source.text[start..source.line_end(span.start())];
    let above = source.text[..start]
        .lines()
        .rev()
        .take_while(|line| line.trim_start().starts_with('#'));
    above.chain([line]).any(|line| names(line, rule))
}

/// After the names a comment may go on with a reason.
fn names(line: &str, rule: &str) -> bool {
    line.split('#').skip(1).any(|comment| {
        let mut words = comment
            .split([' ', '\t', ',', ':'])
            .filter(|word| !word.is_empty());
        let mut goes_on_with = |wanted: &str| {
            words
                .next()
                .is_some_and(|word| word.eq_ignore_ascii_case(wanted))
        };
        goes_on_with("matrixgen")
            && goes_on_with("allow")
            && words.any(|word| word.eq_ignore_ascii_case(rule))
    })
}

/// Puts the comment above the line where the span starts.
pub fn allowing(rule: &str, span: Span, source: &Source) -> Edit {
    let start = source.line_start(span.start());
    let line = &source.text[start..];
    let indent = &line[..line.len() - line.trim_start_matches(' ').len()];
    Edit::insert(start, format!("{indent}# matrixgen: allow {rule}\n"))
}
