//! `strategy.compact`: native `include` matrices, one for each group of cells that differ only in values.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::binding::{Binding, Place};
use super::compact_instance::CompactInstance;
use super::fold_job::{FoldedBody, Heading, JobFolder};
use super::group_scope::GroupScope;
use crate::diagnostic::{Diagnostic, Outcome, error, warning};
use crate::expr::{Context, Expr, Text, Uses};
use crate::limits::github;
use crate::matrix::slug;
use crate::ordered::IndexMap;
use crate::syntax::tree::{Entry, Map, Node, Value};
use crate::template::job::TemplateJob;
use crate::template::key_rules::KeyRule;
use crate::template::pattern::{Faults, Scopes, admit, kept};
use crate::workflow::names;

pub fn groups<'a>(
    job: &TemplateJob,
    instances: Vec<CompactInstance<'a>>,
) -> Outcome<Vec<Vec<CompactInstance<'a>>>> {
    let mut open: IndexMap<u64, usize> = IndexMap::default();
    let mut groups: Vec<Vec<CompactInstance>> = Vec::new();
    for instance in instances {
        match open
            .get(&instance.signature)
            .filter(|&&group| groups[group].len() < github::MATRIX_JOBS)
        {
            Some(&group) => groups[group].push(instance),
            None => {
                open.insert(instance.signature, groups.len());
                groups.push(vec![instance]);
            }
        }
    }
    let Some(entry) = job.strategy.coordination().filter(|_| groups.len() > 1) else {
        return Ok(groups);
    };
    let why = match groups
        .iter()
        .find(|group| group[0].signature != groups[0][0].signature)
    {
        Some(other) if other[0].scope.instance.skipped != groups[0][0].scope.instance.skipped => {
            "`sample.on` gives the unsampled cells an `if` of their own".to_owned()
        }
        Some(other) => format!(
            "{} and {} differ in what a native matrix cannot vary, such as `needs`, `if`, `uses` or `shell`",
            groups[0][0].scope.instance.cell.describe(),
            other[0].scope.instance.cell.describe()
        ),
        None => format!(
            "a native matrix holds at most {} cells",
            github::MATRIX_JOBS
        ),
    };
    Err(error(format!(
        "`{}` needs all cells in one group, but they form {}",
        entry.key,
        groups.len()
    ))
    .at(entry.key_span)
    .note(why)
    .help(format!("remove `{}`, or divide the job", entry.key)))
}

/// Says why the job is not compact, if its `if` tests the cell against something that only the runner knows.
pub fn scattering_warning(
    job: &TemplateJob,
    groups: &[Vec<CompactInstance>],
) -> Option<Diagnostic> {
    let is_mixed = |part: &Expr| {
        let is_open = |inner: &Expr| matches!(inner, Expr::Read(context, _) if !Uses::CELL.has(*context) && *context != Context::Runner);
        matches!(part, Expr::Compare(..) | Expr::Call(..))
            && part.uses().meets(Uses::CELL)
            && part.any(is_open)
    };
    let conditions: FxHashSet<String> = groups
        .iter()
        .map(|group| group[0].condition.expr.to_string())
        .collect();
    (conditions.len() > 1 && job.condition.expr.any(is_mixed)).then(|| {
        warning("this `if` keeps the job from being compact")
            .at(job.condition.span)
            .note(format!(
                "GitHub does not let a job's `if` read `matrix`, so its cells form {} jobs",
                groups.len()
            ))
            .help("put the condition on the steps instead, or remove `compact`")
    })
}

/// What tells a group from the others: the identity values that all its cells share, and not all the job's do.
pub fn label(group: &[CompactInstance], all: &[Vec<CompactInstance>]) -> String {
    let is_shared = |entry: &Entry, instances: &[CompactInstance]| {
        instances.iter().all(|instance| {
            instance.scope.instance.cell.values.find(&entry.key) == Some(&entry.node)
        })
    };
    let first = group[0].scope.instance;
    let shared = slug(first.cell.identity().iter().filter(|entry| {
        is_shared(entry, group) && !all.iter().all(|other| is_shared(entry, other))
    }));
    let is_skippable = |group: &[CompactInstance]| group[0].scope.instance.is_skippable();
    let part = match (
        all.iter().any(|other| is_skippable(other)),
        is_skippable(group),
    ) {
        (false, _) => "",
        (true, false) => "sampled",
        (true, true) => "unsampled",
    };
    format!("{part}-{shared}").trim_matches('-').to_owned()
}

/// `is_alone`: the group keeps the template's id.
pub fn fold(
    job: &TemplateJob,
    group: &[CompactInstance],
    is_alone: bool,
    faults: &mut Faults,
) -> Option<(Heading, FoldedBody)> {
    let values = group
        .iter()
        .map(|instance| instance.scope.values())
        .collect::<Outcome<Vec<_>>>();
    let mut scope = GroupScope::new(group, kept(values, faults)?, is_alone);
    loop {
        let mut body = JobFolder::new(job).fold(&scope.binding(), faults);
        // Cells in containers often form a job of their own, and the rest would read a key that none of them has.
        if !group.iter().any(|instance| instance.has_container) {
            body.fields.0.retain(|entry| &*entry.key != "container");
        }
        let name = name(job, &scope, is_alone, faults);
        if scope.must_fold_again() {
            continue;
        }
        let first = &group[0];
        let heading = Heading {
            name,
            needs: first.scope.dependencies.to_node(job),
            condition: first.heading.condition.clone(),
            strategy: strategy(job, &scope, faults),
        };
        return Some((heading, body));
    }
}

/// GitHub shows every value of an `include` entry in a default name, so with any extra the name is spelled out.
fn name(
    job: &TemplateJob,
    scope: &GroupScope,
    is_alone: bool,
    faults: &mut Faults,
) -> Option<Node> {
    let instances = scope.instances;
    let written = job
        .name
        .as_ref()
        .and_then(|name| name.fold(scope.binding().scopes(Place::Job), faults));
    let text = written
        .as_ref()
        .map_or(job.id.clone(), |name| name.to_text().into());
    let reads_matrix = Text::parse(&text)
        .is_ok_and(|text| text.uses.has(Context::Matrix) || text.uses.has(Context::Strategy));
    let has_extras = scope.has_extras()
        || instances.iter().any(|instance| {
            instance.scope.instance.cell.identity_length
                < instance.scope.instance.cell.values.0.len()
        });
    let own_names = || {
        instances.iter().map(|instance| {
            instance
                .heading
                .name
                .as_ref()
                .map_or(Value::Null, |name| name.value.clone())
        })
    };
    let spelled = match (job.name_reads_cell, reads_matrix) {
        (true, true) => return written,
        (false, _) if !has_extras => {
            return written.or_else(|| (!is_alone).then(|| Node::new(text)));
        }
        (false, false) => name_from_keys(&text, scope),
        _ => None,
    };
    Some(Node::new(spelled.unwrap_or_else(|| {
        format!(
            "${{{{ {} }}}}",
            scope.extra("check-name", own_names().collect())
        )
    })))
}

/// `base (${{ matrix.a }}, ${{ matrix.b }})`, if that gives every cell its name.
fn name_from_keys(base: &str, scope: &GroupScope) -> Option<String> {
    let identities = || {
        scope
            .instances
            .iter()
            .map(|instance| instance.scope.instance.cell.identity())
    };
    let first = identities().next()?;
    let is_shown = |entry: &Entry| {
        !entry.node.is_collection() && !entry.node.is_empty_text() && !entry.node.has_expression()
    };
    let is_alike = |identity: &[Entry]| {
        identity
            .iter()
            .map(|entry| &entry.key)
            .eq(first.iter().map(|entry| &entry.key))
            && identity.iter().all(is_shown)
    };
    let is_uncut = |identity: &[Entry]| {
        names::default_name(base, identity).is_ok_and(|name| name.text.ends_with(')'))
    };
    let values_read: Vec<String> = first
        .iter()
        .map(|entry| format!("${{{{ {} }}}}", Expr::read(Context::Matrix, &[&entry.key])))
        .collect();
    (!base.trim().is_empty()
        && identities().all(|identity| is_alike(identity) && is_uncut(identity)))
    .then(|| format!("{} ({})", base.trim(), values_read.join(", ")))
}

fn strategy(job: &TemplateJob, scope: &GroupScope, faults: &mut Faults) -> Option<Node> {
    let written = job
        .native_strategy
        .as_ref()?
        .fold(Scopes::single(&scope.instances[0].scope), faults)?;
    let mut strategy = written.as_map()?.clone();
    if strategy.get("fail-fast").is_none() {
        strategy
            .0
            .insert(0, Entry::new("fail-fast", Node::new(false)));
    }
    let rule = KeyRule::JOB.child("strategy").child("matrix");
    let mut entries: Vec<Rc<Map>> = scope.entries();
    let is_read = |key: &str| {
        job.reads_any_path(|context, path| {
            context == Context::Matrix
                && path
                    .first()
                    .is_none_or(|access| access.key().is_none() || access.is(key))
        })
    };
    for (values, instance) in entries
        .iter_mut()
        .zip(scope.instances)
        .filter(|(values, _)| values.iter().any(|entry| entry.node.has_expression()))
    {
        let is_needed_anyway = |key: &str| {
            instance
                .scope
                .instance
                .cell
                .values
                .position(key)
                .is_none_or(|at| at < instance.scope.instance.cell.identity_length)
        };
        // A value that only a step could evaluate is left out, if no step of this job reads it.
        Rc::make_mut(values).0.retain(|entry| {
            let Err(fault) = admit(entry.node.value.clone(), rule) else {
                return true;
            };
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
        Node::new(Map::of([(
            "include",
            Value::list(entries.into_iter().map(Value::Map)),
        )])),
    ));
    Some(Node::new(strategy))
}
