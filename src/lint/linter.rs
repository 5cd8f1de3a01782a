//! Shows the jobs of one workflow to the rules.

use super::finding::{CellValues, Findings};
use super::matrix_use::MatrixUse;
use super::reading::{StepReading, action_name};
use super::rules::all::{self, Memory};
use super::rules::retired_runner;
use super::subject::{FilledJob, Subject, Surroundings};
use crate::config::Declaration;
use crate::expr::{Condition, Context, Expr};
use crate::syntax::source::Span;
use crate::syntax::tree::Node;

use crate::workflow::file::AgingRunners;
use crate::workflow::job::Job;
use crate::workflow::reading::script_facts::Scripts;
use crate::workflow::single_job::{Detail, Expander};
use crate::workflow::step::flattened;

pub struct Linter<'a> {
    surroundings: Surroundings<'a>,
    findings: &'a mut Findings,
    memory: Memory,
    expander: Expander<'a>,
    scripts: Scripts,
}

impl<'a> Linter<'a> {
    pub fn new(surroundings: Surroundings<'a>, findings: &'a mut Findings) -> Self {
        Self {
            surroundings,
            findings,
            memory: Memory::default(),
            scripts: Scripts::default(),
            expander: Expander::new(surroundings.catalogue, Detail::Everything),
        }
    }

    /// The cells of one job must come one after another.
    pub fn filled_job(&mut self, job: &FilledJob) {
        retired_runner::check(
            job,
            self.surroundings,
            &mut self.memory.aging_runners,
            self.findings,
        );
        if !self.findings.are_wanted() {
            return;
        }
        let steps: Vec<StepReading> = flattened(job.steps)
            .into_iter()
            .map(|step| StepReading::of(step, &self.scripts))
            .collect();
        all::check_job(
            &Subject::new(job, self.surroundings, &steps),
            &mut self.memory,
            self.findings,
        );
    }

    pub fn matrix(&mut self, matrix: &MatrixUse) {
        if self.findings.are_wanted() {
            all::check_matrix(matrix, self.findings);
        }
    }

    /// A job as GitHub takes it, with a native matrix or none.
    pub fn written_job(&mut self, job: &Job) {
        let singles = self.expander.single_jobs(job, None);
        for single in &singles {
            let test = single.keys.get("if");
            let condition = test.and_then(|test| self.expander.expressions.condition(test));
            let condition = condition.as_deref().unwrap_or(&Condition::ABSENT);
            self.filled_job(&FilledJob {
                id: &job.id,
                span: job.span,
                name: &single.check_name,
                cell: CellValues {
                    values: single.values.clone().unwrap_or_default(),
                    identity_length: single.identity_length,
                },
                condition: &condition.expr,
                keys: &single.keys,
                steps: &single.steps,
                strategy: job.strategy().and_then(|strategy| strategy.as_map()),
                is_generated: false,
                awaited: 0,
                runner: single.runner.as_ref(),
                platform: None,
            });
        }
        if singles.iter().any(|single| single.is_open_ended) {
            return;
        }
        let mut expressions: Vec<(Expr, Span)> = Vec::new();
        for node in [&Node::new(job.keys.clone())]
            .into_iter()
            .chain(job.steps.iter().map(|step| &step.node))
        {
            self.expander.expressions.each(node, &mut |expr, span| {
                expressions.push((expr.clone(), span))
            });
        }
        let name = job
            .name()
            .and_then(|name| self.expander.expressions.text(&name.to_text().into()));
        let shows_values = name.is_none_or(|name| !name.uses.has(Context::Matrix));
        let declaration = job
            .native_matrix()
            .and_then(|matrix| Declaration::from_native(&job.id, matrix).ok());
        let cells = singles.iter().filter_map(|single| {
            Some((
                single.values.as_deref()?,
                if shows_values {
                    single.identity_length
                } else {
                    0
                },
            ))
        });
        self.matrix(&MatrixUse {
            job: &job.id,
            span: job.span,
            declaration: declaration.as_ref(),
            cells: cells.collect(),
            expressions: expressions
                .iter()
                .map(|(expr, span)| (expr, *span))
                .collect(),
            actions: flattened(&job.steps).into_iter().map(action_name).collect(),
            sources: self.surroundings.sources,
        });
    }

    pub fn into_aging_runners(self) -> AgingRunners {
        self.memory.aging_runners
    }
}
