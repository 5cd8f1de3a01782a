//! Folding a job for each cell, and recipes.

use serde_json::json;

use crate::project::*;

const SWITCH: &str = "matrix.m.axes.on = [true, false]";

#[test]
fn everything_else_passes_through() {
    let template = "name: x\non: [push]\nfuture: {a: [1, yes]}\njobs:\n  t:\n    runs-on: own\n    novel: ${{ matrix.n }}\n    if: false\n    \
        strategy: {matrix: {n: [1, 2]}}\n    steps:\n      - uses: a/b@0123 # v1.2.3\n        with: {version: 3.10}\n      - run: echo ${{matrix.n}} ${{ 1 }}\n";
    let text = Project::new("", template).generated();
    assert_eq!(
        serde_yaml::from_str::<serde_json::Value>(&text).unwrap(),
        serde_yaml::from_str::<serde_json::Value>(template).unwrap()
    );
    assert_has(
        &text,
        "uses: a/b@0123 # v1.2.3\n        with:\n          version: 3.10\n",
    );
}

#[test]
fn matrix_works_where_github_forbids_it() {
    let config = "matrix.m.platforms = [{ os = 'macos-15', action = 'a/b@v1', shell = 'zsh', access = 'write' }, { os = 'ubuntu-24.04' }]";
    let template = job("
if: matrix.action && github.ref
permissions: {contents: '${{ matrix.access }}'}
steps:
  - uses: ${{ matrix.action }}
  - run: echo ${{ runner.os }} ${{ github.job }} ${{ strategy.job-index }}/${{ strategy.job-total }}
    shell: ${{ matrix.shell }}");
    let expected = json!({"t-macos-15-a-b-v1-zsh-write": {
        "name": "t (macos-15, a/b@v1, zsh, write)", "if": "github.ref", "runs-on": "macos-15", "permissions": {"contents": "write"},
        "steps": [{"uses": "a/b@v1"}, {"run": "echo macOS t 0/2", "shell": "zsh"}],
    }});
    assert_eq!(Project::new(config, &template).jobs(), expected);
}

#[test]
fn a_step_that_is_left_out_reads_as_skipped() {
    let template = job("
runs-on: own
outputs: {hit: '${{ steps.cache.outputs.hit }}'}
steps:
  - {id: Cache, if: matrix.on, run: restore}
  - {if: steps.cache.outputs.hit != 'true', run: 'echo ${{ steps.cache.outcome }}'}");
    let job = &Project::new(SWITCH, &template).jobs()["t-no-on"];
    assert_eq!(
        (&job["steps"], &job["outputs"]),
        (&json!([{"run": "echo skipped"}]), &json!({"hit": ""}))
    );
}

#[test]
fn a_step_stays_as_one_that_never_runs_where_its_absence_would_show() {
    for steps in [
        "[{id: a, if: matrix.on, run: x}]",
        "[{id: a, if: matrix.on, run: x}, run: 'echo ${{ toJSON(steps) }}']",
    ] {
        let jobs = Project::new(SWITCH, &job(&format!("runs-on: own\nsteps: {steps}"))).jobs();
        assert_eq!(jobs["t-no-on"]["steps"][0]["if"], "${{ !always() }}");
    }
}

#[test]
fn nested_steps_fold_too() {
    let jobs = Project::new(
        SWITCH,
        &job("runs-on: own\nsteps: [parallel: [{if: matrix.on && github.ref, run: x}]]"),
    )
    .jobs();
    assert_eq!(
        jobs["t-on"]["steps"],
        json!([{"parallel": [{"if": "github.ref", "run": "x"}]}])
    );
}

#[test]
fn values_stay_text() {
    let values = [
        "a: b # c",
        "it's \"so\"",
        "two\nlines\n",
        "true",
        "1234e567",
        " padded ",
        "*star",
        "$",
    ];
    let config = format!("matrix.m.axes.v = {}", json!(values));
    let template = job(
        "runs-on: own\nsteps:\n  - run: ${{ matrix.v }}{{ x }}\n    env: {V: '${{ matrix.v }}'}\n    if: github.ref == matrix.v",
    );
    let jobs = Project::new(&config, &template).jobs();
    for (job, value) in jobs.as_object().unwrap().values().zip(values) {
        assert_eq!(job["steps"][0]["env"]["V"], value);
        assert_eq!(
            job["steps"][0]["if"],
            format!("github.ref == '{}'", value.replace('\'', "''"))
        );
    }
    assert_eq!(
        jobs.as_object().unwrap().values().next_back().unwrap()["steps"][0]["run"],
        "${{ '${{' }} x }}"
    );
}

#[test]
fn a_value_may_hold_an_expression() {
    let config = "[matrix.m]\naxes.v = [\"${{ github.head_ref || 'dev' }}\"]\ndefaults.tag = 'x-${{ cell.id }}-${{ github.sha }}'";
    let template =
        job("runs-on: own\nsteps: [{if: matrix.v == 'dev', run: 'echo ${{ matrix.tag }}'}]");
    let expected = json!({"t-github-head_ref-dev": {
        "name": "t (${{ github.head_ref || 'dev' }})", "runs-on": "own",
        "steps": [{"if": "(github.head_ref || 'dev') == 'dev'", "run": "echo x-github-head_ref-dev-${{ github.sha }}"}],
    }});
    assert_eq!(Project::new(config, &template).jobs(), expected);
}

#[test]
fn empty_values_leave_out_the_keys_that_github_would_refuse() {
    let config = "[matrix.m]\naxes.n = [1]\noptional = ['x']";
    let template = job(
        "runs-on: own\ncontainer: ${{ matrix.x }}\ntimeout-minutes: ${{ matrix.x }}\nsteps:\n  - run: ${{ matrix.x }}\n    shell: ${{ matrix.x }}",
    );
    assert_eq!(
        Project::new(config, &template).jobs()["t-1"],
        json!({"name": "t (1)", "runs-on": "own", "steps": [{"run": "${{ null }}"}]})
    );
}

#[test]
fn a_long_check_name_is_cut_as_github_cuts_it() {
    let config = format!("matrix.m.axes.v = ['🙂{}']", "x".repeat(120));
    let name = &Project::new(&config, &job("runs-on: own\nsteps: [run: make]")).check_names()[0];
    assert!(
        name.encode_utf16().count() == 100 && name.ends_with("x..."),
        "{name}"
    );
}

#[test]
fn recipes_take_inputs_nest_and_hide_built_in_ones() {
    let template = job("
runs-on: own
steps:
  - {recipe: compiler, if: github.ref, with: {loud: '${{ matrix.on }}'}}
  - {recipe: compiler, with: {word: '${{ inputs.own }}', loud: 'true'}}");
    let project = Project::new(SWITCH, &template);
    let outer = "inputs: {loud: {required: true}, word: {default: hi}}\nruns:\n  using: composite\n  steps:\n    \
        - {id: say, run: 'echo ${{ inputs.word }}'}\n    - {recipe: inner, if: inputs.loud == 'true' && steps.say.outputs.x}\n";
    project.write(".github/templates/recipes/compiler.yml", outer);
    project.write(
        ".github/templates/recipes/inner.yaml",
        "runs: {steps: [{if: env.A, run: shout}]}",
    );
    let expected = json!([
        {"if": "github.ref", "id": "say", "run": "echo hi"},
        {"id": "say-2", "run": "echo ${{ inputs.own }}"},
        {"if": "steps.say-2.outputs.x && env.A", "run": "shout"},
    ]);
    assert_eq!(project.jobs()["t-no-on"]["steps"], expected);
    assert_eq!(
        project.jobs()["t-on"]["steps"][1]["if"],
        "github.ref && steps.say.outputs.x && env.A"
    );
}

#[test]
fn the_hash_covers_what_changes_a_build_and_nothing_else() {
    let config = "[matrix.m]\naxes.os = ['ubuntu-24.04']\ndefaults.flags = '-O2'";
    let template =
        job("env: {A: 1}\nsteps:\n  - {name: Old, uses: a/b@v1}\n  - run: make ${{ cell.hash }}");
    let hash = |from: &str, to: &str| {
        Project::new(&config.replace(from, to), &template.replace(from, to))
            .jobs()
            .as_object()
            .unwrap()
            .values()
            .next()
            .unwrap()["steps"][1]["run"]
            .to_string()[6..22]
            .to_owned()
    };
    let original = hash("unchanged", "");
    for (from, to) in [
        ("Old", "New"),
        ("@v1", "@v2"),
        ("env:", "timeout-minutes: 5\n    env:"),
    ] {
        assert_eq!(hash(from, to), original, "{to}");
    }
    for (from, to) in [
        ("-O2", "-O3"),
        ("24.04", "26.04"),
        ("A: 1", "A: 2"),
        ("make", "cake"),
        ("on: push", "on: push\nenv: {B: 1}"),
    ] {
        assert_ne!(hash(from, to), original, "{to}");
    }
}
