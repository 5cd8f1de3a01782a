//! The JSON Schema for `matrix.toml`.

use serde_json::{Value as Json, json};

use super::keys::{self, Key, Kind};

pub fn schema() -> Json {
    let mut schema =
        json!({ "$schema": "http://json-schema.org/draft-07/schema#", "title": super::FILE_NAME });
    schema
        .as_object_mut()
        .into_iter()
        .for_each(|all| all.extend(table(keys::TOP_LEVEL, false)));
    schema["definitions"] =
        json!({ "values": table(keys::CELL.iter().chain(keys::TOOLCHAIN), true) });
    schema
}

fn table<'a>(
    keys: impl IntoIterator<Item = &'a Key>,
    is_open: bool,
) -> serde_json::Map<String, Json> {
    let property = |key: &Key| {
        let mut schema = of(&key.kind);
        schema["description"] = key.description.into();
        (key.name.to_owned(), schema)
    };
    let fields = [
        ("type", "object".into()),
        ("properties", keys.into_iter().map(property).collect()),
        ("additionalProperties", is_open.into()),
    ];
    fields
        .into_iter()
        .map(|(name, value)| (name.to_owned(), value))
        .collect()
}

fn of(kind: &Kind) -> Json {
    match kind {
        Kind::Any => json!({}),
        Kind::Text => json!({ "type": "string" }),
        Kind::Boolean => json!({ "type": "boolean" }),
        Kind::Number => json!({ "type": "number", "minimum": 0 }),
        Kind::Condition => json!({ "type": ["string", "boolean"] }),
        Kind::Integer(least, most) => {
            json!({ "type": "integer", "minimum": least, "maximum": most })
        }
        Kind::Choice(words) => json!({ "enum": words }),
        Kind::Several(item) => {
            json!({ "anyOf": [{ "type": "array", "items": of(item) }, of(item)] })
        }
        // In this draft, a description beside a bare `$ref` would be ignored.
        Kind::Values => json!({ "allOf": [{ "$ref": "#/definitions/values" }] }),
        Kind::Table(keys) => table(*keys, false).into(),
        Kind::OpenTable(keys) => table(*keys, true).into(),
        Kind::Named(item) => json!({ "type": "object", "additionalProperties": of(item) }),
    }
}
