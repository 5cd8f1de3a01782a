//! Finds artifact uploads that would fail on the runner: a name taken twice, or one that is not allowed.
//!
//! The rules are in `path-and-artifact-name-validation.ts` of actions/toolkit, and the README of actions/upload-artifact.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::subject::Subject;
use crate::diagnostic::{Diagnostic, Outcome, error, warning};
use crate::expr::{self, Access, Condition, Context, Expr, Function, Scope, Uses};
use crate::limits::github;
use crate::matrix::Cell;
use crate::syntax::source::Span;
use crate::workflow::step::Step;

/// What has one value in all the jobs of a run.
const SAME_IN_EVERY_JOB: Uses = Uses::of(&[
    Context::Github,
    Context::Inputs,
    Context::Vars,
    Context::Needs,
])
.and(Uses::EXPRESSION)
.and(Uses::STATUS);

struct Upload {
    job: Rc<str>,
    cell: Rc<Cell>,
    span: Span,
    /// The job's and the step's.
    conditions: [Expr; 2],
}

/// What the runner will put into a name, where that can be told now.
struct Surroundings<'a> {
    subject: &'a Subject<'a>,
    step: &'a Step,
}

impl Scope for Surroundings<'_> {
    fn read(&self, context: Context, path: &[Access]) -> Outcome<Option<Expr>> {
        let [Access::Key(key)] = path else {
            return Ok(None);
        };
        match context {
            Context::Runner if path[0].is("arch") => Ok(self
                .subject
                .instance
                .runner
                .as_ref()
                .and_then(|runner| runner.arch())
                .map(|arch| Expr::literal(arch.msvc.to_uppercase()))),
            Context::Env => {
                let sets_it =
                    |script: &str| script.contains("GITHUB_ENV") && script.contains(&**key);
                let mut scripts = self
                    .subject
                    .steps
                    .iter()
                    .filter_map(|step| step.script()?.as_str());
                let may_change = scripts.any(sets_it);
                let tables = [
                    self.step.node.get("env"),
                    self.subject.fields.get("env"),
                    self.subject.settings.get("env"),
                ];
                let value = tables
                    .into_iter()
                    .flatten()
                    .find_map(|env| env.get(key))
                    .filter(|_| !may_change);
                value.map(|value| expr::parse_value(value)).transpose()
            }
            _ => Ok(None),
        }
    }
}

#[derive(Default)]
pub struct Uploads(FxHashMap<String, Vec<Upload>>);

impl Uploads {
    pub fn check(&mut self, subject: &Subject) -> Vec<Diagnostic> {
        let strategy = &subject.job.strategy;
        // The jobs of an inline matrix are GitHub's to tell apart.
        let is_inline = strategy.matrix.is_none() && strategy.native.get("matrix").is_some();
        let uploads = subject
            .steps
            .iter()
            .filter(|step| !is_inline && is_upload(step));
        uploads
            .filter_map(|step| self.add(&Surroundings { subject, step }).err())
            .collect()
    }

    fn add(&mut self, surroundings: &Surroundings) -> Outcome<()> {
        let &Surroundings { subject, step } = surroundings;
        let (job, cell, condition) = (subject.job, &subject.instance.cell, &step.condition);
        let input = |name: &str| step.input(name);
        // Unzipped, an artifact is named after its file.
        if input("archive").is_some_and(|archive| archive.to_text() != "true") {
            return Ok(());
        }
        let span = input("name")
            .or(step.uses())
            .map_or(step.node.span, |node| node.span);
        let written = input("name").map_or(Ok(Expr::literal("artifact")), |name| {
            expr::parse_value(name)
        })?;
        let expr = expr::fold(&written, surroundings).unwrap_or(written);
        let name = expr::to_value(&expr)?.to_text().into_owned();
        if expr.known().is_some() && job.strategy.matrix.is_some() {
            check_name(&name).map_err(|fault| fault.at(span))?;
        }
        let conditions = [subject.condition, condition].map(|test| test.expr.clone());
        let may_overwrite =
            input("overwrite").is_some_and(|overwrite| overwrite.to_text() != "false");
        if may_overwrite
            || conditions.iter().chain([&expr]).any(|value| {
                !value.uses().within(SAME_IN_EVERY_JOB) || *value == Expr::literal(false)
            })
        {
            return Ok(());
        }
        let is_always = |condition: &Expr| *condition == Condition::ABSENT.expr;
        let can_coincide = |earlier: &&Upload| {
            let has_cells = cell.identity_length + earlier.cell.identity_length > 0;
            let is_other = earlier.job != job.id || !Rc::ptr_eq(&earlier.cell, cell);
            has_cells
                && is_other
                && earlier
                    .conditions
                    .iter()
                    .zip(&conditions)
                    .all(|(first, other)| first == other || is_always(first) || is_always(other))
        };
        let earlier = self.0.entry(name.clone()).or_default();
        let Some(first) = earlier.iter().find(can_coincide) else {
            earlier.push(Upload {
                job: job.id.clone(),
                cell: cell.clone(),
                span,
                conditions,
            });
            return Ok(());
        };
        let mut needs_failure = false;
        condition
            .expr
            .walk(&mut |part| needs_failure |= matches!(part, Expr::Call(Function::Failure, _)));
        let fault = match needs_failure {
            true => warning("if two cells fail, they upload an artifact under one name").at(span),
            false => error("two cells upload an artifact under one name").at(span),
        };
        let fault = if first.span == span {
            fault
        } else {
            fault.related(first.span, "the other upload")
        };
        Err(fault
            .note(format!(
                "`{name}` is also uploaded by `{}` {}, and the second upload fails",
                first.job,
                first.cell.describe()
            ))
            .help("put `${{ cell.id }}` in the name"))
    }
}

/// Before version 4, uploads under one name were merged.
fn is_upload(step: &Step) -> bool {
    const ACTION: &str = "actions/upload-artifact@";
    let parts = step
        .uses()
        .and_then(|uses| uses.as_str()?.split_at_checked(ACTION.len()));
    parts.is_some_and(|(action, version)| {
        action.eq_ignore_ascii_case(ACTION)
            && !matches!(version.split('.').next(), Some("v1" | "v2" | "v3"))
    })
}

fn check_name(name: &str) -> Outcome<()> {
    let fault = match name.chars().find(|char| {
        matches!(
            char,
            '"' | ':' | '<' | '>' | '|' | '*' | '?' | '\\' | '/' | '\r' | '\n'
        )
    }) {
        Some(char) => error(format!("an artifact's name cannot have {char:?} in it")),
        None if name.chars().count() > github::ARTIFACT_NAME_LENGTH => error(format!(
            "an artifact's name cannot be longer than {} characters",
            github::ARTIFACT_NAME_LENGTH
        )),
        None => return Ok(()),
    };
    Err(fault
        .note(format!("it would be `{name}`"))
        .help("`${{ cell.id }}` is short, safe and different for each cell"))
}
