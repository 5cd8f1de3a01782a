//! The functions whose arguments are all evaluated first. `case()` is lazy, so it is in `fold`.

use super::ast::{Comparison, Expr, Function, Logic};
use super::compare::{equal, is_truthy};
use super::{format, version};
use crate::diagnostic::{Outcome, error};
use crate::syntax::caseless::caseless;
use crate::syntax::tree::Value;

/// The result, or `None` when the call stays for the runner.
pub(super) fn apply(function: Function, arguments: &[Expr]) -> Outcome<Option<Expr>> {
    let first = arguments.first().and_then(Expr::known);
    let second = arguments.get(1).and_then(Expr::known);
    let value: Value = match (function, first, second) {
        (Function::Format, Some(pattern), _) => {
            return format::apply(&pattern.to_text(), &arguments[1..]).map(Some);
        }
        (Function::Contains, Some(Value::List(items)), Some(item)) => {
            items.iter().any(|member| equal(member, item)).into()
        }
        (Function::Contains, None, Some(item)) => return Ok(any_item_equals(&arguments[0], item)),
        (Function::Contains, Some(text), Some(part)) => {
            search(text, part, |text, part| text.contains(part))
        }
        (Function::StartsWith, Some(text), Some(part)) => {
            search(text, part, |text, part| text.starts_with(part))
        }
        (Function::EndsWith, Some(text), Some(part)) => {
            search(text, part, |text, part| text.ends_with(part))
        }
        (Function::Join, Some(items), separator) if separator.is_some() || arguments.len() == 1 => {
            join(items, separator)?
        }
        (Function::ToJson, Some(value), _) => to_json(value)?,
        (Function::FromJson, Some(text), _) => return from_json(&text.to_text()),
        // A compact job's scope answers for all its cells before it comes to this.
        (Function::AnyCell, Some(value), _) => is_truthy(value).into(),
        // A cell that has no such version is in no range.
        (Function::Satisfies, Some(Value::Null), _) => false.into(),
        (Function::Satisfies, Some(version), Some(range)) => {
            version::satisfies(&version.to_text(), &range.to_text())?.into()
        }
        _ => return Ok(None),
    };
    Ok(Some(Expr::Literal(value)))
}

/// `contains` on a list whose items are left to the runner reads better as comparisons.
fn any_item_equals(list: &Expr, item: &Value) -> Option<Expr> {
    let Expr::List(items) = list.filtered().unwrap_or(list) else {
        return None;
    };
    if items
        .iter()
        .filter_map(Expr::known)
        .any(|member| equal(member, item))
    {
        return Some(Expr::literal(true));
    }
    let unknown = items.iter().filter(|member| member.known().is_none());
    let tests = unknown.map(|member| {
        Expr::compare(
            Comparison::Equal,
            member.clone(),
            Expr::Literal(item.clone()),
        )
    });
    Some(Expr::chain(Logic::Or, tests))
}

fn search(text: &Value, part: &Value, test: fn(&str, &str) -> bool) -> Value {
    let upper = |value: &Value| caseless(&value.to_text());
    (!text.is_collection() && !part.is_collection() && test(&upper(text), &upper(part))).into()
}

fn join(items: &Value, separator: Option<&Value>) -> Outcome<Value> {
    let Value::List(items) = items else {
        return Ok(if items.is_collection() {
            "".into()
        } else {
            (*items.to_text()).into()
        });
    };
    let separator = separator
        .filter(|separator| !separator.is_collection())
        .map_or(",".into(), Value::to_text);
    let mut text = String::new();
    for (position, item) in items.iter().enumerate() {
        if item.is_collection() {
            return Err(format::collection_in_text());
        }
        text.push_str(if position == 0 { "" } else { &separator });
        text.push_str(&item.to_text());
        format::check_length(text.len())?;
    }
    Ok(text.into())
}

fn to_json(value: &Value) -> Outcome<Value> {
    let text = if let Value::Number(_) = value {
        value.to_text().into_owned()
    } else {
        format!("{:#}", value.to_json())
    };
    format::check_length(text.len())?;
    Ok(text.into())
}

fn from_json(text: &str) -> Outcome<Option<Expr>> {
    match serde_json::from_str(text) {
        Ok(json) => Ok(Some(Expr::Literal(Value::from_json(&json)))),
        // GitHub's reader also takes single quotes, bare keys and trailing commas, so it has the last word on these.
        Err(_)
            if text.trim().starts_with(['[', '{', '\''])
                && text.trim().ends_with([']', '}', '\'']) =>
        {
            Ok(None)
        }
        Err(fault) => {
            Err(error("`fromJSON` is given text that is not JSON")
                .note(format!("'{text}': {fault}")))
        }
    }
}
