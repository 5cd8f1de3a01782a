//! From a tree back to text that parses to the same meaning, with no needless parentheses.

use std::fmt::{self, Display, Formatter};

use super::ast::{Access, Comparison, Expr, Function, Logic};
use super::format::Pattern;
use super::parse::is_name;
use crate::syntax::number;
use crate::syntax::tree::Value;

const POSTFIX: u8 = 6;

impl Expr {
    fn precedence(&self) -> u8 {
        match self {
            Self::Chain(Logic::Or, _) => 1,
            Self::Chain(Logic::And, _) => 2,
            Self::Compare(Comparison::Equal | Comparison::NotEqual, _) => 3,
            Self::Compare(..) => 4,
            Self::Not(_) => 5,
            // A key cannot follow a scalar literal directly.
            Self::Literal(value) if !value.is_collection() => 5,
            _ => POSTFIX,
        }
    }

    fn write_operand(&self, out: &mut Formatter, least: u8) -> fmt::Result {
        if self.precedence() < least {
            write!(out, "({self})")
        } else {
            self.fmt(out)
        }
    }

    /// The language has no list or map literals, so they are written as JSON with holes.
    fn write_json(&self, json: &mut Pattern) {
        match self {
            Self::Literal(value) => json.words(&value.to_json().to_string()),
            Self::List(items) => {
                for (position, item) in items.iter().enumerate() {
                    json.words(if position == 0 { "[" } else { "," });
                    item.write_json(json);
                }
                json.words("]");
            }
            Self::Map(entries) => {
                for (position, (key, item)) in entries.iter().enumerate() {
                    json.words(&format!(
                        "{}{}:",
                        if position == 0 { '{' } else { ',' },
                        serde_json::Value::from(&**key)
                    ));
                    item.write_json(json);
                }
                json.words("}");
            }
            hole => json.argument(&Self::Call(Function::ToJson, vec![hole.clone()])),
        }
    }
}

impl Display for Expr {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            Self::Literal(Value::Null) => out.write_str("null"),
            Self::Literal(Value::Bool(value)) => value.fmt(out),
            Self::Literal(Value::Number(value)) => out.write_str(&number::to_literal(*value)),
            Self::Literal(Value::Text(text)) => write_quoted(out, text),
            Self::Literal(_) | Self::List(_) | Self::Map(_) => {
                let mut json = Pattern::default();
                self.write_json(&mut json);
                write!(out, "fromJSON({})", json.finish())
            }
            Self::Read(context, path) => {
                out.write_str(context.name())?;
                path.iter().try_for_each(|access| access.fmt(out))
            }
            Self::Index(base, path) => {
                base.write_operand(out, POSTFIX)?;
                path.iter().try_for_each(|access| access.fmt(out))
            }
            Self::Not(operand) => {
                out.write_str("!")?;
                operand.write_operand(out, self.precedence())
            }
            Self::Compare(comparison, sides) => {
                sides[0].write_operand(out, self.precedence())?;
                write!(out, " {} ", comparison.name())?;
                sides[1].write_operand(out, self.precedence() + 1)
            }
            Self::Chain(logic, operands) => {
                operands
                    .iter()
                    .enumerate()
                    .try_for_each(|(position, operand)| {
                        if position > 0 {
                            out.write_str(if *logic == Logic::And { " && " } else { " || " })?;
                        }
                        operand.write_operand(out, self.precedence())
                    })
            }
            Self::Call(function, arguments) => {
                write!(out, "{}(", function.name())?;
                for (position, argument) in arguments.iter().enumerate() {
                    write!(out, "{}{argument}", if position == 0 { "" } else { ", " })?;
                }
                out.write_str(")")
            }
        }
    }
}

impl Display for Access {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            Self::Key(key) if is_name(key) => write!(out, ".{key}"),
            Self::Key(key) => write!(out, "[{}]", Expr::literal(key.clone())),
            Self::Every => out.write_str(".*"),
            Self::Computed(index) => write!(out, "[{index}]"),
        }
    }
}

fn write_quoted(out: &mut Formatter, text: &str) -> fmt::Result {
    out.write_str("'")?;
    for part in text.split_inclusive('\'') {
        out.write_str(part)?;
        out.write_str(if part.ends_with('\'') { "'" } else { "" })?;
    }
    out.write_str("'")
}
