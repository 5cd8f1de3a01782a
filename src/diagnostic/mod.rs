//! Errors and warnings: what is wrong, where, for which cell, and what would work.

mod render;

use std::fmt::Display;

use rustc_hash::FxHashSet;

use crate::ordered::IndexMap;
use crate::syntax::source::{Sources, Span};

pub type Outcome<T> = Result<T, Diagnostic>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Debug)]
enum Remark {
    Related(Span, String),
    Note(String),
    Help(String),
}

/// Boxed, because nearly every function returns an [`Outcome`], and would copy room for all of this.
#[derive(Clone, Debug)]
pub struct Diagnostic(Box<Parts>);

#[derive(Clone, Debug)]
struct Parts {
    severity: Severity,
    title: String,
    span: Span,
    /// The part of the span to underline. It is searched for, as YAML's quoting and folding shift offsets.
    word: Option<Box<str>>,
    remarks: Vec<Remark>,
    job: Option<Box<str>>,
    /// The name of the lint rule that found it.
    rule: Option<&'static str>,
}

/// The title must not name the cell: equal titles at one place are one mistake.
pub fn error(title: impl Into<String>) -> Diagnostic {
    let (severity, title) = (Severity::Error, title.into());
    Diagnostic(Box::new(Parts {
        severity,
        title,
        span: Span::NONE,
        word: None,
        remarks: Vec::new(),
        job: None,
        rule: None,
    }))
}

/// A parser's complaint. Text pasted from a web page often has a cause that cannot be seen.
pub fn syntax_error(format: &str, complaint: &str, text: &str, span: Span) -> Diagnostic {
    let fault = error(format!("invalid {format}: {complaint}")).at(span);
    match text.lines().position(|line| line.contains('\u{a0}')) {
        Some(line) => fault.help(format!(
            "line {} has a no-break space (U+00A0); type a plain one",
            line + 1
        )),
        None => fault,
    }
}

pub fn warning(title: impl Into<String>) -> Diagnostic {
    error(title).with_severity(Severity::Warning)
}

impl Diagnostic {
    pub fn with_severity(mut self, severity: Severity) -> Self {
        self.0.severity = severity;
        self
    }

    /// Places the diagnostic, unless a stage nearer to the cause has.
    pub fn at(mut self, span: Span) -> Self {
        self.0.span = self.0.span.or(span);
        self
    }

    /// The part to underline. It must be given before the place.
    pub fn word(mut self, word: impl Display) -> Self {
        if self.0.word.is_none() && self.0.span.is_none() {
            self.0.word = Some(word.to_string().into());
        }
        self
    }

    pub fn related(self, span: Span, label: impl Into<String>) -> Self {
        self.remark(Remark::Related(span, label.into()))
    }

    pub fn note(self, note: impl Into<String>) -> Self {
        self.remark(Remark::Note(note.into()))
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        self.remark(Remark::Help(help.into()))
    }

    fn remark(mut self, remark: Remark) -> Self {
        self.0.remarks.push(remark);
        self
    }

    pub fn found_by(mut self, rule: &'static str) -> Self {
        self.0.rule = Some(rule);
        self
    }

    pub fn rule(&self) -> Option<&'static str> {
        self.0.rule
    }

    /// A note that comes before the others.
    pub fn opening_note(mut self, note: String) -> Self {
        self.0.remarks.insert(0, Remark::Note(note));
        self
    }

    pub fn related_spans(&self) -> impl Iterator<Item = Span> {
        self.0.remarks.iter().filter_map(|remark| match remark {
            Remark::Related(span, _) => Some(*span),
            Remark::Note(_) | Remark::Help(_) => None,
        })
    }

    /// The title and the advice, a line each.
    pub fn message(&self) -> String {
        let lines: Vec<String> = [self.title()]
            .into_iter()
            .chain(self.advice())
            .map(printable)
            .collect();
        lines.join("\n")
    }

    pub fn blame(mut self, job: &str) -> Self {
        self.0.job.get_or_insert_with(|| job.into());
        self
    }

    /// Adds the nearest spelling of `written`, or else the choices.
    pub fn suggest<S: AsRef<str>>(
        self,
        written: &str,
        choices: impl IntoIterator<Item = S>,
    ) -> Self {
        let mut seen = FxHashSet::default();
        let choices: Vec<S> = choices
            .into_iter()
            .filter(|choice| seen.insert(choice.as_ref().to_owned()))
            .collect();
        match nearest(written, &choices) {
            Some(near) => self.help(format!("did you mean `{near}`?")),
            None if choices.is_empty() => self,
            None => self.help(format!("use one of {}", quoted_list(&choices))),
        }
    }

    pub fn severity(&self) -> Severity {
        self.0.severity
    }

    pub fn title(&self) -> &str {
        &self.0.title
    }

    /// The template job that has to change.
    pub fn job(&self) -> Option<&str> {
        self.0.job.as_deref()
    }

    pub fn span(&self) -> Span {
        self.0.span
    }

    /// The exact place to underline.
    pub fn place(&self, sources: &Sources) -> Span {
        let (Some(word), Some(text)) = (&self.0.word, sources.text_at(self.0.span)) else {
            return self.0.span;
        };
        let is_name = |char: char| char.is_alphanumeric() || matches!(char, '_' | '-');
        let (text, word) = (text.to_ascii_lowercase(), word.to_ascii_lowercase());
        let mut hits = text.match_indices(&word).map(|(at, _)| at);
        let whole = hits.clone().find(|&at| {
            !text[..at].ends_with(is_name) && !text[at + word.len()..].starts_with(is_name)
        });
        whole.or_else(|| hits.next()).map_or(self.0.span, |at| {
            let start = self.0.span.start() + at;
            Span::new(self.0.span.file(), start..start + word.len())
        })
    }

    /// Notes and help as plain lines.
    pub fn advice(&self) -> impl Iterator<Item = &str> {
        self.0.remarks.iter().filter_map(|remark| match remark {
            Remark::Note(text) | Remark::Help(text) => Some(text.as_str()),
            Remark::Related(..) => None,
        })
    }
}

/// Users' text on one line, unable to steer a terminal.
pub fn printable(text: &str) -> String {
    let mut result = String::with_capacity(text.len());
    for char in text.chars() {
        if char.is_control() {
            result.extend(char.escape_default())
        } else {
            result.push(char)
        }
    }
    result
}

pub fn nearest<'a, S: AsRef<str>>(written: &str, choices: &'a [S]) -> Option<&'a str> {
    const LONGEST_NAME: usize = 200;
    let written = written.to_lowercase();
    let length = written.chars().count();
    let allowed = (length / 3).max(1);
    let is_comparable = |choice: &&str| {
        choice.len().max(written.len()) <= LONGEST_NAME
            && choice.chars().count().abs_diff(length) <= allowed
    };
    let comparable = choices.iter().map(S::as_ref).filter(is_comparable);
    let scored = comparable.map(|choice| {
        (
            strsim::osa_distance(&written, &choice.to_lowercase()),
            choice,
        )
    });
    scored
        .filter(|(distance, _)| *distance <= allowed)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, choice)| choice)
}

pub fn quoted_list<S: AsRef<str>>(items: &[S]) -> String {
    const SHOWN: usize = 24;
    let shown: Vec<String> = items
        .iter()
        .take(SHOWN)
        .map(|item| format!("`{}`", item.as_ref()))
        .collect();
    shown.join(", ") + if items.len() > SHOWN { ", ..." } else { "" }
}

/// `1 job`, `2 jobs`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[derive(Debug)]
struct Reported {
    diagnostic: Diagnostic,
    first_cell: Option<String>,
    cells: FxHashSet<usize>,
}

/// Collects independent mistakes, each once however many cells or jobs run into it.
#[derive(Debug, Default)]
pub struct Diagnostics {
    reported: IndexMap<(Span, String), Reported>,
    errors: usize,
}

impl Diagnostics {
    pub fn push(&mut self, diagnostic: Diagnostic) {
        self.entry(diagnostic);
    }

    /// `position` tells the cells of a matrix apart; `cell` is only described for the first one.
    pub fn push_for_cell(
        &mut self,
        diagnostic: Diagnostic,
        position: usize,
        cell: impl FnOnce() -> Option<String>,
    ) {
        let entry = self.entry(diagnostic);
        if entry.cells.is_empty() {
            entry.first_cell = cell();
        }
        entry.cells.insert(position);
    }

    fn entry(&mut self, diagnostic: Diagnostic) -> &mut Reported {
        self.errors += usize::from(diagnostic.0.severity == Severity::Error);
        let key = (diagnostic.0.span, diagnostic.0.title.clone());
        self.reported.entry(key).or_insert_with(|| Reported {
            diagnostic,
            first_cell: None,
            cells: FxHashSet::default(),
        })
    }

    /// Keeps the value, or records why there is none.
    pub fn take<T>(&mut self, outcome: Outcome<T>) -> Option<T> {
        outcome.map_err(|diagnostic| self.push(diagnostic)).ok()
    }

    /// Grows with every error, repeated ones too, so that a stage can tell whether it met any.
    pub fn error_count(&self) -> usize {
        self.errors
    }

    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    pub fn errors(&self) -> impl Iterator<Item = &Diagnostic> {
        self.reported
            .values()
            .map(|reported| &reported.diagnostic)
            .filter(|diagnostic| diagnostic.0.severity == Severity::Error)
    }

    pub fn only_errors(mut self) -> Self {
        self.reported
            .retain(|_, reported| reported.diagnostic.0.severity == Severity::Error);
        self
    }

    /// Warnings first, so that errors stay on the screen, and each kind in source order.
    pub fn into_sorted(self) -> Vec<Diagnostic> {
        let finish = |Reported {
                          mut diagnostic,
                          first_cell,
                          cells,
                      }: Reported| {
            if let Some(cell) = first_cell {
                let others = cells.len() - 1;
                let more = if others == 0 {
                    String::new()
                } else {
                    format!(" and {others} more")
                };
                diagnostic = diagnostic.opening_note(format!("in cell {cell}{more}"));
            }
            diagnostic
        };
        let mut all: Vec<Diagnostic> = self.reported.into_values().map(finish).collect();
        all.sort_by_key(|diagnostic| (diagnostic.0.severity == Severity::Error, diagnostic.0.span));
        all
    }
}
