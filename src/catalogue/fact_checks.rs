//! Reads of facts that can never do what was meant: an unknown name, or a value that the fact never has.

use super::fact_paths::fact_path;
use super::facts::{Fact, FactKind};
use super::lookup::Catalogue;
use super::vocabulary::Vocabulary;
use crate::diagnostic::{Diagnostic, Outcome, error};
use crate::expr::{self, Access, Comparison, Context, Expr, Function, Unbound};
use crate::syntax::caseless::same_text;
use crate::syntax::tree::Value;

/// The kind of the fact, if the expression is a read of one.
fn kind_of(expr: &Expr) -> Option<FactKind> {
    match fact_path(expr)? {
        (context, [Access::Key(name)]) => Some(Fact::named(context, name)?.kind),
        _ => None,
    }
}

fn vocabulary_of(expr: &Expr) -> Option<Vocabulary> {
    match kind_of(expr)? {
        FactKind::OneOf(vocabulary) | FactKind::ListOf(vocabulary) => Some(vocabulary()),
        _ => None,
    }
}

/// The fact and the other side, if the expression tests a fact for equality with something.
fn tested_fact(expr: &Expr) -> Option<(&Expr, &Expr)> {
    let (left, right, is_membership) = match expr {
        Expr::Compare(Comparison::Equal | Comparison::NotEqual, sides) => {
            (&sides[0], &sides[1], false)
        }
        Expr::Call(Function::Contains, arguments) => (&arguments[0], &arguments[1], true),
        _ => return None,
    };
    // On text, `contains` looks for a part, and any part may be meant.
    let is_list = |side: &Expr| {
        matches!(side, Expr::Call(Function::FromJson, _))
            || matches!(kind_of(side), Some(FactKind::ListOf(_)))
    };
    let tested = [(left, right), (right, left)]
        .into_iter()
        .find(|(fact, _)| kind_of(fact).is_some());
    tested.filter(|_| !is_membership || is_list(left))
}

fn never(fact: &Expr, value: &Value) -> Diagnostic {
    error(format!(
        "`{fact}` is never {}",
        Expr::Literal(value.clone())
    ))
    .word(Expr::Literal(value.clone()))
}

/// The mistakes that show only with a cell's values.
pub fn check_against_cell(expr: &Expr, value_of: impl Fn(&Expr) -> Outcome<Expr>) -> Outcome<()> {
    match expr {
        Expr::Call(Function::Satisfies, arguments) if is_version(&arguments[0]) => {
            check_precision(&value_of(&arguments[0])?, &value_of(&arguments[1])?)
                .map_err(|fault| fault.word(&arguments[0]))
        }
        _ => check_spelling(expr, value_of),
    }
}

fn is_version(expr: &Expr) -> bool {
    matches!(kind_of(expr), Some(FactKind::Version))
}

/// Of a compiler that has to be installed, often only the major version is known.
fn check_precision(version: &Expr, range: &Expr) -> Outcome<()> {
    let Some((version, range)) = version
        .known()
        .and_then(Value::as_str)
        .zip(range.known().and_then(Value::as_str))
    else {
        return Ok(());
    };
    let is_finer = |bound: &str| {
        bound
            .strip_prefix(version)
            .is_some_and(|rest| rest.starts_with('.') && rest.contains(|char| !"0.".contains(char)))
    };
    match range.split([',', ' ', '<', '>', '=', '!']).find(|bound| is_finer(bound)) {
        Some(bound) => Err(error(format!(
            "this compiler's version is only known to be {version}, so it cannot be compared with {bound}"
        ))
        .help("compare whole versions, or name the version in `compiler` and add `install = false`")),
        None => Ok(()),
    }
}

/// `startsWith(host.os, 'ubuntu')`.
fn check_search(expr: &Expr) -> Outcome<()> {
    let Expr::Call(
        function @ (Function::StartsWith | Function::EndsWith | Function::Contains),
        arguments,
    ) = expr
    else {
        return Ok(());
    };
    let [fact, part @ Expr::Literal(_)] = &arguments[..] else {
        return Ok(());
    };
    let Some(Vocabulary { values, .. }) = vocabulary_of(fact) else {
        return Ok(());
    };
    let finds = |value: &&str| {
        expr::fold(
            &Expr::Call(*function, vec![Expr::literal(*value), part.clone()]),
            &Unbound,
        )
        .ok()
            == Some(Expr::literal(true))
    };
    if values.iter().any(finds) {
        Ok(())
    } else {
        Err(error(format!("`{expr}` is never true"))
            .word(part)
            .suggest("", values))
    }
}

/// As text, '9' is greater than '10'.
fn check_ordering(expr: &Expr) -> Outcome<()> {
    match expr {
        Expr::Compare(comparison, sides)
            if !matches!(comparison, Comparison::Equal | Comparison::NotEqual)
                && sides.iter().any(is_version) =>
        {
            Err(
                error("`compiler.version` is text, and does not order as a version")
                    .word("compiler.version")
                    .help("use `compiler.major`, or `satisfies(compiler.version, '>=12.4')`"),
            )
        }
        _ => Ok(()),
    }
}

/// A fact compared with a cell's own spelling of it, as in `target.arch == matrix.arch` with `aarch64`.
fn check_spelling(expr: &Expr, value_of: impl Fn(&Expr) -> Outcome<Expr>) -> Outcome<()> {
    let Some((fact, other @ Expr::Read(Context::Matrix, _))) = tested_fact(expr) else {
        return Ok(());
    };
    let Some(vocabulary) = vocabulary_of(fact) else {
        return Ok(());
    };
    let Expr::Literal(Value::Text(text)) = value_of(other)? else {
        return Ok(());
    };
    match (vocabulary.respell)(&text).filter(|_| !vocabulary.has(&text)) {
        Some(right) => Err(error(format!(
            "`{fact}` is never '{text}', the value of `{other}`"
        ))
        .word(other)
        .help(format!("the fact is spelled '{right}'"))),
        None => Ok(()),
    }
}

impl Catalogue {
    /// Looks at every part of an expression, reached or not.
    pub fn mistakes_in(&self, expr: &Expr) -> Vec<Diagnostic> {
        let mut faults = Vec::new();
        expr.walk(&mut |part| {
            let checked = self.check_name(part).and_then(|()| self.check_test(part));
            faults.extend(
                checked
                    .and_then(|()| check_search(part))
                    .and_then(|()| check_ordering(part))
                    .err(),
            );
        });
        faults
    }

    fn check_name(&self, expr: &Expr) -> Outcome<()> {
        let Some((context, path)) = fact_path(expr).filter(|(context, _)| context.is_fact()) else {
            return Ok(());
        };
        let declared = self.runners.declared().filter(|_| context == Context::Host);
        let attributes = declared
            .flat_map(|runner| runner.attributes.keys())
            .map(|key| &**key);
        let names: Vec<&str> = Fact::common_in(context)
            .map(|fact| fact.name)
            .chain(attributes)
            .collect();
        let is_known = |name: &str| {
            Fact::named(context, name).is_some() || names.iter().any(|known| same_text(known, name))
        };
        match path.first() {
            Some(Access::Key(name)) if !is_known(name) => {
                Err(error(format!("unknown fact `{}.{name}`", context.name()))
                    .word(expr)
                    .suggest(name, names))
            }
            None | Some(Access::Every) => Err(error(format!(
                "`{}` cannot be read as a whole",
                context.name()
            ))
            .word(expr)
            .suggest("", names)),
            _ => Ok(()),
        }
    }

    fn check_test(&self, expr: &Expr) -> Outcome<()> {
        let Some((fact, other)) = tested_fact(expr) else {
            return Ok(());
        };

        let constant = expr::fold(other, &Unbound)
            .ok()
            .and_then(|folded| folded.known().cloned());
        let candidates = constant.map(crate::syntax::tree::Node::new);
        // Null and empty text stand for a fact that a matrix lacks.
        for value in candidates
            .iter()
            .flat_map(|node| node.items())
            .filter(|value| !value.is_empty_text())
        {
            self.check_value(fact, value)?;
        }
        Ok(())
    }

    fn check_value(&self, fact: &Expr, value: &Value) -> Outcome<()> {
        let text = value.to_text();
        let is_word = crate::syntax::number::from_text(&text).is_nan() && value.as_str().is_some();
        match kind_of(fact) {
            Some(FactKind::Boolean) if is_word => {
                Err(never(fact, value)
                    .help("it is a boolean: write `true` or `false` without quotes"))
            }
            Some(FactKind::Number) if is_word => {
                Err(never(fact, value).help("it is a number, such as 14"))
            }
            Some(FactKind::RunnerLabel) if self.runners.named(&text).is_none() => {
                Err(never(fact, value)
                    .suggest(&text, self.runners.all().map(|runner| &runner.label)))
            }
            _ if self
                .declared
                .archs
                .iter()
                .flat_map(|arch| [&arch.name, &arch.linux, &arch.llvm])
                .any(|name| same_text(name, &text)) =>
            {
                Ok(())
            }
            _ => match vocabulary_of(fact).filter(|vocabulary| !vocabulary.has(&text)) {
                Some(Vocabulary { values, respell }) => Err(match respell(&text) {
                    Some(right) => never(fact, value).help(format!("write '{right}'")),
                    None => never(fact, value).suggest(&text, values),
                }),
                None => Ok(()),
            },
        }
    }
}
