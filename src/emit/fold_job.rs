//! Fills a job's keys in, and puts them together again in their order.

use super::binding::{Binding, Place};
use super::cache::Cache;
use super::fold_steps::{FoldedSteps, StepFolder, fold_after, fold_steps};
use crate::syntax::tree::{Entry, Map, Node, Value};
use crate::template::job::{Field, TemplateJob};
use crate::template::pattern::Faults;
use crate::workflow::job::without_empty_images;
use crate::workflow::step::Step;

/// The keys whose values depend on more than folding.
#[derive(Default)]
pub struct Heading {
    pub name: Option<Node>,
    pub needs: Option<Node>,
    pub condition: Option<Node>,
    pub strategy: Option<Node>,
}

/// The steps, and the keys that need nothing but folding.
pub struct FoldedBody {
    pub fields: Map,
    pub steps: FoldedSteps,
}

/// Folds one job of the template, for one instance after another.
pub struct JobFolder<'a> {
    job: &'a TemplateJob<'a>,
    steps: Vec<StepFolder<'a>>,
    /// One for each of [`TemplateJob::other_fields`].
    fields: Vec<Cache<Option<Node>>>,
}

impl<'a> JobFolder<'a> {
    pub fn new(job: &'a TemplateJob<'a>) -> Self {
        let fields = job
            .other_fields()
            .map(|(_, pattern)| Cache::new(pattern.expressions()))
            .collect();
        Self {
            job,
            steps: job.steps.iter().map(StepFolder::new).collect(),
            fields,
        }
    }

    pub fn fold(&mut self, binding: &dyn Binding, faults: &mut Faults) -> FoldedBody {
        let steps = match self.job.written.get("steps") {
            Some(_) => fold_steps(&mut self.steps, self.job.reads_all_steps, binding, faults),
            None => FoldedSteps::default(),
        };
        let mut fields = Map(Vec::with_capacity(self.fields.len()));
        for ((key, pattern), cache) in self.job.other_fields().zip(&mut self.fields) {
            let folded = cache.get_or_fold(binding.instance(), faults, |faults| {
                let value =
                    fold_after(pattern, binding.scopes(Place::Job), &steps.left_out, faults)?;
                let is_empty_default = &**key == "defaults"
                    && value
                        .get("run")
                        .is_some_and(|run| run.as_map().is_some_and(|run| run.0.is_empty()));
                without_empty_images(key, value).filter(|_| !is_empty_default)
            });
            fields
                .0
                .extend(folded.map(|node| Entry::new(key.clone(), node)));
        }
        FoldedBody { fields, steps }
    }
}

/// The keys and the steps of a finished job.
pub fn assemble(job: &TemplateJob, mut heading: Heading, body: FoldedBody) -> (Map, Vec<Step>) {
    let headings = [
        &heading.name,
        &heading.needs,
        &heading.condition,
        &heading.strategy,
    ]
    .into_iter()
    .flatten();
    // With room for `steps`, and for nothing that is left out: there may be thousands of these.
    let mut keys = Map(Vec::with_capacity(
        body.fields.0.len() + headings.count() + 1,
    ));
    let mut others = body.fields.0.into_iter().peekable();
    for (key, field) in &job.fields {
        let value = match field {
            Field::Name => heading.name.take(),
            Field::Needs => heading.needs.take(),
            Field::If => heading.condition.take(),
            Field::Strategy => heading.strategy.take(),
            Field::Steps => Some(Node::new(Value::Null)),
            Field::Other(_) => others
                .next_if(|entry| entry.key == *key)
                .map(|entry| entry.node),
        };
        keys.0
            .extend(value.map(|value| Entry::new(key.clone(), value)));
    }
    (keys, body.steps.steps)
}
