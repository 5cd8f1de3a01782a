//! Text with `${{ }}` in it: splitting it, folding it and joining it again.
//!
//! Text in a [`Value`] of a cell, template or workflow is always in this written form, so a literal `${{` is
//! escaped there. Text in an [`Expr::Literal`] is the plain value.

use std::fmt::Write;
use std::ops::Range;
use std::rc::Rc;

use super::ast::{Expr, Uses};
use super::fold::{Folder, Scope};
use super::format::{Segment, check_length, collection_in_text};
use super::parse::parse;
use crate::diagnostic::{Outcome, error};
use crate::limits::github;
use crate::syntax::tree::{Entry, Map, Node, Value, has_expression};

const ESCAPED_OPENING: &str = "${{ '${{' }}";

#[derive(Debug)]
pub struct Text {
    pub source: Rc<str>,
    /// Each with its range, delimiters included.
    expressions: Vec<(Range<usize>, Expr)>,
    pub uses: Uses,
}

pub enum FoldedText {
    Unchanged,
    /// The text was exactly one expression, and so has that expression's type.
    Whole(Expr),
    Mixed(Joiner),
}

impl Text {
    pub fn parse(source: &Rc<str>) -> Outcome<Self> {
        let mut expressions = Vec::new();
        let mut position = 0;
        while let Some(start) = source[position..]
            .match_indices('$')
            .map(|(at, _)| position + at)
            .find(|&at| source[at..].starts_with("${{"))
        {
            let inside = &source[start + 3..];
            let length = closing(inside).ok_or_else(|| {
                error("`${{` is never closed")
                    .word(source[start..].lines().next().unwrap_or_default())
                    .help(format!(
                        "add `}}}}`, or write the characters themselves as `{ESCAPED_OPENING}`"
                    ))
            })?;
            position = start + 3 + length + 2;
            expressions.push((start..position, parse(&inside[..length])?));
        }
        let uses = expressions
            .iter()
            .fold(Uses::NOTHING, |uses, (_, expr)| uses.and(expr.uses()));
        Ok(Self {
            source: source.clone(),
            expressions,
            uses,
        })
    }

    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        self.expressions.iter().map(|(_, expr)| expr)
    }

    pub fn whole(&self) -> Option<&Expr> {
        match &self.expressions[..] {
            [(range, expr)] if range.len() == self.source.len() => Some(expr),
            _ => None,
        }
    }

    /// The single expression that GitHub makes of the text.
    pub fn to_expr(&self) -> Expr {
        if let Some(whole) = self.whole() {
            return whole.clone();
        }
        let mut operands = Vec::new();
        let mut position = 0;
        for (range, expr) in &self.expressions {
            operands.extend([
                Expr::literal(&self.source[position..range.start]),
                expr.clone(),
            ]);
            position = range.end;
        }
        operands.push(Expr::literal(&self.source[position..]));
        Expr::concatenation(&operands)
    }

    /// The words, and between them each expression folded and spelled anew.
    pub fn respelled(&self, scope: &dyn Scope) -> Outcome<Joiner> {
        let (mut joiner, mut position) = (Joiner::with_capacity(self.source.len()), 0);
        for (range, expr) in &self.expressions {
            joiner.words(&self.source[position..range.start]);
            joiner.push(&Folder::new(scope).value(expr)?)?;
            position = range.end;
        }
        joiner.words(&self.source[position..]);
        Ok(joiner)
    }

    /// An expression that the scope does not change keeps its spelling.
    pub fn fold(&self, scope: &dyn Scope) -> Outcome<FoldedText> {
        let fold = |expr: &Expr| Folder::if_changed(scope, |folder| folder.value(expr), expr);
        if let Some(whole) = self.whole() {
            return Ok(fold(whole)?.map_or(FoldedText::Unchanged, FoldedText::Whole));
        }
        let mut joiner = Joiner::with_capacity(self.source.len());
        let (mut position, mut changed) = (0, false);
        for (range, expr) in &self.expressions {
            joiner.words(&self.source[position..range.start]);
            position = range.end;
            match fold(expr)? {
                Some(folded) => {
                    changed = true;
                    joiner.push(&folded).map_err(|fault| fault.word(expr))?;
                }
                None => joiner.code(&self.source[range.clone()], expr),
            }
        }
        joiner.words(&self.source[position..]);
        Ok(if changed {
            FoldedText::Mixed(joiner)
        } else {
            FoldedText::Unchanged
        })
    }

    /// GitHub's limits apply to the one `format()` call that it rewrites mixed text to. See `TemplateReader.cs` in
    /// actions/runner.
    pub fn check_limits(source: &Rc<str>) -> Outcome<()> {
        let text = Self::parse(source)?;
        if text.whole().is_some() || text.expressions.is_empty() {
            return Ok(());
        }
        let units = |part: &str| part.encode_utf16().count();
        let words_units = |words: &str| units(words) + words.matches(['\'', '{', '}']).count();
        let (mut length, mut position) = ("format('')".len(), 0);
        for (index, (range, _)) in text.expressions.iter().enumerate() {
            let code = source[range.start + 3..range.end - 2].trim();
            length += words_units(&source[position..range.start])
                + format!("{{{index}}}, ").len()
                + units(code);
            position = range.end;
        }
        length += words_units(&source[position..]);
        let (limit, found) = match text.expressions.len() {
            count if count >= github::FUNCTION_ARGUMENTS => (
                format!("{} expressions", github::FUNCTION_ARGUMENTS - 1),
                count,
            ),
            _ if length > github::EXPRESSION_LENGTH => {
                (format!("{} characters", github::EXPRESSION_LENGTH), length)
            }
            _ => return Ok(()),
        };
        Err(error(format!(
            "text that holds an expression passes GitHub's limit of {limit}"
        ))
        .note(format!("it has {found}"))
        .help("pass run-time values through `env`: text with no `${{ }}` has no limit"))
    }
}

/// Where the `}}` outside single quotes is.
fn closing(inside: &str) -> Option<usize> {
    let mut in_quotes = false;
    inside.as_bytes().windows(2).position(|pair| {
        in_quotes ^= pair[0] == b'\'';
        !in_quotes && pair == b"}}"
    })
}

/// The written form of plain text.
fn escape(text: &str) -> String {
    text.replace("${{", ESCAPED_OPENING)
}

/// Joins words and expressions. Words that happen to meet as `${{` stay words.
#[derive(Default)]
pub struct Joiner {
    text: String,
    /// Where the words since the last expression begin.
    words_start: usize,
    /// The one expression, while the text has nothing else.
    lone: Option<Expr>,
    uses: Uses,
}

impl Joiner {
    fn with_capacity(bytes: usize) -> Self {
        Self {
            text: String::with_capacity(bytes),
            ..Self::default()
        }
    }
    pub fn words(&mut self, words: &str) {
        if !words.is_empty() {
            self.lone = None;
            self.text.push_str(words);
        }
    }

    pub fn push(&mut self, expr: &Expr) -> Outcome<()> {
        if expr.is_collection() {
            return Err(collection_in_text());
        }
        if let Some(value) = expr.known() {
            self.words(&value.to_text());
        } else if let Some((segments, arguments)) = expr.format_parts() {
            for segment in segments {
                match segment {
                    Segment::Words(words) => self.words(words),
                    Segment::Argument(index) => self.push(&arguments[index])?,
                }
            }
        } else {
            self.code(format_args!("${{{{ {expr} }}}}"), expr);
        }
        check_length(self.text.len())
    }

    fn code(&mut self, written: impl std::fmt::Display, expr: &Expr) {
        self.escape_words();
        self.lone = self.text.is_empty().then(|| expr.clone());
        let _ = write!(self.text, "{written}");
        self.words_start = self.text.len();
        self.uses = self.uses.and(expr.uses());
    }

    fn escape_words(&mut self) {
        if has_expression(&self.text[self.words_start..]) {
            let words = self.text.split_off(self.words_start);
            self.text.push_str(&escape(&words));
            self.uses = self.uses.and(Uses::EXPRESSION);
        }
    }

    /// The text and what it leaves to the runner. An expression left alone would bring its own type,
    /// so where types matter, `must_stay_text` wraps it.
    pub fn finish(mut self, must_stay_text: bool) -> (String, Uses) {
        self.escape_words();
        match self.lone {
            Some(lone) if must_stay_text => (
                format!("${{{{ {} }}}}", Expr::concatenation([&lone])),
                self.uses,
            ),
            _ => (self.text, self.uses),
        }
    }
}

/// The expression that a written value stands for.
pub fn parse_value(value: &Value) -> Outcome<Expr> {
    Ok(match value {
        _ if !value.has_expression() => Expr::Literal(value.clone()),
        Value::Text(text) => Text::parse(text)?.to_expr(),
        Value::Map(map) => Expr::map(
            map.iter()
                .map(|entry| Ok((entry.key.clone(), parse_value(&entry.node)?)))
                .collect::<Outcome<_>>()?,
        ),
        list => Expr::list(
            list.children()
                .map(|item| parse_value(item))
                .collect::<Outcome<_>>()?,
        ),
    })
}

/// The written value for a folded expression.
pub fn to_value(expr: &Expr) -> Outcome<Value> {
    let node = |item: &Expr| to_value(item).map(Node::new);
    Ok(match expr.filtered().unwrap_or(expr) {
        Expr::Literal(value) if !value.has_expression() => value.clone(),
        Expr::Literal(value) => {
            let escape_leaf = &mut |leaf: &Node| {
                Ok(leaf
                    .as_str()
                    .map_or(leaf.value.clone(), |text| escape(text).into()))
            };
            Node::new(value.clone()).map_leaves(escape_leaf)?.value
        }
        Expr::List(items) => Value::List(items.iter().map(node).collect::<Outcome<_>>()?),
        Expr::Map(entries) => Map(entries
            .iter()
            .map(|(key, item)| Ok(Entry::new(key.clone(), node(item)?)))
            .collect::<Outcome<_>>()?)
        .into(),
        residual => {
            let mut joiner = Joiner::default();
            joiner.push(residual)?;
            joiner.finish(residual.format_parts().is_some()).0.into()
        }
    })
}
