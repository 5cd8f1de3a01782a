//! Everything that is known of one leg while its job is folded.

use std::rc::Rc;

use super::job::TemplateJob;
use super::legs::{EarlyScope, Leg};
use super::pattern::Scopes;
use super::step::{Binding, Place};
use super::waits::Waits;
use crate::catalogue::partner_path;
use crate::diagnostic::{Outcome, error};
use crate::expr::{self, Access, Context, Expr, Function, Scope, Uses};
use crate::tree::{Entry, Map, Node, Value};

/// A leg of a needed job, if it is the only one waited for.
pub enum Partner<'a> {
    One { job: &'a TemplateJob<'a>, leg: &'a Leg, hash: Option<Rc<str>> },
    Several(usize),
}

#[derive(Clone)]
pub struct LegScope<'a> {
    pub job: &'a TemplateJob<'a>,
    pub leg: &'a Leg,
    pub waits: Rc<Waits>,
    /// For each of the job's needs.
    pub partners: Rc<[Partner<'a>]>,
    pub index: usize,
    pub total: usize,
    /// Empty while the hash itself is being worked out.
    pub hash: Rc<str>,
}

impl LegScope<'_> {
    fn strategy(&self) -> Outcome<Expr> {
        let written =
            |key: &str, default: Value| self.job.strategy.native.get(key).map_or(default, |node| node.value.clone());
        let strategy = Map::of([
            ("fail-fast", written("fail-fast", false.into())),
            ("job-index", self.index.into()),
            ("job-total", self.total.into()),
            ("max-parallel", written("max-parallel", self.total.into())),
        ]);
        expr::fold(&expr::parse_value(&strategy.into())?, &self.waits.view)
    }

    fn of_partner(&self, id: &Access, context: Context, path: &[Access]) -> Outcome<Option<Expr>> {
        let Some(need) = self.waits.view.awaited.iter().position(|awaited| id.is(&awaited.origin)) else {
            return Ok(None);
        };
        let origin = &self.waits.view.awaited[need].origin;
        let (job, leg, hash) = match &self.partners[need] {
            Partner::One { job, leg, hash } => (job, leg, hash),
            Partner::Several(count) => {
                return Err(error(format!("this job reads one cell of `{origin}`, but waits for several"))
                    .at(self
                        .job
                        .written
                        .get("strategy")
                        .and_then(|own| own.get("match"))
                        .map_or(self.job.span, |own| own.span))
                    .note(format!("it waits for {count}"))
                    .help("write `strategy.match` so that each cell has exactly one partner"));
            }
        };
        match (context, path) {
            (Context::Cell, [name, rest @ ..]) if name.is("hash") => {
                Ok(Some(hash.clone().map_or(Expr::NULL, Expr::literal).access(rest)))
            }
            _ => EarlyScope::new(job, &leg.cell).read(context, path),
        }
    }

    /// The cell's values, with whatever their own expressions read of this leg folded.
    pub fn values(&self) -> Outcome<Rc<Map>> {
        let values = &self.leg.cell.values;
        if !self.leg.cell.has_expressions {
            return Ok(values.clone());
        }
        let fold = |entry: &Entry| {
            let folded = expr::fold(&Expr::read(Context::Matrix, &[&entry.key]), self)
                .and_then(|folded| expr::to_value(&folded));
            Ok(entry.with(Node::at(folded.map_err(|fault| fault.at(entry.node.span))?, entry.node.span)))
        };
        Ok(Rc::new(Map(values.iter().map(fold).collect::<Outcome<_>>()?)))
    }
}

impl Scope for LegScope<'_> {
    fn read(&self, context: Context, path: &[Access]) -> Outcome<Option<Expr>> {
        let has_cells = self.job.strategy.matrix.is_some();
        let known = |value: Value, rest: &[Access]| Ok(Some(Expr::Literal(value).access(rest)));
        match (context, path) {
            (Context::Cell, [name, rest @ ..]) if name.is("hash") => known(self.hash.clone().into(), rest),
            (Context::Strategy, _) if has_cells => Ok(Some(self.strategy()?.access(path))),
            (Context::Github, [name, rest @ ..]) if has_cells && name.is("job") => {
                known(self.job.id.clone().into(), rest)
            }
            (Context::Runner, [name, rest @ ..]) if has_cells && name.is("os") => self
                .leg
                .runner
                .as_ref()
                .and_then(|runner| runner.os)
                .map_or(Ok(None), |os| known(os.title().into(), rest)),
            (Context::Needs, _) => match partner_path(path) {
                Some((context, rest)) => self.of_partner(&path[0], context, rest),
                None if self.job.is_gate => Ok(None),
                None => self.waits.view.read(context, path),
            },
            _ => match EarlyScope::new(self.job, &self.leg.cell).read(context, path)? {
                // A value's own expression may read `needs` or `cell`. It cannot lead back here: see `CellScope`.
                Some(value) if value.known().is_none() && context == Context::Matrix => {
                    expr::fold(&value, self).map(Some)
                }
                value => Ok(value),
            },
        }
    }

    fn replace(&self, expr: &Expr) -> Outcome<Option<Expr>> {
        if !matches!(expr, Expr::Call(..) | Expr::Compare(..)) {
            return Ok(None);
        }
        EarlyScope::new(self.job, &self.leg.cell).replace(expr)?;
        self.waits.view.replace(expr)
    }

    fn removes(&self) -> Uses {
        Uses::SATISFIES.and(if self.job.strategy.matrix.is_some() { Uses::CELL } else { Uses::FACTS })
    }
}

impl Binding for LegScope<'_> {
    fn scopes(&self, _: Place) -> Scopes<'_> {
        Scopes::single(self)
    }

    fn leg(&self) -> Option<&Leg> {
        self.job.strategy.matrix.map(|_| self.leg)
    }
}

/// For a job's own `if`, the one place where `success()` is about other jobs.
pub struct ConditionScope<'a>(pub &'a LegScope<'a>);

impl Scope for ConditionScope<'_> {
    fn read(&self, context: Context, path: &[Access]) -> Outcome<Option<Expr>> {
        self.0.read(context, path)
    }

    fn replace(&self, expr: &Expr) -> Outcome<Option<Expr>> {
        match expr {
            Expr::Call(Function::Success, arguments) if arguments.is_empty() => Ok(self.0.waits.success.clone()),
            _ => self.0.replace(expr),
        }
    }

    fn removes(&self) -> Uses {
        self.0.removes()
    }
}
