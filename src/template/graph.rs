//! The `needs` of a template's jobs, by position, and an order that respects them.

use rustc_hash::FxHashMap;

use super::gate;
use super::pattern::{Faults, kept};
use crate::diagnostic::{Diagnostic, error};
use crate::limits;
use crate::ordered::IndexSet;
use crate::syntax::tree::{Map, Node};

pub struct Graph {
    pub needs: Vec<Vec<usize>>,
    pub order: Vec<usize>,
    /// False for the jobs in or behind a circle.
    pub is_ordered: Vec<bool>,
}

pub fn read(jobs: &Map, faults: &mut Faults) -> Graph {
    let positions: FxHashMap<String, usize> = jobs
        .keys()
        .enumerate()
        .map(|(at, id)| (id.to_ascii_lowercase(), at))
        .collect();
    let mut unknown_needs = 0;
    let mut find = |need: &Node| {
        let id = need.expect_text("a job's id in `needs`")?;
        positions
            .get(&id.to_ascii_lowercase())
            .copied()
            .ok_or_else(|| {
                unknown_needs += 1;
                let fault = error(format!("there is no job `{id}`")).at(need.span);
                if unknown_needs > limits::MISTAKES {
                    fault
                } else {
                    fault.suggest(id, jobs.keys())
                }
            })
    };
    let mut needs: Vec<Vec<usize>> = Vec::new();
    for job in jobs.iter() {
        let written = job
            .node
            .get("needs")
            .filter(|needs| !needs.is_empty_text())
            .map_or(&[][..], Node::items);
        let found: IndexSet<usize> = written
            .iter()
            .filter_map(|need| kept(find(need), faults))
            .collect();
        needs.push(found.into_iter().collect());
    }
    add_needs_of_gates(jobs, &mut needs);
    let order = topological_order(&needs);
    let mut is_ordered = vec![false; needs.len()];
    order.iter().for_each(|&job| is_ordered[job] = true);
    faults.extend(
        is_ordered
            .iter()
            .position(|ordered| !ordered)
            .map(|stuck| circle(jobs, &needs, &is_ordered, stuck)),
    );
    Graph {
        needs,
        order,
        is_ordered,
    }
}

fn add_needs_of_gates(jobs: &Map, needs: &mut [Vec<usize>]) {
    let is_gate = |job: usize| gate::is_gate(&jobs.0[job].node);
    let gates: Vec<usize> = (0..needs.len()).filter(|&job| is_gate(job)).collect();
    for &gate in gates
        .iter()
        .filter(|&&gate| jobs.0[gate].node.get("needs").is_none())
    {
        let dependents = dependents(needs);
        let descendants = reachable(vec![gate], |job| &dependents[job]);
        needs[gate] = (0..needs.len())
            .filter(|job| !is_gate(*job) && !descendants.contains(job))
            .collect();
    }
    // After a failure, the jobs between it and the gate read as `skipped`, or even as `success` if they run always.
    // So the gate must see every ancestor itself. Another gate answers for what is above it.
    for &gate in &gates {
        let ancestors = reachable(needs[gate].clone(), |job| {
            if is_gate(job) { &[] } else { &needs[job] }
        });
        needs[gate] = ancestors.into_iter().collect();
    }
}

fn dependents(needs: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let mut dependents = vec![Vec::new(); needs.len()];
    for (job, of_job) in needs.iter().enumerate() {
        of_job.iter().for_each(|&need| dependents[need].push(job));
    }
    dependents
}

fn reachable<'a>(start: Vec<usize>, next: impl Fn(usize) -> &'a [usize]) -> IndexSet<usize> {
    let mut found = IndexSet::from_iter(start);
    let mut visited = 0;
    while let Some(&job) = found.get_index(visited) {
        found.extend(next(job));
        visited += 1;
    }
    found
}

fn topological_order(needs: &[Vec<usize>]) -> Vec<usize> {
    let dependents = dependents(needs);
    let mut waiting: Vec<usize> = needs.iter().map(Vec::len).collect();
    let mut order: Vec<usize> = (0..needs.len()).filter(|&job| waiting[job] == 0).collect();
    let mut visited = 0;
    while let Some(&job) = order.get(visited) {
        for &dependent in &dependents[job] {
            waiting[dependent] -= 1;
            order.extend((waiting[dependent] == 0).then_some(dependent));
        }
        visited += 1;
    }
    order
}

fn circle(jobs: &Map, needs: &[Vec<usize>], is_ordered: &[bool], mut job: usize) -> Diagnostic {
    let mut path = IndexSet::default();
    while path.insert(job) {
        job = needs[job]
            .iter()
            .copied()
            .find(|&need| !is_ordered[need])
            .unwrap_or(job);
    }
    let ids: Vec<&str> = path
        .iter()
        .skip_while(|&&earlier| earlier != job)
        .chain([&job])
        .map(|&member| &*jobs.0[member].key)
        .collect();
    let span = jobs.0[job]
        .node
        .get("needs")
        .map_or(jobs.0[job].key_span, |needs| needs.span);
    error(format!("`needs` goes in a circle: {}", ids.join(" -> ")))
        .at(span)
        .help("remove one of these needs")
}
