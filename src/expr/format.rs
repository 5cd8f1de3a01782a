//! `format()`, which is also how GitHub represents text that mixes words and expressions.

use std::fmt::Write;

use super::ast::{Expr, Function};
use crate::diagnostic::{Diagnostic, Outcome, error};
use crate::limits;

pub(super) enum Segment<'a> {
    Words(&'a str),
    Argument(usize),
}

/// `None` when GitHub would refuse the pattern.
pub(super) fn segments(mut pattern: &str, arguments: usize) -> Option<Vec<Segment<'_>>> {
    let mut segments = Vec::new();
    while let Some(at) = pattern.find(['{', '}']) {
        let (words, rest) = pattern.split_at(at);
        if rest.starts_with("{{") || rest.starts_with("}}") {
            segments.push(Segment::Words(&pattern[..=at]));
            pattern = &rest[2..];
            continue;
        }
        let (inside, after) = rest.strip_prefix('{')?.split_once('}')?;
        let digits = inside.strip_suffix(':').unwrap_or(inside);
        let index: usize = digits
            .parse()
            .ok()
            .filter(|&index| index < arguments && !digits.starts_with('+'))?;
        segments.extend([Segment::Words(words), Segment::Argument(index)]);
        pattern = after;
    }
    segments.push(Segment::Words(pattern));
    Some(segments)
}

pub(super) fn collection_in_text() -> Diagnostic {
    error("a list or table cannot be put into text")
        .note("GitHub would print the word `Array` or `Object`")
        .help("pick one of its values, or use `join(LIST, ' ')` or `toJSON(VALUE)`")
}

pub(super) fn check_length(bytes: usize) -> Outcome<()> {
    if bytes > limits::TEXT_BYTES {
        return Err(error(format!(
            "this makes text longer than the limit of {} bytes",
            limits::TEXT_BYTES
        )));
    }
    Ok(())
}

/// Builds a `format()` call, or plain text if it gets no argument.
#[derive(Default)]
pub(super) struct Pattern {
    pattern: String,
    arguments: Vec<Expr>,
}

impl Pattern {
    pub fn words(&mut self, words: &str) {
        for part in words.split_inclusive(['{', '}']) {
            self.pattern.push_str(part);
            self.pattern.extend(
                part.chars()
                    .next_back()
                    .filter(|last| matches!(last, '{' | '}')),
            );
        }
    }

    pub fn argument(&mut self, argument: &Expr) {
        let position = self
            .arguments
            .iter()
            .position(|earlier| earlier == argument)
            .unwrap_or_else(|| {
                self.arguments.push(argument.clone());
                self.arguments.len() - 1
            });
        let _ = write!(self.pattern, "{{{position}}}");
    }

    pub fn finish(mut self) -> Expr {
        if self.arguments.is_empty() {
            let has_braces = self.pattern.contains(['{', '}']);
            return Expr::literal(if has_braces {
                self.pattern.replace("{{", "{").replace("}}", "}")
            } else {
                self.pattern
            });
        }
        self.arguments.insert(0, Expr::literal(self.pattern));
        Expr::Call(Function::Format, self.arguments)
    }
}

/// Moves the known arguments into the pattern.
pub(super) fn apply(pattern: &str, arguments: &[Expr]) -> Outcome<Expr> {
    let segments = segments(pattern, arguments.len()).ok_or_else(|| {
        error(format!("`format` cannot use the pattern '{pattern}'"))
            .help("`{0}` is the first argument after the pattern, and `{{` and `}}` are braces")
    })?;
    let mut result = Pattern::default();
    for segment in segments {
        match segment {
            Segment::Words(words) => result.words(words),
            Segment::Argument(index) if arguments[index].is_collection() => {
                return Err(collection_in_text());
            }
            Segment::Argument(index) => match arguments[index].known() {
                Some(value) => result.words(&value.to_text()),
                None => result.argument(&arguments[index]),
            },
        }
        check_length(result.pattern.len())?;
    }
    Ok(result.finish())
}

impl Expr {
    /// The operands as text, one after another.
    pub fn concatenation<'a>(operands: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut result = Pattern::default();
        for operand in operands {
            match operand.known() {
                Some(value) => result.words(&value.to_text()),
                None => result.argument(operand),
            }
        }
        result.finish()
    }

    /// Whether the result, as text, has some character whatever the runner supplies.
    pub fn is_never_empty(&self) -> bool {
        match self {
            Self::Literal(value) => !value.is_empty_text(),
            Self::Chain(super::Logic::Or, operands)
                if operands.last().is_some_and(Self::is_never_empty) =>
            {
                true
            }
            _ => {
                let has_words = |segment: &Segment| matches!(segment, Segment::Words(words) if !words.is_empty());
                self.is_boolean()
                    || self
                        .format_parts()
                        .is_some_and(|(segments, _)| segments.iter().any(has_words))
            }
        }
    }

    /// The segments and arguments, if this is a `format()` call with a known pattern.
    pub(super) fn format_parts(&self) -> Option<(Vec<Segment<'_>>, &[Self])> {
        let Self::Call(Function::Format, arguments) = self else {
            return None;
        };
        let (pattern, arguments) = arguments.split_first()?;
        Some((
            segments(pattern.known()?.as_str()?, arguments.len())?,
            arguments,
        ))
    }
}
