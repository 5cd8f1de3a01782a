//! `# matrixgen: allow NAME`, which turns a rule off for one line and those indented under it.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::syntax::source::{Edit, FileId, Source, Sources, Span};

const SEPARATORS: [char; 5] = [' ', '\t', '\n', ',', ':'];

/// The comments of each file, which is searched when it is first asked about.
pub struct Comments<'a> {
    sources: &'a Sources,
    by_file: FxHashMap<FileId, Vec<Comment<'a>>>,
}

struct Comment<'a> {
    /// What follows `allow`. After the names it may go on with a reason.
    words: Vec<&'a str>,
    /// The line that it is on or right above, and those indented under that.
    covers: Range<usize>,
}

impl<'a> Comments<'a> {
    pub fn new(sources: &'a Sources) -> Self {
        Self {
            sources,
            by_file: FxHashMap::default(),
        }
    }

    pub fn allow(&mut self, rule: &str, span: Span) -> bool {
        let Some(source) = self.sources.get(span.file()) else {
            return false;
        };
        let comments = self
            .by_file
            .entry(span.file())
            .or_insert_with(|| comments_in(&source.text));
        comments.iter().any(|comment| {
            comment.covers.contains(&span.start())
                && comment
                    .words
                    .iter()
                    .any(|word| word.eq_ignore_ascii_case(rule))
        })
    }
}

fn comments_in(text: &str) -> Vec<Comment<'_>> {
    let mut comments: Vec<Comment> = Vec::new();
    if text
        .split('#')
        .skip(1)
        .all(|comment| allowed_words(comment).is_none())
    {
        return comments;
    }
    // The comments whose lines have not ended yet, each with the depth of its own.
    let mut open: Vec<(usize, usize)> = Vec::new();
    let (mut waiting, mut start) = (Vec::new(), 0);
    for line in text.split('\n') {
        waiting.extend(line.split('#').skip(1).filter_map(allowed_words).flatten());
        let code = line.trim_start();
        if code.is_empty() {
            waiting.clear();
        } else if !code.starts_with('#') {
            // A list's items may stand at the indent of their key.
            let depth = 2 * (line.len() - code.len()) + usize::from(code.starts_with("- "));
            while let Some((position, _)) = open.pop_if(|(_, own_depth)| depth <= *own_depth) {
                comments[position].covers.end = start;
            }
            if !waiting.is_empty() {
                open.push((comments.len(), depth));
                comments.push(Comment {
                    words: std::mem::take(&mut waiting),
                    covers: start..usize::MAX,
                });
            }
        }
        start += line.len() + 1;
    }
    comments
}

/// `None` unless the text after a `#` starts with `matrixgen: allow`.
fn allowed_words(comment: &str) -> Option<impl Iterator<Item = &str>> {
    let mut words = comment.split(SEPARATORS).filter(|word| !word.is_empty());
    let mut goes_on_with = |wanted: &str| {
        words
            .next()
            .is_some_and(|word| word.eq_ignore_ascii_case(wanted))
    };
    (goes_on_with("matrixgen") && goes_on_with("allow")).then_some(words)
}

/// Puts the comment above the line where the span starts.
pub fn allowing(rule: &str, span: Span, source: &Source) -> Edit {
    let start = source.line_start(span.start());
    let line = &source.text[start..];
    let indent = &line[..line.len() - line.trim_start_matches(' ').len()];
    Edit::insert(start, format!("{indent}# matrixgen: allow {rule}\n"))
}
