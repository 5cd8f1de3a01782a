//! Which jobs run, over random graphs, conditions, events and outcomes, by the model in `scheduler`.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use fastrand::Rng;
use serde_json::{Value as Json, json};

use crate::project::*;
use crate::scheduler::{Scenario, needs, play};

const AXES: &str = "[matrix.m]\naxes = { a = [1, 2, 3], b = [1, 2] }\n";
const SAMPLE: &str = "sample = { strength = 1, on = ['pull_request'] }";

const OF_RUN: &[&str] = &[
    "vars.X",
    "vars.Y",
    "github.event_name == 'push'",
    "always()",
    "always()",
    "!cancelled()",
    "failure()",
    "!failure() && !cancelled()",
    "success() || vars.X",
    "!success()",
    "always() && needs.NEED.result == 'skipped'",
    "always() && needs.NEED.result == 'success'",
    "always() && contains(needs.*.result, 'failure')",
    "!cancelled() && !contains(needs.*.result, 'skipped')",
];
const OF_CELL: &[&str] = &[
    "matrix.a == 1",
    "matrix.a == 2 && matrix.b == 1",
    "matrix.a == 4",
    "matrix.b == 1 || vars.X",
    "matrix.a == 3 && matrix.b == 2 && vars.Y || matrix.a == 1 && matrix.b == 2 && vars.X",
    "always() && matrix.b == 2",
    "matrix.a == 1 || failure()",
];

#[derive(Clone, Copy)]
struct Features {
    cell_conditions: bool,
    gates: bool,
    matching: bool,
}

/// The jobs of a template, each after those that it needs.
fn random_jobs(rng: &mut Rng, features: Features) -> Json {
    let mut jobs = json!({"j0": {"runs-on": "own", "steps": [{"run": "x"}]}});
    for number in 1..rng.usize(3..8) {
        let needs: Vec<String> = (0..number)
            .filter(|&earlier| rng.u8(..10) < if earlier + 1 == number { 7 } else { 2 })
            .map(|earlier| format!("j{earlier}"))
            .collect();
        if features.gates && !needs.is_empty() && rng.u8(..5) == 0 {
            jobs[format!("j{number}")] = json!({"gate": true, "needs": needs});
            continue;
        }
        let mut job = json!({"needs": needs, "runs-on": "own", "steps": [{"run": "x"}]});
        let has_cells = rng.u8(..3) > 0;
        if has_cells {
            job["strategy"] = json!({"matrix": "m", "fail-fast": false});
            if features.matching
                && rng.bool()
                && needs.iter().any(|need| jobs[need]["strategy"].is_object())
            {
                job["strategy"]["match"] = if rng.bool() {
                    json!(["a", "b"])
                } else {
                    json!(["a"])
                };
            }
        }
        let choices = if has_cells && features.cell_conditions && rng.bool() {
            OF_CELL
        } else {
            OF_RUN
        };
        let condition = choices[rng.usize(..choices.len())];
        if rng.u8(..5) < 3 && !(needs.is_empty() && condition.contains("NEED")) {
            job["if"] = format!(
                "${{{{ {} }}}}",
                condition.replace("NEED", needs.last().map_or("", String::as_str))
            )
            .into();
        }
        jobs[format!("j{number}")] = job;
    }
    jobs
}

fn with_strategy(jobs: &Json, key: &str, mut value: impl FnMut() -> Json) -> Json {
    let mut jobs = jobs.clone();
    for job in jobs
        .as_object_mut()
        .unwrap()
        .values_mut()
        .filter(|job| job["strategy"].is_object())
    {
        job["strategy"][key] = value();
    }
    jobs
}

fn native(jobs: &Json) -> Json {
    with_strategy(jobs, "matrix", || json!({"a": [1, 2, 3], "b": [1, 2]}))
}

fn generated(jobs: &Json, sample: &str) -> Json {
    let template = json!({"on": ["push", "pull_request"], "jobs": jobs}).to_string();
    let sources = BTreeMap::from([
        ("matrix.toml".to_owned(), format!("{AXES}{sample}")),
        (TEMPLATE.to_owned(), template),
    ]);
    let workflows = matrixgen::generate(&sources).unwrap_or_else(|fault| panic!("{fault}"));
    serde_yaml::from_str::<Json>(&workflows[WORKFLOW]).unwrap()["jobs"].clone()
}

fn random_scenario(rng: &mut Rng, jobs: &Json) -> Scenario {
    let count = ids(jobs).len();
    let mut mishaps = BTreeMap::new();
    for _ in 0..rng.usize(..3) {
        let id = format!("j{}", rng.usize(..count));
        let name = if jobs[&id]["strategy"].is_object() {
            format!("{id} ({}, {})", rng.u8(1..4), rng.u8(1..3))
        } else {
            id
        };
        mishaps.insert(name, if rng.bool() { "failure" } else { "cancelled" });
    }
    Scenario {
        event: if rng.bool() { "push" } else { "pull_request" },
        vars: ["X", "Y"].into_iter().filter(|_| rng.bool()).collect(),
        mishaps,
        cancelled_from: (rng.u8(..8) == 0).then(|| format!("j{}", rng.usize(..count))),
    }
}

#[test]
fn split_compact_and_native_matrices_run_the_same_jobs() {
    let mut rng = Rng::with_seed(11);
    for round in 0..200 {
        let jobs = random_jobs(
            &mut rng,
            Features {
                cell_conditions: round % 4 > 0,
                gates: round % 2 > 0,
                matching: false,
            },
        );
        let compact = with_strategy(&jobs, "compact", || true.into());
        let mixed = with_strategy(&jobs, "compact", || rng.bool().into());
        let (reference, forms) = (
            native(&jobs),
            [&jobs, &compact, &mixed].map(|form| generated(form, "")),
        );
        for _ in 0..6 {
            let scenario = random_scenario(&mut rng, &jobs);
            let expected = play(&reference, &scenario);
            for form in &forms {
                assert_eq!(
                    play(form, &scenario),
                    expected,
                    "{jobs}\n{form}\n{scenario:?}"
                );
            }
        }
    }
}

#[test]
fn sampling_changes_nothing_on_other_events_and_starts_no_other_job() {
    let mut rng = Rng::with_seed(12);
    let mut thinned = 0;
    for round in 0..300 {
        let matching = round % 3 > 0;
        let jobs = random_jobs(
            &mut rng,
            Features {
                cell_conditions: true,
                gates: true,
                matching,
            },
        );
        // A compact partner is waited for with its whole group, and sampling divides groups.
        let jobs = with_strategy(&jobs, "compact", || (!matching && rng.bool()).into());
        let (full, sampled) = (generated(&jobs, ""), generated(&jobs, SAMPLE));
        for _ in 0..6 {
            let mut scenario = random_scenario(&mut rng, &jobs);
            let with_sample = play(&sampled, &scenario);
            // No sample can know that a cell which it leaves out would have failed.
            scenario
                .mishaps
                .retain(|name, _| scenario.event == "push" || with_sample.contains_key(name));
            let without = play(&full, &scenario);
            let context = format!("{jobs}\n{sampled}\n{scenario:?}\n{with_sample:?}\n{without:?}");
            assert!(
                with_sample
                    .iter()
                    .all(|(name, result)| without.get(name) == Some(result)),
                "{context}"
            );
            assert!(
                scenario.event != "push" || with_sample == without,
                "{context}"
            );
            if scenario.mishaps.is_empty() {
                let origins = |checks: &BTreeMap<String, &str>| {
                    checks
                        .keys()
                        .map(|name| name[..2].to_owned())
                        .collect::<BTreeSet<_>>()
                };
                assert_eq!(origins(&with_sample), origins(&without), "{context}");
            }
            thinned += usize::from(with_sample.len() < without.len());
        }
    }
    assert!(thinned > 300, "{thinned}");
}

#[test]
fn a_gate_never_passes_when_something_above_it_went_wrong() {
    let mut rng = Rng::with_seed(13);
    let mut stopped = 0;
    for _ in 0..200 {
        let mut jobs = random_jobs(
            &mut rng,
            Features {
                cell_conditions: true,
                gates: true,
                matching: true,
            },
        );
        let last = ids(&jobs).len() - 1;
        jobs[format!("j{}", last + 1)] = json!({"gate": true, "needs": [format!("j{last}")]});
        let output = generated(
            &with_strategy(&jobs, "compact", || rng.bool().into()),
            if rng.bool() { SAMPLE } else { "" },
        );
        for _ in 0..6 {
            let checks = play(&output, &random_scenario(&mut rng, &jobs));
            for gate in ids(&jobs).into_iter().filter(|id| jobs[id]["gate"] == true) {
                let (mut above, mut pending) = (BTreeSet::new(), needs(&jobs[gate]));
                while let Some(id) = pending.pop() {
                    above.insert(id);
                    pending.extend(needs(&jobs[id]));
                }
                if checks
                    .iter()
                    .any(|(name, result)| above.contains(&name[..2]) && *result != "success")
                {
                    assert_eq!(checks[gate], "failure", "{jobs}\n{checks:?}");
                    stopped += 1;
                }
            }
        }
    }
    assert!(stopped > 300, "{stopped}");
}

#[test]
#[ignore = "needs act, and root for `unshare`; .ci/run runs it"]
fn the_model_agrees_with_act() {
    let mut rng = Rng::with_seed(14);
    for _ in 0..8 {
        let mut jobs = random_jobs(
            &mut rng,
            Features {
                cell_conditions: true,
                gates: true,
                matching: true,
            },
        );
        let mut scenario = Scenario {
            cancelled_from: None,
            ..random_scenario(&mut rng, &jobs)
        };
        scenario
            .mishaps
            .values_mut()
            .for_each(|mishap| *mishap = "failure");
        for (id, job) in jobs
            .as_object_mut()
            .unwrap()
            .iter_mut()
            .filter(|(_, job)| job["gate"].is_null())
        {
            let name = if job["strategy"].is_object() {
                format!("{id} (${{{{ matrix.a }}}}, ${{{{ matrix.b }}}})")
            } else {
                id.clone()
            };
            let tests: String = scenario
                .mishaps
                .keys()
                .map(|failing| format!("test '{name}' != '{failing}'; "))
                .collect();
            job["steps"][0]["run"] = format!("{tests}true").into();
        }
        let project = Project::new(
            &format!("{AXES}{SAMPLE}"),
            &json!({"on": ["push", "pull_request"], "jobs": jobs}).to_string(),
        );
        let expected = play(&project.jobs(), &scenario);
        project.commit();
        let mut act = Command::new("unshare");
        act.current_dir(project.path(""))
            .env("ACT_DISABLE_VERSION_CHECK", "1")
            .args(["-n", "act", scenario.event, "--json"]);
        act.args("-P own=-self-hosted -P ubuntu-latest=-self-hosted --no-cache-server --action-offline-mode --container-daemon-socket -".split(' '));
        let log =
            output(act.args(scenario.vars.iter().map(|name| format!("--var={name}=1")))).stdout;
        let entries = log
            .lines()
            .filter_map(|line| serde_json::from_str::<Json>(line).ok());
        let results = entries.filter_map(|entry| {
            let result = ["success", "failure"]
                .into_iter()
                .find(|result| entry["jobResult"] == *result)?;
            Some((
                entry["job"].as_str()?.split_once('/')?.1.trim().to_owned(),
                result,
            ))
        });
        assert_eq!(
            results.collect::<BTreeMap<_, _>>(),
            expected,
            "{}",
            project.read(WORKFLOW)
        );
    }
}
