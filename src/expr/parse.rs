//! From an expression's text to its tree.

use super::ast::{Access, Comparison, Context, Expr, Function, Logic};
use crate::diagnostic::{Diagnostic, Outcome, counted, error};
use crate::limits::github;
use crate::syntax::number;
use crate::syntax::tree::Value;

/// Parentheses add no level on GitHub, so this only keeps the parser's own stack small.
const NESTING: usize = 2 * github::EXPRESSION_DEPTH;

pub fn parse(source: &str) -> Outcome<Expr> {
    let source = source.trim();
    if source.len() > github::EXPRESSION_LENGTH
        && source.encode_utf16().count() > github::EXPRESSION_LENGTH
    {
        return Err(error(format!(
            "this expression passes GitHub's limit of {} characters",
            github::EXPRESSION_LENGTH
        )));
    }
    let mut parser = Parser {
        rest: source,
        nesting: 0,
    };
    let whole = parser
        .chain(Logic::Or)
        .and_then(|expr| match parser.rest.trim_start() {
            "" if expr.depth() > github::EXPRESSION_DEPTH => Err(too_deep()),
            "" => Ok(expr),
            _ => Err(parser.unexpected("an operator")),
        });
    whole.map_err(|fault| fault.word(source))
}

fn too_deep() -> Diagnostic {
    error(format!(
        "this expression is nested more than {} levels deep",
        github::EXPRESSION_DEPTH
    ))
}

pub fn is_name(text: &str) -> bool {
    text.starts_with(|char: char| char.is_ascii_alphabetic() || char == '_')
        && text.chars().all(is_name_char)
}

fn is_name_char(char: char) -> bool {
    char.is_ascii_alphanumeric() || matches!(char, '_' | '-')
}

struct Parser<'a> {
    rest: &'a str,
    nesting: usize,
}

impl<'a> Parser<'a> {
    fn skip_space(&mut self) {
        if !self
            .rest
            .as_bytes()
            .first()
            .is_some_and(u8::is_ascii_graphic)
        {
            self.rest = self.rest.trim_start();
        }
    }

    fn eat(&mut self, token: &str) -> bool {
        self.skip_space();
        let is_next = self.rest.as_bytes().first() == token.as_bytes().first()
            && self.rest.starts_with(token);
        if is_next {
            self.rest = &self.rest[token.len()..];
        }
        is_next
    }

    fn expect(&mut self, token: &str) -> Outcome<()> {
        if self.eat(token) {
            Ok(())
        } else {
            Err(self.unexpected(&format!("`{token}`")))
        }
    }

    fn peek_while(&mut self, belongs: impl Fn(char) -> bool) -> &'a str {
        self.skip_space();
        &self.rest[..self
            .rest
            .find(|char| !belongs(char))
            .unwrap_or(self.rest.len())]
    }

    fn unexpected(&self, wanted: &str) -> Diagnostic {
        let Some(found) = self.rest.split_whitespace().next() else {
            return error(format!("this expression ends where {wanted} should follow"));
        };
        let fault = error(format!(
            "expected {wanted} in this expression, found `{found}`"
        ));
        match found.chars().next() {
            Some('"') => fault.help("text takes single quotes: 'like this'"),
            Some('=') => fault.help("compare with `==`"),
            Some('+' | '-' | '*' | '/') => {
                fault.help("expressions have no arithmetic; `format()` joins text")
            }
            Some('$') => fault.help("`${{ }}` cannot be nested; write the inner expression bare"),
            _ => fault,
        }
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        self.nesting += 1;
        let result = if self.nesting > NESTING {
            Err(too_deep())
        } else {
            parse(self)
        };
        self.nesting -= 1;
        result
    }

    fn chain(&mut self, logic: Logic) -> Outcome<Expr> {
        let (token, operand): (&str, fn(&mut Self) -> Outcome<Expr>) = match logic {
            Logic::Or => ("||", |parser| parser.chain(Logic::And)),
            Logic::And => ("&&", |parser| parser.comparison(true)),
        };
        let first = operand(self)?;
        if !self.eat(token) {
            return Ok(first);
        }
        let mut operands = vec![first, operand(self)?];
        while self.eat(token) {
            operands.push(operand(self)?);
        }
        Ok(Expr::chain(logic, operands))
    }

    /// `==` and `!=` bind less tightly than the orderings.
    fn comparison(&mut self, is_equality: bool) -> Outcome<Expr> {
        let (equalities, orderings) = Comparison::ALL.split_at(2);
        let operand = |parser: &mut Self| {
            if is_equality {
                parser.comparison(false)
            } else {
                parser.unary()
            }
        };
        let operators = if is_equality { equalities } else { orderings };
        let mut left = operand(self)?;
        while let Some(&operator) = operators.iter().find(|operator| self.eat(operator.name())) {
            left = Expr::compare(operator, left, operand(self)?);
            if left.depth() > github::EXPRESSION_DEPTH {
                return Err(too_deep());
            }
        }
        Ok(left)
    }

    fn unary(&mut self) -> Outcome<Expr> {
        if self.eat("!") {
            return Ok(self.nested(Self::unary)?.negated());
        }
        let is_grouped = self.rest.starts_with('(');
        let base = self.primary()?;
        if matches!(base, Expr::Literal(_)) && !is_grouped {
            return Ok(base);
        }
        let mut path = Vec::new();
        while let Some(access) = self.access()? {
            path.push(access);
        }
        Ok(base.followed_by(&path))
    }

    fn access(&mut self) -> Outcome<Option<Access>> {
        if self.eat(".") {
            return Ok(Some(if self.eat("*") {
                Access::Every
            } else {
                Access::Key(self.name("a key")?.into())
            }));
        }
        if !self.eat("[") {
            return Ok(None);
        }
        let access = if self.eat("*") {
            Access::Every
        } else {
            Access::at(self.nested(|parser| parser.chain(Logic::Or))?)
        };
        self.expect("]")?;
        Ok(Some(access))
    }

    fn name(&mut self, wanted: &str) -> Outcome<&'a str> {
        let name = self.peek_while(is_name_char);
        if !is_name(name) {
            return Err(self.unexpected(wanted));
        }
        self.rest = &self.rest[name.len()..];
        Ok(name)
    }

    fn primary(&mut self) -> Outcome<Expr> {
        if self.eat("(") {
            let inner = self.nested(|parser| parser.chain(Logic::Or))?;
            return self.expect(")").map(|()| inner);
        }
        if self.eat("'") {
            return self.text();
        }
        if self
            .rest
            .starts_with(|char: char| char.is_ascii_digit() || matches!(char, '+' | '-' | '.'))
        {
            return self.number();
        }
        Ok(match self.name("a value")? {
            "null" => Expr::NULL,
            "true" => Expr::literal(true),
            "false" => Expr::literal(false),
            "NaN" => Expr::Literal(Value::Number(f64::NAN)),
            "Infinity" => Expr::Literal(Value::Number(f64::INFINITY)),
            name if self.eat("(") => self.nested(|parser| parser.call(name))?,
            name => Expr::read(
                Context::named(name).ok_or_else(|| unknown_context(name))?,
                &[],
            ),
        })
    }

    fn number(&mut self) -> Outcome<Expr> {
        let written = self.peek_while(|char| is_name_char(char) || matches!(char, '+' | '.'));
        let value = number::from_text(written);
        if value.is_nan() {
            return Err(error(format!("`{written}` is not a number"))
                .word(written)
                .help(format!("as text it is '{written}'")));
        }
        self.rest = &self.rest[written.len()..];
        Ok(Expr::Literal(Value::Number(value)))
    }

    fn text(&mut self) -> Outcome<Expr> {
        let mut text = String::new();
        loop {
            let (part, rest) = self
                .rest
                .split_once('\'')
                .ok_or_else(|| error("text in this expression has no closing `'`"))?;
            text.push_str(part);
            self.rest = rest.strip_prefix('\'').unwrap_or(rest);
            if self.rest.len() == rest.len() {
                return Ok(Expr::literal(text));
            }
            text.push('\'');
        }
    }

    fn call(&mut self, name: &str) -> Outcome<Expr> {
        let function = Function::named(name).ok_or_else(|| {
            error(format!("unknown function `{name}`"))
                .word(name)
                .suggest(name, Function::ALL.iter().map(|known| known.name()))
        })?;
        let mut arguments = Vec::new();
        while !self.eat(")") {
            if !arguments.is_empty() && !self.eat(",") {
                return Err(self.unexpected("`,` or `)`"));
            }
            arguments.push(self.chain(Logic::Or)?);
        }
        let (arity, given) = (function.arity(), arguments.len());
        let wanted = match function {
            Function::Case if given % 2 == 0 || given < 3 => {
                "pairs of condition and value, then a default".to_owned()
            }
            _ if arity.contains(&given) => return Ok(Expr::Call(function, arguments)),
            _ if arity.start() == arity.end() => counted(*arity.start(), "argument"),
            _ => format!("{} to {} arguments", arity.start(), arity.end()),
        };
        Err(error(format!(
            "`{}` takes {wanted}, but has {}",
            function.name(),
            counted(given, "argument")
        ))
        .word(name))
    }
}

fn unknown_context(name: &str) -> Diagnostic {
    let names: Vec<&str> = Context::ALL
        .iter()
        .map(|context| context.name())
        .chain(["true", "false", "null"])
        .collect();
    let fault = error(format!("unknown context `{name}`")).word(name);
    match crate::diagnostic::nearest(name, &names) {
        Some(_) => fault.suggest(name, names),
        None => fault.help(format!(
            "a cell's value is `matrix.{name}`, and text takes single quotes: '{name}'"
        )),
    }
}
