//! A finished step.

use std::cell::OnceCell;
use std::ops::{Deref, Range};
use std::rc::Rc;

use super::reading::facts::StepFacts;
use super::reading::script_facts::Scripts;
use crate::expr::Condition;
use crate::syntax::size::Size;
use crate::syntax::tree::Node;

/// Cheap to clone, since many jobs share a step.
#[derive(Clone, PartialEq)]
pub struct Step(Rc<StepParts>);

pub struct StepParts {
    /// Every key in written order.
    pub node: Node,
    pub action: Action,
    /// [`Condition::ABSENT`] also for an `if` that cannot be read.
    pub condition: Condition,
    /// The recipe that it came from.
    pub recipe: Option<RecipeName>,
    size: OnceCell<Size>,
    script_lines: OnceCell<usize>,
    /// Where it is in its workflow's text, once some job has been written with it.
    pub written: OnceCell<Range<usize>>,
    facts: OnceCell<StepFacts>,
}

pub enum Action {
    Run(Node),
    Uses(Node),
    Parallel(Vec<Step>),
    /// Waiting, cancelling, and whatever GitHub adds.
    Other,
}

/// A recipe that the user's own text called. A built-in one stands for those that it calls in turn.
#[derive(Clone, PartialEq, Eq)]
pub enum RecipeName {
    BuiltIn(Rc<str>),
    Users(Rc<str>),
}

impl Step {
    pub fn new(node: Node, condition: Condition, recipe: Option<RecipeName>) -> Self {
        let action = match (node.get("run"), node.get("uses"), node.get("parallel")) {
            (Some(script), ..) => Action::Run(script.clone()),
            (_, Some(action), _) => Action::Uses(action.clone()),
            (.., Some(steps)) => Action::Parallel(steps.children().map(Self::read).collect()),
            _ => Action::Other,
        };

        Self(Rc::new(StepParts {
            node,
            action,
            condition,
            recipe,
            size: OnceCell::new(),
            script_lines: OnceCell::new(),
            written: OnceCell::new(),
            facts: OnceCell::new(),
        }))
    }

    pub fn read(node: &Node) -> Self {
        let condition = node
            .get("if")
            .and_then(|written| Condition::parse(written).ok());
        Self::new(node.clone(), condition.unwrap_or(Condition::ABSENT), None)
    }

    pub fn facts(&self, scripts: &Scripts) -> &StepFacts {
        let built_in = if let Some(RecipeName::BuiltIn(name)) = &self.recipe {
            Some(&**name)
        } else {
            None
        };
        self.facts
            .get_or_init(|| StepFacts::new(&self.node, &self.condition.expr, built_in, scripts))
    }

    pub fn size(&self) -> Size {
        *self.size.get_or_init(|| Size::of(&self.node))
    }

    pub fn script_lines(&self) -> usize {
        let count = || {
            self.script()
                .and_then(|script| script.as_str())
                .map_or(0, |script| script.lines().count())
        };
        *self.script_lines.get_or_init(count)
    }

    pub fn id(&self) -> Option<&Node> {
        self.node.get("id")
    }

    pub fn script(&self) -> Option<&Node> {
        if let Action::Run(script) = &self.action {
            Some(script)
        } else {
            None
        }
    }

    pub fn uses(&self) -> Option<&Node> {
        if let Action::Uses(action) = &self.action {
            Some(action)
        } else {
            None
        }
    }

    /// An action's input, unless it is empty.
    pub fn input(&self, name: &str) -> Option<&Node> {
        self.node
            .get("with")?
            .as_map()?
            .find(name)
            .filter(|value| !value.is_empty_text())
    }

    pub fn is_from_built_in(&self, name: &str) -> bool {
        matches!(&self.recipe, Some(RecipeName::BuiltIn(recipe)) if &**recipe == name)
    }
}

/// The steps, with those inside `parallel` in its place.
pub fn flattened(steps: &[Step]) -> Vec<&Step> {
    let mut all = Vec::with_capacity(steps.len());
    for step in steps {
        match &step.action {
            Action::Parallel(inner) => all.extend(flattened(inner)),
            _ => all.push(step),
        }
    }
    all
}

impl Deref for Step {
    type Target = StepParts;

    fn deref(&self) -> &StepParts {
        &self.0
    }
}

impl PartialEq for StepParts {
    fn eq(&self, other: &Self) -> bool {
        self.node == other.node
    }
}
