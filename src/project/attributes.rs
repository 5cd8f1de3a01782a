//! Marks generated workflows in `.gitattributes`, so that GitHub folds them away in a pull request.

use super::files::Files;
use crate::diagnostic::Outcome;
use crate::syntax::source::{Edit, Source};
use crate::workflow::header::from_top;

/// The path and new text of the repository's `.gitattributes`, unless it marks all these workflows already.
pub fn marking(files: &dyn Files, workflows: &[String]) -> Outcome<Option<(String, String)>> {
    let location = files.location();
    let path = "../".repeat(location.len()) + ".gitattributes";
    let source = files
        .source(&path)?
        .unwrap_or_else(|| Source::new(&path, String::new()));
    // A line of the user's own has the last word, even if it turns the mark off.
    let is_settled = |pattern: &String| {
        let mut lines = source
            .text
            .lines()
            .filter(|line| line.contains("linguist-generated"));
        lines.any(|line| {
            line.split_whitespace()
                .next()
                .is_some_and(|first| first.trim_start_matches('/') == &pattern[1..])
        })
    };
    let patterns = workflows
        .iter()
        .map(|workflow| pattern(&from_top(location, workflow)));
    let lines: String = patterns
        .filter(|pattern| !is_settled(pattern))
        .map(|pattern| pattern + " linguist-generated\n")
        .collect();
    let line_end = if source.text.is_empty() || source.text.ends_with('\n') {
        ""
    } else {
        "\n"
    };
    let text = source.edited(vec![Edit::insert(
        source.text.len(),
        format!("{line_end}{lines}"),
    )]);
    Ok((!lines.is_empty()).then_some((path, text)))
}

/// Matches that one file. See "Pattern format" in git's `gitignore` manual.
fn pattern(path: &str) -> String {
    let literal = |char: char| match char {
        '*' | '?' | '[' | '\\' => format!("\\{char}"),
        _ if char.is_whitespace() => "[[:space:]]".to_owned(),
        _ => char.to_string(),
    };
    format!("/{}", path.chars().map(literal).collect::<String>())
}
