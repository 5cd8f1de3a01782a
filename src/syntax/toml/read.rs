//! From TOML text to the tree.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::diagnostic::{Outcome, error, syntax_error};
use crate::limits;
use crate::syntax::number;
use crate::syntax::source::{FileId, Span};
use crate::syntax::tree::{Entry, Map, Node, Value};

pub fn read(text: &str, file: FileId) -> Outcome<Map> {
    let table = DeTable::parse(text).map_err(|fault| {
        let range = fault.span().unwrap_or(0..0);
        let range = text.floor_char_boundary(range.start)..text.ceil_char_boundary(range.end);
        syntax_error("TOML", fault.message(), text, Span::new(file, range))
    })?;
    Reader { text, file }.table(table.get_ref())
}

pub fn check_length(table: &Map) -> Outcome<()> {
    let Some(extra) = table.0.get(limits::TABLE_KEYS) else {
        return Ok(());
    };
    Err(error(format!(
        "this key's table has more than {} keys",
        limits::TABLE_KEYS
    ))
    .at(extra.key_span)
    .help("a list may be longer, and so may a file that a step reads"))
}

struct Reader<'a> {
    text: &'a str,
    file: FileId,
}

impl Reader<'_> {
    fn table(&self, table: &DeTable) -> Outcome<Map> {
        let mut entries = Vec::with_capacity(table.len());
        for (key, value) in table {
            let key_span = Span::new(self.file, key.span());
            entries.push(Entry {
                key: key.get_ref().as_ref().into(),
                key_span,
                node: self.node(value)?,
            });
        }
        let map = Map(entries);
        check_length(&map)?;
        map.check_unique_keys()?;
        Ok(map)
    }

    fn node(&self, spanned: &Spanned<DeValue>) -> Outcome<Node> {
        let value = match spanned.get_ref() {
            DeValue::String(text) => text.as_ref().into(),
            DeValue::Boolean(value) => Value::Bool(*value),
            DeValue::Array(items) => Value::List(
                items
                    .iter()
                    .map(|item| self.node(item))
                    .collect::<Outcome<_>>()?,
            ),
            DeValue::Table(table) => self.table(table)?.into(),
            // `3.10` must not become 3.1, so a number stays one only if it prints as it was spelled.
            DeValue::Integer(_) | DeValue::Float(_) | DeValue::Datetime(_) => {
                let spelling = &self.text[spanned.span()];
                number::parse(spelling)
                    .filter(|&value| number::to_text(value) == spelling)
                    .map_or(spelling.into(), Value::Number)
            }
        };
        Ok(Node::at(value, Span::new(self.file, spanned.span())))
    }
}
