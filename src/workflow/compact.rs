//! `strategy.compact`: native `include` matrices, one for each group of cells that differ only in values.

use std::rc::Rc;

use super::hoist::GroupScope;
use super::job::{Heading, TemplateJob};
use super::names;
use super::pattern::{Faults, Scopes, admit, kept};
use super::scope::LegScope;
use super::slot::Slot;
use super::split::FoldedLeg;
use super::step::{Binding, FoldedStep, Place};
use crate::diagnostic::{Outcome, error};
use crate::digest::Digest;
use crate::expr::{Condition, Context, Expr, Text};
use crate::limits::github;
use crate::matrix::slug;
use crate::ordered::IndexMap;
use crate::tree::{Entry, Map, Node, Value};

/// What is kept of a leg's own fold.
pub struct CompactLeg<'a> {
    /// Among the legs of its job.
    pub position: usize,
    pub scope: LegScope<'a>,
    pub condition: Condition,
    pub steps: Vec<FoldedStep>,
    heading: Heading,
    signature: u64,
}

impl<'a> CompactLeg<'a> {
    /// Legs with different `audience` are kept apart, so that each can be read by itself.
    pub fn new(position: usize, scope: LegScope<'a>, folded: FoldedLeg, audience: u64) -> Self {
        let mut rigid = Vec::from_iter(folded.heading.condition.clone());
        scope.job.other_fields().for_each(|(_, pattern)| pattern.rigid_values(&scope, &mut rigid));
        for (step, own) in scope.job.steps.iter().zip(&folded.body.steps.each) {
            let before = rigid.len();
            step.body.rigid_values(&scope, &mut rigid);
            // A step that is left out need not be valid for its cell.
            rigid[before..]
                .iter_mut()
                .filter(|_| own.condition().is_none())
                .for_each(|value| *value = Node::new(Value::Null));
        }
        let signature = Digest::new().number(scope.waits.signature).number(audience).value(&rigid.into()).finish();
        let FoldedLeg { condition, heading, body, .. } = folded;
        Self { position, scope, condition, steps: body.steps.each, heading, signature }
    }
}

pub fn groups<'a>(job: &TemplateJob, legs: Vec<CompactLeg<'a>>) -> Outcome<Vec<Vec<CompactLeg<'a>>>> {
    let mut open: IndexMap<u64, usize> = IndexMap::default();
    let mut groups: Vec<Vec<CompactLeg>> = Vec::new();
    for leg in legs {
        match open.get(&leg.signature).filter(|&&group| groups[group].len() < github::MATRIX_JOBS) {
            Some(&group) => groups[group].push(leg),
            None => {
                open.insert(leg.signature, groups.len());
                groups.push(vec![leg]);
            }
        }
    }
    let Some(entry) = job.strategy.coordination().filter(|_| groups.len() > 1) else { return Ok(groups) };
    let why = match groups.iter().find(|group| group[0].signature != groups[0][0].signature) {
        Some(other) if other[0].scope.leg.skipped != groups[0][0].scope.leg.skipped => {
            "`sample.on` gives the unsampled cells an `if` of their own".to_owned()
        }
        Some(other) => format!(
            "{} and {} differ in what a native matrix cannot vary, such as `needs`, `if`, `uses` or `shell`",
            groups[0][0].scope.leg.cell.describe(),
            other[0].scope.leg.cell.describe()
        ),
        None => format!("a native matrix holds at most {} cells", github::MATRIX_JOBS),
    };
    Err(error(format!("`{}` needs all cells in one group, but they form {}", entry.key, groups.len()))
        .at(entry.key_span)
        .note(why)
        .help(format!("remove `{}`, or divide the job", entry.key)))
}

/// What tells a group from the others: the identity values that all its cells share, and not all the job's do.
pub fn label(group: &[CompactLeg], all: &[Vec<CompactLeg>]) -> String {
    let is_shared = |entry: &Entry, legs: &[CompactLeg]| {
        legs.iter().all(|leg| leg.scope.leg.cell.values.find(&entry.key) == Some(&entry.node))
    };
    let first = group[0].scope.leg;
    let shared = slug(
        first
            .cell
            .identity()
            .iter()
            .filter(|entry| is_shared(entry, group) && !all.iter().all(|other| is_shared(entry, other))),
    );
    let is_skippable = |group: &[CompactLeg]| group[0].scope.leg.is_skippable();
    let part = match (all.iter().any(|other| is_skippable(other)), is_skippable(group)) {
        (false, _) => "",
        (true, false) => "sampled",
        (true, true) => "unsampled",
    };
    format!("{part}-{shared}").trim_matches('-').to_owned()
}

/// `is_alone`: the group keeps the template's id.
pub fn fold(job: &TemplateJob, group: &[CompactLeg], is_alone: bool, faults: &mut Faults) -> Option<Node> {
    let values = group.iter().map(|leg| leg.scope.values()).collect::<Outcome<Vec<_>>>();
    let mut scope = GroupScope::new(group, kept(values, faults)?, is_alone);
    loop {
        let body = job.fold(&scope.binding(), faults);
        let name = name(job, &scope, is_alone, faults);
        if scope.must_fold_again() {
            continue;
        }
        let first = &group[0];
        let heading = Heading {
            name,
            needs: first.scope.waits.to_node(job),
            condition: first.heading.condition.clone(),
            strategy: strategy(job, &scope, faults),
        };
        return Some(job.assemble(heading, body));
    }
}

/// GitHub shows every value of an `include` entry in a default name, so with any extra the name is spelled out.
fn name(job: &TemplateJob, scope: &GroupScope, is_alone: bool, faults: &mut Faults) -> Option<Node> {
    let legs = scope.legs;
    let written = job.name.as_ref().and_then(|name| name.fold(scope.binding().scopes(Place::Job), faults));
    let text = written.as_ref().map_or(job.id.clone(), |name| name.to_text().into());
    let reads_matrix =
        Text::parse(&text).is_ok_and(|text| text.uses.has(Context::Matrix) || text.uses.has(Context::Strategy));
    let has_extras = scope.has_extras()
        || legs.iter().any(|leg| leg.scope.leg.cell.identity_length < leg.scope.leg.cell.values.0.len());
    let own_names = || legs.iter().map(|leg| leg.heading.name.as_ref().map_or(Value::Null, |name| name.value.clone()));
    let spelled = match (job.name_reads_cell, reads_matrix) {
        (true, true) => return written,
        (false, _) if !has_extras => return written.or_else(|| (!is_alone).then(|| Node::new(text))),
        (false, false) => name_from_keys(&text, scope),
        _ => None,
    };
    Some(Node::new(
        spelled.unwrap_or_else(|| format!("${{{{ {} }}}}", scope.extra("check-name", own_names().collect()))),
    ))
}

/// `base (${{ matrix.a }}, ${{ matrix.b }})`, if that gives every cell its name.
fn name_from_keys(base: &str, scope: &GroupScope) -> Option<String> {
    let identities = || scope.legs.iter().map(|leg| leg.scope.leg.cell.identity());
    let first = identities().next()?;
    let is_shown =
        |entry: &Entry| !entry.node.is_collection() && !entry.node.is_empty_text() && !entry.node.has_expression();
    let is_alike = |identity: &[Entry]| {
        identity.iter().map(|own| &own.key).eq(first.iter().map(|own| &own.key)) && identity.iter().all(is_shown)
    };
    let is_uncut = |identity: &[Entry]| names::default_name(base, identity).is_ok_and(|name| name.text.ends_with(')'));
    let reads: Vec<String> =
        first.iter().map(|entry| format!("${{{{ {} }}}}", Expr::read(Context::Matrix, &[&entry.key]))).collect();
    (!base.trim().is_empty() && identities().all(|own| is_alike(own) && is_uncut(own)))
        .then(|| format!("{} ({})", base.trim(), reads.join(", ")))
}

fn strategy(job: &TemplateJob, scope: &GroupScope, faults: &mut Faults) -> Option<Node> {
    let written = job.native_strategy.as_ref()?.fold(Scopes::single(&scope.legs[0].scope), faults)?;
    let mut strategy = written.as_map()?.clone();
    if strategy.get("fail-fast").is_none() {
        strategy.0.insert(0, Entry::new("fail-fast", Node::new(false)));
    }
    let slot = Slot::JOB.child("strategy").child("matrix");
    let mut entries: Vec<Rc<Map>> = scope.entries();
    let is_read = |key: &str| {
        job.reads(|context, path| {
            context == Context::Matrix && path.first().is_none_or(|own| own.key().is_none() || own.is(key))
        })
    };
    for (values, leg) in
        entries.iter_mut().zip(scope.legs).filter(|(values, _)| values.iter().any(|entry| entry.node.has_expression()))
    {
        let is_needed_anyway = |key: &str| {
            leg.scope.leg.cell.values.position(key).is_none_or(|at| at < leg.scope.leg.cell.identity_length)
        };
        // A value that only a step could evaluate is left out, if no step of this job reads it.
        Rc::make_mut(values).0.retain(|entry| {
            let Err(fault) = admit(entry.node.value.clone(), slot) else { return true };
            let note = "a compact job's values are evaluated before it starts";
            faults.extend(
                (is_read(&entry.key) || is_needed_anyway(&entry.key))
                    .then(|| fault.at(entry.node.span.or(job.span)).note(note)),
            );
            false
        });
    }
    // The matrix goes last, so that the short keys are not lost below it.
    strategy.0.retain(|entry| &*entry.key != "matrix");
    strategy.0.push(Entry::new(
        "matrix",
        Node::new(Map::of([("include", Value::list(entries.into_iter().map(Value::Map)))])),
    ));
    Some(Node::new(strategy))
}
