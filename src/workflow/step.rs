//! Steps: checking them, and leaving out those that a cell makes false without changing what the others see.

use std::rc::Rc;

use super::ids;
use super::legs::Leg;
use super::memo::Memo;
use super::pattern::{Faults, Pattern, Scopes, condition_node, kept};
use super::recipe::{PlainStep, edit_parallel_steps, is_control_step};
use super::slot::Slot;
use crate::diagnostic::{Outcome, error, nearest};
use crate::expr::{Access, Condition, Context, Expr, Scope, Uses};
use crate::limits;
use crate::tree::{Entry, Map, Node, Value, same_text};
use crate::yaml::Size;

/// False, but not a constant, which linters would flag in a file that nobody may edit.
pub const NEVER: &str = "${{ !always() }}";

const FEW_STEPS: usize = 16;

pub struct Step {
    pub condition: Condition,
    /// What of that the user wrote, here or on the calls of recipes.
    pub selector: Condition,
    /// Where among the keys the `if` goes. `None` for a step that takes none.
    condition_position: Option<usize>,
    /// Everything but the `if`.
    pub body: Pattern,
    id: Option<Pattern>,
    /// Later steps wait for a background step by its id.
    is_background: bool,
    tests: Memo<Option<Rc<Test>>>,
    bodies: Memo<Option<Node>>,
}

impl Step {
    pub fn compile(PlainStep { mut map, span, condition, selector }: PlainStep, faults: &mut Faults) -> Self {
        kept(check_keys(&map).map_err(|fault| fault.at(map.0.first().map_or(span, |first| first.key_span))), faults);
        let after_name = usize::from(map.0.first().is_some_and(|first| &*first.key == "name"));
        let takes_condition = !is_control_step(&map) && map.get("parallel").is_none();
        let written_position = map.keys().position(|key| &**key == "if");
        let condition_position = written_position.or(takes_condition.then_some(after_name));
        if condition_position.is_none() && condition.meaning().is_some() {
            edit_parallel_steps(&mut map, &mut |inner| hand_down(&condition, inner, faults));
        }
        map.0.retain(|entry| &*entry.key != "if");
        let id = map.get("id").map(|id| Pattern::compile(id, Slot::STEP.child("id"), &mut Faults::new()));
        let is_background = map.get("background").is_some();
        let body = Pattern::compile(&Node::at(map, span), Slot::STEP, faults);
        let tests = Memo::new().reading(&condition.expr);
        let bodies = Memo::of(&body).reading(&condition.expr);
        Self { condition, selector, condition_position, id, is_background, body, tests, bodies }
    }

    fn fold(&self, position: usize, binding: &dyn Binding, left_out: &[Rc<str>], faults: &mut Faults) -> FoldedStep {
        let test = self.tests.get_or_fold(binding.leg(), faults, |faults| {
            let condition = binding.settled_condition(position).unwrap_or_else(|| {
                let scope = AfterSteps { scope: binding.scopes(Place::StepCondition).flexible, left_out };
                kept(self.condition.fold(&scope), faults).filter(|condition| !condition.became_false())
            })?;
            Some(Rc::new(Test { node: kept(condition_node(&condition, Slot::STEP_IF), faults).flatten(), condition }))
        });
        let scopes = || binding.scopes(Place::StepBody(position));
        let body = test.as_ref().and_then(|test| {
            self.bodies.get_or_fold(binding.leg(), faults, |faults| {
                let body = fold_after(&self.body, scopes(), left_out, faults)?;
                Some(with_condition(body, test.node.clone(), self.condition_position))
            })
        });
        match body.zip(test) {
            Some((body, test)) => FoldedStep::Kept(body, test),
            None => FoldedStep::LeftOut(self.id.as_ref().and_then(|id| id.fold(scopes(), &mut Faults::new()))),
        }
    }
}

/// A `parallel` step takes no `if`, so a recipe's goes to each step in it.
fn hand_down(condition: &Condition, step: &mut Map, faults: &mut Faults) {
    let written = step.get("if").and_then(|node| kept(Condition::parse(node), faults)).unwrap_or(Condition::ABSENT);
    if let Some(joined) = condition.and(&written).to_node() {
        step.set(Entry::new("if", joined));
    }
}

fn check_keys(map: &Map) -> Outcome<()> {
    const COMMON: [&str; 9] =
        ["name", "id", "if", "env", "with", "shell", "working-directory", "timeout-minutes", "continue-on-error"];
    let (action, misplaced): (&str, &[&str]) = match (map.get("run"), map.get("uses")) {
        (Some(_), _) => ("run", &["uses", "with"]),
        (None, Some(_)) => ("uses", &["shell", "working-directory"]),
        (None, None) => {
            let others = || map.iter().filter(|entry| !COMMON.contains(&&*entry.key));
            return match others().find(|entry| nearest(&entry.key, &["run", "uses", "recipe"]).is_some()) {
                Some(misspelled) => Err(misspelled.unknown("a step", ["run", "uses", "recipe"])),
                None if others().next().is_none() => {
                    Err(error("this step does nothing").help("give it `run`, `uses` or `recipe`"))
                }
                None => Ok(()),
            };
        }
    };
    match misplaced.iter().find_map(|key| map.entry(key)) {
        Some(entry) => Err(error(format!("a step with `{action}` cannot have `{}`", entry.key)).at(entry.key_span)),
        None => Ok(()),
    }
}

/// Adds to a scope that the steps left out so far read as skipped.
pub struct AfterSteps<'a> {
    pub scope: &'a dyn Scope,
    pub left_out: &'a [Rc<str>],
}

impl Scope for AfterSteps<'_> {
    fn read(&self, context: Context, path: &[Access]) -> Outcome<Option<Expr>> {
        match (context, path) {
            (Context::Steps, [Access::Key(id), rest @ ..]) if self.left_out.iter().any(|own| same_text(own, id)) => {
                let state = [
                    ("outputs", Map::default().into()),
                    ("outcome", "skipped".into()),
                    ("conclusion", "skipped".into()),
                ];
                Ok(Some(Expr::literal(Map::of(state)).access(rest)))
            }
            _ => self.scope.read(context, path),
        }
    }

    fn replace(&self, expr: &Expr) -> Outcome<Option<Expr>> {
        self.scope.replace(expr)
    }

    fn removes(&self) -> Uses {
        self.scope.removes()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Job,
    StepCondition,
    StepBody(usize),
}

/// How one output job sees its cell or cells.
pub trait Binding {
    fn scopes(&self, place: Place) -> Scopes<'_>;

    /// A step's condition, where it is settled already. `Some(None)` leaves the step out.
    fn settled_condition(&self, _step: usize) -> Option<Option<Condition>> {
        None
    }

    /// The one leg that it stands for, if that is one of a matrix.
    fn leg(&self) -> Option<&Leg> {
        None
    }
}

pub fn fold_after(pattern: &Pattern, scopes: Scopes, left_out: &[Rc<str>], faults: &mut Faults) -> Option<Node> {
    if left_out.is_empty() {
        return pattern.fold(scopes, faults);
    }
    let rigid = scopes.rigid.map(|scope| AfterSteps { scope, left_out });
    let flexible = AfterSteps { scope: scopes.flexible, left_out };
    pattern.fold(Scopes { flexible: &flexible, rigid: rigid.as_ref().map(|scope| scope as &dyn Scope) }, faults)
}

/// A folded `if` that may hold.
pub struct Test {
    pub condition: Condition,
    node: Option<Node>,
}

pub enum FoldedStep {
    Kept(Node, Rc<Test>),
    /// With its id.
    LeftOut(Option<Node>),
}

impl FoldedStep {
    pub fn condition(&self) -> Option<&Condition> {
        if let Self::Kept(_, test) = self { Some(&test.condition) } else { None }
    }
}

#[derive(Default)]
pub struct FoldedSteps {
    pub nodes: Vec<Node>,
    /// For each step of the template.
    pub each: Vec<FoldedStep>,
    pub left_out: Vec<Rc<str>>,
}

/// With `reads_all_steps`, as for `steps.*`, a step that has an id must stay to be seen as skipped.
pub fn fold_steps(steps: &[Step], reads_all_steps: bool, binding: &dyn Binding, faults: &mut Faults) -> FoldedSteps {
    let mut folded = FoldedSteps {
        nodes: Vec::with_capacity(steps.len()),
        each: Vec::with_capacity(steps.len()),
        left_out: Vec::new(),
    };
    let mut bytes = 0;
    for (position, step) in steps.iter().enumerate() {
        let own = step.fold(position, binding, &folded.left_out, faults);
        // Only a job with many steps can get large enough to be worth measuring.
        if let (FoldedStep::Kept(node, _), true) = (&own, position >= FEW_STEPS) {
            bytes += Size::of(node).bytes;
            if bytes > limits::EXPANDED_BYTES {
                let title =
                    format!("with its values filled in, this job passes the limit of {} bytes", limits::EXPANDED_BYTES);
                faults.push(error(title).at(node.span));
                break;
            }
        }
        match &own {
            FoldedStep::Kept(node, _) => folded.nodes.push(node.clone()),
            FoldedStep::LeftOut(Some(id)) if reads_all_steps || step.is_background => {
                folded.nodes.push(placeholder(Some(id.clone()), step.is_background));
            }
            FoldedStep::LeftOut(id) => folded.left_out.extend(id.as_ref().map(|id| id.to_text().into())),
        }
        folded.each.push(own);
    }
    if folded.nodes.is_empty() {
        folded.nodes.push(placeholder(None, false));
    }
    if steps.iter().any(|step| step.id.is_some()) {
        kept(ids::check_all(folded.nodes.iter().filter_map(|step| step.get("id")), "step"), faults);
    }
    folded
}

fn with_condition(mut step: Node, condition: Option<Node>, position: Option<usize>) -> Node {
    if let (Value::Map(map), Some(condition), Some(position)) = (&mut step.value, condition, position) {
        let entries = &mut Rc::make_mut(map).0;
        entries.reserve_exact(1);
        entries.insert(position.min(entries.len()), Entry::new("if", condition));
    }
    step
}

fn placeholder(id: Option<Node>, is_background: bool) -> Node {
    let mut step = Map::of([("name", "Left out for this cell".into()), ("if", NEVER.into()), ("run", "exit 0".into())]);
    step.0.extend(id.map(|id| Entry::new("id", id)));
    step.0.extend(is_background.then(|| Entry::new("background", Node::new(true))));
    Node::new(step)
}
