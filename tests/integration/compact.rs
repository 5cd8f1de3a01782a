//! `strategy.compact`.

use serde_json::json;

use crate::project::*;

fn compact(template: &str) -> String {
    template.replace("strategy: {matrix", "strategy: {compact: true, matrix")
}

#[test]
fn reads_like_the_template_with_facts_as_extra_keys() {
    let config = "matrix.m.axes = { os = ['ubuntu-24.04', 'windows-2022'], std = [17, 20] }";
    let template = job("
steps:
  - run: cmake -DSTD=${{ matrix.std }} -DARCH=${{ target.arch }}
  - if: host.os == 'windows' && satisfies(compiler.version, '>=17')
    run: sign app${{ target.exe }}
  - if: host.os == 'macos'
    run: notarize
  - if: matrix.std == 20 && target.runnable
    run: ./app${{ target.exe }}");
    snapshot(
        "compact",
        &Project::new(config, &compact(&template)).generated(),
    );
}

#[test]
fn check_names_and_runners_equal_the_split_ones() {
    let config = "[matrix.m]\nplatforms = [{ os = 'ubuntu', arch = ['x64', 'arm64'], x = '' }, { os = 'macos-15', deep = { a = 1 } }]\ndefaults.d = 1";
    for name in [
        "",
        "name: Fixed",
        "name: ${{ host.os }}",
        "name: ${{ matrix.os }}",
        "name: ${{ target.cross }}",
    ] {
        let template = job(&format!("{name}\nsteps: [recipe: compiler]"));
        let shown = |template: &str| {
            Project::new(config, template)
                .listed()
                .iter()
                .map(|job| format!("{} {}", job["name"], job["runs-on"]))
                .collect::<Vec<_>>()
        };
        assert_eq!(shown(&compact(&template)), shown(&template), "{name}");
    }
}

#[test]
fn cells_that_a_matrix_cannot_vary_form_groups() {
    let config = format!(
        "matrix.m.axes = {{ shell = ['bash', 'sh'], n = {} }}",
        json!((0..257).collect::<Vec<_>>())
    );
    let jobs = Project::new(&config, &compact(&job("runs-on: own\nsteps:\n  - run: echo ${{ github.job }} ${{ strategy.job-index }}\n    shell: ${{ matrix.shell }}"))).jobs();
    assert_eq!(ids(&jobs), ["t-bash", "t-bash-256", "t-sh", "t-sh-256"]);
    assert_eq!(
        jobs["t-sh"]["steps"],
        json!([{"run": "echo t ${{ matrix.strategy-job-index }}", "shell": "sh"}])
    );
    assert_eq!(
        jobs["t-sh"]["strategy"]["matrix"]["include"][255],
        json!({"shell": "sh", "n": 255, "strategy-job-index": 512})
    );
}

#[test]
fn extra_keys_do_not_show_in_the_whole_matrix() {
    let config = "matrix.m.axes.os = ['ubuntu-24.04', 'macos-15']";
    let job = &Project::new(
        config,
        &compact(&job(
            "steps: [run: 'echo ${{ toJSON(matrix) }} ${{ host.os }}']",
        )),
    )
    .jobs()["t"];
    assert_eq!(
        job["steps"][0]["run"],
        "echo ${{ toJSON(matrix.cell-values) }} ${{ matrix.host-os }}"
    );
    assert_eq!(
        job["strategy"]["matrix"]["include"][1]["cell-values"],
        json!({"os": "macos-15"})
    );
}

#[test]
fn a_producer_is_divided_only_if_its_partners_read_its_outputs() {
    let template = |read: &str| {
        let producer = job("runs-on: own\noutputs: {x: y}\nsteps: [run: make]");
        compact(&format!(
            "{producer}  u: {{needs: t, strategy: {{matrix: m, match: [n]}}, runs-on: own, steps: [run: 'echo ${{{{ {read} }}}}']}}\n"
        ))
    };
    let config = "matrix.m.axes.n = [1, 2]";
    let jobs = Project::new(config, &template("needs.t.cell.id")).jobs();
    assert_eq!(ids(&jobs), ["t", "u"]);
    assert_eq!(
        jobs["u"]["strategy"]["matrix"]["include"][1],
        json!({"n": 2, "needs-t-cell-id": "2"})
    );
    let jobs = Project::new(config, &template("needs.t.outputs.x")).jobs();
    assert_eq!(ids(&jobs), ["t-1", "t-2", "u-1", "u-2"]);
    assert_eq!(
        jobs["u-2"]["steps"][0]["run"],
        "echo ${{ needs.t-2.outputs.x }}"
    );
}

#[test]
fn a_value_that_only_a_step_can_evaluate_matters_only_if_it_is_read() {
    let config = "[matrix.m]\naxes.n = [1]\ndefaults.folder = '${{ runner.temp }}/x'";
    let project = |step: &str| {
        Project::new(
            config,
            &compact(&job(&format!("runs-on: own\nsteps: [run: '{step}']"))),
        )
    };
    assert_eq!(
        project("make").jobs()["t"]["strategy"]["matrix"]["include"],
        json!([{"n": 1}])
    );
    assert_has(
        &project("cd ${{ matrix.folder }}").refuses("generate"),
        "evaluated before it starts",
    );
}

#[test]
fn a_job_none_of_whose_cells_has_a_container_names_none() {
    let config = "matrix.m.platforms = [{ os = ['ubuntu', 'macos'] }, { os = 'ubuntu', container = 'ubuntu:22.04' }]";
    let project = Project::new(config, &compact(&job("steps: [recipe: compiler]")));
    let jobs = project.jobs();
    let containers: Vec<_> = jobs
        .as_object()
        .unwrap()
        .values()
        .map(|job| job["container"].clone())
        .collect();
    assert_eq!(containers, [json!(null), json!("${{ matrix.container }}")]);
}
