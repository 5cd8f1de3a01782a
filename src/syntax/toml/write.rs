//! Values as TOML that reads back to the same values.

use toml_writer::{ToTomlKey, ToTomlValue, TomlStringBuilder};

use crate::syntax::number;
use crate::syntax::tree::{Entry, Value};

pub fn key(name: &str) -> String {
    name.to_toml_key()
}

/// `key = value`, where text may span lines.
pub fn pair(entry: &Entry) -> String {
    let written = entry
        .node
        .as_str()
        .map_or_else(|| value(&entry.node), |text| text.to_toml_value());
    format!("{} = {written}", key(&entry.key))
}

/// On one line.
pub fn value(written: &Value) -> String {
    let joined = |parts: Vec<String>| parts.join(", ");
    match written {
        Value::Null => "\"${{ null }}\"".to_owned(),
        Value::Number(value)
            if !value.is_finite() || number::parse(&written.to_text()) != Some(*value) =>
        {
            format!("\"${{{{ {} }}}}\"", number::to_literal(*value))
        }
        Value::Bool(_) | Value::Number(_) => written.to_text().into_owned(),
        Value::Text(text) if text.contains('\n') => {
            TomlStringBuilder::new(text).as_basic().to_toml_value()
        }
        Value::Text(text) => text.to_toml_value(),
        Value::List(items) => format!(
            "[{}]",
            joined(items.iter().map(|item| value(item)).collect())
        ),
        Value::Map(map) if map.0.is_empty() => "{}".to_owned(),
        Value::Map(map) => format!(
            "{{ {} }}",
            joined(
                map.iter()
                    .map(|entry| format!("{} = {}", key(&entry.key), value(&entry.node)))
                    .collect()
            )
        ),
    }
}
