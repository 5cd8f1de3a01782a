//! Sources that could be taken for something other than what their author meant.

use serde_json::json;

use crate::project::*;

fn script(cell: &str, script: &str) -> String {
    let project = Project::new(
        &format!("matrix.m.platforms = [{{ {cell} }}]"),
        &job(&format!("steps:\n  - run: {script}")),
    );
    project.jobs().as_object().unwrap().values().next().unwrap()["steps"][0]["run"]
        .as_str()
        .unwrap()
        .to_owned()
}

#[test]
fn a_setting_below_the_wrong_header_is_refused() {
    let headers = [
        "[matrix.m.axes]",
        "[matrix.m.defaults]",
        "[[matrix.m.platforms]]",
        "[[matrix.m.include]]",
        "[runners.x]",
    ];
    let settings = [
        "include = [{ n = 2 }]",
        "exclude = { n = 1 }",
        "sample.strength = 1",
        "axes.k = [1]",
        "unavailable = 'skip'",
        "allow-retired = ['macos-13']",
    ];
    for (header, setting) in headers
        .iter()
        .flat_map(|header| settings.map(|setting| (header, setting)))
    {
        let project = Project::new(
            &format!("{header}\nn = 1\n{setting}"),
            &job("runs-on: own\nsteps: [run: x]"),
        );
        assert_has(
            &project.refuses("generate"),
            "is a setting, but here it would be a value",
        );
    }
    let values = "[matrix.m.axes]\ninclude = ['src']\nsample = ['a']\nrules = ['b']";
    assert_eq!(
        Project::new(values, &job("runs-on: own\nsteps: [run: x]")).check_names(),
        ["t (src, a, b)"]
    );
}

#[test]
fn version_3_10_is_not_3_1() {
    let axes = "[matrix.m]\naxes.v = [3.1, 3.10, 12]\n";
    let names = |rest: &str| {
        Project::new(
            &format!("{axes}{rest}"),
            &job("runs-on: own\nsteps: [run: x]"),
        )
        .check_names()
    };
    assert_eq!(
        names("exclude = [{ v = 3.10 }, { v = '12.0' }]"),
        ["t (3.1)"]
    );
    assert_eq!(names("exclude = [{ v = 3.1 }]"), ["t (3.10)", "t (12)"]);
    for test in [
        "matrix.v == '3.10'",
        "matrix.v != 3.10",
        "contains(fromJSON('[3.1]'), matrix.v)",
    ] {
        let rule = Project::new(
            &format!("{axes}rules = [{{ when = \"{test}\", skip = true }}]"),
            &job("runs-on: own\nsteps: [run: x]"),
        );
        let step = Project::new(
            axes,
            &job(&format!("runs-on: own\nsteps:\n  - if: {test}\n    run: x")),
        );
        [rule, step].iter().for_each(|project| {
            assert_has(&project.refuses("generate"), "compares them as numbers")
        });
    }
}

#[test]
fn import_keeps_githubs_own_confusion_of_versions() {
    let matrix = "{v: [3.1, 3.9, '3.10'], exclude: [v: '3.10']}";
    let workflow = format!(
        "on: push\njobs:\n  t: {{runs-on: own, strategy: {{matrix: {matrix}}}, steps: [run: x]}}\n"
    );
    let project = Project::of(&[(WORKFLOW, &workflow)]);
    assert_has(&project.succeeds("import"), "stays inline");
    assert_eq!(project.read(WORKFLOW), workflow);
}

#[test]
fn compiler_versions_mean_what_their_makers_mean() {
    let provided =
        |os: &str, compiler: &str| format!("os = '{os}', compiler = '{compiler}', install = false");
    for (name, major) in [
        ("14.39", 17),
        ("19.29", 16),
        ("14.3", 17),
        ("1944", 17),
        ("14.50", 18),
        ("2017", 15),
        ("17.9", 17),
    ] {
        assert_eq!(
            script(
                &provided("windows-2022", &format!("msvc-{name}")),
                "v${{ compiler.major }}"
            ),
            format!("v{major}")
        );
    }
    for (name, command) in [
        ("gcc-4.9.4", "g++-4.9"),
        ("clang-3.6", "clang++-3.6"),
        ("clang-6", "clang++-6.0"),
        ("gcc-12.3", "g++-12"),
    ] {
        assert_eq!(
            script(&provided("ubuntu-24.04", name), "${{ compiler.cxx }}"),
            command
        );
    }
    let absent = Project::new(
        "matrix.m.platforms = [{ os = 'windows-2022', compiler = 'msvc-14.39' }]",
        &job("steps: [run: x]"),
    );
    assert_has(
        &absent.refuses("generate"),
        "no known image has `msvc-14.39`",
    );
}

#[test]
fn the_count_of_cores_goes_only_where_a_shell_reads_it() {
    let config = "[matrix.m]\naxes.os = ['ubuntu-24.04']\ndefaults.jobs = '-j${{ host.cores }}'";
    let wrong = [
        "env: {J: '${{ host.cores }}'}\nsteps: [run: x]",
        "steps: [{uses: a/b@v1, with: {flags: '${{ matrix.jobs }}'}}]",
        "steps: [{run: 'make ${{ matrix.jobs }}', shell: cmd}]",
        "defaults: {run: {shell: python}}\nsteps: [run: '${{ host.cores }}']",
        "steps: [{run: x, if: host.cores > 2}]",
    ];
    for keys in wrong {
        assert_has(
            &Project::new(config, &job(keys)).refuses("generate"),
            "where no shell would run it",
        );
    }
    Project::new(
        config,
        &job("steps: [{run: 'make ${{ matrix.jobs }}', env: {A: $(nproc)}}]"),
    )
    .generated();
    let known = format!("runners.'ubuntu-24.04'.cores = 4\n{config}");
    assert_has(&Project::new(&known, &job(wrong[0])).generated(), "J: 4");
}

#[test]
fn a_runner_cannot_read_the_cell() {
    let config =
        "runners.gpu = { chip = 'sm_${{ matrix.n }}' }\nmatrix.m.axes = { os = ['gpu'], n = [80] }";
    assert_has(
        &Project::new(config, &job("steps: [run: x]")).refuses("generate"),
        "a runner's value cannot read the cell",
    );
}

#[test]
fn a_users_own_key_may_be_named_like_a_setting() {
    let template = "on: push\njobs: {t: {runs-on: own, strategy: {matrix: {max-parallel: [1], fail-fast: [x]}}, steps: [run: x]}}";
    assert_eq!(Project::new("", template).check_names(), ["t (1, x)"]);
}

#[test]
fn a_container_with_an_empty_image_is_left_out() {
    let keys = "runs-on: own\ncontainer: {image: '${{ matrix.db }}'}\nservices: {a: {image: '${{ matrix.db }}'}, b: '${{ matrix.db }}'}\nsteps: [run: x]";
    let jobs = Project::new("matrix.m.axes = { n = [1], db = ['', 'pg'] }", &job(keys)).jobs();
    assert_eq!(
        jobs["t-1"],
        json!({"name": "t (1)", "runs-on": "own", "steps": [{"run": "x"}]})
    );
    assert_eq!(
        jobs["t-1-pg"]["services"],
        json!({"a": {"image": "pg"}, "b": "pg"})
    );
}

#[test]
fn diff_shows_opposite_edits_apart_and_works_before_the_first_commit() {
    let config = "[matrix.m]\naxes.n = [1, 2]\ndefaults.pick = 1";
    let project = Project::new(
        config,
        &job(
            "runs-on: own\nsteps: [run: \"make ${{ matrix.n == matrix.pick && 'all' || 'some' }}\"]",
        ),
    );
    project.git("init -q");
    assert_has(&project.succeeds("diff"), "2 jobs added");
    project.commit();
    project.edit("matrix.toml", "pick = 1", "pick = 2");
    let report = project.succeeds("diff");
    ["+run: make all", "+run: make some"]
        .iter()
        .for_each(|line| assert_has(&report, line));
}

#[test]
fn values_cannot_steer_a_runners_log() {
    let config = "matrix.m.axes.os = [\"a\\u001b[31m\\u009b##[group]\\n::stop-commands::x\"]";
    let (listed, _) = Project::new(config, &job("runs-on: own\nsteps: [run: x]"))
        .run_on_runner("list --format json");
    let (refused, summary) = Project::new(config, &job("steps: [run: x]")).run_on_runner("check");
    assert_has(
        &serde_json::from_str::<serde_json::Value>(&listed.stdout).unwrap()["jobs"][0]["name"]
            .to_string(),
        "##[group]",
    );
    assert!(!summary.contains(['\u{1b}', '\u{9b}']));
    for text in [listed.stdout, refused.stderr] {
        assert!(
            !text.contains(['\u{1b}', '\u{9b}'])
                && !text.contains("##[")
                && !text.contains("\n::stop"),
            "{text}"
        );
    }
}
