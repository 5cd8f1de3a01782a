//! Reads the data files: a line of column names, then one record a line, with `|` between its fields.

use std::sync::OnceLock;

use serde::de::value::{BorrowedStrDeserializer, Error, MapDeserializer};
use serde::de::{Error as _, IntoDeserializer, Visitor};
use serde::{Deserialize, Deserializer, forward_to_deserialize_any};

/// One data file. A record is read when it is first asked for, since most runs need only a few.
///
/// The files are part of the program, and `tests.rs` reads them all, so a bad record is a bug and panics.
pub struct Table<Record> {
    text: &'static str,
    lines: OnceLock<Lines<Record>>,
}

struct Lines<Record> {
    heading: Vec<Field>,
    rows: Vec<Row<Record>>,
}

struct Row<Record> {
    /// Its first field.
    key: &'static str,
    line: &'static str,
    record: OnceLock<Box<Record>>,
}

impl<Record: Deserialize<'static>> Table<Record> {
    pub const fn new(text: &'static str) -> Self {
        Self {
            text,
            lines: OnceLock::new(),
        }
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Record> + Clone {
        let Lines { heading, rows } = self.lines();
        rows.iter().map(|row| row.record(heading))
    }

    /// Those whose first field passes the test. The others are not read.
    pub fn with_key(&self, test: impl Fn(&str) -> bool) -> impl Iterator<Item = &Record> {
        let Lines { heading, rows } = self.lines();
        rows.iter()
            .filter(move |row| test(row.key))
            .map(|row| row.record(heading))
    }

    /// The first field of each record.
    pub fn keys(&self) -> impl ExactSizeIterator<Item = &'static str> {
        self.lines().rows.iter().map(|row| row.key)
    }

    pub fn at(&self, position: usize) -> &Record {
        let Lines { heading, rows } = self.lines();
        rows[position].record(heading)
    }

    fn lines(&self) -> &Lines<Record> {
        self.lines.get_or_init(|| {
            let mut lines = self
                .text
                .lines()
                .filter(|line| !line.is_empty() && !line.starts_with('#'));
            let heading = fields(lines.next().unwrap_or_default()).collect();
            let row = |line: &'static str| Row {
                key: fields(line).next().map_or("", |field| field.0),
                line,
                record: OnceLock::new(),
            };
            Lines {
                heading,
                rows: lines.map(row).collect(),
            }
        })
    }
}

impl<Record: Deserialize<'static>> Row<Record> {
    fn record(&self, heading: &[Field]) -> &Record {
        self.record.get_or_init(|| {
            let mut values = fields(self.line);
            let mut next = || values.next().expect("a record lacks a field");
            let named = MapDeserializer::new(heading.iter().map(|&name| (name, next())));
            let record = Box::deserialize(named).expect("a data file has a bad record");
            assert!(values.next().is_none(), "too many fields: {}", self.line);
            record
        })
    }
}

fn fields(line: &'static str) -> impl Iterator<Item = Field> {
    parts(line, b'|').map(|field| Field(field.trim_ascii()))
}

/// Text, which becomes whatever type the record has for it. Where that is optional, empty text is `None`.
#[derive(Clone, Copy)]
struct Field(&'static str);

impl Field {
    fn parsed<T: std::str::FromStr>(self) -> Result<T, Error> {
        self.0.parse().map_err(|_| Error::custom(self.0))
    }
}

impl IntoDeserializer<'static> for Field {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl Deserializer<'static> for Field {
    type Error = Error;

    fn deserialize_any<V: Visitor<'static>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_borrowed_str(self.0)
    }

    fn deserialize_option<V: Visitor<'static>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.0.is_empty() {
            visitor.visit_none()
        } else {
            visitor.visit_some(self)
        }
    }

    fn deserialize_bool<V: Visitor<'static>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_bool(self.parsed()?)
    }

    fn deserialize_u32<V: Visitor<'static>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_u32(self.parsed()?)
    }

    fn deserialize_u64<V: Visitor<'static>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_u64(self.parsed()?)
    }

    fn deserialize_f64<V: Visitor<'static>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_f64(self.parsed()?)
    }

    fn deserialize_enum<V: Visitor<'static>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_enum(BorrowedStrDeserializer::new(self.0))
    }

    forward_to_deserialize_any! {
        <V: Visitor<'static>>
        i8 i16 i32 i64 u8 u16 f32 char str string bytes byte_buf unit unit_struct newtype_struct seq tuple tuple_struct
        map struct identifier ignored_any
    }
}

/// As `str::split`, which takes longer to set its search up than to go through text this short.
fn parts(text: &str, separator: u8) -> impl Iterator<Item = &str> {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let text = rest?;
        let end = text.bytes().position(|byte| byte == separator);
        rest = end.map(|end| &text[end + 1..]);
        Some(&text[..end.unwrap_or(text.len())])
    })
}

/// Whether a comma-separated field has the word, in any letter case.
pub fn lists(field: &str, word: &str) -> bool {
    parts(field, b',').any(|listed| listed.eq_ignore_ascii_case(word))
}

/// The same, where an entry may have one `*` that stands for anything.
pub fn fits(field: &str, word: &str) -> bool {
    parts(field, b',').any(|pattern| {
        match pattern
            .bytes()
            .position(|byte| byte == b'*')
            .map(|star| (&pattern[..star], &pattern[star + 1..]))
        {
            Some((start, end)) => word
                .strip_prefix(start)
                .is_some_and(|rest| rest.ends_with(end)),
            None => pattern.eq_ignore_ascii_case(word),
        }
    })
}

/// The same as `lists`, where an empty field stands for everything.
pub fn allows(field: &str, word: &str) -> bool {
    field.is_empty() || lists(field, word)
}
