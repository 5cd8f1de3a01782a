//! Reads the data files: a line of column names, then one record a line, with `|` between its fields.

use serde::de::DeserializeOwned;

/// The files are part of the program, and `tests.rs` reads them all, so a bad record is a bug and panics.
pub fn records<Record: DeserializeOwned>(text: &str) -> Vec<Record> {
    let mut reader = csv::ReaderBuilder::new();
    reader
        .delimiter(b'|')
        .comment(Some(b'#'))
        .quoting(false)
        .trim(csv::Trim::All);
    let records = reader.from_reader(text.as_bytes()).into_deserialize();
    records
        .collect::<Result<_, _>>()
        .expect("a data file has a bad record")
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
