//! GitHub's limits on a whole file, and which job to blame for passing one.

use std::rc::Rc;

use crate::diagnostic::{Outcome, error};
use crate::limits::{self, github};
use crate::ordered::IndexMap;
use crate::syntax::size::Size;
use crate::syntax::source::Span;
use crate::template::job::TemplateJob;
use crate::workflow::job::Job;
use crate::workflow::step::Step;

struct Share {
    span: Span,
    is_split: bool,
    size: Size,
}

#[derive(Default)]
pub struct Budget {
    shares: IndexMap<Rc<str>, Share>,
    total: Size,
    evaluated: Size,
}

fn estimate(size: &Size) -> usize {
    size.bytes + 8 * size.events
}

/// What GitHub's parser reckons: two bytes a character, and a charge for each value. See `TemplateMemory.cs` in
/// actions/runner.
fn parsed_bytes(size: &Size) -> usize {
    2 * size.bytes + 50 * size.events
}

impl Budget {
    pub fn spend(&mut self, job: &TemplateJob, output: &Job) {
        // The job's id is one more event, and it lies two levels down.
        let body = output.size();
        let size = Size {
            events: body.events + 1,
            depth: body.depth + 2,
            ..body
        };
        let is_split = job.strategy.matrix.is_some() && !job.strategy.is_compact;
        let share = self.shares.entry(job.id.clone()).or_insert(Share {
            span: job.strategy.matrix_span.or(job.span),
            is_split,
            size: Size::default(),
        });
        share.size = share.size.plus(size);
        self.total = self.total.plus(size);
    }

    /// Counts the work of folding a job for one cell, and the steps that stay in memory for a compact job.
    pub fn evaluate(&mut self, job: &TemplateJob, kept_steps: &[Step]) -> Outcome<()> {
        self.evaluated = kept_steps
            .iter()
            .map(|step| step.size())
            .fold(self.evaluated, Size::plus);
        self.evaluated.events += job.steps.len();
        if !self.has_evaluated_too_much() {
            return Ok(());
        }
        let limit = format!(
            "{} values or {} bytes",
            limits::EVALUATED_VALUES,
            limits::EVALUATED_BYTES
        );
        Err(error(format!(
            "over all their cells, this template's steps pass the limit of {limit}"
        ))
        .at(job.strategy.matrix_span.or(job.span))
        .blame(&job.id)
        .help("use `sample`, or move steps into a script"))
    }

    fn has_evaluated_too_much(&self) -> bool {
        self.evaluated.events > limits::EVALUATED_VALUES
            || self.evaluated.bytes > limits::EVALUATED_BYTES
    }

    /// So far over that building on would only waste time. Up to here, the largest job can still be found.
    pub fn is_hopeless(&self) -> bool {
        self.total.events > 4 * github::YAML_EVENTS
            || parsed_bytes(&self.total) > 2 * github::PARSED_BYTES
            || self.has_evaluated_too_much()
    }

    /// A little more than the file will have, so that its text is never moved.
    pub fn estimated_bytes(&self) -> usize {
        estimate(&self.total).min(github::FILE_BYTES)
    }

    /// `frame` is the size of the file with no jobs, and `bytes` the length of all of it.
    pub fn check(&self, frame: Size, bytes: usize, file_start: Span) -> Outcome<()> {
        let size = self.total.plus(frame);
        let (limit, found, measure): (String, usize, fn(&Size) -> usize) =
            if bytes > github::FILE_BYTES {
                (format!("{} bytes", github::FILE_BYTES), bytes, estimate)
            } else if size.events > github::YAML_EVENTS {
                (
                    format!("{} YAML events", github::YAML_EVENTS),
                    size.events,
                    |size| size.events,
                )
            } else if parsed_bytes(&size) > github::PARSED_BYTES {
                (
                    format!("{} bytes once parsed", github::PARSED_BYTES),
                    parsed_bytes(&size),
                    parsed_bytes,
                )
            } else if size.depth > github::YAML_DEPTH {
                (
                    format!("{} levels", github::YAML_DEPTH),
                    size.depth,
                    |size| size.depth,
                )
            } else {
                return Ok(());
            };
        let fault = error(format!(
            "the generated workflow passes GitHub's limit of {limit}"
        ))
        .note(format!(
            "it would have {}{found}, and no run would start",
            if self.is_hopeless() { "more than " } else { "" }
        ));
        Err(match self.shares.iter().max_by_key(|(_, share)| (share.is_split, measure(&share.size))) {
            Some((id, share)) if share.is_split => fault
                .at(share.span)
                .blame(id)
                .help(format!("add `compact: true` to the `strategy` of job `{id}`, the largest that is split")),
            Some((id, share)) => fault.at(share.span).blame(id).help("use `sample`, or move jobs to another template"),
            None => fault.at(file_start),
        })
    }
}
