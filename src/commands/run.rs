//! `run`: makes a workflow of one check and the jobs that it needs, and the arguments with which `act` runs that.

use std::rc::Rc;

use crate::catalogue::lookup::Catalogue;
use crate::catalogue::runner::Runner;
use crate::catalogue::system::{Arch, Os};
use crate::expr::Condition;
use crate::ordered::{IndexMap, IndexSet};
use crate::syntax::caseless::same_text;
use crate::syntax::tree::{Entry, Map, Node, Value};
use crate::syntax::yaml;
use crate::workflow::inventory::Check;
use crate::workflow::job::Job;
use crate::workflow::step::Step;

/// The images that `act` itself suggests. Each has Node and sudo, and far fewer tools than GitHub's.
const IMAGES: &str = "catthehacker/ubuntu:act-";
/// In the order in which they are most like an ordinary run.
const EVENTS: [&str; 4] = ["push", "workflow_dispatch", "pull_request", "schedule"];

/// This machine, and how the user wants it used.
pub struct Site {
    pub os: Option<Os>,
    pub arch: Option<&'static Arch>,
    /// `--host`.
    pub runs_directly: bool,
}

pub struct Plan {
    pub workflow: String,
    pub arguments: Vec<String>,
    pub needs_engine: bool,
    pub uses_artifacts: bool,
    /// What will differ from a run on GitHub.
    pub remarks: Vec<String>,
}

/// `checks` are all those of the target's workflow. The error is why it cannot run here.
pub fn plan(
    target: &Check,
    checks: &[&Check],
    site: &Site,
    catalogue: &Catalogue,
) -> Result<Plan, String> {
    site.obstacle(target).map_or(Ok(()), Err)?;
    let mut remarks = Vec::new();
    let mut chosen: IndexMap<&str, Vec<&Check>> = IndexMap::default();
    let mut pending: Vec<&Rc<str>> = target.job.needs.iter().collect();
    let mut seen = IndexSet::default();
    while let Some(id) = pending.pop() {
        for &check in checks
            .iter()
            .filter(|_| !seen.contains(id))
            .filter(|check| same_text(&check.job.id, id))
        {
            pending.extend(check.job.needs.iter().filter(|_| check.position == 0));
            match site.obstacle(check) {
                Some(reason) => remarks.push(format!(
                    "leaving out `{}`, which it needs: {reason}",
                    check.single.check_name
                )),
                None => chosen.entry(&check.job.id).or_default().push(check),
            }
        }
        seen.insert(id);
    }
    chosen.insert(&target.job.id, vec![target]);

    let mut jobs = Map::default();
    for (&id, cells) in &chosen {
        let mut job = job_of(cells, catalogue);
        let needs: Vec<Rc<str>> = cells[0]
            .job
            .needs
            .iter()
            .filter(|need| chosen.keys().any(|id| same_text(id, need)))
            .cloned()
            .collect();
        job.0.retain(|entry| {
            &*entry.key != "needs" && (&*entry.key != "if" || id != &*target.job.id)
        });
        // The user has asked for this job, so no event or sample may skip it, and a skipped job must not pass for a green one.
        if id == &*target.job.id && !needs.is_empty() {
            let heeds_failures = target
                .job
                .keys
                .get("if")
                .and_then(|test| Condition::parse(test).ok())
                .is_none_or(|test| test.tests_success());
            job.set(Entry::new(
                "if",
                Node::new(if heeds_failures {
                    "${{ !failure() }}"
                } else {
                    "${{ always() }}"
                }),
            ));
        }
        job.0.extend(
            (!needs.is_empty()).then(|| Entry::new("needs", Node::new(Value::list(needs)))),
        );
        jobs.0.push(Entry::new(id, Node::new(job)));
    }
    let mut workflow = target.workflow.settings.clone();
    let has_containers = jobs.iter().any(|job| {
        job.node
            .get("container")
            .or(job.node.get("services"))
            .is_some()
    });
    workflow.set(Entry::new("jobs", Node::new(jobs)));
    let workflow = yaml::to_text(&workflow.into());

    let all = || chosen.values().flatten();
    let mut arguments = vec![event(target, |event| {
        all().all(|check| check.skipped_on().iter().all(|skipped| **skipped != *event))
    })];
    let mut labels: IndexMap<String, String> = IndexMap::default();
    for check in all() {
        let image = site.image(runner(check));
        Node::new(check.single.runs_on.clone())
            .each_leaf(&mut |label| _ = labels.insert(label.to_text().into_owned(), image.clone()));
        labels.insert(UNKNOWN_LABEL.to_owned(), site.image(None));
    }
    arguments.extend(
        labels
            .iter()
            .map(|(label, image)| format!("--platform={label}={image}")),
    );
    if let Some(arch) = runner(target)
        .and_then(|runner| runner.arch())
        .filter(|_| !site.runs_directly)
    {
        arguments.push(format!(
            "--container-architecture=linux/{}",
            if arch.name == "x86_64" {
                "amd64"
            } else {
                &arch.name
            }
        ));
    }
    if !site.runs_directly && target.job.keys.get("container").is_none() {
        remarks.push(format!(
            "the image {} stands in for {}, and has fewer tools",
            site.image(runner(target)),
            target.runner
        ));
    }
    Ok(Plan {
        needs_engine: has_containers || !site.runs_directly,
        uses_artifacts: workflow.contains("-artifact@"),
        workflow,
        arguments,
        remarks,
    })
}

/// For a job whose `runs-on` only GitHub can work out.
const UNKNOWN_LABEL: &str = "unknown-runner";

fn runner<'a>(check: &'a Check) -> Option<&'a Runner> {
    check.single.runner.as_deref()
}

impl Site {
    fn obstacle(&self, check: &Check) -> Option<String> {
        if check.job.called_workflow().is_some() {
            return Some("it calls another workflow; name a job of that one".to_owned());
        }
        if check.single.is_open_ended {
            return Some("GitHub works its matrix out during the run".to_owned());
        }
        let runner = runner(check);
        // The labels of a runner of the user's own often say what it is.
        let of_labels = || {
            Node::new(check.single.runs_on.clone())
                .items()
                .iter()
                .find_map(|label| Os::named(label.to_text().split('-').next()?))
        };
        let os = runner.and_then(|runner| runner.os).or_else(of_labels)?;
        let arch = runner
            .and_then(Runner::arch)
            .filter(|&arch| Some(arch) != self.arch);
        match (self.runs_directly, arch) {
            (false, _) if os == Os::Linux => None,
            (false, _) if Some(os) == self.os => Some(format!(
                "it is for {}, which no container has; use `--host`",
                os.title()
            )),
            _ if Some(os) != self.os => Some(format!("it is for {}", os.title())),
            (_, arch) => arch.map(|arch| format!("it is for {}", arch.name)),
        }
    }

    fn image(&self, runner: Option<&Runner>) -> String {
        match runner.filter(|runner| runner.is_hosted()) {
            _ if self.runs_directly => "-self-hosted".to_owned(),
            Some(runner) => format!("{IMAGES}{}", runner.version),
            None => format!("{IMAGES}latest"),
        }
    }
}

/// One cell is filled in. Several keep their matrix, since the jobs after them read their results by one id.
fn job_of(cells: &[&Check], catalogue: &Catalogue) -> Map {
    let steps = |steps: &[Step]| {
        Entry::new(
            "steps",
            Node::new(Value::List(
                steps.iter().map(|step| typed(&step.node)).collect(),
            )),
        )
    };
    let Job {
        keys,
        steps: written_steps,
        ..
    } = cells[0].job;
    let [check] = cells else {
        let rows = Value::list(
            cells
                .iter()
                .filter_map(|check| check.single.values.clone().map(Value::Map)),
        );
        let mut job = keys.clone();
        job.set(Entry::new(
            "strategy",
            Node::new(Map::of([("matrix", Map::of([("include", rows)]).into())])),
        ));
        job.set(steps(written_steps));
        return job;
    };
    let single = check.in_full(catalogue);
    let mut job = typed(&Node::new(single.keys))
        .as_map()
        .cloned()
        .unwrap_or_default();
    job.0.retain(|entry| &*entry.key != "strategy");
    job.set(Entry::new("name", Node::new(single.check_name)));
    if single.runs_on.has_expression() || single.runs_on.as_map().is_some() {
        job.set(Entry::new("runs-on", Node::new(UNKNOWN_LABEL)));
    }
    job.set(steps(&single.steps));
    job
}

/// A single job has text for every value, and `act` wants a number or a boolean for these.
fn typed(owner: &Node) -> Node {
    let mut keys = owner.as_map().cloned().unwrap_or_default();
    for entry in keys
        .0
        .iter_mut()
        .filter(|entry| matches!(&*entry.key, "timeout-minutes" | "continue-on-error"))
    {
        entry.node.value = yaml::plain_value(&entry.node.to_text());
    }
    Node::new(keys)
}

fn event(target: &Check, runs_everything: impl Fn(&str) -> bool) -> String {
    let mut events: Vec<String> = match target.workflow.settings.get("on") {
        Some(on) if on.as_map().is_some() => on
            .as_map()
            .into_iter()
            .flat_map(Map::keys)
            .map(|event| event.to_string())
            .collect(),
        on => on
            .into_iter()
            .flat_map(Node::items)
            .map(|event| event.to_text().into_owned())
            .collect(),
    };
    events.retain(|event| {
        event
            .bytes()
            .all(|byte| byte.is_ascii_lowercase() || byte == b'_')
    });
    events.sort_by_key(|event| {
        (
            !runs_everything(event),
            EVENTS
                .iter()
                .position(|usual| usual == event)
                .unwrap_or(EVENTS.len()),
        )
    });
    events
        .into_iter()
        .next()
        .unwrap_or_else(|| EVENTS[0].to_owned())
}
