//! Puts users' text into tables, Markdown and diffs so that it stays text.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use similar::TextDiff;
use unicode_width::UnicodeWidthStr;

use crate::diagnostic::printable;

pub const BOLD: Style = Style::new().bold();
pub const ADDED: Style = AnsiColor::Green.on_default();
pub const REMOVED: Style = AnsiColor::Red.on_default();
pub const NOTICE: Style = AnsiColor::Yellow.on_default();

pub fn styled(style: Style, text: &str) -> String {
    format!("{style}{}{style:#}", printable(text))
}

/// Aligned columns. `right` has the positions of those that hold numbers.
pub fn columns(rows: &[Vec<String>], right: &[usize], has_heading: bool) -> String {
    let rows: Vec<Vec<String>> = rows
        .iter()
        .map(|row| row.iter().map(|cell| printable(cell)).collect())
        .collect();
    let width = |column: usize| {
        rows.iter()
            .filter_map(|row| row.get(column))
            .map(|cell| cell.width())
            .max()
            .unwrap_or(0)
    };
    let widths: Vec<usize> = (0..rows.iter().map(Vec::len).max().unwrap_or(0))
        .map(width)
        .collect();
    let mut out = String::new();
    for (number, row) in rows.iter().enumerate() {
        let mut line = String::new();
        for (column, cell) in row.iter().enumerate() {
            let padding = " ".repeat(widths[column] - cell.width());
            let _ = if right.contains(&column) {
                write!(line, "{padding}{cell}  ")
            } else {
                write!(line, "{cell}{padding}  ")
            };
        }
        let style = if has_heading && number == 0 {
            BOLD
        } else {
            Style::new()
        };
        let _ = writeln!(out, "{style}{}{style:#}", line.trim_end());
    }
    out
}

/// Inline Markdown, safe in a table's cell too.
pub fn markdown(text: &str) -> String {
    let mut escaped = String::new();
    let text = printable(text);
    for (at, char) in text.char_indices() {
        let is_inside_word = text[..at].ends_with(char::is_alphanumeric)
            && text[at + char.len_utf8()..].starts_with(char::is_alphanumeric);
        match char {
            '_' if is_inside_word => {}
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '|' | '&' | '~' | '$' | '#' | '@' => {
                escaped.push('\\')
            }
            // As in `:smile:`.
            ':' if !text[at + 1..].starts_with(' ') => escaped.push('\\'),
            '-' | '+' | '>' if at == 0 => escaped.push('\\'),
            _ => {}
        }
        escaped.push(char);
    }
    escaped
}

/// A code block that nothing in it can close.
pub fn fenced(language: &str, text: &str) -> String {
    let longest_run = text
        .split(|char| char != '`')
        .map(str::len)
        .max()
        .unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!(
        "{fence}{language}\n{}\n{fence}\n",
        text.trim_end_matches('\n')
    )
}

pub struct Diff {
    /// Hunks with no file header.
    pub text: String,
    /// The first changed line of each hunk, in the old text.
    pub lines: Vec<usize>,
}

/// The lines of `old` and `new`, compared.
pub fn diff(old: &str, new: &str, context: usize) -> Diff {
    // Past this, a longer diff is better than a later one.
    const PATIENCE: std::time::Duration = std::time::Duration::from_millis(300);
    let compared = TextDiff::configure().timeout(PATIENCE).diff_lines(old, new);
    let first_change = |hunk: &Vec<similar::DiffOp>| {
        hunk.iter()
            .find(|op| op.tag() != similar::DiffTag::Equal)
            .map(|op| op.old_range().start + 1)
    };
    let last_line = old.lines().count().max(1);
    Diff {
        text: compared
            .unified_diff()
            .context_radius(context)
            .to_string()
            .replace(
                |char: char| char.is_control() && !matches!(char, '\n' | '\t'),
                "\u{fffd}",
            ),
        lines: compared
            .grouped_ops(context)
            .iter()
            .filter_map(first_change)
            .map(|line| line.min(last_line))
            .collect(),
    }
}

pub fn coloured_diff(text: &str, indent: &str) -> String {
    let mut out = String::new();
    for line in text.lines() {
        let style = match line.bytes().next() {
            Some(b'+') => ADDED,
            Some(b'-') => REMOVED,
            _ => Style::new(),
        };
        let _ = writeln!(out, "{indent}{style}{line}{style:#}");
    }
    out
}

pub fn dollars(price: f64) -> String {
    format!("{:.3}", price + 0.0)
}
