//! Applies rules to a cell: `set`, `append` and `skip` in written order, then every `require`.

use std::rc::Rc;

use super::{Cell, CellScope, Reader};
use crate::config::{Effect, Rule, keys};
use crate::diagnostic::{Diagnostic, Outcome, error};
use crate::expr::{self, Condition, Expr, Folder, Joiner};
use crate::limits;
use crate::ordered::IndexSet;
use crate::syntax::size::Size;
use crate::syntax::tree::{Entry, Node, Value};

/// The rule that skips the cell, if one does.
pub fn apply(
    cell: &mut Cell,
    top_level: &[Rc<Rule>],
    of_matrix: &[Rc<Rule>],
) -> Result<Option<Rc<Rule>>, Vec<Diagnostic>> {
    let mut required = Vec::new();
    for (rule, is_top_level) in top_level
        .iter()
        .map(|rule| (rule, true))
        .chain(of_matrix.iter().map(|rule| (rule, false)))
    {
        if !holds(&rule.when, scope(cell, is_top_level)).map_err(|fault| vec![fault])? {
            continue;
        }
        if rule.skips {
            // A cell with a mistyped runner has no facts either. It must not vanish for that.
            if keys::CELL
                .iter()
                .any(|key| cell.values.find(key.name).is_some())
            {
                holds(&rule.when, scope(cell, false)).map_err(|fault| vec![fault])?;
            }
            return Ok(Some(rule.clone()));
        }
        for (effect, entry) in &rule.writes {
            write(cell, *effect, entry, is_top_level)
                .map_err(|fault| vec![fault.at(entry.node.span)])?;
            cell.written_by.push((entry.key.clone(), rule.clone()));
        }
        required.extend(
            rule.require
                .as_ref()
                .map(|requirement| (rule, requirement, is_top_level)),
        );
    }
    let mut faults = Vec::new();
    for (rule, requirement, is_top_level) in required {
        let scope = scope(cell, is_top_level);
        faults.extend(holds(requirement, scope).map_or_else(Some, |holds| {
            (!holds).then(|| unmet(rule, requirement, scope))
        }));
    }
    if faults.is_empty() {
        Ok(None)
    } else {
        Err(faults)
    }
}

fn scope(cell: &Cell, is_top_level: bool) -> CellScope<'_> {
    CellScope {
        cell,
        reader: if is_top_level {
            Reader::TopLevelRule
        } else {
            Reader::Rule
        },
    }
}

pub fn holds(condition: &Condition, scope: CellScope) -> Outcome<bool> {
    match Folder::new(&scope).truth(&condition.expr).map_err(|fault| fault.at(condition.span))? {
        Expr::Literal(Value::Bool(holds)) => Ok(holds),
        unknown => Err(error("this would have to test a value that is only known later")
            .at(condition.span)
            .note(format!("what is left of it is `{unknown}`"))
            .help("only the cell's values and facts are known here; test the rest in the job's `if`")),
    }
}

fn unmet(rule: &Rule, requirement: &Condition, scope: CellScope) -> Diagnostic {
    let title = rule
        .reason
        .as_ref()
        .map_or("a requirement is not met".to_owned(), |why| {
            format!("requirement not met: {why}")
        });
    let mut notes = IndexSet::default();
    requirement.expr.walk(&mut |part| {
        if let (Expr::Read(..), Ok(Expr::Literal(value))) = (part, expr::fold(part, &scope)) {
            notes.insert(format!("`{part}` is {}", value.to_json()));
        }
    });
    notes
        .into_iter()
        .fold(error(title).at(requirement.span), Diagnostic::note)
}

fn write(cell: &mut Cell, effect: Effect, entry: &Entry, is_top_level: bool) -> Outcome<()> {
    let existing = cell.values.position(&entry.key);
    if let Some(identity) = existing.and_then(|at| cell.identity().get(at)) {
        return Err(error(format!(
            "a rule cannot write `{}`, which is part of the cell's identity",
            entry.key
        ))
        .at(entry.key_span)
        .related(identity.key_span, "declared here")
        .help("write another key: ids and check names come from this one"));
    }
    let mut node = settled(&entry.node, scope(cell, is_top_level))?;
    if let Some(earlier) = existing
        .filter(|_| effect == Effect::Append)
        .map(|at| &cell.values.0[at].node)
    {
        node.value = appended(earlier, &node)?;
    }
    let size = Size::of(&node);
    if size.bytes.max(size.events) > limits::TEXT_BYTES {
        return Err(error(format!(
            "this makes a value larger than the limit of {} bytes",
            limits::TEXT_BYTES
        )));
    }
    cell.has_expressions |= node.has_expression();
    cell.set(entry.with(node));
    Ok(())
}

fn appended(earlier: &Node, addition: &Node) -> Outcome<Value> {
    match &earlier.value {
        Value::List(items) => Ok(items
            .iter()
            .chain(addition.items())
            .cloned()
            .collect::<Vec<_>>()
            .into()),
        Value::Map(_) => Err(error("`append` cannot add to a table")
            .related(earlier.span, "the value so far")
            .help("use `set`")),
        _ if earlier.is_empty_text() => Ok(addition.value.clone()),
        _ => {
            let mut joiner = Joiner::default();
            joiner.push(&expr::parse_value(earlier)?)?;
            for item in addition.items().iter().filter(|item| !item.is_empty_text()) {
                joiner.words(" ");
                joiner.push(&expr::parse_value(item)?)?;
            }
            Ok(joiner.finish(true).0.into())
        }
    }
}

/// The value with its reads of the cell replaced.
fn settled(node: &Node, scope: CellScope) -> Outcome<Node> {
    if !node.has_expression() {
        return Ok(node.clone());
    }
    node.map_leaves(&mut |leaf| {
        let settle =
            |expr: Expr| match Folder::if_changed(&scope, |folder| folder.value(&expr), &expr)? {
                Some(folded) => expr::to_value(&folded),
                None => Ok(leaf.value.clone()),
            };
        expr::parse_value(leaf)
            .and_then(settle)
            .map_err(|fault| fault.at(leaf.span))
    })
}

/// Lets each declared value read the facts and the values before it.
pub fn settle_values(cell: &mut Cell) -> Outcome<()> {
    for position in 0..cell.values.0.len() {
        let entry = &cell.values.0[position];
        if entry.node.has_expression() {
            cell.set(entry.with(settled(&entry.node, CellScope::new(cell))?));
        }
    }
    cell.has_expressions = cell.values.iter().any(|entry| entry.node.has_expression());
    Ok(())
}
