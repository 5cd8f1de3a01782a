//! Turns a template's jobs into output jobs, each after those that it needs.

use std::rc::Rc;

use super::artifacts::Uploads;
use super::compact::{self, CompactLeg};
use super::ids::Ids;
use super::job::TemplateJob;
use super::labels::AgingRunners;
use super::legs::{Leg, Skipped};
use super::needs::Member;
use super::pattern::Faults;
use super::scope::{LegScope, Partner};
use super::size::Budget;
use super::split::{self, FoldedLeg};
use super::template::Template;
use super::waits::{Placement, Waits};
use super::{Job, JobCell, LeftOut};
use super::{cores, machine};
use crate::catalogue::{Catalogue, partner_path};
use crate::diagnostic::Diagnostics;
use crate::digest::Digest;
use crate::expr::{Access, Condition, Context};
use crate::matrix::Matrix;
use crate::ordered::IndexSet;
use crate::tree::Node;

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
    legs: &'a [Vec<Leg>],
    catalogue: &'a Rc<Catalogue>,
    diagnostics: &'a mut Diagnostics,
    ids: Ids,
    uploads: Uploads,
    hashes: Vec<Vec<Option<Rc<str>>>>,
    /// For each job, those that need it, each with the place of that need among its own.
    dependents: Vec<Vec<(usize, usize)>>,
    built: Built,
}

pub fn build(
    template: &Template,
    legs: &[Vec<Leg>],
    catalogue: &Rc<Catalogue>,
    diagnostics: &mut Diagnostics,
) -> Built {
    let mut ids = Ids::with_capacity(legs.iter().map(|own| own.len() + 1).sum());
    template.job_ids().for_each(|id| ids.announce(id.to_string()));
    let mut dependents = vec![Vec::new(); legs.len()];
    for (position, job) in template.ordered_jobs() {
        if job.strategy.matrix.is_some() && !job.strategy.is_compact {
            legs[position].iter().for_each(|leg| ids.announce(Ids::of_cell(&job.id, &leg.cell.id)));
        }
        job.needs.iter().enumerate().for_each(|(place, &need)| dependents[need].push((position, place)));
    }
    let built = Built {
        jobs: legs.iter().map(|own| Vec::with_capacity(own.len())).collect(),
        placements: legs.iter().map(|own| vec![Placement::NotGenerated; own.len()]).collect(),
        left_out: Vec::new(),
        aging_runners: AgingRunners::default(),
        budget: Budget::default(),
    };
    let hashes = legs.iter().map(|own| vec![None; own.len()]).collect();
    let mut builder =
        Builder { template, legs, catalogue, diagnostics, ids, uploads: Uploads::default(), hashes, dependents, built };
    let mut is_sound = vec![false; legs.len()];
    for (position, job) in template.ordered_jobs() {
        // After a mistake in what it needs, a job's own errors could be mere echoes.
        if job.needs.iter().all(|&need| is_sound[need]) || !job.uses.has(Context::Needs) {
            let errors = builder.diagnostics.error_count();
            builder.add(position, job, job.needs.iter().all(|&need| is_sound[need]));
            is_sound[position] = job.misread.is_empty()
                && builder.diagnostics.error_count() == errors
                && legs[position].iter().all(|leg| !leg.has_mistake);
        }
    }
    builder.built
}

impl<'a> Builder<'a> {
    fn add(&mut self, position: usize, job: &'a TemplateJob<'a>, are_needs_sound: bool) {
        let generated = || self.legs[position].iter().enumerate().filter(|(_, leg)| leg.skipped != Skipped::Always);
        let (generated, total): (Vec<_>, _) = (generated().collect(), generated().count());
        let wants_hash = self.wants_hash(position, job);
        let audiences = if job.strategy.is_compact { self.audiences(position) } else { Vec::new() };
        let mut for_all = None;
        let no_hash: Rc<str> = "".into();
        let mut compact_legs = Vec::new();
        for (index, (at, leg)) in generated.into_iter().enumerate().filter(|(_, (_, leg))| !leg.has_mistake) {
            if self.built.budget.is_hopeless() {
                return;
            }
            let (waits, partners) = match leg.partners.iter().all(Option::is_none) {
                true => for_all.get_or_insert_with(|| self.waits(job, leg, are_needs_sound)).clone(),
                false => self.waits(job, leg, are_needs_sound),
            };
            let mut scope = LegScope { job, leg, waits, partners, index, total, hash: no_hash.clone() };
            let folded = self.fold(&mut scope, wants_hash);
            self.hashes[position][at] = wants_hash.then(|| scope.hash.clone());
            let kept_steps =
                folded.as_ref().filter(|_| job.strategy.is_compact).map(|folded| &folded.body.steps.nodes[..]);
            if let Err(fault) = self.built.budget.evaluate(job, kept_steps.unwrap_or_default()) {
                return self.diagnostics.push(fault);
            }
            match folded {
                None => {
                    self.built.placements[position][at] = Placement::LeftOut(scope.waits);
                    let (position, span) = (leg.cell.position, job.condition.span.or(job.span));
                    let left_out =
                        |matrix: &Matrix| LeftOut { job: job.id.clone(), matrix: matrix.name.clone(), position, span };
                    self.built.left_out.extend(job.strategy.matrix.map(left_out));
                }
                Some(folded) if job.strategy.is_compact => {
                    compact_legs.push(CompactLeg::new(at, scope, folded, audiences[at]))
                }
                Some(FoldedLeg { mut heading, body, condition, .. }) => {
                    let id = if job.strategy.matrix.is_some() {
                        self.ids.for_cell(&job.id, &leg.cell.id)
                    } else {
                        job.id.clone()
                    };
                    heading.needs = scope.waits.to_node(job);
                    self.emit(position, id, job.assemble(heading, body), &[at], &scope, &condition);
                }
            }
        }
        if job.strategy.is_compact {
            self.add_groups(position, job, compact_legs);
        }
    }

    fn fold(&mut self, scope: &mut LegScope, wants_hash: bool) -> Option<FoldedLeg> {
        let (job, leg) = (scope.job, scope.leg);
        let mut faults = Faults::new();
        let mut folded = if leg.is_switched_off { None } else { split::fold(scope, &mut faults) };
        if let Some(first) = folded.as_ref().filter(|_| wants_hash) {
            scope.hash = split::hash(scope, &first.body, &self.template.root);
            if job.uses.has(Context::Cell) || leg.cell.has_expressions {
                faults.clear();
                folded = split::fold(scope, &mut faults);
            }
        }
        if let Some(folded) = &folded {
            let is_clean = faults.is_empty() && job.misread.is_empty();
            let runs_on = folded.body.fields.get("runs-on");
            self.built.aging_runners.check(job, leg, runs_on, self.catalogue, &mut faults);
            faults.extend(runs_on.and_then(|runs_on| machine::check(job, leg, runs_on, self.catalogue)));
            faults.extend(cores::check(job, leg, &folded.body, self.template));
            if is_clean {
                faults.extend(self.uploads.add(job, leg, folded, &self.template.root));
            }
        }
        faults.retain(|fault| !job.misread.contains(&fault.span()));
        faults.into_iter().for_each(|fault| leg.cell.report(fault.blame(&job.id), self.diagnostics));
        folded
    }

    #[inline(never)]
    fn add_groups(&mut self, position: usize, job: &TemplateJob, legs: Vec<CompactLeg>) {
        let Some(groups) = self.diagnostics.take(compact::groups(job, legs).map_err(|fault| fault.blame(&job.id)))
        else {
            return;
        };
        for group in &groups {
            let id = if groups.len() == 1 {
                job.id.clone()
            } else {
                self.ids.for_group(&job.id, &compact::label(group, &groups))
            };
            let mut faults = Faults::new();
            let body = compact::fold(job, group, groups.len() == 1, &mut faults);
            faults.into_iter().for_each(|fault| self.diagnostics.push(fault.blame(&job.id)));
            let Some(body) = body.filter(|_| !self.built.budget.is_hopeless()) else { return };
            let positions: Vec<usize> = group.iter().map(|leg| leg.position).collect();
            self.emit(position, id, body, &positions, &group[0].scope, &group[0].condition);
        }
    }

    fn emit(
        &mut self,
        position: usize,
        id: Rc<str>,
        body: Node,
        legs: &[usize],
        scope: &LegScope,
        condition: &Condition,
    ) {
        let job = scope.job;
        let emitted = Rc::new(scope.waits.emit(Member::new(&id, &body), job, condition));
        legs.iter().for_each(|&at| self.built.placements[position][at] = Placement::In(emitted.clone()));
        self.built.budget.spend(job, &body);
        let cell = |&at: &usize| {
            let leg = &self.legs[position][at];
            JobCell {
                cell: leg.cell.clone(),
                skipped_on: if let Skipped::On(events) = &leg.skipped { events.clone() } else { Vec::new() },
            }
        };
        self.built.jobs[position].push(Job {
            id,
            origin: job.id.clone(),
            matrix: job.strategy.matrix.map(|matrix| matrix.name.clone()),
            cells: legs.iter().filter(|_| job.strategy.matrix.is_some()).map(cell).collect(),
            takes_container: job.takes_container,
            reads_retired: job.condition.expr.reads(Context::Host, "retired"),
            toolchain_steps: job.toolchain_steps.clone(),
            needs: scope.waits.ids().cloned().collect(),
            body,
        });
    }

    fn waits(&self, job: &TemplateJob, leg: &Leg, are_needs_sound: bool) -> (Rc<Waits>, Rc<[Partner<'a>]>) {
        let needs = job.needs.iter().enumerate().filter(|_| are_needs_sound);
        let needed: Vec<(usize, &'a TemplateJob, Vec<usize>)> = needs
            .filter_map(|(place, &need)| {
                let whole = || {
                    (0..self.legs[need].len()).filter(|&at| self.legs[need][at].skipped != Skipped::Always).collect()
                };
                let positions =
                    leg.partners.get(place).and_then(Option::as_ref).map_or_else(whole, |partners| partners.to_vec());
                Some((need, self.template.jobs[need].as_ref()?, positions))
            })
            .collect();
        let placements = needed.iter().map(|(need, job, positions)| {
            (&job.id, positions.iter().map(|&at| &self.built.placements[*need][at]).collect())
        });
        let partner = |(need, job, positions): &(usize, &'a TemplateJob, Vec<usize>)| {
            let present: Vec<usize> = positions
                .iter()
                .copied()
                .filter(|&at| matches!(self.built.placements[*need][at], Placement::In(_)))
                .collect();
            match if present.is_empty() { &positions[..] } else { &present[..] } {
                &[at] => Partner::One { job, leg: &self.legs[*need][at], hash: self.hashes[*need][at].clone() },
                several => Partner::Several(several.len()),
            }
        };
        (Rc::new(Waits::new(placements, job.condition.tests_success())), needed.iter().map(partner).collect())
    }

    fn dependents(&self, position: usize) -> impl Iterator<Item = (usize, usize, &'a TemplateJob<'a>)> {
        self.dependents[position]
            .iter()
            .filter_map(|&(dependent, place)| Some((dependent, place, self.template.jobs[dependent].as_ref()?)))
    }

    /// Hashing takes a second fold, so it is only done where someone may read the result.
    fn wants_hash(&self, position: usize, job: &TemplateJob) -> bool {
        let is_hash = |context: Context, path: &[Access]| {
            context == Context::Cell && !path.first().is_some_and(|name| name.is("id"))
        };
        let has_computed_values = |job: &TemplateJob| {
            job.strategy.matrix.is_some_and(|matrix| matrix.cells.iter().any(|cell| cell.has_expressions))
        };
        let reads_partners = |job: &TemplateJob| {
            job.reads(|context, path| {
                context == Context::Needs && partner_path(path).is_some_and(|(context, rest)| is_hash(context, rest))
            })
        };
        job.reads(is_hash)
            || has_computed_values(job)
            || self.dependents(position).any(|(_, _, other)| reads_partners(other) || has_computed_values(other))
    }

    /// For each leg, a digest of who reads its result or outputs as a partner.
    /// One leg of a native matrix cannot be read, so legs with different readers must not share a job.
    fn audiences(&self, position: usize) -> Vec<u64> {
        let mut audiences = vec![0; self.legs[position].len()];
        let id = self.template.jobs[position].as_ref().map_or("", |job| &job.id);
        let reads_state = |context: Context, path: &[Access]| {
            context == Context::Needs
                && partner_path(path).is_none()
                && path.first().is_none_or(|job| job.key().is_none() || job.is(id))
        };
        for (dependent, place, _) in self.dependents(position).filter(|(_, _, job)| job.reads(reads_state)) {
            let sets: IndexSet<_> =
                self.legs[dependent].iter().filter_map(|leg| leg.partners.get(place)?.as_ref()).collect();
            for (number, partners) in sets.into_iter().enumerate() {
                partners.iter().for_each(|&at| {
                    audiences[at] =
                        Digest::new().number(audiences[at]).number(dependent as u64).number(number as u64).finish()
                });
            }
        }
        audiences
    }
}
