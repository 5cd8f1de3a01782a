//! `strategy.match`: which cells of a needed job a cell waits for.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::early_scope::EarlyScope;
use super::instance::{Instance, Skipped};
use crate::catalogue::fact_paths::fact_path;
use crate::catalogue::system::Arch;
use crate::diagnostic::{Diagnostic, Diagnostics, Outcome, error};
use crate::expr::{self, Access, Context, Expr, Folder, Scope, Uses};
use crate::limits;
use crate::matrix::Cell;
use crate::syntax::caseless::{caseless, same_text};
use crate::syntax::tree::Value;
use crate::template::file::Template;
use crate::template::job::TemplateJob;
use crate::template::matching::{Criteria, Matching};

pub fn find(
    job: &TemplateJob,
    waiting: &mut [Instance],
    template: &Template,
    instances: &[Vec<Instance>],
    diagnostics: &mut Diagnostics,
) {
    let Some(matching) = &job.strategy.matching else {
        return;
    };
    let Some(needed): Option<Vec<&TemplateJob>> = job
        .needs
        .iter()
        .map(|&need| template.jobs[need].as_ref())
        .collect()
    else {
        return waiting
            .iter_mut()
            .for_each(|instance| instance.has_mistake = true);
    };
    if matching
        .0
        .iter()
        .flat_map(|criteria| &criteria.parts)
        .any(|(_, span)| job.faulty_reads.contains(span))
    {
        return waiting
            .iter_mut()
            .for_each(|instance| instance.has_mistake = true);
    }
    let matched = |other: &TemplateJob| other.strategy.matrix.and(matching.criteria_for(&other.id));
    let mut faults: Vec<Diagnostic> = check_targets(matching, &needed).err().into_iter().collect();
    for (other, &need) in needed.iter().zip(&job.needs) {
        let pairing = matched(other)
            .map(|criteria| Pairing::new(job, other, criteria, waiting.len(), &instances[need]));
        let pairing = pairing
            .filter(|_| faults.is_empty())
            .transpose()
            .unwrap_or_else(|fault| {
                faults.push(fault);
                None
            });
        for instance in waiting.iter_mut() {
            let wanted = pairing.as_ref().filter(|_| !instance.is_switched_off);
            instance.partners.push(
                wanted.map(|pairing| pairing.partners_of(&instance.cell).unwrap_or_default()),
            );
        }
    }
    waiting
        .iter_mut()
        .for_each(|instance| instance.has_mistake |= !faults.is_empty());
    faults
        .into_iter()
        .for_each(|fault| diagnostics.push(fault.blame(&job.id)));
}

/// Only an instance that is generated needs a partner, so this waits until the samples are complete.
pub fn report_missing(
    job: &TemplateJob,
    waiting: &mut [Instance],
    template: &Template,
    instances: &[Vec<Instance>],
    diagnostics: &mut Diagnostics,
) {
    let Some(matching) = &job.strategy.matching else {
        return;
    };
    for (place, &need) in job.needs.iter().enumerate() {
        let is_alone = |instance: &&mut Instance| {
            let partners = instance.partners.get(place).and_then(Option::as_ref);
            instance.skipped != Skipped::Always
                && partners.is_some_and(|partners| partners.is_empty())
        };
        let alone: Vec<&mut Instance> = waiting.iter_mut().filter(is_alone).collect();
        let Some(other) = template.jobs[need].as_ref().filter(|_| !alone.is_empty()) else {
            continue;
        };
        let Some(criteria) = matching.criteria_for(&other.id) else {
            continue;
        };
        let Ok(pairing) = Pairing::new(job, other, criteria, alone.len(), &instances[need]) else {
            continue;
        };
        // The message describes the first such cell and counts the others, so the nearest partner is sought once.
        let mut no_partner = None;
        for instance in alone {
            let fault = pairing.partners_of(&instance.cell).err();
            let fault = fault.unwrap_or_else(|| {
                no_partner
                    .get_or_insert_with(|| pairing.no_partner(&instance.cell))
                    .clone()
            });
            instance.cell.report(fault.blame(&job.id), diagnostics);
            instance.has_mistake = true;
        }
    }
}

/// A `match` that applies to nothing would silently wait for everything.
fn check_targets(matching: &Matching, needed: &[&TemplateJob]) -> Outcome<()> {
    let with_cells: Vec<&Rc<str>> = needed
        .iter()
        .filter(|job| job.strategy.matrix.is_some())
        .map(|job| &job.id)
        .collect();
    for criteria in &matching.0 {
        let mentioned = with_cells.iter().filter(|id| criteria.mentions(id)).count();
        match &criteria.job {
            Some(job) if !with_cells.iter().any(|id| same_text(id, &job.to_text())) => {
                let fault = error(format!(
                    "`{}` is not a needed job with a named matrix",
                    job.to_text()
                ));
                return Err(fault.at(job.span).suggest(&job.to_text(), with_cells));
            }
            None if with_cells.is_empty() => {
                return Err(error("`match` has nothing to match")
                    .at(criteria.span)
                    .help("add a job with a named matrix to `needs`"));
            }
            None if !criteria.are_keys && mentioned != 1 => {
                return Err(error("a `match` expression must read the cell of exactly one needed job")
                    .at(criteria.span)
                    .help("read it as `needs.JOB.matrix.KEY`; for several jobs, write a map from job to expression"));
            }
            _ => {}
        }
    }
    Ok(())
}

struct Pairing<'a> {
    job: &'a TemplateJob<'a>,
    other: &'a TemplateJob<'a>,
    criteria: &'a Criteria,
    candidates: &'a [Instance],
    by_keys: FxHashMap<Vec<String>, Rc<[usize]>>,
}

impl<'a> Pairing<'a> {
    fn new(
        job: &'a TemplateJob,
        other: &'a TemplateJob,
        criteria: &'a Criteria,
        cells: usize,
        candidates: &'a [Instance],
    ) -> Outcome<Self> {
        let mut pairing = Self {
            job,
            other,
            criteria,
            candidates,
            by_keys: FxHashMap::default(),
        };
        if !criteria.are_keys {
            if cells * candidates.len() > limits::MATCH_PAIRS {
                let fault = error(format!(
                    "this expression would be tried on more than {} pairs of cells",
                    limits::MATCH_PAIRS
                ));
                return Err(fault.at(criteria.span).help("match on a list of keys"));
            }
            return Ok(pairing);
        }
        for (read, span) in &criteria.parts {
            for side in [job, other] {
                let (Expr::Read(Context::Matrix, path), Some(matrix)) =
                    (read, side.strategy.matrix)
                else {
                    continue;
                };
                if let Some(missing) = matrix.missing(path).filter(|_| !is_arch(read)) {
                    let note = format!(
                        "that is in matrix `{}`; `match` can also be a map from job to keys",
                        matrix.name
                    );
                    return Err(missing.diagnostic(read).at(*span).note(note));
                }
            }
        }
        let mut groups: FxHashMap<Vec<String>, Vec<usize>> = FxHashMap::default();
        for (position, instance) in candidates.iter().enumerate() {
            groups
                .entry(pairing.keys_of(other, &instance.cell)?)
                .or_default()
                .push(position);
        }
        pairing.by_keys = groups
            .into_iter()
            .map(|(keys, positions)| (keys, positions.into()))
            .collect();
        Ok(pairing)
    }

    fn keys_of(&self, job: &TemplateJob, cell: &Cell) -> Outcome<Vec<String>> {
        self.criteria
            .parts
            .iter()
            .map(|(read, span)| compared_text(read, job, cell).map_err(|fault| fault.at(*span)))
            .collect()
    }

    fn partners_of(&self, cell: &Cell) -> Outcome<Rc<[usize]>> {
        if self.criteria.are_keys {
            return Ok(self
                .by_keys
                .get(&self.keys_of(self.job, cell)?)
                .cloned()
                .unwrap_or_default());
        }
        let mut positions = Vec::new();
        for (position, instance) in self.candidates.iter().enumerate() {
            let first_failure = self.failures(cell, &instance.cell).next().transpose()?;
            positions.extend(first_failure.is_none().then_some(position));
        }
        Ok(positions.into())
    }

    /// The parts that a pair does not meet.
    fn failures<'s>(
        &'s self,
        cell: &'s Cell,
        partner: &'s Cell,
    ) -> impl Iterator<Item = Outcome<&'a Expr>> + 's {
        self.criteria.parts.iter().filter_map(move |(part, span)| {
            let holds = if self.criteria.are_keys {
                compared_text(part, self.job, cell)
                    .and_then(|here| Ok(here == compared_text(part, self.other, partner)?))
            } else {
                Folder::new(&self.scope(cell, partner))
                    .truth(part)
                    .and_then(|folded| match folded {
                        Expr::Literal(Value::Bool(holds)) => Ok(holds),
                        unknown => Err(undecided(&unknown)),
                    })
            };
            holds
                .map(|holds| (!holds).then_some(part))
                .map_err(|fault| fault.at(*span))
                .transpose()
        })
    }

    fn scope<'s>(&'s self, cell: &'s Cell, partner: &'s Cell) -> PairScope<'s> {
        PairScope {
            waiting: EarlyScope::new(self.job, cell),
            partner: EarlyScope::new(self.other, partner),
            partner_id: &self.other.id,
        }
    }

    fn no_partner(&self, cell: &Cell) -> Diagnostic {
        let differences = |other: &Cell| {
            cell.identity()
                .iter()
                .filter(|entry| other.values.find(&entry.key) != Some(&entry.node))
                .count()
        };
        let nearest = self
            .candidates
            .iter()
            .map(|instance| &*instance.cell)
            .min_by_key(|other| (self.failures(cell, other).count(), differences(other)));
        let nearest = nearest.unwrap_or(cell);
        let mut fault = error(format!(
            "job `{}` has a cell with no partner in `{}`",
            self.job.id, self.other.id
        ))
        .at(self.criteria.span)
        .note(format!(
            "the nearest cell of `{}` is {}",
            self.other.id,
            nearest.describe()
        ));
        let mut values_read = Vec::new();
        for part in self.failures(cell, nearest).flatten() {
            part.walk(&mut |read| {
                values_read.extend(
                    fact_path(read)
                        .filter(|_| !values_read.contains(&read))
                        .map(|_| read),
                )
            });
        }
        let mut rules = Vec::new();
        for read in values_read {
            let shown = |scope: &dyn Scope| {
                expr::fold(read, scope)
                    .ok()
                    .as_ref()
                    .and_then(Expr::known)
                    .map_or("unknown".to_owned(), |value| value.to_json().to_string())
            };
            let (here, is_partners) = (
                shown(&self.scope(cell, nearest)),
                matches!(read, Expr::Read(Context::Needs, _)),
            );
            let there = if self.criteria.are_keys {
                format!(
                    " here, and {} there",
                    shown(&EarlyScope::new(self.other, nearest))
                )
            } else {
                String::new()
            };
            fault = fault.note(format!("`{read}` is {here}{there}"));
            if let Some((Context::Matrix, [Access::Key(key), ..])) = fact_path(read) {
                let sides = [
                    (cell, &self.job.id, !is_partners),
                    (
                        nearest,
                        &self.other.id,
                        is_partners || self.criteria.are_keys,
                    ),
                ];
                rules.extend(
                    sides
                        .into_iter()
                        .filter(|side| side.2)
                        .filter_map(|(cell, job, _)| Some((cell.rules_for(key).last()?, key, job))),
                );
            }
        }
        for (position, (rule, key, job)) in rules.iter().enumerate() {
            fault = fault.related(rule.span, format!("this rule sets `{key}` for `{job}`"));
            if !rules[..position]
                .iter()
                .any(|(earlier, ..)| earlier.reason == rule.reason)
            {
                fault = rule.add_reason(fault);
            }
        }
        fault
            .help(format!(
                "add a cell that matches to `{}`, or leave this one out",
                self.other.id
            ))
            .help("if that cell should exist, `matrixgen explain` says what dropped it")
    }
}

fn undecided(rest: &Expr) -> Diagnostic {
    error("`match` must be decided when generating").note(format!("what is left of it is `{rest}`"))
}

fn is_arch(read: &Expr) -> bool {
    matches!(read, Expr::Read(Context::Matrix, path) if matches!(&**path, [key] if key.is("arch")))
}

/// Equal for values that agree: case is ignored, and so is how an architecture is spelled.
fn compared_text(read: &Expr, job: &TemplateJob, cell: &Cell) -> Outcome<String> {
    let scope = EarlyScope::new(job, cell);
    let resolved = is_arch(read)
        .then(|| expr::fold(&Expr::read(Context::Target, &["arch"]), &scope).ok())
        .flatten();
    let folded = resolved.map_or_else(|| expr::fold(read, &scope), Ok)?;
    let value = folded.known().ok_or_else(|| undecided(&folded))?;
    let text = if value.is_collection() {
        value.to_json().to_string().into()
    } else {
        value.to_text()
    };
    Ok(caseless(
        Arch::named(&text)
            .filter(|_| is_arch(read))
            .map_or(&text, |arch| &arch.name),
    ))
}

struct PairScope<'a> {
    waiting: EarlyScope<'a>,
    partner: EarlyScope<'a>,
    partner_id: &'a str,
}

impl Scope for PairScope<'_> {
    fn read(&self, context: Context, path: &[Access]) -> Outcome<Option<Expr>> {
        match (context, path) {
            (Context::Needs, [job, Access::Key(name), rest @ ..]) if job.is(self.partner_id) => {
                Context::named(name).map_or(Ok(None), |context| self.partner.read(context, rest))
            }
            _ => self.waiting.read(context, path),
        }
    }

    fn removes(&self) -> Uses {
        Uses::OWN_FUNCTION
    }
}
