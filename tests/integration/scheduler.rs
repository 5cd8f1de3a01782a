//! A model of how GitHub decides which jobs run. It shares no code with the product.
//!
//! `success()` and `failure()` look at all of a job's ancestors, so a skip passes down however far. The model also
//! plays templates, in which an `if` may read the cell and a gate stands for itself.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value as Json, json};

#[derive(Clone, Debug, Default)]
pub struct Scenario {
    pub event: &'static str,
    /// The names in `vars` that are set.
    pub vars: Vec<&'static str>,
    /// By check name: `failure` or `cancelled`, if it runs. Any other check succeeds.
    pub mishaps: BTreeMap<String, &'static str>,
    /// The template job from which on the whole run has been cancelled.
    pub cancelled_from: Option<String>,
}

struct Finished {
    result: &'static str,
    ancestors: BTreeSet<String>,
    /// Those that `success()` asks about. In a template they end at a gate.
    prerequisites: BTreeSet<String>,
}

pub fn needs(job: &Json) -> Vec<&str> {
    let listed = job["needs"].as_array().into_iter().flatten();
    listed
        .chain([&job["needs"]])
        .filter_map(Json::as_str)
        .collect()
}

fn cells(job: &Json) -> Vec<Json> {
    let matrix = &job["strategy"]["matrix"];
    match (&matrix["include"], &matrix["a"], &matrix["b"]) {
        (Json::Array(entries), ..) => entries.clone(),
        (_, Json::Array(a), Json::Array(b)) => a
            .iter()
            .flat_map(|a| b.iter().map(move |b| json!({"a": a, "b": b})))
            .collect(),
        _ => vec![Json::Null],
    }
}

/// The result of each check that runs. Jobs must come after those that they need.
pub fn play(jobs: &Json, scenario: &Scenario) -> BTreeMap<String, &'static str> {
    let mut finished: BTreeMap<String, Finished> = BTreeMap::new();
    let mut checks = BTreeMap::new();
    for (id, job) in jobs.as_object().unwrap() {
        let origin = id.split('-').next().unwrap();
        let is_cancelled = scenario
            .cancelled_from
            .as_deref()
            .is_some_and(|first| origin >= first);
        let needs = needs(job);
        let inherited = |of: fn(&Finished) -> &BTreeSet<String>| -> BTreeSet<String> {
            needs
                .iter()
                .flat_map(|need| {
                    of(&finished[*need])
                        .iter()
                        .cloned()
                        .chain([need.to_string()])
                })
                .collect()
        };
        let (ancestors, prerequisites) = (
            inherited(|job| &job.ancestors),
            inherited(|job| &job.prerequisites),
        );
        let direct: Vec<&str> = needs.iter().map(|need| finished[*need].result).collect();
        let is_template_gate = job["gate"] == true;

        let mut words = vec![
            (
                "success()".to_owned(),
                (!is_cancelled
                    && prerequisites
                        .iter()
                        .all(|id| finished[id].result == "success"))
                .to_string(),
            ),
            (
                "failure()".to_owned(),
                ancestors
                    .iter()
                    .any(|id| finished[id].result == "failure")
                    .to_string(),
            ),
            ("cancelled()".to_owned(), is_cancelled.to_string()),
            ("always()".to_owned(), "true".to_owned()),
            (
                "github.event_name".to_owned(),
                format!("'{}'", scenario.event),
            ),
            (
                "needs.*.result".to_owned(),
                format!("fromJSON('{}')", json!(direct)),
            ),
        ];
        words.extend(["X", "Y"].map(|name| {
            (
                format!("vars.{name}"),
                scenario.vars.contains(&name).to_string(),
            )
        }));
        words.extend(
            needs
                .iter()
                .zip(&direct)
                .map(|(need, result)| (format!("needs.{need}.result"), format!("'{result}'"))),
        );

        let mut results = Vec::new();
        for cell in cells(job)
            .iter()
            .filter(|cell| is_template_gate || holds(&job["if"], cell, &words))
        {
            let name = match cell {
                Json::Null => job["name"].as_str().unwrap_or(id).to_owned(),
                _ => format!("{origin} ({}, {})", cell["a"], cell["b"]),
            };
            let result = if is_template_gate {
                verdict(
                    &ancestors
                        .iter()
                        .map(|id| finished[id].result)
                        .collect::<Vec<_>>(),
                )
            } else if job["steps"][0]["env"]["RESULTS"].is_string() {
                verdict(&direct)
            } else {
                scenario.mishaps.get(&name).copied().unwrap_or("success")
            };
            results.push(result);
            checks.insert(name, result);
        }
        let result = ["failure", "cancelled", "success"]
            .into_iter()
            .find(|rank| results.contains(rank))
            .unwrap_or("skipped");
        let prerequisites = if is_template_gate {
            BTreeSet::new()
        } else {
            prerequisites
        };
        finished.insert(
            id.clone(),
            Finished {
                result,
                ancestors,
                prerequisites,
            },
        );
    }
    checks
}

/// What a gate's script makes of the results that it sees.
fn verdict(results: &[&str]) -> &'static str {
    let has = |result| results.contains(&result);
    if has("success") && !has("failure") && !has("cancelled") {
        "success"
    } else {
        "failure"
    }
}

fn holds(condition: &Json, cell: &Json, words: &[(String, String)]) -> bool {
    let mut text = condition
        .as_str()
        .unwrap_or("true")
        .replace("${{", "")
        .replace("}}", "");
    if !["success()", "failure()", "cancelled()", "always()"]
        .iter()
        .any(|status| text.contains(status))
    {
        text = format!("success() && ({text})");
    }
    for (word, value) in words {
        text = text.replace(word, value);
    }
    for key in ["a", "b"] {
        text = text.replace(&format!("matrix.{key}"), &cell[key].to_string());
    }
    let parsed = github_actions_expressions::Expr::parse(&text).unwrap();
    parsed
        .consteval()
        .unwrap_or_else(|| panic!("cannot evaluate {text}"))
        .as_boolean()
}
