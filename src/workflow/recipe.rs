//! Replaces `recipe:` steps with the recipe's own steps, its inputs filled in.

use std::cell::OnceCell;
use std::rc::Rc;

use super::pattern::{Faults, kept};
use super::{Setting, recipe_guard};
use crate::catalogue::RECIPES;
use crate::diagnostic::{Outcome, error};
use crate::expr::{self, Access, Comparison, Condition, Context, Expr, FoldedText, Scope, Text, Uses};
use crate::limits;
use crate::matrix::slug;
use crate::ordered::IndexSet;
use crate::source::{FileId, Sources, Span};
use crate::tree::{Entry, Map, Node, Value, has_expression, same_text};
use crate::yaml::{self, Size};
use rustc_hash::FxHashMap;

/// An ordinary step, with its condition set apart.
pub struct PlainStep {
    /// Still has the `if` key, if there was one, to mark its place.
    pub map: Map,
    pub span: Span,
    pub condition: Condition,
    /// The conditions that the user wrote on it and on the calls that led to it, joined.
    pub selector: Condition,
}

/// Whether it only waits for or cancels background steps. GitHub's schema gives such a step no `if`.
pub fn is_control_step(step: &Map) -> bool {
    ["wait", "wait-all", "cancel"].iter().any(|key| step.get(key).is_some())
}

/// Changes each step inside a `parallel` step.
pub fn edit_parallel_steps(step: &mut Map, edit: &mut dyn FnMut(&mut Map)) {
    let Some(group) = step.0.iter_mut().find(|entry| &*entry.key == "parallel") else { return };
    let mut items: Vec<Node> = group.node.children().cloned().collect();
    for item in &mut items {
        match &mut item.value {
            Value::Map(inner) if inner.get("parallel").is_some() => edit_parallel_steps(Rc::make_mut(inner), edit),
            Value::Map(inner) => edit(Rc::make_mut(inner)),
            _ => {}
        }
    }
    group.node.value = items.into();
}

/// The steps, and those inside `parallel` steps.
fn with_nested(steps: &[Node]) -> Vec<&Node> {
    let mut all = Vec::new();
    for step in steps {
        all.push(step);
        all.extend(with_nested(step.get("parallel").and_then(|group| group.as_list()).unwrap_or_default()));
    }
    all
}

struct Recipe {
    inputs: Map,
    steps: Vec<Node>,
}

struct Shelved {
    name: String,
    /// `FileId::NONE` for a built-in one.
    file: FileId,
    built_in: &'static str,
    parsed: OnceCell<Outcome<Recipe>>,
}

/// Every recipe by name, each parsed on first use. The user's own come first.
pub struct Recipes(Vec<Shelved>);

impl Recipes {
    pub fn new(sources: &Sources, files: &[FileId]) -> Self {
        let stem = |file: FileId| sources[file].file_name().rsplit_once('.').map_or("", |(stem, _)| stem);
        let own = files.iter().map(|&file| (stem(file), file, ""));
        let all = own.chain(RECIPES.map(|(name, text)| (name, FileId::NONE, text)));
        Self(
            all.map(|(name, file, built_in)| Shelved {
                name: name.to_owned(),
                file,
                built_in,
                parsed: OnceCell::new(),
            })
            .collect(),
        )
    }
}

fn parse(text: &str, file: FileId) -> Outcome<Recipe> {
    const KEYS: [&str; 6] = ["name", "description", "author", "branding", "inputs", "runs"];
    let root = yaml::read(text, file)?;
    let shape = "a recipe has the shape of a composite action: `inputs`, and `steps` under `runs`";
    let map = root.expect_map("a recipe").map_err(|fault| fault.help(shape))?;
    if let Some(entry) = map.iter().find(|entry| !KEYS.contains(&&*entry.key)) {
        let help =
            if &*entry.key == "outputs" { "its steps become the job's own, so read `steps.ID.outputs`" } else { shape };
        return Err(entry.unknown("a recipe", KEYS).help(help));
    }
    let steps = map.get("runs").and_then(|runs| runs.get("steps")).and_then(|steps| steps.as_list());
    let steps = steps.ok_or_else(|| error("this recipe has no steps").at(Span::new(file, 0..0)).help(shape))?;
    let inputs = map
        .get("inputs")
        .filter(|inputs| !inputs.is_empty_text())
        .map(|inputs| inputs.expect_map("`inputs`"))
        .transpose()?;
    Ok(Recipe { inputs: inputs.cloned().unwrap_or_default(), steps: steps.to_vec() })
}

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
    /// Where the built-in `compiler` recipe is called.
    pub toolchain_steps: Vec<Span>,
    ids: TakenIds,
    callers: Vec<&'a str>,
    size: Size,
}

impl<'a> Inliner<'a> {
    pub fn run(setting: &Setting<'a>, steps: &[Node], has_default_folder: bool, faults: &mut Faults) -> Self {
        let mut inliner = Self {
            recipes: setting.recipes,
            sources: setting.sources,
            has_default_folder,
            steps: Vec::new(),
            arguments: Vec::new(),
            used_files: IndexSet::default(),
            uses_built_in: false,
            toolchain_steps: Vec::new(),
            ids: TakenIds::of(steps),
            callers: Vec::new(),
            size: Size::default(),
        };
        for step in steps {
            let condition = step.get("if").map_or(Ok(Condition::ABSENT), Condition::parse);
            let condition = kept(condition, faults).unwrap_or(Condition::ABSENT);
            faults.extend(condition.always_true_warning());
            let expanded = kept(inliner.expand(step, condition, false), faults);
            inliner.steps.extend(expanded.into_iter().flat_map(|expansion| expansion.steps));
            inliner.callers.clear();
        }
        inliner
    }

    fn expand(&mut self, step: &Node, condition: Condition, is_built_in: bool) -> Outcome<Expansion> {
        let map = step.expect_map("a step")?;
        let selector = if is_built_in { Condition::ABSENT } else { condition.clone() };
        let Some(name) = map.get("recipe") else {
            if let Some(call) = with_nested(std::slice::from_ref(step)).iter().find_map(|inner| inner.get("recipe")) {
                return Err(error("a recipe cannot be one of several `parallel` steps")
                    .at(call.span)
                    .note("its own steps must run in order")
                    .help("put it before the `parallel` step"));
            }
            let steps = vec![PlainStep { map: map.clone(), span: step.span, condition, selector }];
            return Ok(Expansion { steps, ids: Vec::new() });
        };
        if let Some(entry) = map.iter().find(|entry| !["recipe", "with", "if"].contains(&&*entry.key)) {
            return Err(error(format!("a recipe step cannot have `{}`", entry.key))
                .at(entry.key_span)
                .help("it takes only `with` and `if`"));
        }
        let (shelved, recipe) = self.find(name)?;
        let written_ids = with_nested(&recipe.steps).into_iter().filter_map(id_of).filter(|id| !has_expression(id));
        let inputs = self.inputs(recipe, map.get("with"), name)?;
        let mut scope = Call { inputs, ids: self.ids.claim_all(written_ids.collect()) };
        let mut local_ids = TakenIds::of(&recipe.steps);
        let place = (shelved.file == FileId::NONE).then_some(name.span);
        self.toolchain_steps.extend(place.filter(|_| shelved.name == "compiler"));
        self.callers.push(&shelved.name);
        let mut steps = Vec::new();
        for inner in &recipe.steps {
            let mut inner = scope.fill(inner, place, true)?;
            // A built-in recipe may come before the checkout that makes the job's default folder.
            if let Value::Map(step) = &mut inner.value
                && place.is_some()
                && self.has_default_folder
                && step.get("run").is_some()
            {
                Rc::make_mut(step).0.insert(1, Entry::new("working-directory", Node::new(".")));
            }
            self.size = self.size.plus(Size::of(&inner));
            if self.size.events > limits::EXPANDED_NODES || self.size.bytes > limits::EXPANDED_BYTES {
                let limit = format!("{} values or {} bytes", limits::EXPANDED_NODES, limits::EXPANDED_BYTES);
                return Err(
                    error(format!("with its recipes expanded, this job passes the limit of {limit}")).at(name.span)
                );
            }
            let inner_condition = inner.get("if").map_or(Ok(Condition::ABSENT), Condition::parse)?.fold(&scope)?;
            let expansion = self.expand(&inner, inner_condition, place.is_some())?;
            steps.extend(expansion.steps);
            // A recipe may read the steps of those that it calls, by the ids that they have if it is used alone.
            scope.ids.extend(expansion.ids.into_iter().map(|(local, in_job)| (local_ids.claim(&local), in_job)));
        }
        self.callers.pop();
        steps.iter_mut().for_each(|step: &mut PlainStep| step.selector = selector.and(&step.selector));
        let marker = || {
            let mut map =
                Map::of([("name", format!("Start the recipe {}", shelved.name).into()), ("run", "exit 0".into())]);
            map.0.extend(self.has_default_folder.then(|| Entry::new("working-directory", Node::new("."))));
            PlainStep { map, span: name.span, condition: Condition::ABSENT, selector }
        };
        let stem = format!("recipe-{}", slug([&Entry::new("", name.clone())]));
        let steps = recipe_guard::guard(steps, &condition, marker, &mut || self.ids.claim(&stem))?;
        Ok(Expansion { steps, ids: scope.ids })
    }

    #[inline(never)]
    fn find(&mut self, name: &Node) -> Outcome<(&'a Shelved, &'a Recipe)> {
        let (all, wanted) = (&self.recipes.0, name.expect_text("`recipe`")?);
        let shelved = all.iter().find(|shelved| same_text(&shelved.name, wanted)).ok_or_else(|| {
            error(format!("there is no recipe `{wanted}`"))
                .at(name.span)
                .suggest(wanted, all.iter().map(|shelved| &shelved.name))
        })?;
        if let Some(start) = self.callers.iter().position(|caller| *caller == shelved.name) {
            return Err(error(format!(
                "recipes go in a circle: {} -> {}",
                self.callers[start..].join(" -> "),
                shelved.name
            ))
            .at(name.span));
        }
        if self.callers.len() >= limits::RECIPE_DEPTH {
            return Err(
                error(format!("recipes are nested more than {} levels deep", limits::RECIPE_DEPTH)).at(name.span)
            );
        }
        let source = self.sources.get(shelved.file);
        self.used_files.extend(source.map(|_| shelved.file));
        self.uses_built_in |= source.is_none();
        let parsed =
            shelved.parsed.get_or_init(|| parse(source.map_or(shelved.built_in, |own| &own.text), shelved.file));
        Ok((shelved, parsed.as_ref().map_err(Clone::clone)?))
    }

    #[inline(never)]
    fn inputs(&mut self, recipe: &Recipe, with: Option<&Node>, name: &Node) -> Outcome<Vec<(Rc<str>, Expr)>> {
        let none = Map::default();
        let given = with.filter(|with| !with.is_empty_text()).map_or(Ok(&none), |with| with.expect_map("`with`"))?;
        if let Some(entry) = given.iter().find(|entry| recipe.inputs.find(&entry.key).is_none()) {
            let fault = error(format!("recipe `{}` has no input `{}`", name.to_text(), entry.key));
            return Err(fault.at(entry.key_span).suggest(&entry.key, recipe.inputs.keys()));
        }
        self.arguments.extend(with.filter(|_| self.callers.is_empty()).cloned());
        let value = |input: &Entry| {
            let is_required = input.node.get("required").is_some_and(|required| required.to_text() == "true");
            let expr = match given.find(&input.key).or(input.node.get("default")) {
                Some(node) => expr::parse_value(node).map_err(|fault| fault.at(node.span))?,
                None if is_required => {
                    let fault = error(format!("recipe `{}` needs the input `{}`", name.to_text(), input.key));
                    return Err(fault.at(name.span).help(format!("add `with: {{{}: ...}}`", input.key)));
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

/// A step's id as its recipe knows it, and as the job has it.
type Renaming = (Rc<str>, Rc<str>);

/// Each in lower case, with the last number that was tried after it.
struct TakenIds(FxHashMap<String, usize>);

impl TakenIds {
    fn of(steps: &[Node]) -> Self {
        Self(with_nested(steps).into_iter().filter_map(id_of).map(|id| (id.to_ascii_lowercase(), 1)).collect())
    }

    /// The id itself if it is free, or else the first of `ID-2`, `ID-3` and so on that is.
    fn claim(&mut self, wish: &str) -> Rc<str> {
        let mut id = wish.to_owned();
        while self.0.contains_key(&id.to_ascii_lowercase()) {
            let number = self.0.entry(wish.to_ascii_lowercase()).or_insert(1);
            *number += 1;
            id = format!("{wish}-{number}");
        }
        self.0.insert(id.to_ascii_lowercase(), 1);
        id.into()
    }

    /// The free ones go first, so that none of them is displaced by a number. An id that a recipe has twice, on
    /// steps for different cells, is claimed once.
    fn claim_all(&mut self, ids: IndexSet<Rc<str>>) -> Vec<Renaming> {
        let (taken, free): (Vec<_>, Vec<_>) =
            ids.into_iter().partition(|id| self.0.contains_key(&id.to_ascii_lowercase()));
        free.into_iter().chain(taken).map(|id| (id.clone(), self.claim(&id))).collect()
    }
}

fn id_of(step: &Node) -> Option<Rc<str>> {
    Some(step.get("id")?.to_text().into())
}

/// One use of a recipe.
struct Call {
    inputs: Vec<(Rc<str>, Expr)>,
    ids: Vec<Renaming>,
}

impl Call {
    /// A built-in recipe has no file to show, so its parts are moved to `place`, where it is used.
    fn fill(&self, node: &Node, place: Option<Span>, is_step: bool) -> Outcome<Node> {
        let span = place.unwrap_or(node.span);
        let value = match &node.value {
            Value::Text(text) => self.fill_text(text).map_err(|fault| fault.at(span))?,
            Value::List(items) => {
                Value::List(items.iter().map(|item| self.fill(item, place, false)).collect::<Outcome<_>>()?)
            }
            Value::Map(map) => {
                let entry = |Entry { key, key_span, node }: &Entry| {
                    let key_span = place.unwrap_or(*key_span);
                    let node = match &**key {
                        "if" if is_step => Node::at(node.value.clone(), place.unwrap_or(node.span)),
                        "id" | "wait" | "cancel" if is_step => self.fill(&self.with_new_ids(node)?, place, false)?,
                        "parallel" if is_step => {
                            let steps = node.children().map(|step| self.fill_parallel_step(step, place));
                            Node::at(steps.collect::<Outcome<Vec<_>>>()?, node.span)
                        }
                        _ => self.fill(node, place, false)?,
                    };
                    Ok(Entry {
                        key: self.fill_text(key).map_err(|fault| fault.at(key_span))?.to_text().into(),
                        key_span,
                        node,
                    })
                };
                Map(map.iter().map(entry).collect::<Outcome<_>>()?).into()
            }
            scalar => scalar.clone(),
        };
        Ok(Node::at(value, span))
    }

    fn fill_parallel_step(&self, step: &Node, place: Option<Span>) -> Outcome<Node> {
        let mut step = self.fill(step, place, true)?;
        let condition = step.get("if").map(|written| Condition::parse(written)?.fold(self)).transpose()?;
        if let (Value::Map(map), Some(condition)) = (&mut step.value, condition) {
            Rc::make_mut(map).set(Entry::new("if", condition.to_node().unwrap_or(Node::new("success()"))));
        }
        Ok(step)
    }

    fn with_new_ids(&self, ids: &Node) -> Outcome<Node> {
        ids.map_leaves(&mut |id| Ok(self.new_id(&id.to_text()).map_or(id.value.clone(), |new| new.clone().into())))
    }

    fn fill_text(&self, text: &Rc<str>) -> Outcome<Value> {
        Ok(match Text::parse(text)?.fold(self)? {
            FoldedText::Unchanged => text.clone().into(),
            FoldedText::Whole(whole) => expr::to_value(&whole)?,
            FoldedText::Mixed(joiner) => joiner.finish(false).0.into(),
        })
    }

    fn new_id(&self, id: &str) -> Option<&Rc<str>> {
        self.ids.iter().find(|(old, new)| same_text(old, id) && old != new).map(|(_, new)| new)
    }
}

impl Scope for Call {
    fn read(&self, context: Context, path: &[Access]) -> Outcome<Option<Expr>> {
        match (context, path) {
            (Context::Inputs, [Access::Key(name), ..]) if !self.inputs.iter().any(|(own, _)| same_text(own, name)) => {
                Err(error(format!("this recipe declares no input `{name}`"))
                    .suggest(name, self.inputs.iter().map(|(own, _)| own)))
            }
            (Context::Inputs, _) => Ok(Some(Expr::map(self.inputs.clone()).access(path))),
            (Context::Steps, [Access::Key(id), rest @ ..]) => {
                Ok(self.new_id(id).map(|id| Expr::read(context, &[id]).access(rest)))
            }
            _ => Ok(None),
        }
    }

    /// An action's inputs are text, so people write `inputs.x == 'true'`. A recipe's keep their type; this serves both.
    fn replace(&self, expr: &Expr) -> Outcome<Option<Expr>> {
        let Expr::Compare(comparison @ (Comparison::Equal | Comparison::NotEqual), sides) = expr else {
            return Ok(None);
        };
        let ([input @ Expr::Read(Context::Inputs, _), word @ Expr::Literal(Value::Text(_))]
        | [word @ Expr::Literal(Value::Text(_)), input @ Expr::Read(Context::Inputs, _)]) = &**sides
        else {
            return Ok(None);
        };
        if !word
            .known()
            .is_some_and(|word| ["true", "false"].iter().any(|own| word.to_text().eq_ignore_ascii_case(own)))
        {
            return Ok(None);
        }
        let text = Expr::concatenation([&expr::fold(input, self)?]);
        expr::fold(&Expr::compare(*comparison, text, word.clone()), &expr::Unbound).map(Some)
    }

    fn removes(&self) -> Uses {
        Uses::of(&[Context::Inputs])
    }
}
