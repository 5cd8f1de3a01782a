//! `# matrixgen: allow NAME`, which turns a rule off for one line and those indented under it.

use crate::syntax::source::{Edit, Source, Sources, Span};

const SEPARATORS: [char; 4] = [' ', '\t', ',', ':'];

/// Whether any comment is addressed to matrixgen. Few files have one, and looking above a line takes far longer.
pub fn may_allow(source: &Source) -> bool {
    let is_ours = |comment: &str| {
        let start = comment
            .trim_start_matches(SEPARATORS)
            .get(.."matrixgen".len());
        start.is_some_and(|word| word.eq_ignore_ascii_case("matrixgen"))
    };
    source.text.split('#').skip(1).any(is_ours)
}

/// Whether the comment is on the line where the span starts, on a line that this one is indented under, or among the
/// comments right above either.
pub fn is_allowed(rule: &str, span: Span, sources: &Sources) -> bool {
    let Some(source) = sources.get(span.file()) else {
        return false;
    };
    let (mut depth, mut is_above_owner) = (usize::MAX, false);
    for line in source.text[..source.line_end(span.start())].lines().rev() {
        let code = line.trim_start();
        if !code.starts_with('#') {
            // A list's items may stand at the indent of their key.
            let line_depth = 2 * (line.len() - code.len()) + usize::from(code.starts_with("- "));
            is_above_owner = !code.is_empty() && line_depth < depth;
            depth = if is_above_owner { line_depth } else { depth };
        }
        if is_above_owner && names(line, rule) {
            return true;
        }
        if depth == 0 && !is_above_owner {
            break;
        }
    }
    false
}

/// After the names a comment may go on with a reason.
fn names(line: &str, rule: &str) -> bool {
    line.split('#').skip(1).any(|comment| {
        let mut words = comment.split(SEPARATORS).filter(|word| !word.is_empty());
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
