//! One job of a template.

use std::rc::Rc;

use super::gate;
use super::key_rules::KeyRule;
use super::pattern::{Faults, Pattern, kept};
use super::recipe::inliner::Inliner;
use super::resources::Resources;
use super::step::TemplateStep;
use super::strategy::Strategy;
use crate::catalogue::fact_paths::fact_path;
use crate::catalogue::facts::{Audience, Fact};
use crate::diagnostic::{Outcome, Severity, error};
use crate::expr::{Access, Condition, Context, Expr, Uses};
use crate::matrix::Matrix;
use crate::ordered::IndexSet;
use crate::syntax::source::{FileId, Span};
use crate::syntax::tree::{Entry, Map, Node};
use crate::workflow::step::RecipeName;

/// The named ones take more than folding.
pub enum Field {
    Name,
    Needs,
    If,
    Strategy,
    Steps,
    Other(Pattern),
}

pub struct TemplateJob<'a> {
    pub id: Rc<str>,
    pub span: Span,
    pub written: Map,
    pub needs: Vec<usize>,
    pub condition: Condition,
    pub name: Option<Pattern>,
    /// If so, GitHub adds no values to it.
    pub name_reads_cell: bool,
    pub strategy: Strategy<'a>,
    /// GitHub's own keys of `strategy`.
    pub native_strategy: Option<Pattern>,
    pub steps: Vec<TemplateStep>,
    /// What recipes were given.
    pub arguments: Vec<Pattern>,
    pub is_gate: bool,
    pub uses_built_in_recipe: bool,

    /// The values that may hold `host.cores`, by reading it or a cell's value that does.
    pub cores_readers: IndexSet<Span>,
    /// Whether the cell's `container` becomes the job's.
    pub takes_container: bool,
    pub uses: Uses,
    /// The contexts in which it reads a fact that makes it follow its cell's machine.
    pub machine_reads: Uses,
    /// Values that read something unknown. What folding makes of them would only echo that.
    pub faulty_reads: Vec<Span>,
    /// As `steps.*` does.
    pub reads_all_steps: bool,
    /// In the order of the output.
    pub fields: Vec<(Rc<str>, Field)>,
}

impl<'a> TemplateJob<'a> {
    pub fn read(
        entry: &Entry,
        needs: Vec<usize>,
        workflow: &Map,
        resources: &Resources<'a>,
        recipe_files: &mut IndexSet<FileId>,
        faults: &mut Faults,
    ) -> Option<Self> {
        let is_gate = gate::is_gate(&entry.node);
        let written = kept(outline(entry, !needs.is_empty()), faults)?;
        let strategy = kept(Strategy::read(written.get("strategy"), resources), faults).flatten();
        let steps = written
            .get("steps")
            .and_then(|steps| steps.as_list())
            .unwrap_or_default();
        let has_folder = |owner: &&Map| {
            owner
                .get("defaults")
                .and_then(|defaults| defaults.get("run")?.get("working-directory"))
                .is_some()
        };
        let has_default_folder = [workflow, &written].iter().any(has_folder);
        let inliner = Inliner::run(resources, steps, has_default_folder, faults);
        recipe_files.extend(inliner.used_files);
        let condition = written
            .get("if")
            .and_then(|test| kept(Condition::parse(test), faults))
            .unwrap_or(Condition::ABSENT);
        faults.extend(condition.always_true_warning());
        let mut compile =
            |node: &Node, key: &str| Pattern::compile(node, KeyRule::JOB.child(key), faults);
        let field = |entry: &Entry| match &*entry.key {
            "name" => Field::Name,
            "needs" => Field::Needs,
            "if" => Field::If,
            "strategy" => Field::Strategy,
            "steps" => Field::Steps,
            key => Field::Other(compile(&entry.node, key)),
        };
        let fields = written
            .keys()
            .cloned()
            .zip(written.iter().map(field))
            .collect();
        let native_strategy = written.get("strategy").and_then(|node| match &strategy {
            Some(strategy) if node.as_map().is_some() => (!strategy.native.0.is_empty())
                .then(|| Node::at(strategy.native.clone(), node.span)),
            Some(_) => Some(node.clone()),
            None => None,
        });
        let is_whole = strategy.is_some();
        let mut job = Self {
            id: entry.key.clone(),
            span: entry.key_span,
            needs,
            condition,
            name: written.get("name").map(|name| compile(name, "name")),
            name_reads_cell: false,
            native_strategy: native_strategy.map(|node| compile(&node, "strategy")),
            strategy: strategy.unwrap_or_default(),
            arguments: inliner
                .arguments
                .iter()
                .map(|with| compile(with, "arguments"))
                .collect(),
            steps: inliner
                .steps
                .into_iter()
                .map(|step| TemplateStep::compile(step, faults))
                .collect(),
            is_gate,
            uses_built_in_recipe: inliner.uses_built_in,

            cores_readers: IndexSet::default(),
            takes_container: false,
            uses: Uses::NOTHING,
            machine_reads: Uses::NOTHING,
            faulty_reads: Vec::new(),
            reads_all_steps: false,
            fields,
            written,
        };
        job.note_reads();
        job.takes_container = job.strategy.matrix.is_some()
            && job.written.get("container").is_none()
            && job.written.get("uses").is_none()
            && (job.omits_runs_on() || job.reads_machine());
        let is_placed =
            job.takes_container && job.strategy.matrix.is_some_and(Matrix::has_placed_cell);
        if (is_placed || job.calls("compiler")) && !job.calls("container-basics") {
            let call = Node::at(
                Map(vec![Entry::new(
                    "recipe",
                    Node::at("container-basics", job.span),
                )]),
                job.span,
            );
            let basics = Inliner::run(resources, &[call], has_default_folder, faults).steps;
            job.steps.splice(
                ..0,
                basics
                    .into_iter()
                    .map(|step| TemplateStep::compile(step, faults)),
            );
        }
        job.add_missing_fields(is_placed);
        if job.field("container").is_some() && job.calls("container-basics") {
            job.keep_bash_as_default_shell(workflow);
        }
        if is_whole && job.strategy.matrix.is_none() && job.omits_runs_on() {
            faults.push(
                error("this job has no `runs-on`")
                    .at(job.span)
                    .help("add one, or name a matrix whose cells have an `os`"),
            );
        }
        (is_whole
            && faults
                .iter()
                .all(|fault| fault.severity() != Severity::Error))
        .then_some(job)
    }

    fn calls(&self, built_in: &str) -> bool {
        self.steps.iter().any(
            |step| matches!(&step.recipe, Some(RecipeName::BuiltIn(name)) if &**name == built_in),
        )
    }

    pub fn reads_machine(&self) -> bool {
        self.machine_reads != Uses::NOTHING
    }

    pub fn omits_runs_on(&self) -> bool {
        self.written.get("runs-on").is_none() && self.written.get("uses").is_none()
    }

    pub fn field(&self, key: &str) -> Option<&Pattern> {
        self.other_fields()
            .find(|(name, _)| &***name == key)
            .map(|(_, pattern)| pattern)
    }

    pub fn other_fields(&self) -> impl Iterator<Item = (&Rc<str>, &Pattern)> {
        self.fields.iter().filter_map(|(key, field)| {
            if let Field::Other(pattern) = field {
                Some((key, pattern))
            } else {
                None
            }
        })
    }

    pub fn each_expression<'s>(&'s self, visit: &mut impl FnMut(&'s Expr, Span)) {
        let others = self.other_fields().map(|(_, pattern)| pattern);
        let patterns = self
            .arguments
            .iter()
            .chain(&self.name)
            .chain(&self.native_strategy)
            .chain(others);
        patterns
            .chain(self.steps.iter().map(|step| &step.body))
            .for_each(|pattern| pattern.each_expression(visit));
        self.steps
            .iter()
            .map(|step| &step.condition)
            .chain([&self.condition])
            .for_each(|condition| visit(&condition.expr, condition.span));
    }

    /// Whether some path that it reads passes the test.
    pub fn reads_any_path(&self, test: impl Fn(Context, &[Access]) -> bool) -> bool {
        let mut found = false;
        self.each_expression(&mut |expr, _| {
            expr.walk(&mut |part| {
                found |= matches!(part, Expr::Read(context, path) if test(*context, path))
            })
        });
        found
    }

    fn note_reads(&mut self) {
        let mut uses = Uses::NOTHING;
        self.each_expression(&mut |expr, _| uses = uses.and(expr.uses()));
        self.uses = uses;
        let mut machine_reads = Uses::NOTHING;
        self.each_expression(&mut |expr, _| {
            expr.walk(&mut |part| machine_reads = machine_reads.and(machine_read(part)))
        });
        self.machine_reads = machine_reads;
        let values_read_cores = self
            .strategy
            .matrix
            .is_some_and(|matrix| matrix.has_values_with_cores);
        let mut cores_readers = IndexSet::default();
        self.each_expression(&mut |expr, span| {
            if expr.reads_key(Context::Host, "cores")
                || (values_read_cores && expr.uses().has(Context::Matrix))
            {
                cores_readers.insert(span);
            }
        });
        self.cores_readers = cores_readers;
        self.reads_all_steps = uses.has(Context::Steps)
            && self.reads_any_path(|context, path| {
                context == Context::Steps && path.first().and_then(Access::key).is_none()
            });
        let mut reads_cell = false;
        if let Some(name) = &self.name {
            name.each_expression(&mut |expr, _| {
                expr.walk(&mut |part| {
                    reads_cell |= fact_path(part).is_some() || part.uses().meets(Uses::CELL)
                })
            });
        }
        self.name_reads_cell = reads_cell;
    }

    /// A container's default shell is `sh`, and that of the runner which it stands in for is `bash -e`. See
    /// `ScriptHandler.cs` in actions/runner.
    fn keep_bash_as_default_shell(&mut self, workflow: &Map) {
        let written_run = |owner: &Map| owner.get("defaults")?.get("run")?.as_map().cloned();
        let mut run = written_run(&self.written).unwrap_or_default();
        if run.get("shell").is_some()
            || written_run(workflow).is_some_and(|run| run.get("shell").is_some())
        {
            return;
        }
        run.set(Entry::new(
            "shell",
            Node::at("${{ host.bare && 'bash -e {0}' || '' }}", self.span),
        ));
        let defaults = Node::new(Map::of([("run", run.into())]));
        let field = Field::Other(Pattern::compile(
            &defaults,
            KeyRule::JOB.child("defaults"),
            &mut Faults::new(),
        ));
        self.fields.retain(|(key, _)| &**key != "defaults");
        let before_steps = self
            .fields
            .iter()
            .position(|(_, field)| matches!(field, Field::Steps))
            .unwrap_or(self.fields.len());
        self.fields.insert(before_steps, ("defaults".into(), field));
    }

    /// Makes room for the keys that expansion may add, where a person would write them.
    fn add_missing_fields(&mut self, is_placed: bool) {
        let has_containers = self.strategy.matrix.is_some_and(|matrix| {
            matrix
                .cells
                .iter()
                .any(|cell| cell.values.find("container").is_some())
        });
        let container = if is_placed {
            "host.container"
        } else {
            "matrix.container"
        };
        let from_catalogue = |key: &str, read: &str| {
            let node = Node::at(format!("${{{{ {read} }}}}"), self.span);
            Field::Other(Pattern::compile(
                &node,
                KeyRule::JOB.child(key),
                &mut Faults::new(),
            ))
        };
        let wanted = [
            ("name", Some(Field::Name)),
            ("needs", Some(Field::Needs)),
            ("if", Some(Field::If)),
            (
                "runs-on",
                self.omits_runs_on()
                    .then(|| from_catalogue("runs-on", "host.runs-on")),
            ),
            (
                "container",
                (self.takes_container && (has_containers || is_placed))
                    .then(|| from_catalogue("container", container)),
            ),
        ];
        let mut next = 0;
        for (key, field) in wanted {
            match (
                self.fields.iter().position(|(name, _)| &**name == key),
                field,
            ) {
                (Some(position), _) => next = next.max(position + 1).min(self.fields.len() - 1),
                (None, Some(field)) => {
                    self.fields.insert(next, (key.into(), field));
                    next += 1;
                }
                (None, None) => {}
            }
        }
    }
}

fn machine_read(expr: &Expr) -> Uses {
    let Expr::Read(context, path) = expr else {
        return Uses::NOTHING;
    };
    let fact = path
        .first()
        .and_then(Access::key)
        .and_then(|name| Fact::named(*context, name));
    let counts =
        Uses::MACHINE.has(*context) && fact.is_none_or(|fact| fact.audience != Audience::AnyJob);
    if counts {
        Uses::of(&[*context])
    } else {
        Uses::NOTHING
    }
}

/// The job's keys, with a gate expanded, if they make a job at all.
fn outline(entry: &Entry, has_needs: bool) -> Outcome<Map> {
    let written = entry
        .node
        .expect_map("a job")
        .map_err(|fault| fault.help("give it `steps`, `uses` or `gate: true`"))?;
    let is_gate = written
        .get("gate")
        .map_or(Ok(false), |gate| gate.expect_bool("`gate`"))?;
    let mut map = if is_gate {
        gate::expand(written, has_needs)?
    } else {
        written.clone()
    };
    map.0.retain(|entry| &*entry.key != "gate");
    match (map.get("steps"), map.entry("uses")) {
        (Some(steps), None) if steps.as_list().is_none_or(<[Node]>::is_empty) => {
            Err(error("`steps` must be a list of at least one step").at(map
                .entry("steps")
                .map_or(steps.span, |entry| entry.key_span)))
        }
        (None, None) => Err(error("this job does nothing")
            .at(entry.key_span)
            .help("give it `steps`, `uses` or `gate: true`")),
        (_, Some(_)) => {
            match [
                "steps",
                "runs-on",
                "container",
                "env",
                "outputs",
                "timeout-minutes",
            ]
            .iter()
            .find_map(|key| map.entry(key))
            {
                Some(misplaced) => Err(error(format!(
                    "a job that calls a workflow cannot have `{}`",
                    misplaced.key
                ))
                .at(misplaced.key_span)),
                None => Ok(map),
            }
        }
        _ => Ok(map),
    }
}
