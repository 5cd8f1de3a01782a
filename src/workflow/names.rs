//! Check names, as GitHub makes them for a native matrix. Branch protection depends on every character.
//! See `JobNameBuilder.cs` in actions/runner.

use crate::diagnostic::Outcome;
use crate::expr::{self, Expr, Joiner, Logic};
use crate::limits::github::CHECK_NAME_UNITS;
use crate::syntax::tree::{Entry, Node, has_expression};

/// The identity's scalars that can show in a name.
pub fn shown_values(identity: &[Entry]) -> Vec<&Node> {
    let mut shown = Vec::with_capacity(identity.len());
    for entry in identity {
        entry
            .node
            .each_leaf(&mut |leaf| shown.extend((!leaf.is_empty_text()).then_some(leaf)));
    }
    shown
}

pub struct DefaultName {
    /// In written form: it holds an expression where a value does.
    pub text: String,
    /// False in the one case that no short expression can mirror: several values, all of which may be empty.
    pub is_exact: bool,
}

/// `base (v1, v2)`, without the values that are, or turn out to be, empty.
pub fn default_name(base: &str, identity: &[Entry]) -> Outcome<DefaultName> {
    let shown = shown_values(identity);
    let base = base.trim();
    if !has_expression(base) && !shown.iter().any(|value| value.has_expression()) {
        let mut text = String::with_capacity(CHECK_NAME_UNITS) + base;
        for (position, value) in shown.iter().enumerate() {
            text.extend([if position == 0 { " (" } else { ", " }, &value.to_text()]);
        }
        text.extend((!shown.is_empty()).then_some(')'));
        return Ok(DefaultName {
            text: cut(text),
            is_exact: true,
        });
    }
    let values: Vec<Expr> = shown
        .iter()
        .map(|value| expr::parse_value(value))
        .collect::<Outcome<_>>()?;
    let unless_empty = |before: &str, value: &Expr, after: &str| {
        let framed = Expr::concatenation([&Expr::literal(before), value, &Expr::literal(after)]);
        if value.is_never_empty() {
            framed
        } else {
            Expr::chain(Logic::And, [Expr::concatenation([value]), framed])
        }
    };
    let certain = values.iter().position(Expr::is_never_empty);
    let mut name = Joiner::default();
    name.push(&expr::parse_value(&base.into())?)?;
    if let [only] = &values[..] {
        name.push(&unless_empty(" (", only, ")"))?;
    } else if let Some(anchor) = values.get(certain.unwrap_or(0)) {
        let (before, after) = (
            &values[..certain.unwrap_or(0)],
            &values[certain.unwrap_or(0) + 1..],
        );
        name.words(" (");
        before
            .iter()
            .try_for_each(|value| name.push(&unless_empty("", value, ", ")))?;
        name.push(anchor)?;
        after
            .iter()
            .try_for_each(|value| name.push(&unless_empty(", ", value, "")))?;
        name.words(")");
    }
    Ok(DefaultName {
        text: name.finish(false).0,
        is_exact: certain.is_some() || values.len() < 2,
    })
}

/// GitHub cuts a long name in UTF-16 units. Where that would split a character, the cut is left to it.
pub fn cut(name: String) -> String {
    if name.len() <= CHECK_NAME_UNITS || has_expression(&name) {
        return name;
    }
    let units: Vec<u16> = name.encode_utf16().collect();
    match units
        .get(CHECK_NAME_UNITS)
        .map(|_| String::from_utf16(&units[..CHECK_NAME_UNITS - 3]))
    {
        Some(Ok(start)) => start + "...",
        _ => name,
    }
}
