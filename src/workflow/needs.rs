//! Makes `needs.JOB` and `jobs.JOB` mean what they did before the job became several.

use std::rc::Rc;

use super::job::Job;
use crate::diagnostic::{Outcome, error};
use crate::expr::{Access, Context, Expr, Function, Logic, Scope};
use crate::limits::github;
use crate::ordered::IndexSet;
use crate::syntax::caseless::same_text;
use crate::syntax::tree::{Map, Value};

/// A job of the output.
#[derive(Clone)]
pub struct Member {
    pub id: Rc<str>,
    /// `None` for a call, whose outputs another file declares.
    outputs: Option<Value>,
}

impl Member {
    pub fn new(job: &Job) -> Self {
        let declared = job
            .outputs()
            .map_or(Value::Null, |outputs| outputs.value.clone());
        Self {
            id: job.id.clone(),
            outputs: job.called_workflow().is_none().then_some(declared),
        }
    }

    fn output_names(&self) -> Option<impl Iterator<Item = &Rc<str>>> {
        Some(
            self.outputs
                .as_ref()?
                .as_map()
                .into_iter()
                .flat_map(Map::keys),
        )
    }
}

/// A job of the template, as those of its output jobs that are waited for.
pub struct Awaited {
    pub origin: Rc<str>,
    pub members: Vec<Member>,
}

impl Awaited {
    pub fn is_unchanged(&self) -> bool {
        matches!(&self.members[..], [only] if only.id == self.origin)
    }
}

pub struct NeedsView {
    /// `needs` in a job, `jobs` in a reusable workflow's outputs.
    pub context: Context,
    pub awaited: Vec<Awaited>,
    /// Whether the real context has jobs beyond the members.
    pub has_others: bool,
}

impl NeedsView {
    pub fn is_unchanged(&self) -> bool {
        !self.has_others && self.awaited.iter().all(Awaited::is_unchanged)
    }

    fn of_member(&self, member: &Member, keys: &[&str]) -> Expr {
        Expr::read(self.context, &[&[&*member.id], keys].concat())
    }

    fn follow(&self, awaited: &Awaited, path: &[Access]) -> Outcome<Expr> {
        let combined = match (&awaited.members[..], path) {
            ([only], _) => return Ok(self.of_member(only, &[]).access(path)),
            (_, [key, rest @ ..]) if key.is("result") => {
                self.result(awaited).map(|result| result.access(rest))
            }
            (_, [key, Access::Key(name), rest @ ..]) if key.is("outputs") => {
                Ok(self.output(awaited, name).access(rest))
            }
            (_, [key, rest @ ..]) if key.is("outputs") => {
                self.outputs(awaited).map(|outputs| outputs.access(rest))
            }
            (_, [Access::Key(_), ..]) => Ok(Expr::NULL),
            _ => Ok(Expr::map(vec![
                ("result".into(), self.result(awaited)?),
                ("outputs".into(), self.outputs(awaited)?),
            ])
            .access(path)),
        };
        let help = format!(
            "add `compact: true` to the `strategy` of `{}`",
            awaited.origin
        );
        match combined {
            Ok(expr) if expr.to_string().len() <= github::EXPRESSION_LENGTH => Ok(expr),
            Ok(_) => Err(too_many(awaited).help(help).blame(&awaited.origin)),
            Err(fault) => Err(fault.help(help).blame(&awaited.origin)),
        }
    }

    /// The worst result among the members.
    fn result(&self, awaited: &Awaited) -> Outcome<Expr> {
        let is_everything =
            self.context == Context::Needs && !self.has_others && self.awaited.len() == 1;
        let results = match awaited.members.len() {
            0 => return Ok(Expr::literal("skipped")),
            _ if is_everything => every_result(),
            count if count >= github::FUNCTION_ARGUMENTS => return Err(too_many(awaited)),
            _ => Expr::concatenation(
                &awaited
                    .members
                    .iter()
                    .map(|member| self.of_member(member, &["result"]))
                    .collect::<Vec<_>>(),
            ),
        };
        let ranked = ["failure", "cancelled", "success"].map(|result| {
            Expr::chain(
                Logic::And,
                [contains(results.clone(), result), Expr::literal(result)],
            )
        });
        Ok(Expr::chain(
            Logic::Or,
            ranked.into_iter().chain([Expr::literal("skipped")]),
        ))
    }

    /// The last one that is not empty.
    fn output(&self, awaited: &Awaited, name: &str) -> Expr {
        let declares = |member: &&Member| {
            member
                .output_names()
                .is_none_or(|mut names| names.any(|declared| same_text(declared, name)))
        };
        let is_declared = awaited.members.iter().any(|member| declares(&member));
        let sources = awaited
            .members
            .iter()
            .rev()
            .filter(|member| !is_declared || declares(member));
        let values_read: Vec<Expr> = sources
            .map(|member| self.of_member(member, &["outputs", name]))
            .collect();
        if values_read.is_empty() {
            Expr::NULL
        } else {
            Expr::chain(Logic::Or, values_read)
        }
    }

    fn outputs(&self, awaited: &Awaited) -> Outcome<Expr> {
        let mut names = IndexSet::default();
        for member in &awaited.members {
            let unknown = || {
                error(format!(
                    "the outputs of `{}` cannot be read as a whole once it is split",
                    awaited.origin
                ))
            };
            names.extend(member.output_names().ok_or_else(unknown)?);
        }
        Ok(Expr::map(
            names
                .into_iter()
                .map(|name| (name.clone(), self.output(awaited, name)))
                .collect(),
        ))
    }
}

fn too_many(awaited: &Awaited) -> crate::diagnostic::Diagnostic {
    error(format!(
        "job `{}` is split into too many jobs for one expression to read them all",
        awaited.origin
    ))
}

pub fn every_result() -> Expr {
    Expr::Read(
        Context::Needs,
        [Access::Every, Access::Key("result".into())].into(),
    )
}

pub fn contains(results: Expr, result: &str) -> Expr {
    Expr::Call(Function::Contains, vec![results, Expr::literal(result)])
}

impl Scope for NeedsView {
    fn read(&self, context: Context, path: &[Access]) -> Outcome<Option<Expr>> {
        if context != self.context || self.is_unchanged() {
            return Ok(None);
        }
        match path {
            [job @ Access::Key(_), rest @ ..] => {
                match self.awaited.iter().find(|awaited| job.is(&awaited.origin)) {
                    Some(awaited) if !awaited.is_unchanged() => {
                        self.follow(awaited, rest).map(Some)
                    }
                    // The template does not need that job, so it must not show now that `needs` lists it.
                    None if self.has_others => Ok(Some(Expr::NULL)),
                    _ => Ok(None),
                }
            }
            [Access::Every, rest @ ..] if !rest.contains(&Access::Every) => Ok(Some(Expr::list(
                self.awaited
                    .iter()
                    .map(|awaited| self.follow(awaited, rest))
                    .collect::<Outcome<_>>()?,
            ))),
            _ => {
                let whole = self
                    .awaited
                    .iter()
                    .map(|awaited| Ok((awaited.origin.clone(), self.follow(awaited, &[])?)));
                Ok(Some(Expr::map(whole.collect::<Outcome<_>>()?).access(path)))
            }
        }
    }

    /// Failure outranks everything, so this common test means the same over the split jobs.
    fn replace(&self, expr: &Expr) -> Outcome<Option<Expr>> {
        let is_exact = matches!(expr, Expr::Call(Function::Contains, _))
            && !self.has_others
            && !self.is_unchanged();
        Ok((is_exact && *expr == contains(every_result(), "failure")).then(|| expr.clone()))
    }
}
