//! Reads the data files: a line of column names, then one record a line, with `|` between its fields.

use serde::de::DeserializeOwned;

/// The files are part of the program, and `tests.rs` reads them all, so a bad record is a bug and panics.
pub fn records<Record: DeserializeOwned>(text: &str) -> Vec<Record> {
    let mut rows = text
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .map(|line| {
            line.split('|')
                .map(str::trim_ascii)
                .collect::<csv::StringRecord>()
        });
    let heading = rows.next().unwrap_or_default();
    rows.map(|row| {
        assert_eq!(row.len(), heading.len(), "{row:?}");
        row.deserialize(Some(&heading))
            .expect("a data file has a bad record")
    })
    .collect()
}

/// Whether a comma-separated field has the word, in any letter case.
pub fn lists(field: &str, word: &str) -> bool {
    field
        .split(',')
        .any(|listed| listed.eq_ignore_ascii_case(word))
}

/// The same, where an entry may have one `*` that stands for anything.
pub fn fits(field: &str, word: &str) -> bool {
    field
        .split(',')
        .any(|pattern| match pattern.split_once('*') {
            Some((start, end)) => word
                .strip_prefix(start)
                .is_some_and(|rest| rest.ends_with(end)),
            None => pattern.eq_ignore_ascii_case(word),
        })
}

/// The same as `lists`, where an empty field stands for everything.
pub fn allows(field: &str, word: &str) -> bool {
    field.is_empty() || lists(field, word)
}
