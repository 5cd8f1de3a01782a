//! Finds what a file would repeat, so that it stands once under a YAML anchor, and names each anchor.
//!
//! Nothing with `uses` is shared, since bots edit those lines in place.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::matrix::slug;
use crate::ordered::IndexMap;
use crate::syntax::tree::{Entry, Node, Value};
use crate::syntax::yaml::Anchor;
use crate::workflow::job::Job;
use crate::workflow::step::{Action, RecipeName, Step, flattened};

/// A script of more lines than this is shared.
const SHORT_SCRIPT_LINES: usize = 3;
const LONGEST_NAME: usize = 60;

#[derive(Default)]
pub struct Anchors {
    pub steps: FxHashMap<Value, Anchor>,
    pub scripts: FxHashMap<Rc<str>, Anchor>,
}

/// One step, and the jobs that have it.
struct Occurrences<'a> {
    step: &'a Step,
    jobs: Vec<&'a Job>,
}

fn long_script(step: &Step) -> Option<&Rc<str>> {
    let Value::Text(script) = &step.script()?.value else {
        return None;
    };
    (step.script_lines() > SHORT_SCRIPT_LINES).then_some(script)
}

/// A short step of the user's says more than an alias would, so it is written out.
pub fn may_be_shared(step: &Step) -> bool {
    match &step.action {
        Action::Run(_) => {
            matches!(step.recipe, Some(RecipeName::BuiltIn(_))) || long_script(step).is_some()
        }
        Action::Parallel(steps) => steps.iter().any(may_be_shared),
        Action::Uses(_) | Action::Other => false,
    }
}

impl Anchors {
    pub fn find(jobs: &[Job]) -> Self {
        let mut steps: IndexMap<&Value, Occurrences> = IndexMap::default();
        for job in jobs {
            for step in job.steps.iter().filter(|step| may_be_shared(step)) {
                steps
                    .entry(&step.node.value)
                    .or_insert(Occurrences {
                        step,
                        jobs: Vec::new(),
                    })
                    .jobs
                    .push(job);
            }
        }
        let is_shared_whole =
            |found: &Occurrences| found.jobs.len() > 1 && found.step.script().is_some();
        let mut scripts: IndexMap<&Rc<str>, Vec<&Step>> = IndexMap::default();
        for found in steps.values() {
            let times_written = if is_shared_whole(found) {
                1
            } else {
                found.jobs.len()
            };
            for step in flattened(std::slice::from_ref(found.step)) {
                if let Some(script) = long_script(step) {
                    scripts
                        .entry(script)
                        .or_default()
                        .extend(std::iter::repeat_n(step, times_written));
                }
            }
        }

        let (mut anchors, mut names) = (Self::default(), Names::default());
        let mut namesakes: IndexMap<String, Vec<&Occurrences>> = IndexMap::default();
        for found in steps.values().filter(|found| is_shared_whole(found)) {
            namesakes.entry(title(found.step)).or_default().push(found);
        }
        for (title, variants) in &namesakes {
            for (variant, distinction) in variants.iter().zip(distinctions(variants)) {
                anchors.steps.insert(
                    variant.step.node.value.clone(),
                    names.claim(title, &distinction),
                );
            }
        }
        for (script, users) in scripts.iter().filter(|(_, users)| users.len() > 1) {
            anchors.scripts.insert(
                (*script).clone(),
                names.claim(&common_title(users), "script"),
            );
        }
        anchors
    }
}

#[derive(Default)]
struct Names(FxHashMap<String, usize>);

impl Names {
    fn claim(&mut self, title: &str, ending: &str) -> Anchor {
        let cut = |words: &str| {
            words[..words.len().min(LONGEST_NAME)]
                .trim_end_matches('-')
                .to_owned()
        };
        let wish = format!("{}-{}", cut(title), cut(ending))
            .trim_matches('-')
            .to_owned();
        let mut name = wish.clone();
        while self.0.contains_key(&name) {
            let uses = self.0.entry(wish.clone()).or_default();
            *uses += 1;
            name = format!("{wish}-{uses}");
        }
        self.0.insert(name.clone(), 1);
        Anchor::new(name)
    }
}

/// From the step's name or id, or else from the start of its script.
fn title(step: &Step) -> String {
    const WORDS_OF_SCRIPT: usize = 4;
    let first_words = || {
        let script = step
            .script()
            .map(|script| script.to_text())
            .unwrap_or_default();
        let line = script.lines().find(|line| {
            !line.trim().is_empty() && !line.starts_with("set -") && !line.starts_with("#!")
        });
        line.unwrap_or_default()
            .split_whitespace()
            .take(WORDS_OF_SCRIPT)
            .collect::<Vec<_>>()
            .join(" ")
    };
    let written = step
        .node
        .get("name")
        .or(step.id())
        .map_or_else(first_words, |name| name.to_text().into_owned());
    // In a compact job, an expression in a name says nothing about the step.
    let title = words(written.split("${{").next().unwrap_or_default());
    if title.is_empty() {
        "step".to_owned()
    } else {
        title
    }
}

fn words(text: &str) -> String {
    slug([&Entry::new("", Node::new(text))])
}

/// The words that all the steps' titles start with.
fn common_title(steps: &[&Step]) -> String {
    let titles: Vec<String> = steps.iter().map(|step| title(step)).collect();
    let is_common = |(position, word): &(usize, &str)| {
        titles
            .iter()
            .all(|title| title.split('-').nth(*position) == Some(word))
    };
    let common: Vec<&str> = titles[0]
        .split('-')
        .enumerate()
        .take_while(is_common)
        .map(|(_, word)| word)
        .collect();
    if common.is_empty() {
        titles[0].clone()
    } else {
        common.join("-")
    }
}

/// For steps of one title: the cell values that each one's jobs agree on, and that not all the others have too.
fn distinctions(variants: &[&Occurrences]) -> Vec<String> {
    let shared_values = |found: &&Occurrences| -> Vec<Entry> {
        let mut cells = found
            .jobs
            .iter()
            .flat_map(|job| &job.origin.cells)
            .map(|used| &used.cell);
        let mut shared = cells
            .next()
            .map_or(Vec::new(), |first| first.identity().to_vec());
        cells.for_each(|cell| shared.retain(|entry| cell.identity().contains(entry)));
        shared
    };
    let shared: Vec<Vec<Entry>> = variants.iter().map(shared_values).collect();
    let common: Vec<&Entry> = shared[0]
        .iter()
        .filter(|entry| shared.iter().all(|values| values.contains(entry)))
        .collect();
    // A bare number would not say what it is.
    let spelled = |entry: &Entry| match entry.node.value {
        Value::Number(_) => format!("{} {}", entry.key, entry.node.to_text()),
        _ => slug([entry]),
    };
    let distinction = |values: &Vec<Entry>| {
        values
            .iter()
            .filter(|entry| !common.contains(entry))
            .map(spelled)
            .collect::<Vec<_>>()
    };
    shared
        .iter()
        .map(|values| words(&distinction(values).join(" ")))
        .collect()
}
