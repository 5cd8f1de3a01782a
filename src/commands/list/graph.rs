//! `list` as a Mermaid graph of `needs`.

use std::fmt::Write;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::diagnostic::{counted, printable};
use crate::ordered::IndexMap;
use crate::workflow::inventory::Check;
use crate::workflow::job::Job;

/// Past this many arrows from all of one job to all of another, one arrow between their boxes reads better.
const MOST_PARALLEL_ARROWS: usize = 4;

pub fn mermaid(checks: &[Check]) -> String {
    let mut out = "flowchart LR\n".to_owned();
    for (number, of_workflow) in checks
        .chunk_by(|left, right| left.workflow.path == right.workflow.path)
        .enumerate()
    {
        let _ = writeln!(
            out,
            "  subgraph w{number}[{}]\n    direction LR",
            label(&of_workflow[0].workflow.path)
        );
        workflow(&mut out, &format!("w{number}"), of_workflow);
        out.push_str("  end\n");
    }
    out
}

/// Mermaid takes `#N;` for any character, and gives many others a meaning.
fn label(text: &str) -> String {
    let escape = |char: char| {
        if "\"#<>&`\\$*".contains(char) {
            format!("#{};", char as u32)
        } else {
            char.to_string()
        }
    };
    format!(
        "\"{}\"",
        printable(text).chars().map(escape).collect::<String>()
    )
}

/// One job of the output. Nodes are numbered, since an id such as `end` is a keyword of Mermaid's.
struct GraphNode<'a> {
    id: String,
    label: String,
    job: &'a Job,
}

struct Arrow<'a> {
    from: &'a str,
    to: &'a str,
}

fn workflow(out: &mut String, prefix: &str, checks: &[Check]) {
    let mut by_origin: IndexMap<&Rc<str>, Vec<GraphNode>> = IndexMap::default();
    for (number, of_job) in checks
        .chunk_by(|left, right| left.job.id == right.job.id)
        .enumerate()
    {
        let job = of_job[0].job;
        let text = match of_job {
            [only] => only.single.check_name.clone(),
            several => format!("{}: {}", job.id, counted(several.len(), "job")),
        };
        let node = GraphNode {
            id: format!("{prefix}j{number}"),
            label: label(&text),
            job,
        };
        by_origin.entry(&job.origin.id).or_default().push(node);
    }
    let mut boxes = Vec::new();
    let mut places = FxHashMap::default();
    for (number, (origin, nodes)) in by_origin.iter().enumerate() {
        places.extend(nodes.iter().map(|node| (&node.job.id, (number, &node.id))));
        if let [only] = &nodes[..] {
            boxes.push(only.id.clone());
            let _ = writeln!(out, "    {}[{}]", only.id, only.label);
            continue;
        }
        boxes.push(format!("{prefix}g{number}"));
        let _ = writeln!(
            out,
            "    subgraph {}[{}]\n      direction LR",
            boxes[number],
            label(origin)
        );
        for node in nodes {
            let _ = writeln!(out, "      {}[{}]", node.id, node.label);
        }
        out.push_str("    end\n");
    }
    for (number, nodes) in by_origin.values().enumerate() {
        let mut by_start: IndexMap<usize, Vec<Arrow>> = IndexMap::default();
        for node in nodes {
            for &(origin, from) in node.job.needs.iter().filter_map(|need| places.get(need)) {
                by_start
                    .entry(origin)
                    .or_default()
                    .push(Arrow { from, to: &node.id });
            }
        }
        for (origin, mut arrows) in by_start {
            let joins_all = arrows.len() == by_origin[origin].len() * nodes.len();
            if joins_all && arrows.len() > MOST_PARALLEL_ARROWS {
                arrows = vec![Arrow {
                    from: &boxes[origin],
                    to: &boxes[number],
                }];
            }
            for Arrow { from, to } in arrows {
                let _ = writeln!(out, "    {from} --> {to}");
            }
        }
    }
}
