//! Tells which jobs read another's hash, result or outputs.

use crate::catalogue::fact_paths::partner_path;
use crate::digest::Digest;
use crate::expr::{Access, Context};
use crate::ordered::IndexSet;
use crate::plan::instance::Instance;
use crate::template::file::Template;
use crate::template::job::TemplateJob;

pub struct Readers<'a> {
    template: &'a Template<'a>,
    instances: &'a [Vec<Instance>],
    /// For each job, those that need it.
    dependents: Vec<Vec<Dependent<'a>>>,
}

#[derive(Clone, Copy)]
struct Dependent<'a> {
    job: &'a TemplateJob<'a>,
    position: usize,
    /// Which of its needs this is.
    need: usize,
}

impl<'a> Readers<'a> {
    pub fn new(template: &'a Template<'a>, instances: &'a [Vec<Instance>]) -> Self {
        let mut dependents = vec![Vec::new(); instances.len()];
        for (position, job) in template.ordered_jobs() {
            for (need, &needed) in job.needs.iter().enumerate() {
                dependents[needed].push(Dependent {
                    job,
                    position,
                    need,
                });
            }
        }
        Self {
            template,
            instances,
            dependents,
        }
    }

    /// Hashing takes a second fold, so it is only done where someone may read the result.
    pub fn want_hash(&self, position: usize, job: &TemplateJob) -> bool {
        let is_hash = |context: Context, path: &[Access]| {
            context == Context::Cell && !path.first().is_some_and(|name| name.is("id"))
        };
        let has_computed_values = |job: &TemplateJob| {
            job.strategy
                .matrix
                .is_some_and(|matrix| matrix.cells.iter().any(|cell| cell.has_expressions))
        };
        let reads_partners = |job: &TemplateJob| {
            job.reads_any_path(|context, path| {
                context == Context::Needs
                    && partner_path(path).is_some_and(|(context, rest)| is_hash(context, rest))
            })
        };
        job.reads_any_path(is_hash)
            || has_computed_values(job)
            || self.dependents[position].iter().any(|dependent| {
                reads_partners(dependent.job) || has_computed_values(dependent.job)
            })
    }

    /// For each instance, a digest of who reads its result or outputs as a partner.
    /// One instance of a native matrix cannot be read, so instances with different readers must not share a job.
    pub fn audiences(&self, position: usize) -> Vec<u64> {
        let mut audiences = vec![0; self.instances[position].len()];
        let id = self.template.jobs[position]
            .as_ref()
            .map_or("", |job| &job.id);
        let reads_state = |context: Context, path: &[Access]| {
            context == Context::Needs
                && partner_path(path).is_none()
                && path
                    .first()
                    .is_none_or(|job| job.key().is_none() || job.is(id))
        };
        for dependent in self.dependents[position]
            .iter()
            .filter(|dependent| dependent.job.reads_any_path(reads_state))
        {
            let waiting = self.instances[dependent.position].iter();
            let sets: IndexSet<_> = waiting
                .filter_map(|instance| instance.partners.get(dependent.need)?.as_ref())
                .collect();
            for (number, partners) in sets.into_iter().enumerate() {
                partners.iter().for_each(|&at| {
                    audiences[at] = Digest::new()
                        .number(audiences[at])
                        .number(dependent.position as u64)
                        .number(number as u64)
                        .finish()
                });
            }
        }
        audiences
    }
}
