//! Finds misspelled keys and facts in rules and values, which would otherwise read as null and do nothing.

use std::rc::Rc;

use super::paths::find_missing;
use crate::catalogue::lookup::Catalogue;
use crate::config::{Config, Declaration, Rule};
use crate::diagnostic::{Diagnostics, Severity};
use crate::expr::{self, Context, Expr};
use crate::syntax::source::Span;
use crate::syntax::tree::{Map, Node};

/// The matrices that have such a mistake. Their cells would be wrong, so they are not built.
pub fn check<'a>(
    config: &'a Config,
    catalogue: &Catalogue,
    diagnostics: &mut Diagnostics,
) -> Vec<&'a str> {
    let declarations: Vec<&Declaration> = config.matrices.values().flatten().collect();
    let mut check =
        |expressions: Vec<(Expr, Span)>, owners: &[&Declaration], severity: Option<Severity>| {
            if expressions.is_empty() {
                return true;
            }
            let errors = diagnostics.error_count();
            let rules = config
                .rules
                .iter()
                .chain(owners.iter().flat_map(|owner| &owner.rules));
            let mut known: Vec<Map> = rules
                .flat_map(|rule| &rule.writes)
                .map(|(_, entry)| Map(vec![entry.clone()]))
                .collect();
            known.extend(owners.iter().flat_map(|owner| owner.written_values()));
            let optional: Vec<Rc<str>> = owners
                .iter()
                .flat_map(|owner| owner.optional.clone())
                .collect();
            for (expr, span) in expressions {
                if diagnostics.error_count() > errors + crate::limits::MISTAKES {
                    break;
                }
                super::confused_versions(&expr, known.iter())
                    .into_iter()
                    .for_each(|fault| diagnostics.push(fault.at(span)));
                catalogue
                    .mistakes_in(&expr)
                    .into_iter()
                    .for_each(|fault| diagnostics.push(fault.at(span)));
                expr.walk(&mut |part| {
                    if let (Expr::Read(Context::Matrix, path), Some(severity)) = (part, severity)
                        && let Some(missing) = find_missing(path, known.iter(), &optional)
                    {
                        diagnostics.push(missing.diagnostic(part).at(span).with_severity(severity));
                    }
                });
            }
            diagnostics.error_count() == errors
        };
    let are_all_read = declarations.len() == config.matrices.len();
    let mut broken = Vec::new();
    let are_shared_rules_sound = check(
        expressions_of_rules(&config.rules),
        &declarations,
        are_all_read.then_some(Severity::Warning),
    );
    for &declaration in &declarations {
        let mut expressions = expressions_of_rules(&declaration.rules);
        expressions.extend(
            declaration
                .sample
                .iter()
                .flat_map(|sample| &sample.keep)
                .map(|keep| (keep.expr.clone(), keep.span)),
        );
        let covered = declaration
            .sample
            .iter()
            .flat_map(|sample| sample.cover.iter().flatten());
        expressions.extend(covered.map(|covered| (covered.read.clone(), covered.span)));
        declaration
            .written_values()
            .iter()
            .flat_map(Map::iter)
            .for_each(|entry| add_expressions_of_value(&entry.node, &mut expressions));
        // A matrix that exists to be extended may read what only its heirs have.
        let shares_a_rule = |other: &&Declaration| {
            other.rules.first().map(|rule| rule.span)
                == declaration.rules.first().map(|rule| rule.span)
        };
        let heirs = declarations
            .iter()
            .copied()
            .filter(|other| !declaration.rules.is_empty() && shares_a_rule(other));
        let is_sound = check(
            expressions,
            &heirs.chain([declaration]).collect::<Vec<_>>(),
            Some(Severity::Error),
        );
        broken.extend((!is_sound || !are_shared_rules_sound).then_some(&*declaration.name));
    }
    broken
}

fn expressions_of_rules(rules: &[Rc<Rule>]) -> Vec<(Expr, Span)> {
    let mut expressions = Vec::new();
    for rule in rules {
        expressions.extend(
            [&rule.when]
                .into_iter()
                .chain(&rule.require)
                .map(|condition| (condition.expr.clone(), condition.span)),
        );
        rule.writes
            .iter()
            .for_each(|(_, entry)| add_expressions_of_value(&entry.node, &mut expressions));
    }
    expressions
}

fn add_expressions_of_value(node: &Node, expressions: &mut Vec<(Expr, Span)>) {
    node.each_leaf(&mut |leaf| {
        if leaf.has_expression() {
            expressions.extend(expr::parse_value(leaf).ok().map(|expr| (expr, leaf.span)));
        }
    });
}
