//! Compares two sets of jobs by check name. Jobs that one edit touched become one change.

use std::hash::Hash;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use similar::{Algorithm, DiffTag};

use super::file::Workflow;
use super::inventory::{Check, total_price};
use crate::digest::Digest;
use crate::markup;
use crate::ordered::{IndexMap, IndexSet};
use crate::syntax::source::Span;
use crate::syntax::tree::{Entry, Map, Node, Value};
use crate::syntax::yaml;

pub struct Change<'a> {
    pub title: String,
    /// The first job's, as a diff with no headers.
    pub example: String,
    /// Whether other jobs differ from the example in their own values.
    pub varies: bool,
    pub checks: Vec<&'a Check<'a>>,
}

#[derive(Default)]
pub struct Changes<'a> {
    pub added: Vec<&'a Check<'a>>,
    pub removed: Vec<&'a Check<'a>>,
    pub renamed: Vec<(&'a Check<'a>, &'a Check<'a>)>,
    pub changed: Vec<Change<'a>>,
    /// No job reports these any more, so a branch protection rule that requires one would block every merge.
    pub vanished: Vec<&'a str>,
    /// Jobs and dollars per minute, before and after.
    pub totals: [(usize, f64); 2],
}

/// What makes differences in several jobs one change: they come from the same place in a template.
#[derive(PartialEq, Eq, Hash)]
enum Cause<'a> {
    Key {
        workflow: &'a str,
        job: Option<&'a str>,
        key: Rc<str>,
    },
    Step {
        span: Span,
        is_removed: bool,
        occurrence: usize,
    },
}

/// Before and after.
type Sides = [Option<Value>; 2];

/// The changes that have one cause. There are several where jobs change in opposite ways.
#[derive(Default)]
struct Edits<'a> {
    changes: Vec<(Change<'a>, Words)>,
    /// The change that each pair of sides belongs to.
    known: FxHashMap<Sides, usize>,
}

/// What an edit takes away and what it brings.
struct Words {
    removed: FxHashSet<String>,
    added: FxHashSet<String>,
}

impl Words {
    fn of(old: &str, new: &str) -> Self {
        let mut balance: FxHashMap<&str, isize> = FxHashMap::default();
        for (text, sign) in [(old, -1), (new, 1)] {
            text.split_whitespace()
                .for_each(|word| *balance.entry(word).or_default() += sign);
        }
        let with_sign = |sign: isize| {
            balance
                .iter()
                .filter(|(_, count)| count.signum() == sign)
                .map(|(word, _)| (*word).to_owned())
                .collect()
        };
        Self {
            removed: with_sign(-1),
            added: with_sign(1),
        }
    }

    /// Whether one example can stand for both.
    fn go_with(&self, other: &Self) -> bool {
        self.removed.is_empty() == other.removed.is_empty()
            && self.added.is_empty() == other.added.is_empty()
            && self.removed.is_disjoint(&other.added)
            && self.added.is_disjoint(&other.removed)
    }
}

#[derive(Default)]
struct Comparison<'a> {
    changes: IndexMap<Cause<'a>, Edits<'a>>,
    /// Of steps. Most jobs share theirs.
    fingerprints: FxHashMap<Value, u64>,
}

pub fn compare<'a>(before: &'a [Check<'a>], after: &'a [Check<'a>]) -> Changes<'a> {
    let (same_name, removed, added) =
        pair(before.iter().collect(), after.iter().collect(), |check| {
            (&check.workflow.path, &check.single.check_name)
        });
    // A template may have been renamed, or a job moved to another.
    let (moved, removed, added) = pair(removed, added, |check| &check.single.check_name);
    let identity = |check: &'a Check| {
        (
            &check.workflow.path,
            &check.job.origin.id,
            Value::from(check.identity()),
        )
    };
    let (renamed, removed, added) = pair(removed, added, identity);
    let mut comparison = Comparison::default();
    let (old_names, new_names) = (names_by_job(before), names_by_job(after));
    let mut compared_workflows = IndexSet::default();
    for &(old, new) in same_name.iter().chain(&moved).chain(&renamed) {
        if compared_workflows.insert(&new.workflow.path) {
            comparison.keys(
                &old.workflow.settings,
                &new.workflow.settings,
                new.workflow,
                None,
            );
        }
        // Which jobs exist is reported by itself. A wait changes only if it concerns a job that is on both sides.
        let needs = |check: &Check, names: &Names, others: &Names| {
            let waited = check
                .job
                .needs
                .iter()
                .flat_map(|need| names.by_job.get(&(&*check.workflow.path, &**need)))
                .flatten();
            let waited: std::collections::BTreeSet<&str> = waited
                .copied()
                .filter(|name| others.all.contains(name))
                .collect();
            Map::of((!waited.is_empty()).then(|| ("needs", Value::list(waited))))
        };
        comparison.keys(
            &needs(old, &old_names, &new_names),
            &needs(new, &new_names, &old_names),
            new.workflow,
            Some(new),
        );
        comparison.keys(&old.single.keys, &new.single.keys, new.workflow, Some(new));
        comparison.steps(old, new);
    }
    let vanished = old_names
        .all
        .iter()
        .copied()
        .filter(|name| !new_names.all.contains(name))
        .collect();
    let totals = [before, after].map(|checks| (checks.len(), total_price(checks)));
    let changed = comparison
        .changes
        .into_values()
        .flat_map(|edits| edits.changes)
        .map(|(change, _)| change)
        .collect();
    Changes {
        added,
        removed,
        renamed,
        changed,
        vanished,
        totals,
    }
}

struct Names<'a> {
    all: IndexSet<&'a str>,
    by_job: FxHashMap<(&'a str, &'a str), Vec<&'a str>>,
}

fn names_by_job<'a>(checks: &'a [Check]) -> Names<'a> {
    let mut by_job: FxHashMap<(&str, &str), Vec<&str>> = FxHashMap::default();
    checks.iter().for_each(|check| {
        by_job
            .entry((&check.workflow.path, &check.job.id))
            .or_default()
            .push(&check.single.check_name)
    });
    Names {
        all: checks
            .iter()
            .map(|check| &*check.single.check_name)
            .collect(),
        by_job,
    }
}

type Checks<'a> = Vec<&'a Check<'a>>;

/// The pairs with equal keys, and what is left of each side. Repeated keys pair in order.
fn pair<'a, Key: Eq + Hash>(
    old: Checks<'a>,
    new: Checks<'a>,
    key: impl Fn(&'a Check<'a>) -> Key,
) -> (Vec<(&'a Check<'a>, &'a Check<'a>)>, Checks<'a>, Checks<'a>) {
    let mut waiting: FxHashMap<Key, Vec<usize>> = FxHashMap::default();
    old.iter()
        .enumerate()
        .rev()
        .for_each(|(at, check)| waiting.entry(key(check)).or_default().push(at));
    let mut old: Vec<Option<&Check>> = old.into_iter().map(Some).collect();
    let (mut pairs, mut added) = (Vec::new(), Vec::new());
    for check in new {
        match waiting
            .get_mut(&key(check))
            .and_then(Vec::pop)
            .and_then(|at| old[at].take())
        {
            Some(earlier) => pairs.push((earlier, check)),
            None => added.push(check),
        }
    }
    (pairs, old.into_iter().flatten().collect(), added)
}

impl<'a> Comparison<'a> {
    fn record(
        &mut self,
        cause: Cause<'a>,
        title: impl FnOnce() -> String,
        sides: Sides,
        check: Option<&'a Check<'a>>,
    ) {
        let Edits { changes, known } = self.changes.entry(cause).or_default();
        let position = *known.entry(sides).or_insert_with_key(|sides| {
            let [old, new] = sides
                .each_ref()
                .map(|side| side.as_ref().map_or(String::new(), yaml::to_text));
            let words = Words::of(&old, &new);
            let Some(position) = changes.iter().position(|(_, seen)| words.go_with(seen)) else {
                changes.push((
                    Change {
                        title: title(),
                        example: example(&old, &new),
                        varies: false,
                        checks: Vec::new(),
                    },
                    words,
                ));
                return changes.len() - 1;
            };
            let (change, seen) = &mut changes[position];
            change.varies = change.varies
                || changed_lines(&change.example).ne(changed_lines(&example(&old, &new)));
            seen.removed.extend(words.removed);
            seen.added.extend(words.added);
            position
        });
        changes[position].0.checks.extend(check);
    }

    fn keys(&mut self, old: &Map, new: &Map, workflow: &'a Workflow, check: Option<&'a Check<'a>>) {
        let keys: IndexSet<&Rc<str>> = old.keys().chain(new.keys()).collect();
        for key in keys {
            let sides = [old, new].map(|side| side.get(key));
            if sides[0] == sides[1]
                || sides[0].map(|value| fingerprint(value))
                    == sides[1].map(|value| fingerprint(value))
            {
                continue;
            }
            let job = check.map(|check| &*check.job.origin.id);
            let title = || {
                job.map_or(format!("{}: {key}", workflow.path), |job| {
                    format!("job {job}: {key}")
                })
            };
            let sides = sides.map(|side| {
                side.map(|node| Map(vec![Entry::new(key.clone(), node.clone())]).into())
            });
            self.record(
                Cause::Key {
                    workflow: &workflow.path,
                    job,
                    key: key.clone(),
                },
                title,
                sides,
                check,
            );
        }
    }

    fn steps(&mut self, old: &'a Check<'a>, new: &'a Check<'a>) {
        if old.single.steps == new.single.steps {
            return;
        }
        let nodes = |check: &Check| {
            check
                .single
                .steps
                .iter()
                .map(|step| step.node.clone())
                .collect::<Vec<Node>>()
        };
        let (before, after) = (&nodes(old), &nodes(new));
        let mut print = |step: &Node| {
            *self
                .fingerprints
                .entry(step.value.clone())
                .or_insert_with_key(fingerprint)
        };
        let [old_prints, new_prints]: [Vec<u64>; 2] =
            [before, after].map(|steps| steps.iter().map(&mut print).collect());
        for operation in similar::capture_diff_slices(Algorithm::Myers, &old_prints, &new_prints) {
            let (tag, gone, come) = operation.as_tag_tuple();
            let mut gone: Vec<usize> = gone.filter(|_| tag != DiffTag::Equal).collect();
            let is_one_for_one = gone.len() == come.len();
            for at in come.filter(|_| tag != DiffTag::Equal) {
                let twin = gone.iter().position(|&removed| {
                    is_one_for_one || step_title(&before[removed]) == step_title(&after[at])
                });
                self.step(
                    twin.map(|twin| &before[gone.remove(twin)]),
                    Some(&after[at]),
                    &after[..at],
                    new,
                );
            }
            gone.into_iter()
                .for_each(|at| self.step(Some(&before[at]), None, &before[..at], new));
        }
    }

    fn step(
        &mut self,
        old: Option<&Node>,
        new: Option<&Node>,
        earlier: &[Node],
        check: &'a Check<'a>,
    ) {
        let Some(step) = new.or(old) else { return };
        // The steps of a built-in recipe all have the place of the step that uses it.
        let occurrence = earlier
            .iter()
            .filter(|other| other.span == step.span)
            .count();
        let verb = if old.is_none() {
            "added"
        } else if new.is_none() {
            "removed"
        } else {
            "changed"
        };
        let title = || {
            format!(
                "job {}: step \"{}\" {verb}",
                check.job.origin.id,
                step_title(step)
            )
        };
        let sides = [old, new].map(|side| side.map(|node| node.value.clone()));
        self.record(
            Cause::Step {
                span: step.span,
                is_removed: new.is_none(),
                occurrence,
            },
            title,
            sides,
            Some(check),
        );
    }
}

fn example(old: &str, new: &str) -> String {
    let diff = markup::diff(old, new, 1).text;
    diff.lines()
        .filter(|line| !line.starts_with("@@"))
        .map(|line| format!("{line}\n"))
        .collect()
}

fn changed_lines(diff: &str) -> impl Iterator<Item = &str> {
    diff.lines().filter(|line| !line.starts_with(' '))
}

/// The order of keys changes nothing that runs.
fn fingerprint(value: &Value) -> u64 {
    Digest::new().value(value).finish()
}

fn step_title(step: &Node) -> String {
    const LONGEST: usize = 60;
    let text = ["name", "id", "uses", "run"]
        .iter()
        .find_map(|key| step.get(key))
        .map(|node| node.to_text())
        .unwrap_or_default();
    text.split(['\n', '@'])
        .next()
        .unwrap_or_default()
        .chars()
        .take(LONGEST)
        .collect()
}
