//! Which type an unquoted scalar has, and how to write text so that it stays text.

use std::fmt::Write;

use rustc_hash::FxHashMap;

use crate::syntax::number;
use crate::syntax::tree::Value;

/// The YAML 1.2 core schema, which GitHub follows. See `YamlObjectReader.cs` in actions/runner.
pub fn plain_value(text: &str) -> Value {
    typed_value(text).unwrap_or_else(|| text.into())
}

fn typed_value(text: &str) -> Option<Value> {
    Some(match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "true" | "True" | "TRUE" => Value::Bool(true),
        "false" | "False" | "FALSE" => Value::Bool(false),
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => Value::Number(f64::INFINITY),
        "-.inf" | "-.Inf" | "-.INF" => Value::Number(f64::NEG_INFINITY),
        ".nan" | ".NaN" | ".NAN" => Value::Number(f64::NAN),
        _ => Value::Number(number::parse(text)?),
    })
}

/// Also true for what only YAML 1.1 reads as another type, since bots and linters parse the output too.
fn looks_typed(text: &str) -> bool {
    if text.starts_with(|char: char| char.is_ascii_alphabetic()) {
        let words = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"];
        return text.len() <= 5 && words.iter().any(|word| text.eq_ignore_ascii_case(word));
    }
    let unsigned = text.trim_start_matches(['+', '-']);
    let is_numeric = unsigned.starts_with(|char: char| char.is_ascii_digit())
        && (["0x", "0o", "0b"]
            .iter()
            .any(|prefix| unsigned.starts_with(prefix))
            || text
                .bytes()
                .all(|byte| byte.is_ascii_digit() || b"_:+-TZ ".contains(&byte)));
    is_numeric || text == "=" || text == "<<" || typed_value(text).is_some()
}

/// Characters that YAML cannot hold unescaped, or that some parser takes for a line end.
fn needs_escape(char: char) -> bool {
    (char.is_control() && !matches!(char, '\n' | '\t'))
        || matches!(
            char,
            '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}'
        )
}

/// Whether a literal block (`|`) holds the text exactly, in every parser.
pub fn fits_literal_block(text: &str) -> bool {
    let first_line = text
        .trim_start_matches('\n')
        .split('\n')
        .next()
        .unwrap_or_default();
    let is_blank = |line: &str| line.trim_matches([' ', '\t']).is_empty();
    let is_simple = text.bytes().fold(true, |simple, byte| {
        simple & (matches!(byte, b' '..=b'~') | (byte == b'\n'))
    });
    !is_blank(first_line) && (is_simple || !text.chars().any(needs_escape))
}

/// Whether it means nothing special inside a plain scalar. It is asked of every byte of the output, hence the table.
fn is_ordinary(byte: u8) -> bool {
    const ORDINARY: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], b' ');
        while byte <= b'~' {
            table[byte as usize] = byte != b':' && byte != b'#';
            byte += 1;
        }
        table
    };
    ORDINARY[usize::from(byte)]
}

/// A quick test that passes most workflow text. What fails it may still need no quotes.
fn is_surely_plain(text: &str, in_flow: bool) -> bool {
    let bytes = text.as_bytes();
    let (Some(first), Some(last)) = (bytes.first(), bytes.last()) else {
        return false;
    };
    let is_inside_a_word = |at: usize| match bytes[at] {
        b':' => bytes.get(at + 1).is_some_and(|&next| next != b' '),
        b'#' => at > 0 && bytes[at - 1] != b' ',
        _ => false,
    };
    let is_hidden_path = matches!(bytes, [b'.', b'/' | b'a'..=b'z', ..]);
    (first.is_ascii_alphanumeric() || matches!(first, b'$' | b'/' | b'_' | b'(') || is_hidden_path)
        && *last != b' '
        && (bytes
            .iter()
            .fold(true, |all, &byte| all & is_ordinary(byte))
            || bytes
                .iter()
                .enumerate()
                .all(|(at, &byte)| is_ordinary(byte) || is_inside_a_word(at)))
        && !(in_flow && has_flow_indicator(text))
        && !looks_typed(text)
}

fn has_flow_indicator(text: &str) -> bool {
    text.contains([',', '[', ']', '{', '}', ':', '?'])
}

/// Writes text as a one-line scalar. It remembers `serde_yaml`'s answers, as jobs repeat their text.
#[derive(Default)]
pub struct Quoter([FxHashMap<Box<str>, String>; 2]);

impl Quoter {
    pub fn write(&mut self, out: &mut String, text: &str, in_flow: bool) {
        if is_surely_plain(text, in_flow) {
            return out.push_str(text);
        }
        let known = &mut self.0[usize::from(in_flow)];
        match known.get(text) {
            Some(scalar) => out.push_str(scalar),
            None => out.push_str(known.entry(text.into()).or_insert(quote(text, in_flow))),
        }
    }
}

fn quote(text: &str, in_flow: bool) -> String {
    // `serde_yaml` would spread these over several lines, at an indentation of its own.
    if text.contains(|char| char == '\n' || needs_escape(char)) {
        return escaped(text);
    }
    let Ok(mut scalar) = serde_yaml::to_string(text) else {
        return escaped(text);
    };
    scalar.pop();
    let is_unsafe = looks_typed(text) || (in_flow && has_flow_indicator(text));
    if scalar == text && is_unsafe {
        format!("'{}'", text.replace('\'', "''"))
    } else {
        scalar
    }
}

/// A JSON string is a YAML string, once the characters that only YAML forbids are escaped too.
fn escaped(text: &str) -> String {
    let mut scalar = String::new();
    for char in serde_json::Value::from(text).to_string().chars() {
        if needs_escape(char) {
            let _ = write!(scalar, "\\u{:04X}", char as u32);
        } else {
            scalar.push(char);
        }
    }
    scalar
}
