//! Everything that is known of one instance while its job is folded.

use std::rc::Rc;

use super::binding::{Binding, Place};
use super::dependencies::Dependencies;
use crate::catalogue::fact_paths::partner_path;
use crate::diagnostic::{Outcome, error};
use crate::expr::{self, Access, Context, Expr, Function, Scope, Uses};
use crate::plan::early_scope::EarlyScope;
use crate::plan::instance::Instance;
use crate::syntax::tree::{Entry, Map, Node, Value};
use crate::template::job::TemplateJob;
use crate::template::pattern::Scopes;

/// An instance of a needed job, if it is the only one waited for.
pub enum Partner<'a> {
    One {
        job: &'a TemplateJob<'a>,
        instance: &'a Instance,
        hash: Option<Rc<str>>,
    },
    Several(usize),
}

#[derive(Clone)]
pub struct InstanceScope<'a> {
    pub job: &'a TemplateJob<'a>,
    pub instance: &'a Instance,
    pub dependencies: Rc<Dependencies>,
    /// For each of the job's needs.
    pub partners: Rc<[Partner<'a>]>,
    pub index: usize,
    pub total: usize,
    /// Empty while the hash itself is being worked out.
    pub hash: Rc<str>,
}

impl InstanceScope<'_> {
    fn strategy(&self) -> Outcome<Expr> {
        let written = |key: &str, default: Value| {
            self.job
                .strategy
                .native
                .get(key)
                .map_or(default, |node| node.value.clone())
        };
        let strategy = Map::of([
            ("fail-fast", written("fail-fast", false.into())),
            ("job-index", self.index.into()),
            ("job-total", self.total.into()),
            ("max-parallel", written("max-parallel", self.total.into())),
        ]);
        expr::fold(
            &expr::parse_value(&strategy.into())?,
            &self.dependencies.view,
        )
    }

    fn of_partner(&self, id: &Access, context: Context, path: &[Access]) -> Outcome<Option<Expr>> {
        let Some(need) = self
            .dependencies
            .view
            .awaited
            .iter()
            .position(|awaited| id.is(&awaited.origin))
        else {
            return Ok(None);
        };
        let origin = &self.dependencies.view.awaited[need].origin;
        let (job, instance, hash) = match &self.partners[need] {
            Partner::One {
                job,
                instance,
                hash,
            } => (job, instance, hash),
            Partner::Several(count) => {
                return Err(error(format!(
                    "this job reads one cell of `{origin}`, but waits for several"
                ))
                .at(self
                    .job
                    .written
                    .get("strategy")
                    .and_then(|strategy| strategy.get("match"))
                    .map_or(self.job.span, |matching| matching.span))
                .note(format!("it waits for {count}"))
                .help("write `strategy.match` so that each cell has exactly one partner"));
            }
        };
        match (context, path) {
            (Context::Cell, [name, rest @ ..]) if name.is("hash") => Ok(Some(
                hash.clone().map_or(Expr::NULL, Expr::literal).access(rest),
            )),
            _ => EarlyScope::new(job, &instance.cell).read(context, path),
        }
    }

    /// The cell's values, with whatever their own expressions read of this instance folded.
    pub fn values(&self) -> Outcome<Rc<Map>> {
        let values = &self.instance.cell.values;
        if !self.instance.cell.has_expressions {
            return Ok(values.clone());
        }
        let fold = |entry: &Entry| {
            let folded = expr::fold(&Expr::read(Context::Matrix, &[&entry.key]), self)
                .and_then(|folded| expr::to_value(&folded));
            Ok(entry.with(Node::at(
                folded.map_err(|fault| fault.at(entry.node.span))?,
                entry.node.span,
            )))
        };
        Ok(Rc::new(Map(values
            .iter()
            .map(fold)
            .collect::<Outcome<_>>()?)))
    }
}

impl Scope for InstanceScope<'_> {
    fn read(&self, context: Context, path: &[Access]) -> Outcome<Option<Expr>> {
        let has_cells = self.job.strategy.matrix.is_some();
        let known = |value: Value, rest: &[Access]| Ok(Some(Expr::Literal(value).access(rest)));
        match (context, path) {
            (Context::Cell, [name, rest @ ..]) if name.is("hash") => {
                known(self.hash.clone().into(), rest)
            }
            (Context::Strategy, _) if has_cells => Ok(Some(self.strategy()?.access(path))),
            (Context::Github, [name, rest @ ..]) if has_cells && name.is("job") => {
                known(self.job.id.clone().into(), rest)
            }
            (Context::Runner, [name, rest @ ..]) if has_cells && name.is("os") => self
                .instance
                .runner
                .as_ref()
                .and_then(|runner| runner.os)
                .map_or(Ok(None), |os| known(os.title().into(), rest)),
            (Context::Needs, _) => match partner_path(path) {
                Some((context, rest)) => self.of_partner(&path[0], context, rest),
                None if self.job.is_gate => Ok(None),
                None => self.dependencies.view.read(context, path),
            },
            _ => match EarlyScope::new(self.job, &self.instance.cell).read(context, path)? {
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
        EarlyScope::new(self.job, &self.instance.cell).replace(expr)?;
        self.dependencies.view.replace(expr)
    }

    fn removes(&self) -> Uses {
        Uses::OWN_FUNCTION.and(if self.job.strategy.matrix.is_some() {
            Uses::CELL
        } else {
            Uses::FACTS
        })
    }
}

impl Binding for InstanceScope<'_> {
    fn scopes(&self, _: Place) -> Scopes<'_> {
        Scopes::single(self)
    }

    fn instance(&self) -> Option<&Instance> {
        self.job.strategy.matrix.map(|_| self.instance)
    }
}

/// For a job's own `if`, the one place where `success()` is about other jobs.
pub struct ConditionScope<'a>(pub &'a InstanceScope<'a>);

impl Scope for ConditionScope<'_> {
    fn read(&self, context: Context, path: &[Access]) -> Outcome<Option<Expr>> {
        self.0.read(context, path)
    }

    fn replace(&self, expr: &Expr) -> Outcome<Option<Expr>> {
        match expr {
            Expr::Call(Function::Success, arguments) if arguments.is_empty() => {
                Ok(self.0.dependencies.success.clone())
            }
            _ => self.0.replace(expr),
        }
    }

    fn removes(&self) -> Uses {
        self.0.removes()
    }
}
