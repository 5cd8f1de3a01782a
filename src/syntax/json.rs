//! The tree as JSON, and back.

use super::tree::{Map, Value};

impl Value {
    pub fn to_json(&self) -> serde_json::Value {
        match self {
            Self::Null => serde_json::Value::Null,
            Self::Bool(value) => (*value).into(),
            Self::Number(value) if value.fract() == 0.0 && value.abs() < 1e15 => {
                (*value as i64).into()
            }
            Self::Number(value) => (*value).into(),
            Self::Text(text) => (**text).into(),
            Self::List(items) => items.iter().map(|item| item.to_json()).collect(),
            Self::Map(map) => map
                .iter()
                .map(|entry| (entry.key.to_string(), entry.node.to_json()))
                .collect(),
        }
    }

    pub fn from_json(json: &serde_json::Value) -> Self {
        use serde_json::Value as Json;
        match json {
            Json::Null => Self::Null,
            Json::Bool(value) => Self::Bool(*value),
            Json::Number(value) => Self::Number(value.as_f64().unwrap_or(f64::NAN)),
            Json::String(text) => text.as_str().into(),
            Json::Array(items) => Self::list(items.iter().map(Self::from_json)),
            Json::Object(map) => Map::of(
                map.iter()
                    .map(|(key, item)| (key.as_str(), Self::from_json(item))),
            )
            .into(),
        }
    }

    /// For messages: text bare, anything else as JSON.
    pub fn display(&self) -> String {
        match self.as_str() {
            Some(text) if !text.is_empty() => text.to_owned(),
            _ => self.to_json().to_string(),
        }
    }
}
