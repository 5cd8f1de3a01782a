//! What an expression sees of one cell: `matrix` and the catalogue's facts.

use std::rc::Rc;

use super::Cell;
use super::ends::Ends;
use crate::catalogue::fact_checks::check_against_cell;
use crate::catalogue::facts::{Audience, Fact};
use crate::catalogue::platform::{Failure, Platform};
use crate::catalogue::request::Request;
use crate::diagnostic::{Outcome, error};
use crate::expr::{self, Access, Context, Expr, Scope, Uses};
use crate::syntax::caseless::same_text;
use crate::syntax::tree::{Map, Value};

#[derive(Clone, Copy)]
pub struct CellScope<'a> {
    pub cell: &'a Cell,
    pub reader: Reader,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reader {
    Template,
    /// Also sees a compiler that cannot be had, since it may be there to skip the cell.
    Rule,
    /// Also meets matrices that have nothing to do with the catalogue, whose facts are null.
    TopLevelRule,
}

impl<'a> CellScope<'a> {
    /// What a value may read, and so must have been replaced in it before the value is read itself.
    pub const SETTLED: Uses = Uses::MACHINE
        .and(Uses::of(&[Context::Matrix]))
        .and(Uses::OWN_FUNCTION);

    pub fn new(cell: &'a Cell) -> Self {
        Self {
            cell,
            reader: Reader::Template,
        }
    }

    /// The value at a path, with the expressions in it left as they are.
    pub fn value_at(values: &Rc<Map>, path: &[Access]) -> Outcome<Expr> {
        let (value, rest) = Self::descend(values, path);
        let value = expr::parse_value(&value)?;
        Ok(if rest.is_empty() {
            value
        } else {
            value.access(rest)
        })
    }

    /// Follows the path for as long as it names keys of tables, and gives what is left of it too.
    pub fn descend<'p>(values: &Rc<Map>, mut path: &'p [Access]) -> (Value, &'p [Access]) {
        let whole = Value::Map(values.clone());
        let mut value = &whole;
        while let (Value::Map(table), [Access::Key(key), rest @ ..]) = (value, path) {
            (value, path) = (table.find(key).map_or(&Value::Null, |node| node), rest);
        }
        (value.clone(), path)
    }

    /// The platform's fact, or one that depends on the matrix too.
    pub fn fact_value(&self, platform: &Platform, context: Context, name: &str) -> Outcome<Value> {
        let is_end = |is_it: fn(&Ends, &Request) -> bool| {
            let compiler = &platform.setup()?.compiler.name;
            Ok(self
                .cell
                .ends
                .as_ref()
                .is_none_or(|ends| is_it(ends, compiler))
                .into())
        };
        match context {
            Context::Compiler if same_text(name, "oldest") => is_end(Ends::is_oldest),
            Context::Compiler if same_text(name, "newest") => is_end(Ends::is_newest),
            _ => platform.fact(context, name),
        }
    }

    fn fact(&self, context: Context, path: &[Access]) -> Outcome<Expr> {
        let [Access::Key(name), rest @ ..] = path else {
            return Err(error(format!(
                "which fact of `{}` is meant must be known when generating",
                context.name()
            )));
        };
        let is_optional =
            Fact::named(context, name).is_some_and(|fact| fact.audience == Audience::AnyJob);
        if is_optional && self.cell.resolution().is_err() {
            return Ok(Expr::NULL);
        }
        let tolerates_missing_facts = self.reader == Reader::TopLevelRule;
        let platform = match self.cell.resolution() {
            Ok(platform) => platform,
            Err(Failure {
                intended: Some(platform),
                ..
            }) if self.reader != Reader::Template => platform,
            Err(_) if tolerates_missing_facts => return Ok(Expr::NULL),
            Err(failure) => return Err(failure.diagnostic.clone()),
        };
        let is_lacking =
            platform.target.is_err() || (context == Context::Compiler && platform.flags.is_err());
        match self.fact_value(platform, context, name) {
            Err(_) if tolerates_missing_facts && is_lacking => Ok(Expr::NULL),
            fact => Ok(expr::parse_value(&fact?)?.access(rest)),
        }
    }
}

impl Scope for CellScope<'_> {
    fn read(&self, context: Context, path: &[Access]) -> Outcome<Option<Expr>> {
        match context {
            Context::Matrix => {
                if let ([Access::Key(key)], false) = (path, self.cell.has_expressions) {
                    return Ok(Some(
                        self.cell
                            .values
                            .find(key)
                            .map_or(Expr::NULL, |node| Expr::Literal(node.value.clone())),
                    ));
                }
                let value = Self::value_at(&self.cell.values, path)?;
                if value.known().is_none() && value.uses().meets(Self::SETTLED) {
                    return Err(
                        error("a value can only read the values that come before it")
                            .help("reorder them, or use a rule"),
                    );
                }
                Ok(Some(value))
            }
            Context::Host | Context::Target | Context::Compiler => {
                self.fact(context, path).map(Some)
            }
            _ => Ok(None),
        }
    }

    fn replace(&self, expr: &Expr) -> Outcome<Option<Expr>> {
        check_against_cell(expr, |other| expr::fold(other, self)).map(|()| None)
    }

    fn removes(&self) -> Uses {
        Self::SETTLED
    }
}
