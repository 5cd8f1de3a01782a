//! The artifacts that a job uploads. See the README of actions/upload-artifact.

use std::rc::Rc;

use super::reading::{StepReading, action_version};
use super::subject::Subject;
use crate::diagnostic::Outcome;
use crate::expr::{self, Access, Context, Expr, Scope};
use crate::syntax::source::Span;
use crate::syntax::tree::Value;
use crate::workflow::reading::facts::SAME_IN_EVERY_JOB;

pub struct Upload<'a> {
    pub reading: &'a StepReading<'a>,
    /// In written form.
    pub name: Rc<str>,
    pub span: Span,
    /// Whether what is left of it for the runner is the same in every job.
    pub is_settled: bool,
}

/// What the runner will put into a name, where that can be told now.
struct Foreseen<'a> {
    subject: &'a Subject<'a>,
    reading: &'a StepReading<'a>,
}

impl Scope for Foreseen<'_> {
    fn read(&self, context: Context, path: &[Access]) -> Outcome<Option<Expr>> {
        let [Access::Key(key)] = path else {
            return Ok(None);
        };
        match context {
            Context::Runner if path[0].is("arch") => Ok(self
                .subject
                .job
                .runner
                .and_then(|runner| runner.arch())
                .map(|arch| Expr::literal(arch.msvc.to_uppercase()))),
            Context::Env => {
                let may_change = self
                    .subject
                    .steps
                    .iter()
                    .any(|reading| reading.exports && reading.script().contains(&**key));
                let value = self
                    .subject
                    .declared_variable(key, self.reading.step)
                    .filter(|_| !may_change);
                value.map(|value| expr::parse_value(value)).transpose()
            }
            _ => Ok(None),
        }
    }
}

pub fn uploads<'a>(subject: &'a Subject) -> Vec<Upload<'a>> {
    let upload = |reading: &'a StepReading<'a>| {
        let step = reading.step;
        // Before version 4, uploads under one name were merged. Unzipped, an artifact is named after its file.
        if !reading.uses("actions/upload-artifact")
            || action_version(step, subject.surroundings.sources).is_some_and(|version| version < 4)
            || step
                .input("archive")
                .is_some_and(|archive| archive.to_text() != "true")
        {
            return None;
        }
        let written = step.input("name");
        let span = written.or(step.uses())?.span;
        let (name, is_settled) = match written {
            Some(name) if name.has_expression() => {
                let folded = expr::fold(
                    &expr::parse_value(name).ok()?,
                    &Foreseen { subject, reading },
                )
                .ok()?;
                (
                    expr::to_value(&folded).ok()?,
                    folded.uses().within(SAME_IN_EVERY_JOB),
                )
            }
            _ => (
                written.map_or("artifact".into(), |name| name.value.clone()),
                true,
            ),
        };
        let name = if let Value::Text(text) = name {
            text
        } else {
            name.to_text().into()
        };
        Some(Upload {
            reading,
            name,
            span,
            is_settled,
        })
    };
    subject.steps.iter().filter_map(upload).collect()
}
