//! The scope of a compact job. `matrix` is left to the runner, and what else differs between cells becomes
//! an extra key of the matrix.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::binding::{Binding, Place};
use super::compact_instance::CompactInstance;
use crate::catalogue::fact_paths::{fact_path, partner_path};
use crate::diagnostic::Outcome;
use crate::expr::{self, Access, Condition, Context, Expr, Function, Scope, Uses};
use crate::matrix::slug;
use crate::syntax::caseless::same_text;
use crate::syntax::tree::{Entry, Map, Node, Value};
use crate::template::pattern::Scopes;

/// What is alike for all the instances on one machine with one compiler.
const OF_MACHINE: Uses = Uses::MACHINE.and(Uses::OWN_FUNCTION).and(Uses::EXPRESSION);

/// An expression's value for each instance; `None` where it has none, which must be in a step that the instance leaves out.
struct Evaluation {
    expr: Expr,
    results: Rc<[Option<Expr>]>,
}

pub struct GroupScope<'a> {
    pub instances: &'a [CompactInstance<'a>],
    values: Vec<Rc<Map>>,
    is_alone: bool,
    /// Whether the job calls `toJSON`.
    writes_json: bool,
    extras: RefCell<Vec<(Rc<str>, Vec<Value>)>>,
    evaluations: RefCell<Vec<Evaluation>>,
    /// What is being folded. In a step's body, only the instances that run the step count.
    place: Cell<Place>,
    has_read_whole_matrix: Cell<bool>,
    has_extra_for_whole_matrix: bool,
}

impl<'a> GroupScope<'a> {
    pub fn new(instances: &'a [CompactInstance<'a>], values: Vec<Rc<Map>>, is_alone: bool) -> Self {
        let mut writes_json = false;
        instances[0].scope.job.each_expression(&mut |expr, _| {
            writes_json |= expr.any(|part| matches!(part, Expr::Call(Function::ToJson, _)))
        });
        Self {
            writes_json,
            instances,
            values,
            is_alone,
            extras: RefCell::default(),
            evaluations: RefCell::default(),
            place: Cell::new(Place::Job),
            has_read_whole_matrix: Cell::new(false),
            has_extra_for_whole_matrix: false,
        }
    }

    pub fn binding(&self) -> GroupBinding<'_> {
        GroupBinding(self)
    }

    pub fn has_extras(&self) -> bool {
        !self.extras.borrow().is_empty()
    }

    /// Extra keys would show in `toJSON(matrix)`, so then the cell's own values become one more extra.
    pub fn must_fold_again(&mut self) -> bool {
        let again = self.has_read_whole_matrix.get()
            && self.has_extras()
            && !self.has_extra_for_whole_matrix;
        self.has_extra_for_whole_matrix |= again;
        again
    }

    /// The entries of `include`.
    pub fn entries(&self) -> Vec<Rc<Map>> {
        let extras = self.extras.borrow();
        let entry =
            |(position, values): (usize, &Rc<Map>)| {
                let present = extras
                    .iter()
                    .filter(|(_, all)| all[position] != Value::Null);
                Rc::new(Map(values
                    .iter()
                    .cloned()
                    .chain(present.map(|(key, all)| {
                        Entry::new(key.clone(), Node::new(all[position].clone()))
                    }))
                    .collect()))
            };
        self.values.iter().enumerate().map(entry).collect()
    }

    /// Reads a key that has these values, adding one with a name like `wish` if there is none.
    pub fn extra(&self, wish: &str, values: Vec<Value>) -> Expr {
        let mut extras = self.extras.borrow_mut();
        let has_them = |key: &str| {
            self.values
                .iter()
                .zip(&values)
                .all(|(of_cell, value)| of_cell.find(key).is_some_and(|node| node.value == *value))
        };
        let natural = if ["host-runs-on", "host-label"].contains(&wish) {
            "os"
        } else {
            wish.rsplit('-').next().unwrap_or(wish)
        };
        if has_them(natural) {
            return Expr::read(Context::Matrix, &[natural]);
        }
        let job = self.instances[0].scope.job;
        let is_the_cells = |key: &str| {
            let optional = job
                .strategy
                .matrix
                .into_iter()
                .flat_map(|matrix| &matrix.optional);
            let mut cells = job
                .strategy
                .matrix
                .into_iter()
                .flat_map(|matrix| &matrix.cells);
            cells.any(|cell| cell.values.find(key).is_some())
                || optional
                    .filter_map(|path| path.split('.').next())
                    .any(|optional_key| same_text(optional_key, key))
        };
        let mut keys = (1..).map(|number| {
            if number == 1 {
                wish.to_owned()
            } else {
                format!("{wish}-{number}")
            }
        });
        loop {
            let key = keys.next().unwrap_or_default();
            match extras.iter().find(|(taken, _)| **taken == *key) {
                Some((_, existing)) if *existing == values => {}
                None if !is_the_cells(&key) => extras.push((key.as_str().into(), values)),
                _ => continue,
            }
            return Expr::read(Context::Matrix, &[&key]);
        }
    }

    fn runs_step(&self, instance: &CompactInstance) -> bool {
        !matches!(self.place.get(), Place::StepBody(step) if instance.steps.kept(step).is_none())
    }

    fn results(&self, expr: &Expr) -> Rc<[Option<Expr>]> {
        let mut evaluations = self.evaluations.borrow_mut();
        if let Some(known) = evaluations.iter().find(|known| known.expr == *expr) {
            return known.results.clone();
        }
        let is_of_machine = expr.uses().within(OF_MACHINE);
        let platform = |member: &CompactInstance| {
            Some(
                member
                    .scope
                    .instance
                    .cell
                    .resolution()
                    .as_ref()
                    .ok()?
                    .serial,
            )
        };
        let agree = |left: &CompactInstance, right: &CompactInstance| {
            is_of_machine && platform(left).is_some() && platform(left) == platform(right)
        };
        let for_all = |instances: &[CompactInstance]| {
            std::iter::repeat_n(expr::fold(expr, &instances[0].scope).ok(), instances.len())
        };
        let results: Rc<[Option<Expr>]> =
            self.instances.chunk_by(agree).flat_map(for_all).collect();
        evaluations.push(Evaluation {
            expr: expr.clone(),
            results: results.clone(),
        });
        results
    }

    fn as_extra_key(&self, expr: &Expr) -> Outcome<Expr> {
        let results = self.results(expr);
        let mut relevant = self
            .instances
            .iter()
            .zip(&*results)
            .filter(|(instance, _)| self.runs_step(instance))
            .filter_map(|(_, result)| result.as_ref());
        // Cells that have no runner are reported already, and an empty `runs-on` would be reported on top of that.
        let is_refused =
            |member: &CompactInstance| member.scope.instance.cell.resolution().is_err();
        if expr.reads_key(Context::Host, "runs-on") && self.instances.iter().all(is_refused) {
            return Ok(Expr::read(Context::Matrix, &["os"]));
        }
        let first = relevant.next().unwrap_or(&Expr::NULL);
        if relevant.all(|other| other == first) {
            return Ok(first.clone());
        }
        let value = |result: &Option<Expr>| match result {
            // An absent key reads as nothing too, and only `toJSON` could tell.
            Some(Expr::Literal(value)) if value.is_empty_text() && !self.writes_json => {
                Ok(Value::Null)
            }
            Some(result) => expr::to_value(result),
            None => Ok(Value::Null),
        };
        let values = results.iter().map(value).collect::<Outcome<_>>()?;
        let words = match expr {
            Expr::Read(context, path) => {
                format!(
                    "{} {}",
                    context.name(),
                    path.iter().map(Access::to_string).collect::<String>()
                )
            }
            _ => expr.to_string(),
        };
        Ok(self.extra(
            &slug([&Entry::new(
                "",
                Node::new(words.replace(">=", "from").replace('<', "below")),
            )]),
            values,
        ))
    }

    fn needs_extra_key(&self, expr: &Expr) -> bool {
        let is_whole_matrix =
            || self.is_alone && self.instances.len() == self.instances[0].scope.total;
        match expr {
            Expr::Call(Function::Satisfies, _) => true,
            Expr::Read(context, path) => match (context, &**path) {
                (Context::Needs, path) => partner_path(path).is_some(),
                (Context::Strategy, _) => !is_whole_matrix(),
                (Context::Github, [name, ..]) => name.is("job") && !self.is_alone,
                // Only steps can ask the runner.
                (Context::Runner, [name, ..]) => name.is("os") && self.place.get() == Place::Job,
                _ => context.is_fact(),
            },
            _ => false,
        }
    }
}

impl Scope for GroupScope<'_> {
    fn read(&self, context: Context, path: &[Access]) -> Outcome<Option<Expr>> {
        match context {
            Context::Needs => self.instances[0]
                .scope
                .dependencies
                .view
                .read(context, path),
            Context::Matrix if path.first().and_then(Access::key).is_none() => {
                self.has_read_whole_matrix.set(true);
                let values = || self.values.iter().cloned().map(Value::Map).collect();
                Ok(self
                    .has_extra_for_whole_matrix
                    .then(|| self.extra("cell-values", values()).access(path)))
            }
            _ => Ok(None),
        }
    }

    fn replace(&self, expr: &Expr) -> Outcome<Option<Expr>> {
        if let Expr::Call(Function::AnyCell, _) = expr {
            let results = self.results(expr);
            let holds = |(member, result): (&CompactInstance, &Option<Expr>)| {
                self.runs_step(member) && *result == Some(Expr::literal(true))
            };
            return Ok(Some(Expr::literal(
                self.instances.iter().zip(&*results).any(holds),
            )));
        }
        if self.needs_extra_key(expr) {
            self.as_extra_key(expr).map(Some)
        } else {
            self.instances[0].scope.dependencies.view.replace(expr)
        }
    }

    fn removes(&self) -> Uses {
        Uses::FACTS.and(Uses::OWN_FUNCTION)
    }
}

pub struct GroupBinding<'a>(&'a GroupScope<'a>);

impl Binding for GroupBinding<'_> {
    fn scopes(&self, place: Place) -> Scopes<'_> {
        let group = self.0;
        group.place.set(place);
        let instance = group
            .instances
            .iter()
            .find(|instance| group.runs_step(instance))
            .unwrap_or(&group.instances[0]);
        Scopes {
            flexible: group,
            rigid: Some(&instance.scope),
        }
    }

    /// A condition on `matrix` alone stays as written. One on facts is worth no extra key if all cells agree.
    fn settled_condition(&self, step: usize) -> Option<Option<Condition>> {
        let instances = self.0.instances;
        let mut conditions = instances
            .iter()
            .map(|instance| instance.steps.kept(step).map(|step| &step.condition));
        let first = conditions.next()?;
        let mut reads_facts = false;
        instances[0].scope.job.steps[step]
            .condition
            .expr
            .walk(&mut |part| {
                reads_facts |= fact_path(part).is_some_and(|(context, _)| context.is_fact())
            });
        let all_agree = conditions.all(|other| {
            other.map(|condition| &condition.expr) == first.map(|condition| &condition.expr)
        });
        (all_agree && (first.is_none() || reads_facts)).then(|| first.cloned())
    }
}
