//! Fills a job's steps in, and leaves out those that a cell makes false without changing what the others see.

use std::rc::Rc;

use super::binding::{Binding, Place};
use super::cache::Cache;
use crate::diagnostic::error;
use crate::expr::{Condition, Scope};
use crate::limits;
use crate::syntax::tree::{Entry, Map, Node, Value};
use crate::template::ids;
use crate::template::key_rules::KeyRule;
use crate::template::pattern::{Faults, Pattern, Scopes, condition_node, kept};
use crate::template::step::TemplateStep;
use crate::workflow::skipped_steps::{AfterSteps, NEVER};
use crate::workflow::step::{RecipeName, Step};

pub struct StepFolder<'a> {
    template: &'a TemplateStep,
    /// The condition reads less of a cell than the whole step does, so it is the same for more of them.
    conditions: Cache<Option<Rc<FoldedCondition>>>,
    cache: Cache<Option<Step>>,
}

struct FoldedCondition {
    condition: Condition,
    /// The value of the `if`, unless none is needed.
    written: Option<Node>,
}

#[derive(Default)]
pub struct FoldedSteps {
    pub steps: Vec<Step>,
    /// For each step of the template, its place in `steps`, unless it was left out.
    places: Vec<Option<usize>>,
    /// The ids of those that were.
    pub left_out: Vec<Rc<str>>,
}

impl FoldedSteps {
    /// By its position in the template.
    pub fn kept(&self, position: usize) -> Option<&Step> {
        Some(&self.steps[(*self.places.get(position)?)?])
    }
}

impl<'a> StepFolder<'a> {
    pub fn new(template: &'a TemplateStep) -> Self {
        let mut expressions = template.body.expressions();
        expressions.push(&template.condition.expr);
        Self {
            template,
            conditions: Cache::new([&template.condition.expr]),
            cache: Cache::new(expressions),
        }
    }

    /// `None` if it is left out.
    fn fold(
        &mut self,
        position: usize,
        binding: &dyn Binding,
        left_out: &[Rc<str>],
        faults: &mut Faults,
    ) -> Option<Step> {
        let template = self.template;
        let faults_before = faults.len();
        let folded = self
            .conditions
            .get_or_fold(binding.instance(), faults, |faults| {
                let condition = binding.settled_condition(position).unwrap_or_else(|| {
                    let scope = AfterSteps {
                        scope: binding.scopes(Place::StepCondition).flexible,
                        left_out,
                    };
                    kept(template.condition.fold(&scope), faults)
                        .filter(|condition| !condition.became_false())
                })?;
                let written = kept(condition_node(&condition, KeyRule::STEP_IF), faults).flatten();
                Some(Rc::new(FoldedCondition { condition, written }))
            })?;
        // A step with a mistake in its condition must not be kept for other cells.
        let instance = binding.instance().filter(|_| faults.len() == faults_before);
        self.cache.get_or_fold(instance, faults, |faults| {
            let (condition, written_condition) = (folded.condition.clone(), folded.written.clone());
            let mut body = fold_after(
                &template.body,
                binding.scopes(Place::StepBody(position)),
                left_out,
                faults,
            )?;
            if let (Value::Map(keys), Some(written), Some(at)) = (
                &mut body.value,
                written_condition,
                template.condition_position,
            ) {
                let entries = &mut Rc::make_mut(keys).0;
                entries.insert(at.min(entries.len()), Entry::new("if", written));
            }
            if let (Value::Map(keys), Some(RecipeName::BuiltIn(_))) =
                (&mut body.value, &template.recipe)
            {
                drop_empty_variables(Rc::make_mut(keys));
            }
            Some(Step::new(body, condition, template.recipe.clone()))
        })
    }
}

/// A built-in recipe lists every variable that any cell may need.
fn drop_empty_variables(step: &mut Map) {
    for entry in step.0.iter_mut().filter(|entry| &*entry.key == "env") {
        if let Value::Map(variables) = &mut entry.node.value {
            Rc::make_mut(variables)
                .0
                .retain(|variable| !variable.node.is_empty_text());
        }
    }
    step.0
        .retain(|entry| &*entry.key != "env" || entry.node.children().next().is_some());
}

pub fn fold_after(
    pattern: &Pattern,
    scopes: Scopes,
    left_out: &[Rc<str>],
    faults: &mut Faults,
) -> Option<Node> {
    let rigid = scopes.rigid.map(|scope| AfterSteps { scope, left_out });
    let flexible = AfterSteps {
        scope: scopes.flexible,
        left_out,
    };
    pattern.fold(
        Scopes {
            flexible: &flexible,
            rigid: rigid.as_ref().map(|scope| scope as &dyn Scope),
        },
        faults,
    )
}

/// With `reads_all_steps`, as for `steps.*`, a step that has an id must stay to be seen as skipped.
pub fn fold_steps(
    folders: &mut [StepFolder],
    reads_all_steps: bool,
    binding: &dyn Binding,
    faults: &mut Faults,
) -> FoldedSteps {
    let mut folded = FoldedSteps {
        steps: Vec::with_capacity(folders.len()),
        places: Vec::with_capacity(folders.len()),
        left_out: Vec::new(),
    };
    let mut bytes = 0;
    for (position, folder) in folders.iter_mut().enumerate() {
        let template = folder.template;
        let Some(step) = folder.fold(position, binding, &folded.left_out, faults) else {
            folded.places.push(None);
            let id = template.id.as_ref().and_then(|id| {
                id.fold(
                    binding.scopes(Place::StepBody(position)),
                    &mut Faults::new(),
                )
            });
            match id {
                Some(id) if reads_all_steps || template.is_background => folded
                    .steps
                    .push(placeholder(Some(id), template.is_background)),
                Some(id) => folded.left_out.push(id.to_text().into()),
                None => {}
            }
            continue;
        };
        bytes += step.size().bytes;
        if bytes > limits::EXPANDED_BYTES {
            let title = format!(
                "with its values filled in, this job passes the limit of {} bytes",
                limits::EXPANDED_BYTES
            );
            faults.push(error(title).at(step.node.span));
            break;
        }
        folded.places.push(Some(folded.steps.len()));
        folded.steps.push(step);
    }
    if folded.steps.is_empty() {
        folded.steps.push(placeholder(None, false));
    }
    if folders.iter().any(|folder| folder.template.id.is_some()) {
        kept(
            ids::check_all(folded.steps.iter().filter_map(Step::id), "step"),
            faults,
        );
    }
    folded
}

fn placeholder(id: Option<Node>, is_background: bool) -> Step {
    let mut keys = Map::of([
        ("name", "Left out for this cell".into()),
        ("if", NEVER.into()),
        ("run", "exit 0".into()),
    ]);
    keys.0.extend(id.map(|id| Entry::new("id", id)));
    keys.0
        .extend(is_background.then(|| Entry::new("background", Node::new(true))));
    Step::read(&Node::new(keys))
}
