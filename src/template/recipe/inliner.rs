//! Replaces `recipe:` steps with the recipe's own steps, its inputs filled in.

use std::rc::Rc;

use super::call::Call;
use super::guard;
use super::library::{LibraryEntry, Recipe, Recipes, parse};
use super::plain_step::{PlainStep, with_nested};
use super::step_ids::{Renaming, TakenIds, id_of};
use crate::diagnostic::{Outcome, error};
use crate::expr::{self, Condition, Expr};
use crate::limits;
use crate::matrix::slug;
use crate::ordered::IndexSet;
use crate::syntax::caseless::same_text;
use crate::syntax::size::Size;
use crate::syntax::source::{FileId, Sources};
use crate::syntax::tree::{Entry, Map, Node, Value, has_expression};
use crate::template::pattern::{Faults, kept};
use crate::template::resources::Resources;
use crate::workflow::step::RecipeName;

/// Expands the steps of one job.
pub struct Inliner<'a> {
    recipes: &'a Recipes,
    sources: &'a Sources,
    has_default_folder: bool,
    pub steps: Vec<PlainStep>,
    /// The `with` of every call, so that mistakes in it can be shown where they were written.
    pub arguments: Vec<Node>,
    pub used_files: IndexSet<FileId>,
    pub uses_built_in: bool,

    ids: TakenIds,
    callers: Vec<&'a str>,
    size: Size,
}

impl<'a> Inliner<'a> {
    pub fn run(
        resources: &Resources<'a>,
        steps: &[Node],
        has_default_folder: bool,
        faults: &mut Faults,
    ) -> Self {
        let mut inliner = Self {
            recipes: resources.recipes,
            sources: resources.sources,
            has_default_folder,
            steps: Vec::new(),
            arguments: Vec::new(),
            used_files: IndexSet::default(),
            uses_built_in: false,

            ids: TakenIds::of(steps),
            callers: Vec::new(),
            size: Size::default(),
        };
        for step in steps {
            let condition = step
                .get("if")
                .map_or(Ok(Condition::ABSENT), Condition::parse);
            let condition = kept(condition, faults).unwrap_or(Condition::ABSENT);
            faults.extend(condition.always_true_warning());
            let expanded = kept(inliner.expand(step, condition, false), faults);
            inliner
                .steps
                .extend(expanded.into_iter().flat_map(|expansion| expansion.steps));
            inliner.callers.clear();
        }
        inliner
    }

    fn expand(
        &mut self,
        step: &Node,
        condition: Condition,
        is_built_in: bool,
    ) -> Outcome<Expansion> {
        let map = step.expect_map("a step")?;
        let selector = if is_built_in {
            Condition::ABSENT
        } else {
            condition.clone()
        };
        let Some(name) = map.get("recipe") else {
            if let Some(call) = with_nested(std::slice::from_ref(step))
                .iter()
                .find_map(|inner| inner.get("recipe"))
            {
                return Err(error("a recipe cannot be one of several `parallel` steps")
                    .at(call.span)
                    .note("its own steps must run in order")
                    .help("put it before the `parallel` step"));
            }
            let steps = vec![PlainStep {
                map: map.clone(),
                span: step.span,
                condition,
                selector,
                recipe: None,
            }];
            return Ok(Expansion {
                steps,
                ids: Vec::new(),
            });
        };
        if let Some(entry) = map
            .iter()
            .find(|entry| !["recipe", "with", "if"].contains(&&*entry.key))
        {
            return Err(error(format!("a recipe step cannot have `{}`", entry.key))
                .at(entry.key_span)
                .help("it takes only `with` and `if`"));
        }
        let (listed, recipe) = self.find(name)?;
        let written_ids = with_nested(&recipe.steps)
            .into_iter()
            .filter_map(id_of)
            .filter(|id| !has_expression(id));
        let inputs = self.inputs(recipe, map.get("with"), name)?;
        let mut scope = Call {
            inputs,
            ids: self.ids.claim_all(written_ids.collect()),
        };
        let mut local_ids = TakenIds::of(&recipe.steps);
        let place = (listed.file == FileId::NONE).then_some(name.span);

        self.callers.push(&listed.name);
        let mut steps: Vec<PlainStep> = Vec::new();
        for inner in &recipe.steps {
            let mut inner = scope.fill(inner, place, true)?;
            // A built-in recipe may come before the checkout that makes the job's default folder.
            if let Value::Map(step) = &mut inner.value
                && place.is_some()
                && self.has_default_folder
                && step.get("run").is_some()
            {
                Rc::make_mut(step)
                    .0
                    .insert(1, Entry::new("working-directory", Node::new(".")));
            }
            self.size = self.size.plus(Size::of(&inner));
            if self.size.events > limits::EXPANDED_NODES || self.size.bytes > limits::EXPANDED_BYTES
            {
                let limit = format!(
                    "{} values or {} bytes",
                    limits::EXPANDED_NODES,
                    limits::EXPANDED_BYTES
                );
                return Err(error(format!(
                    "with its recipes expanded, this job passes the limit of {limit}"
                ))
                .at(name.span));
            }
            let inner_condition = inner
                .get("if")
                .map_or(Ok(Condition::ABSENT), Condition::parse)?
                .fold(&scope)?;
            let expansion = self.expand(&inner, inner_condition, place.is_some())?;
            steps.extend(expansion.steps);
            // A recipe may read the steps of those that it calls, by the ids that they have if it is used alone.
            scope.ids.extend(
                expansion
                    .ids
                    .into_iter()
                    .map(|(local, in_job)| (local_ids.claim(&local), in_job)),
            );
        }
        self.callers.pop();
        for step in &mut steps {
            step.selector = selector.and(&step.selector);
        }
        let marker = || {
            let mut map = Map::of([
                ("name", format!("Start the recipe {}", listed.name).into()),
                ("run", "exit 0".into()),
            ]);
            map.0.extend(
                self.has_default_folder
                    .then(|| Entry::new("working-directory", Node::new("."))),
            );
            PlainStep {
                map,
                span: name.span,
                condition: Condition::ABSENT,
                selector,
                recipe: None,
            }
        };
        let stem = format!("recipe-{}", slug([&Entry::new("", name.clone())]));
        let mut steps = guard::guard(steps, &condition, marker, &mut || self.ids.claim(&stem))?;
        for step in &mut steps {
            match place {
                Some(_) => step.recipe = Some(RecipeName::BuiltIn(listed.name.as_str().into())),
                None => {
                    _ = step
                        .recipe
                        .get_or_insert_with(|| RecipeName::Users(listed.name.as_str().into()))
                }
            }
        }
        Ok(Expansion {
            steps,
            ids: scope.ids,
        })
    }

    fn find(&mut self, name: &Node) -> Outcome<(&'a LibraryEntry, &'a Recipe)> {
        let (all, wanted) = (&self.recipes.0, name.expect_text("`recipe`")?);
        let listed = all
            .iter()
            .find(|listed| same_text(&listed.name, wanted))
            .ok_or_else(|| {
                error(format!("there is no recipe `{wanted}`"))
                    .at(name.span)
                    .suggest(wanted, all.iter().map(|listed| &listed.name))
            })?;
        if let Some(start) = self
            .callers
            .iter()
            .position(|caller| *caller == listed.name)
        {
            return Err(error(format!(
                "recipes go in a circle: {} -> {}",
                self.callers[start..].join(" -> "),
                listed.name
            ))
            .at(name.span));
        }
        if self.callers.len() >= limits::RECIPE_DEPTH {
            return Err(error(format!(
                "recipes are nested more than {} levels deep",
                limits::RECIPE_DEPTH
            ))
            .at(name.span));
        }
        let source = self.sources.get(listed.file);
        self.used_files.extend(source.map(|_| listed.file));
        self.uses_built_in |= source.is_none();
        let parsed = listed.parsed.get_or_init(|| {
            parse(
                source.map_or(listed.built_in, |file| &file.text),
                listed.file,
            )
        });
        Ok((listed, parsed.as_ref().map_err(Clone::clone)?))
    }

    fn inputs(
        &mut self,
        recipe: &Recipe,
        with: Option<&Node>,
        name: &Node,
    ) -> Outcome<Vec<(Rc<str>, Expr)>> {
        let none = Map::default();
        let given = with
            .filter(|with| !with.is_empty_text())
            .map_or(Ok(&none), |with| with.expect_map("`with`"))?;
        if let Some(entry) = given
            .iter()
            .find(|entry| recipe.inputs.find(&entry.key).is_none())
        {
            let fault = error(format!(
                "recipe `{}` has no input `{}`",
                name.to_text(),
                entry.key
            ));
            return Err(fault
                .at(entry.key_span)
                .suggest(&entry.key, recipe.inputs.keys()));
        }
        self.arguments
            .extend(with.filter(|_| self.callers.is_empty()).cloned());
        let value = |input: &Entry| {
            let is_required = input
                .node
                .get("required")
                .is_some_and(|required| required.to_text() == "true");
            let expr = match given.find(&input.key).or(input.node.get("default")) {
                Some(node) => expr::parse_value(node).map_err(|fault| fault.at(node.span))?,
                None if is_required => {
                    let fault = error(format!(
                        "recipe `{}` needs the input `{}`",
                        name.to_text(),
                        input.key
                    ));
                    return Err(fault
                        .at(name.span)
                        .help(format!("add `with: {{{}: ...}}`", input.key)));
                }
                None => Expr::literal(""),
            };
            Ok((input.key.clone(), expr))
        };
        recipe.inputs.iter().map(value).collect()
    }
}

/// What one written step stands for.
struct Expansion {
    steps: Vec<PlainStep>,
    ids: Vec<Renaming>,
}
