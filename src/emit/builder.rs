//! Turns a template's jobs into output jobs, each after those that it needs.

use std::rc::Rc;

use super::budget::Budget;
use super::compact;
use super::compact_instance::CompactInstance;
use super::dependencies::{Dependencies, Placement};
use super::fold_job::{JobFolder, assemble};
use super::instance_scope::{InstanceScope, Partner};
use super::job_ids::JobIds;
use super::readers::Readers;
use super::split::{self, FoldedInstance};
use crate::checks::subject::Subject;
use crate::checks::{self, linting};
use crate::diagnostic::Diagnostics;
use crate::expr::{Condition, Context};
use crate::lint::finding::Findings;
use crate::lint::linter::Linter;
use crate::lint::subject::Surroundings;
use crate::matrix::Matrix;
use crate::plan::instance::{Instance, Skipped};
use crate::syntax::tree::Map;
use crate::template::file::Template;
use crate::template::job::TemplateJob;
use crate::template::pattern::Faults;
use crate::template::resources::Resources;
use crate::workflow::file::{AgingRunners, LeftOut};
use crate::workflow::job::{Job, JobCell, Origin};
use crate::workflow::needs::Member;
use crate::workflow::step::Step;

pub struct Built {
    /// For each job of the template.
    pub jobs: Vec<Vec<Job>>,
    pub placements: Vec<Vec<Placement>>,
    pub left_out: Vec<LeftOut>,
    pub aging_runners: AgingRunners,
    pub budget: Budget,
}

struct Builder<'a> {
    template: &'a Template<'a>,
    instances: &'a [Vec<Instance>],
    resources: &'a Resources<'a>,
    diagnostics: &'a mut Diagnostics,
    ids: JobIds,
    linter: Linter<'a>,
    /// For each job and instance, `cell.hash`, if anything reads it.
    hashes: Vec<Vec<Option<Rc<str>>>>,
    readers: Readers<'a>,
    built: Built,
}

/// A job of the template that is needed, and those of its instances that are waited for.
struct Needed<'a> {
    job: &'a TemplateJob<'a>,
    position: usize,
    instances: Vec<usize>,
}

pub fn build(
    template: &Template,
    instances: &[Vec<Instance>],
    resources: &Resources,
    findings: &mut Findings,
    diagnostics: &mut Diagnostics,
) -> Built {
    let mut ids = JobIds::with_capacity(instances.iter().map(|of_job| of_job.len() + 1).sum());
    template
        .job_ids()
        .for_each(|id| ids.announce(id.to_string()));
    for (position, job) in template.ordered_jobs() {
        if job.strategy.matrix.is_some() && !job.strategy.is_compact {
            instances[position]
                .iter()
                .for_each(|instance| ids.announce(JobIds::of_cell(&job.id, &instance.cell.id)));
        }
    }
    let built = Built {
        jobs: instances
            .iter()
            .map(|of_job| Vec::with_capacity(of_job.len()))
            .collect(),
        placements: instances
            .iter()
            .map(|of_job| vec![Placement::NotGenerated; of_job.len()])
            .collect(),
        left_out: Vec::new(),
        aging_runners: AgingRunners::default(),
        budget: Budget::default(),
    };
    let hashes = instances
        .iter()
        .map(|of_job| vec![None; of_job.len()])
        .collect();
    let mut builder = Builder {
        template,
        instances,
        resources,
        diagnostics,
        ids,
        linter: Linter::new(
            Surroundings {
                sources: resources.sources,
                catalogue: resources.catalogue,
                settings: &template.root,
                is_template: true,
            },
            findings,
        ),
        hashes,
        readers: Readers::new(template, instances),
        built,
    };
    let mut is_sound = vec![false; instances.len()];
    for (position, job) in template.ordered_jobs() {
        // After a mistake in what it needs, a job's own errors could be mere echoes.
        if job.needs.iter().all(|&need| is_sound[need]) || !job.uses.has(Context::Needs) {
            let errors = builder.diagnostics.error_count();
            builder.add(position, job, job.needs.iter().all(|&need| is_sound[need]));
            is_sound[position] = job.faulty_reads.is_empty()
                && builder.diagnostics.error_count() == errors
                && instances[position]
                    .iter()
                    .all(|instance| !instance.has_mistake);
        }
    }
    Built {
        aging_runners: builder.linter.into_aging_runners(),
        ..builder.built
    }
}

impl<'a> Builder<'a> {
    fn add(&mut self, position: usize, job: &'a TemplateJob<'a>, are_needs_sound: bool) {
        let generated = || {
            self.instances[position]
                .iter()
                .enumerate()
                .filter(|(_, instance)| instance.skipped != Skipped::Always)
        };
        let (generated, total): (Vec<_>, _) = (generated().collect(), generated().count());
        let wants_hash = self.readers.want_hash(position, job);
        let audiences = if job.strategy.is_compact {
            self.readers.audiences(position)
        } else {
            Vec::new()
        };
        let mut folder = JobFolder::new(job);
        let mut for_all = None;
        let no_hash: Rc<str> = "".into();
        let mut compact_instances = Vec::new();
        for (index, (at, instance)) in generated
            .into_iter()
            .enumerate()
            .filter(|(_, (_, instance))| !instance.has_mistake)
        {
            if self.built.budget.is_hopeless() {
                return;
            }
            let (dependencies, partners) = match instance.partners.iter().all(Option::is_none) {
                true => for_all
                    .get_or_insert_with(|| self.dependencies(job, instance, are_needs_sound))
                    .clone(),
                false => self.dependencies(job, instance, are_needs_sound),
            };
            let mut scope = InstanceScope {
                job,
                instance,
                dependencies,
                partners,
                index,
                total,
                hash: no_hash.clone(),
            };
            let folded = self.fold(&mut scope, &mut folder, wants_hash);
            self.hashes[position][at] = wants_hash.then(|| scope.hash.clone());
            let kept_steps = folded
                .as_ref()
                .filter(|_| job.strategy.is_compact)
                .map(|folded| &folded.body.steps.steps[..]);
            if let Err(fault) = self
                .built
                .budget
                .evaluate(job, kept_steps.unwrap_or_default())
            {
                return self.diagnostics.push(fault);
            }
            match folded {
                None => {
                    self.built.placements[position][at] = Placement::LeftOut(scope.dependencies);
                    let (position, span) =
                        (instance.cell.position, job.condition.span.or(job.span));
                    let left_out = |matrix: &Matrix| LeftOut {
                        job: job.id.clone(),
                        matrix: matrix.name.clone(),
                        position,
                        span,
                    };
                    self.built
                        .left_out
                        .extend(job.strategy.matrix.map(left_out));
                }
                Some(folded) if job.strategy.is_compact => {
                    compact_instances.push(CompactInstance::new(at, scope, folded, audiences[at]))
                }
                Some(FoldedInstance {
                    mut heading,
                    body,
                    condition,
                    ..
                }) => {
                    let id = if job.strategy.matrix.is_some() {
                        self.ids.for_cell(&job.id, &instance.cell.id)
                    } else {
                        job.id.clone()
                    };
                    heading.needs = scope.dependencies.to_node(job);
                    self.emit(
                        position,
                        id,
                        assemble(job, heading, body),
                        &[at],
                        &scope,
                        &condition,
                    );
                }
            }
        }
        if job.faulty_reads.is_empty() {
            linting::lint_matrix(job, self.resources.sources, &mut self.linter);
        }
        if job.strategy.is_compact {
            self.add_groups(position, job, compact_instances);
        }
    }

    fn fold(
        &mut self,
        scope: &mut InstanceScope,
        folder: &mut JobFolder,
        wants_hash: bool,
    ) -> Option<FoldedInstance> {
        let (job, instance) = (scope.job, scope.instance);
        let mut faults = Faults::new();
        let mut folded = if instance.is_switched_off {
            None
        } else {
            split::fold(scope, folder, &mut faults)
        };
        if let Some(first) = folded.as_ref().filter(|_| wants_hash) {
            scope.hash = split::hash(scope, &first.body, &self.template.root);
            if job.uses.has(Context::Cell) || instance.cell.has_expressions {
                faults.clear();
                folded = split::fold(scope, folder, &mut faults);
            }
        }
        if let Some(folded) = &folded {
            let subject = Subject {
                job,
                instance,
                settings: &self.template.root,
                condition: &folded.unsampled_condition,
                fields: &folded.body.fields,
                steps: &folded.body.steps.steps,
                catalogue: self.resources.catalogue,
            };
            // A value with a hole in it would draw findings for that reason alone.
            if job.strategy.matrix.is_some() && faults.is_empty() && job.faulty_reads.is_empty() {
                linting::lint_cell(
                    &subject,
                    folded.heading.name.as_ref(),
                    scope.dependencies.signature,
                    &mut self.linter,
                );
            }
            checks::all::run(&subject, &mut faults);
        }
        faults.retain(|fault| !job.faulty_reads.contains(&fault.span()));
        faults
            .into_iter()
            .for_each(|fault| instance.cell.report(fault.blame(&job.id), self.diagnostics));
        folded
    }

    fn add_groups(&mut self, position: usize, job: &TemplateJob, instances: Vec<CompactInstance>) {
        let Some(groups) = self
            .diagnostics
            .take(compact::groups(job, instances).map_err(|fault| fault.blame(&job.id)))
        else {
            return;
        };
        compact::scattering_warning(job, &groups)
            .into_iter()
            .for_each(|warning| self.diagnostics.push(warning));
        for group in &groups {
            let id = if groups.len() == 1 {
                job.id.clone()
            } else {
                self.ids.for_group(&job.id, &compact::label(group, &groups))
            };
            let mut faults = Faults::new();
            let body = compact::fold(job, group, groups.len() == 1, &mut faults);
            faults
                .into_iter()
                .for_each(|fault| self.diagnostics.push(fault.blame(&job.id)));
            let Some((heading, body)) = body.filter(|_| !self.built.budget.is_hopeless()) else {
                return;
            };
            let positions: Vec<usize> = group.iter().map(|instance| instance.position).collect();
            self.emit(
                position,
                id,
                assemble(job, heading, body),
                &positions,
                &group[0].scope,
                &group[0].condition,
            );
        }
    }

    fn emit(
        &mut self,
        position: usize,
        id: Rc<str>,
        (keys, steps): (Map, Vec<Step>),
        instances: &[usize],
        scope: &InstanceScope,
        condition: &Condition,
    ) {
        let job = scope.job;
        let cell = |&at: &usize| {
            let instance = &self.instances[position][at];
            JobCell {
                cell: instance.cell.clone(),
                skipped_on: if let Skipped::On(events) = &instance.skipped {
                    events.clone()
                } else {
                    Vec::new()
                },
            }
        };
        let origin = Origin {
            id: job.id.clone(),
            matrix: job.strategy.matrix.map(|matrix| matrix.name.clone()),
            cells: job
                .strategy
                .matrix
                .map_or_else(Vec::new, |_| instances.iter().map(cell).collect()),
            takes_container: job.takes_container,
            reads_retired: job.condition.expr.reads_key(Context::Host, "retired"),
        };
        let output = Job {
            id,
            span: job.span,
            needs: scope.dependencies.ids().cloned().collect(),
            steps,
            keys,
            origin,
        };
        let emitted = Rc::new(
            scope
                .dependencies
                .emit(Member::new(&output), job, condition),
        );
        for &at in instances {
            self.built.placements[position][at] = Placement::In(emitted.clone());
        }
        if job.strategy.matrix.is_none() {
            self.linter.written_job(&output);
        }
        self.built.budget.spend(job, &output);
        self.built.jobs[position].push(output);
    }

    fn dependencies(
        &self,
        job: &TemplateJob,
        instance: &Instance,
        are_needs_sound: bool,
    ) -> (Rc<Dependencies>, Rc<[Partner<'a>]>) {
        let needed = if are_needs_sound {
            self.needed(job, instance)
        } else {
            Vec::new()
        };
        let placements = needed.iter().map(|needed| {
            let placements = &self.built.placements[needed.position];
            (
                &needed.job.id,
                needed.instances.iter().map(|&at| &placements[at]).collect(),
            )
        });
        let dependencies = Dependencies::new(placements, job.condition.tests_success());
        (
            Rc::new(dependencies),
            needed.iter().map(|needed| self.partner(needed)).collect(),
        )
    }

    fn needed(&self, job: &TemplateJob, instance: &Instance) -> Vec<Needed<'a>> {
        let mut needed = Vec::new();
        for (need, &position) in job.needs.iter().enumerate() {
            let Some(job) = &self.template.jobs[position] else {
                continue;
            };
            let all = &self.instances[position];
            let instances = match instance.partners.get(need) {
                Some(Some(partners)) => partners.to_vec(),
                _ => (0..all.len())
                    .filter(|&at| all[at].skipped != Skipped::Always)
                    .collect(),
            };
            needed.push(Needed {
                job,
                position,
                instances,
            });
        }
        needed
    }

    fn partner(
        &self,
        Needed {
            job,
            position,
            instances,
        }: &Needed<'a>,
    ) -> Partner<'a> {
        let is_present =
            |&at: &usize| matches!(self.built.placements[*position][at], Placement::In(_));
        let present: Vec<usize> = instances.iter().copied().filter(is_present).collect();
        match if present.is_empty() {
            &instances[..]
        } else {
            &present[..]
        } {
            &[at] => Partner::One {
                job,
                instance: &self.instances[*position][at],
                hash: self.hashes[*position][at].clone(),
            },
            several => Partner::Several(several.len()),
        }
    }
}
