//! One check for a person to read: where it runs, with which variables, and its commands.

use super::inventory::Check;
use super::selection::full_name;
use super::step::{Action, Step, flattened};
use crate::catalogue::lookup::Catalogue;
use crate::diagnostic::printable;
use crate::markup::{BOLD, columns, styled};
use crate::syntax::source::Sources;
use crate::syntax::tree::{Map, Node};
use crate::syntax::yaml;

/// They have rows of their own, or say nothing about one check.
const NOT_LISTED: [&str; 4] = ["runs-on", "env", "strategy", "name"];

pub fn summary(check: &Check, catalogue: &Catalogue, sources: &Sources) -> String {
    let single = check.in_full(catalogue);
    let from = sources
        .location(check.job.span)
        .map_or(String::new(), |place| format!(", from {place}"));
    let mut rows = vec![row(
        "job",
        format!("{} in {}{from}", check.job.id, check.workflow.path),
    )];
    rows.extend(listed(
        "cell",
        check
            .values()
            .into_iter()
            .flat_map(|values| assignments(values)),
    ));
    rows.push(row("runner", check.runner.clone()));
    rows.extend((!check.job.needs.is_empty()).then(|| row("needs", check.job.needs.join(", "))));
    let mut defaults = check
        .workflow
        .settings
        .entry("defaults")
        .cloned()
        .filter(|_| single.keys.get("defaults").is_none());
    let keys = single
        .keys
        .iter()
        .filter(|entry| !NOT_LISTED.contains(&&*entry.key))
        .cloned();
    rows.extend(
        keys.chain(defaults.take())
            .map(|entry| row(&entry.key, one_line(&entry.node))),
    );
    let mut variables = Map::default();
    for table in [check.workflow.settings.get("env"), single.keys.get("env")]
        .into_iter()
        .flatten()
    {
        table
            .as_map()
            .into_iter()
            .flat_map(Map::iter)
            .for_each(|variable| variables.set(variable.clone()));
    }
    rows.extend(listed("env", assignments(&variables)));

    let mut out = format!("{}\n", styled(BOLD, &full_name(check)));
    out.extend(
        columns(&rows, &[], false)
            .lines()
            .map(|line| format!("  {line}\n")),
    );
    for (position, step) in flattened(&single.steps).into_iter().enumerate() {
        out += &step_summary(position + 1, step, sources);
    }
    out
}

fn step_summary(number: usize, step: &Step, sources: &Sources) -> String {
    let name = step
        .node
        .get("name")
        .map_or(String::new(), |name| format!(" {}", name.to_text()));
    let place = sources
        .location(step.node.span)
        .map_or(String::new(), |place| format!(" ({place})"));
    let mut lines = Vec::new();
    for entry in step
        .node
        .as_map()
        .into_iter()
        .flat_map(Map::iter)
        .filter(|entry| !matches!(&*entry.key, "name" | "run"))
    {
        match entry.node.as_map() {
            Some(table) => lines.extend(
                assignments(table).map(|assignment| format!("{}: {assignment}", entry.key)),
            ),
            None => lines.push(format!("{}: {}", entry.key, one_line(&entry.node))),
        }
    }
    if let Action::Run(script) = &step.action {
        lines.extend(
            script
                .to_text()
                .lines()
                .enumerate()
                .map(|(number, line)| format!("{} {line}", if number == 0 { '$' } else { ' ' })),
        );
    }
    let body: String = lines
        .iter()
        .map(|line| {
            format!(
                "     {}\n",
                printable(&line.replace('\t', "    ")).trim_end()
            )
        })
        .collect();
    format!(
        "\n  {}\n{body}",
        styled(BOLD, &format!("{number}.{name}{place}"))
    )
}

fn row(label: &str, value: String) -> Vec<String> {
    vec![label.to_owned(), value]
}

/// Only the first row has the label.
fn listed(label: &str, values: impl Iterator<Item = String>) -> impl Iterator<Item = Vec<String>> {
    values
        .enumerate()
        .map(move |(position, value)| row(if position == 0 { label } else { "" }, value))
}

fn assignments(table: &Map) -> impl Iterator<Item = String> {
    table
        .iter()
        .map(|entry| format!("{}={}", entry.key, one_line(&entry.node)))
}

fn one_line(node: &Node) -> String {
    if node.is_collection() {
        yaml::to_flow(node)
    } else {
        node.to_text().into_owned()
    }
}
