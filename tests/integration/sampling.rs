//! `sample`.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use serde_json::{Value as Json, json};

use crate::project::*;
use crate::scheduler::{Scenario, play};

fn cells(config: &str) -> Vec<Json> {
    let template = job("runs-on: own\nenv: {CELL: '${{ toJSON(matrix) }}'}\nsteps: [run: x]");
    let sources = BTreeMap::from([
        ("matrix.toml".to_owned(), config.to_owned()),
        (TEMPLATE.to_owned(), template),
    ]);
    let Ok(workflows) = matrixgen::generate(&sources) else {
        return Vec::new();
    };
    let workflow: Json = serde_yaml::from_str(&workflows[WORKFLOW]).unwrap();
    workflow["jobs"]
        .as_object()
        .unwrap()
        .values()
        .map(|job| serde_json::from_str(job["env"]["CELL"].as_str().unwrap()).unwrap())
        .collect()
}

fn tuples(cells: &[Json], strength: u32) -> BTreeSet<Vec<String>> {
    let mut all = BTreeSet::new();
    for cell in cells {
        let pairs: Vec<String> = cell
            .as_object()
            .unwrap()
            .iter()
            .map(|(key, value)| format!("{key}={value}"))
            .collect();
        for chosen in (0..1_u32 << pairs.len()).filter(|chosen| chosen.count_ones() <= strength) {
            all.insert(
                (0..pairs.len())
                    .filter(|at| chosen >> at & 1 == 1)
                    .map(|at| pairs[at].clone())
                    .collect(),
            );
        }
    }
    all
}

#[test]
fn a_sample_covers_every_tuple_of_a_random_constrained_matrix() {
    let mut rng = Rng::with_seed(5);
    let mut smaller = 0;
    for _ in 0..24 {
        let sizes: Vec<usize> = (0..rng.usize(1..4)).map(|_| rng.usize(1..4)).collect();
        let mut config = "[matrix.m]\nplatforms = [{ os = 'macos-15', cc = [0, 1] }, { os = 'ubuntu-24.04', cc = [1, 2], extra = 1 }]\n".to_owned();
        config.extend(
            sizes.iter().enumerate().map(|(axis, &size)| {
                format!("axes.a{axis} = {:?}\n", (0..size).collect::<Vec<_>>())
            }),
        );
        let mut test = || (rng.usize(..3), rng.usize(..sizes.len()), rng.usize(..3));
        let [first, second, third] = [test(), test(), test()];
        config += &format!(
            "exclude = [{{ cc = {}, a{} = {} }}]\ninclude = [{{ os = 'own', cc = 1 }}]\n",
            first.0, first.1, first.2
        );
        config += &format!(
            "rules = [{{ when = 'matrix.cc == {} && matrix.a{} == {}', skip = true }}]\n",
            second.0, second.1, second.2
        );
        let (all, strength) = (cells(&config), rng.u32(1..=4));
        let sample = cells(&format!(
            "{config}sample = {{ strength = {strength}, keep = 'matrix.cc == {} && matrix.a0 == 2' }}",
            third.0
        ));
        assert_eq!(
            tuples(&sample, strength),
            tuples(&all, strength),
            "{config}"
        );
        assert!(sample.iter().all(|cell| all.contains(cell)));
        assert!(
            all.iter()
                .filter(|cell| cell["os"] == "own" || (cell["cc"] == third.0 && cell["a0"] == 2))
                .all(|cell| sample.contains(cell))
        );
        smaller += usize::from(sample.len() < all.len());
    }
    assert!(smaller >= 8, "{smaller}");
}

#[test]
fn the_sample_is_the_smallest_known_and_the_same_everywhere() {
    let sample = cells(
        "[matrix.m]\naxes = { a = [0, 1, 2], b = [0, 1, 2], c = [0, 1, 2], d = [0, 1, 2] }\nsample = {}",
    );
    assert_eq!(sample.len(), 9);
    snapshot(
        "sample",
        &sample
            .iter()
            .map(|cell| format!("{cell}\n"))
            .collect::<String>(),
    );
}

#[test]
fn among_equally_small_samples_the_cheapest_wins() {
    let sample = cells(
        "[matrix.m]\naxes = { os = ['macos-15', 'ubuntu-24.04'], a = [0, 1, 2, 3], b = [0, 1, 2, 3] }\nsample = {}",
    );
    assert_eq!(
        (
            sample.len(),
            sample
                .iter()
                .filter(|cell| cell["os"] == "macos-15")
                .count()
        ),
        (16, 4)
    );
}

fn running(jobs: &Json, event: &'static str) -> BTreeSet<String> {
    play(
        jobs,
        &Scenario {
            event,
            ..Scenario::default()
        },
    )
    .into_keys()
    .collect()
}

#[test]
fn sampling_works_with_partners_compact_jobs_waiting_and_gates() {
    let config = "[matrix.build]\naxes = { a = [1, 2, 3], b = [1, 2, 3] }\nsample = { strength = 1, on = ['pull_request'] }\n\
        [matrix.test]\nextends = 'build'\nsample = { strength = 1, on = ['pull_request'], keep = 'matrix.a == 1' }";
    for (build, test) in [(false, false), (false, true), (true, false), (true, true)] {
        let plain = "runs-on: own, steps: [run: x]";
        let template = format!(
            "on: [push, pull_request]\njobs:\n  build: {{strategy: {{matrix: build, compact: {build}}}, {plain}}}\n  \
             test: {{needs: build, strategy: {{matrix: test, compact: {test}, match: [a, b]}}, {plain}}}\n  \
             report: {{needs: test, {plain}}}\n  publish: {{needs: report, {plain}}}\n  gate: {{gate: true}}\n  deploy: {{needs: gate, {plain}}}\n"
        );
        let jobs = Project::new(config, &template).jobs();
        assert_eq!(running(&jobs, "push").len(), 22);
        let sampled = running(&jobs, "pull_request");
        let tests: Vec<&String> = sampled
            .iter()
            .filter(|name| name.starts_with("test"))
            .collect();
        assert_eq!(tests.len(), 5, "{sampled:?}");
        assert!(
            tests
                .iter()
                .all(|name| sampled.contains(&name.replace("test", "build")))
        );
        assert!(
            ["report", "publish", "gate", "deploy"]
                .iter()
                .all(|name| sampled.contains(*name))
                && sampled.len() < 18,
            "{sampled:?}"
        );
    }
}

#[test]
fn without_on_a_partner_is_generated_even_if_it_is_not_sampled() {
    let config = "[matrix.m]\naxes = { a = [1, 2], b = [1, 2] }\nsample.strength = 1\n[matrix.all]\nextends = 'm'";
    let consumer =
        "  u: {needs: t, strategy: {matrix: all, match: [a, b]}, runs-on: own, steps: [run: x]}\n";
    let jobs = Project::new(config, &(job("runs-on: own\nsteps: [run: x]") + consumer)).jobs();
    assert_eq!(
        (ids(&jobs).len(), &jobs["u-2-1"]["needs"]),
        (8, &json!("t-2-1"))
    );
}

#[test]
fn whatever_an_if_selects_is_in_the_sample() {
    let config = "[matrix.m]\naxes = { os = ['ubuntu-24.04', 'macos-15'], a = [1, 2, 3], b = [1, 2] }\nsample.strength = 1";
    for (os, a, b) in [
        ("Linux", 1, 1),
        ("Linux", 2, 2),
        ("macOS", 3, 1),
        ("macOS", 1, 2),
        ("macOS", 2, 1),
    ] {
        let test =
            format!("runner.os == '{os}' && matrix.a == {a} && matrix.b == {b} && github.ref");
        let steps = [
            format!("{{if: \"{test}\", run: chosen}}"),
            format!("{{if: \"{test}\", recipe: chosen}}"),
            format!("parallel: [{{if: \"{test}\", run: chosen}}]"),
        ];
        let others =
            format!("  u: {{if: \"{test}\", strategy: {{matrix: m}}, steps: [run: chosen]}}\n");
        let templates = steps.map(|step| job(&format!("steps: [run: x, {step}]")));
        for template in templates
            .into_iter()
            .chain([job("steps: [run: x]") + &others])
        {
            let project = Project::new(config, &template);
            project.write(
                ".github/templates/recipes/chosen.yml",
                "runs: {steps: [run: chosen]}",
            );
            assert_eq!(
                project.generated().matches("if: github.ref\n").count(),
                1,
                "{template}"
            );
            assert!(project.check_names().len() <= 4);
        }
    }
    let by_input = Project::new(config, &job("if: inputs.cell == cell.id\nsteps: [run: x]"));
    assert_eq!(by_input.check_names().len(), 3);
}
