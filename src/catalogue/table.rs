//! Reads the data files. They are aligned columns, because every run needs them and TOML would cost more than
//! the rest of a small run.

pub fn lines(text: &'static str) -> impl Iterator<Item = &'static str> {
    text.split('\n').filter(|line| !line.trim_ascii_end().is_empty() && !line.starts_with('#'))
}

/// A `-` stands for nothing, and reads as empty text.
pub fn cells<const COLUMNS: usize>(line: &'static str) -> [&'static str; COLUMNS] {
    debug_assert_eq!(line.split_ascii_whitespace().count(), COLUMNS, "{line}");
    let mut cells = line.split_ascii_whitespace();
    std::array::from_fn(|_| cells.next().filter(|cell| *cell != "-").unwrap_or_default())
}

pub fn rows<const COLUMNS: usize>(text: &'static str) -> impl Iterator<Item = [&'static str; COLUMNS]> {
    lines(text).map(cells)
}

/// A line's first cell.
pub fn key(line: &str) -> &str {
    &line[..line.bytes().position(|byte| byte == b' ').unwrap_or(line.len())]
}

/// Whether a comma-separated cell has the word, in any letter case.
pub fn lists(cell: &str, word: &str) -> bool {
    cell.as_bytes().split(|&byte| byte == b',').any(|own| own.eq_ignore_ascii_case(word.as_bytes()))
}
