//! Reads the data files. They are aligned columns, because every run needs them and TOML would cost more than
//! the rest of a small run.

/// The rows of a table. A `-` stands for nothing, and reads as empty text.
pub fn rows<const COLUMNS: usize>(text: &'static str) -> impl Iterator<Item = [&'static str; COLUMNS]> {
    text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).map(|line| {
        debug_assert_eq!(line.split_ascii_whitespace().count(), COLUMNS, "{line}");
        let mut cells = line.split_ascii_whitespace();
        std::array::from_fn(|_| cells.next().filter(|cell| *cell != "-").unwrap_or_default())
    })
}

/// Whether a comma-separated cell has the word, in any letter case.
pub fn lists(cell: &str, word: &str) -> bool {
    cell.as_bytes().split(|&byte| byte == b',').any(|own| own.eq_ignore_ascii_case(word.as_bytes()))
}
