//! Reads the data files: a line of column names, then one record a line, with `|` between its fields.

use serde::de::value::{BorrowedStrDeserializer, Error, MapDeserializer};
use serde::de::{Error as _, IntoDeserializer, Visitor};
use serde::{Deserialize, Deserializer, forward_to_deserialize_any};

/// The files are part of the program, and `tests.rs` reads them all, so a bad record is a bug and panics.
///
/// Nearly every run reads some. A reader for CSV would copy each field, which took a fifth of a small run.
pub fn records<Record: Deserialize<'static>>(text: &'static str) -> Vec<Record> {
    let mut lines = text
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'));
    let (mut heading, mut row) = (Vec::new(), Vec::new());
    split(lines.next().unwrap_or_default(), &mut heading);
    let record = |line: &'static str| {
        split(line, &mut row);
        assert_eq!(row.len(), heading.len(), "{line}");
        let fields = MapDeserializer::new(heading.iter().copied().zip(row.iter().copied()));
        Record::deserialize(fields).expect("a data file has a bad record")
    };
    lines.map(record).collect()
}

fn split(line: &'static str, fields: &mut Vec<Field>) {
    fields.clear();
    fields.extend(parts(line, b'|').map(|field| Field(field.trim_ascii())));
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
