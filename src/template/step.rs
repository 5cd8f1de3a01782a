//! One step of a template.

use super::key_rules::KeyRule;
use super::pattern::{Faults, Pattern, kept};
use super::recipe::plain_step::{PlainStep, edit_parallel_steps, is_control_step};
use crate::diagnostic::{Outcome, error, nearest};
use crate::expr::Condition;
use crate::syntax::tree::{Entry, Map, Node};
use crate::workflow::step::RecipeName;

pub struct TemplateStep {
    pub condition: Condition,
    /// What of that the user wrote, here or on the calls of recipes.
    pub selector: Condition,
    /// Where among the keys the `if` goes. `None` for a step that takes none.
    pub condition_position: Option<usize>,
    /// Everything but the `if`.
    pub body: Pattern,
    pub id: Option<Pattern>,
    /// Later steps wait for a background step by its id.
    pub is_background: bool,
    pub recipe: Option<RecipeName>,
}

impl TemplateStep {
    pub fn compile(
        PlainStep {
            mut map,
            span,
            condition,
            selector,
            recipe,
        }: PlainStep,
        faults: &mut Faults,
    ) -> Self {
        kept(
            check_keys(&map)
                .map_err(|fault| fault.at(map.0.first().map_or(span, |first| first.key_span))),
            faults,
        );
        let after_name = usize::from(map.0.first().is_some_and(|first| &*first.key == "name"));
        let takes_condition = !is_control_step(&map) && map.get("parallel").is_none();
        let written_position = map.keys().position(|key| &**key == "if");
        let condition_position = written_position.or(takes_condition.then_some(after_name));
        if condition_position.is_none() && condition.meaning().is_some() {
            edit_parallel_steps(&mut map, &mut |inner| hand_down(&condition, inner, faults));
        }
        map.0.retain(|entry| &*entry.key != "if");
        let id = map
            .get("id")
            .map(|id| Pattern::compile(id, KeyRule::STEP.child("id"), &mut Faults::new()));
        let is_background = map.get("background").is_some();
        let body = Pattern::compile(&Node::at(map, span), KeyRule::STEP, faults);
        Self {
            condition,
            selector,
            condition_position,
            id,
            is_background,
            body,
            recipe,
        }
    }
}

/// A `parallel` step takes no `if`, so a recipe's goes to each step in it.
fn hand_down(condition: &Condition, step: &mut Map, faults: &mut Faults) {
    let written = step
        .get("if")
        .and_then(|node| kept(Condition::parse(node), faults))
        .unwrap_or(Condition::ABSENT);
    if let Some(joined) = condition.and(&written).to_node() {
        step.set(Entry::new("if", joined));
    }
}

fn check_keys(map: &Map) -> Outcome<()> {
    const COMMON: [&str; 9] = [
        "name",
        "id",
        "if",
        "env",
        "with",
        "shell",
        "working-directory",
        "timeout-minutes",
        "continue-on-error",
    ];
    let (action, misplaced): (&str, &[&str]) = match (map.get("run"), map.get("uses")) {
        (Some(_), _) => ("run", &["uses", "with"]),
        (None, Some(_)) => ("uses", &["shell", "working-directory"]),
        (None, None) => {
            let others = || map.iter().filter(|entry| !COMMON.contains(&&*entry.key));
            return match others()
                .find(|entry| nearest(&entry.key, &["run", "uses", "recipe"]).is_some())
            {
                Some(misspelled) => Err(misspelled.unknown("a step", ["run", "uses", "recipe"])),
                None if others().next().is_none() => {
                    Err(error("this step does nothing").help("give it `run`, `uses` or `recipe`"))
                }
                None => Ok(()),
            };
        }
    };
    match misplaced.iter().find_map(|key| map.entry(key)) {
        Some(entry) => Err(error(format!(
            "a step with `{action}` cannot have `{}`",
            entry.key
        ))
        .at(entry.key_span)),
        None => Ok(()),
    }
}
