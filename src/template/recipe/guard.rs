//! Makes the `if` of a `recipe:` step act as it does on a composite action: decided once, before the first step.
//!
//! Inside a composite action `success()` and `failure()` speak of the action's own steps. See `SuccessFunction.cs` in
//! actions/runner, which reads `action_status` there.

use std::rc::Rc;

use super::plain_step::{PlainStep, edit_parallel_steps, is_control_step};
use crate::diagnostic::Outcome;
use crate::expr::{
    Access, Comparison, Condition, Context, Expr, Folder, Function, Logic, Scope, Uses,
};
use crate::syntax::tree::{Entry, Map, Node};

/// What a step can change for the steps after it.
const CHANGING: Uses = Uses::of(&[Context::Env, Context::Steps, Context::Job])
    .and(Uses::HASH_FILES)
    .and(Uses::STATUS);
const KNOWN_WHEN_GENERATING: Uses = Uses::CELL.and(Uses::OWN_FUNCTION).and(Uses::EXPRESSION);

/// Gives a step an id that the job does not have yet.
pub type NewId<'a> = &'a mut dyn FnMut() -> Rc<str>;

/// `marker` makes a step that does nothing.
pub fn guard(
    mut steps: Vec<PlainStep>,
    call: &Condition,
    marker: impl FnOnce() -> PlainStep,
    new_id: NewId,
) -> Outcome<Vec<PlainStep>> {
    if can_be_repeated(call, &steps) {
        steps
            .iter_mut()
            .for_each(|step| step.condition = call.and(&step.condition));
        return Ok(steps);
    }
    // The first step carries the condition, and its outcome tells the others.
    if !steps.first().is_some_and(is_unconditional) {
        steps.insert(0, marker());
    }
    let first = id_of(&mut steps[0].map, new_id);
    steps[0].condition = call.clone();
    let mut progress = Progress {
        call,
        last_unconditional: first.clone(),
        since: Vec::new(),
        all: vec![first.clone()],
    };
    let count = steps.len();
    for (position, step) in steps.iter_mut().enumerate().skip(1) {
        let was_unconditional = is_unconditional(step);
        step.condition = if call.has_status {
            progress.condition(&step.condition, &first)?
        } else {
            started(&first).and(&step.condition)
        };
        if call.has_status && position + 1 < count {
            progress.pass(&mut step.map, was_unconditional, new_id);
        }
    }
    Ok(steps)
}

/// Whether testing the call's condition before each step gives what testing it once would.
fn can_be_repeated(call: &Condition, steps: &[PlainStep]) -> bool {
    let uses = call.expr.uses();
    let needs_no_decision = !call.has_status && uses.within(KNOWN_WHEN_GENERATING);
    let is_lasting = !call.has_status && !uses.meets(CHANGING);
    let all_stop_at_failure = steps.iter().all(|step| !step.condition.has_status);
    needs_no_decision || (all_stop_at_failure && (is_lasting || steps.len() <= 1))
}

fn is_unconditional(step: &PlainStep) -> bool {
    let runs_at_once = step.map.get("background").is_none() && step.map.get("parallel").is_none();
    step.condition.meaning().is_none() && runs_at_once && !is_control_step(&step.map)
}

fn id_of(step: &mut Map, new_id: NewId) -> Rc<str> {
    if let Some(id) = step.get("id") {
        return id.to_text().into();
    }
    let (id, after_name) = (
        new_id(),
        usize::from(step.0.first().is_some_and(|first| &*first.key == "name")),
    );
    step.0
        .insert(after_name, Entry::new("id", Node::new(id.clone())));
    id
}

fn conclusion(id: &str, comparison: Comparison, value: &str) -> Expr {
    // The id itself may be an expression of the cell.
    let key = crate::expr::parse_value(&id.into()).unwrap_or_else(|_| Expr::literal(id));
    let path = [Access::at(key), Access::Key("conclusion".into())];
    Expr::compare(
        comparison,
        Expr::Read(Context::Steps, path.into()),
        Expr::literal(value),
    )
}

fn started(first: &str) -> Condition {
    Condition::ABSENT.requiring(conclusion(first, Comparison::NotEqual, "skipped"))
}

/// The recipe's own status so far, for a call that may start after the job has failed.
struct Progress<'a> {
    call: &'a Condition,
    /// If it succeeded, the recipe started and nothing had failed.
    last_unconditional: Rc<str>,
    since: Vec<Rc<str>>,
    all: Vec<Rc<str>>,
}

impl Progress<'_> {
    fn pass(&mut self, step: &mut Map, is_unconditional: bool, new_id: NewId) {
        let mut ids = Vec::new();
        if step.get("parallel").is_some() {
            edit_parallel_steps(step, &mut |inner| ids.push(id_of(inner, new_id)));
        } else {
            ids.push(id_of(step, new_id));
        }
        self.all.extend(ids.iter().cloned());
        match &ids[..] {
            [id] if is_unconditional => {
                (self.last_unconditional, self.since) = (id.clone(), Vec::new())
            }
            _ => self.since.extend(ids),
        }
    }

    fn condition(&self, written: &Condition, first: &str) -> Outcome<Condition> {
        let inner = written.with_explicit_success().fold(self)?;
        let inner = if written.has_status {
            started(first).and(&inner)
        } else {
            inner
        };
        // A cancelled run stops a composite action unless the action's own `if` still holds.
        let stops_when_cancelled =
            Folder::new(&Cancelled).truth(&self.call.expr)? == Expr::literal(false);
        let status = match stops_when_cancelled && !written.has_status {
            true => Expr::Call(Function::Cancelled, Vec::new()).negated(),
            false if inner.expr.uses().meets(Uses::STATUS) => return Ok(inner),
            false => Expr::Call(Function::Always, Vec::new()),
        };
        Ok(inner.requiring(status))
    }
}

impl Scope for Progress<'_> {
    fn read(&self, _: Context, _: &[Access]) -> Outcome<Option<Expr>> {
        Ok(None)
    }

    fn replace(&self, expr: &Expr) -> Outcome<Option<Expr>> {
        Ok(match expr {
            Expr::Call(Function::Success, _) => {
                let last = conclusion(&self.last_unconditional, Comparison::Equal, "success");
                let others = self
                    .since
                    .iter()
                    .map(|id| conclusion(id, Comparison::NotEqual, "failure"));
                Some(Expr::chain(Logic::And, [last].into_iter().chain(others)))
            }
            Expr::Call(Function::Failure, _) => Some(Expr::chain(
                Logic::Or,
                self.all
                    .iter()
                    .map(|id| conclusion(id, Comparison::Equal, "failure")),
            )),
            _ => None,
        })
    }
}

/// The status functions in a run that was cancelled.
struct Cancelled;

impl Scope for Cancelled {
    fn read(&self, _: Context, _: &[Access]) -> Outcome<Option<Expr>> {
        Ok(None)
    }

    fn replace(&self, expr: &Expr) -> Outcome<Option<Expr>> {
        Ok(match expr {
            Expr::Call(Function::Success | Function::Failure, _) => Some(Expr::literal(false)),
            Expr::Call(Function::Cancelled | Function::Always, _) => Some(Expr::literal(true)),
            _ => None,
        })
    }
}
