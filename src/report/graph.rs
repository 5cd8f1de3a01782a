//! `list` as a Mermaid graph of `needs`.

use std::fmt::Write;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::inventory::Check;
use crate::diagnostic::{counted, printable};
use crate::ordered::IndexMap;
use crate::workflow::Job;

/// Past this many arrows from all of one job to all of another, one arrow between their boxes reads better.
const MOST_PARALLEL_ARROWS: usize = 4;

pub fn mermaid(checks: &[Check]) -> String {
    let mut out = "flowchart LR\n".to_owned();
    for (number, own) in checks.chunk_by(|left, right| left.workflow.path == right.workflow.path).enumerate() {
        let _ = writeln!(out, "  subgraph w{number}[{}]\n    direction LR", label(&own[0].workflow.path));
        workflow(&mut out, &format!("w{number}"), own);
        out.push_str("  end\n");
    }
    out
}

/// Mermaid takes `#N;` for any character, and gives many others a meaning.
fn label(text: &str) -> String {
    let escape =
        |char: char| if "\"#<>&`\\$*".contains(char) { format!("#{};", char as u32) } else { char.to_string() };
    format!("\"{}\"", printable(text).chars().map(escape).collect::<String>())
}

fn workflow(out: &mut String, prefix: &str, checks: &[Check]) {
    // Nodes are numbered, since an id such as `end` is a keyword of Mermaid's.
    let mut origins: IndexMap<&Rc<str>, Vec<(String, &Job, String)>> = IndexMap::default();
    for (number, own) in checks.chunk_by(|left, right| left.job.id == right.job.id).enumerate() {
        let job = own[0].job;
        let text = if own.len() == 1 {
            own[0].run.check_name.clone()
        } else {
            format!("{}: {}", job.id, counted(own.len(), "job"))
        };
        origins.entry(&job.origin).or_default().push((format!("{prefix}j{number}"), job, label(&text)));
    }
    let mut boxes = Vec::new();
    let mut nodes = FxHashMap::default();
    for (number, (origin, jobs)) in origins.iter().enumerate() {
        nodes.extend(jobs.iter().map(|(node, job, _)| (&job.id, (number, node))));
        if let [(node, _, text)] = &jobs[..] {
            boxes.push(node.clone());
            let _ = writeln!(out, "    {node}[{text}]");
            continue;
        }
        boxes.push(format!("{prefix}g{number}"));
        let _ = writeln!(out, "    subgraph {}[{}]\n      direction LR", boxes[number], label(origin));
        jobs.iter().for_each(|(node, _, text)| _ = writeln!(out, "      {node}[{text}]"));
        out.push_str("    end\n");
    }
    for (number, jobs) in origins.values().enumerate() {
        let mut arrows: IndexMap<usize, Vec<(&String, &String)>> = IndexMap::default();
        for (node, job, _) in jobs {
            job.needs
                .iter()
                .filter_map(|need| nodes.get(need))
                .for_each(|&(origin, from)| arrows.entry(origin).or_default().push((from, node)));
        }
        for (origin, mut own) in arrows {
            if own.len() == origins[origin].len() * jobs.len() && own.len() > MOST_PARALLEL_ARROWS {
                own = vec![(&boxes[origin], &boxes[number])];
            }
            own.iter().for_each(|(from, to)| _ = writeln!(out, "    {from} --> {to}"));
        }
    }
}
