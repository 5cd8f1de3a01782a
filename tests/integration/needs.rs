//! `needs`, results and outputs once jobs are split; partners; gates.

use serde_json::json;

use crate::project::*;

const CONFIG: &str = "matrix.m.axes.n = [1, 2]";

/// Job `t` over the matrix, then more jobs, one to a line.
fn workflow(keys: &str, jobs: &[&str]) -> String {
    let others: String = jobs.iter().map(|job| format!("  {job}\n")).collect();
    job(&format!("runs-on: own\nsteps: [run: make]\n{keys}")) + &others
}

#[test]
fn results_rank_and_the_last_output_wins() {
    let reader = "u: {needs: T, runs-on: own, steps: [run: '${{ needs.t.result }}', run: '${{ needs.t.outputs.x }}']}";
    let jobs = Project::new(
        CONFIG,
        &workflow("outputs: {x: '${{ steps.a.outputs.x }}'}", &[reader]),
    )
    .jobs();
    assert_eq!(jobs["u"]["needs"], json!(["t-1", "t-2"]));
    let ranked = ["failure", "cancelled", "success"]
        .map(|result| format!("contains(needs.*.result, '{result}') && '{result}'"));
    assert_eq!(
        jobs["u"]["steps"][0]["run"],
        format!("${{{{ {} || 'skipped' }}}}", ranked.join(" || "))
    );
    assert_eq!(
        jobs["u"]["steps"][1]["run"],
        "${{ needs.t-2.outputs.x || needs.t-1.outputs.x }}"
    );
}

#[test]
fn needs_as_a_whole_keeps_the_templates_ids() {
    let others = [
        "lint: {runs-on: own, steps: [run: x]}",
        "u: {needs: [lint, t], runs-on: own, steps: [run: '${{ toJSON(needs) }}']}",
    ];
    let jobs = Project::new(CONFIG, &workflow("", &others)).jobs();
    assert_has(
        jobs["u"]["steps"][0]["run"].as_str().unwrap(),
        r#"format('{{"lint":{0},"t":{{"result":{1},"outputs":{{}}}}}}', toJSON(needs.lint), "#,
    );
}

#[test]
fn a_reusable_workflows_outputs_follow_the_split() {
    let call = "on: {workflow_call: {outputs: {x: {value: '${{ jobs.t.outputs.x }}'}}}}";
    let text = Project::new(
        CONFIG,
        &workflow("outputs: {x: y}", &[]).replace("on: push", call),
    )
    .generated();
    assert_has(
        &text,
        "value: ${{ jobs.t-2.outputs.x || jobs.t-1.outputs.x }}",
    );
}

#[test]
fn a_job_that_is_left_out_reads_as_skipped() {
    let others = [
        "first: {runs-on: own, steps: [run: x]}",
        "after: {needs: t, runs-on: own, steps: [run: x]}",
        "cleanup: {needs: t, if: always(), runs-on: own, steps: [run: 'echo ${{ needs.t.result }}']}",
        "last: {needs: cleanup, runs-on: own, steps: [run: x]}",
    ];
    let jobs = Project::new(
        CONFIG,
        &workflow("needs: first\nif: matrix.n == 3", &others),
    )
    .jobs();
    assert_eq!(ids(&jobs), ["first", "cleanup"]);
    assert_eq!(
        (
            &jobs["cleanup"]["needs"],
            &jobs["cleanup"]["steps"][0]["run"]
        ),
        (&json!("first"), &json!("echo skipped"))
    );
}

#[test]
fn a_cell_that_skips_itself_does_not_skip_what_comes_after() {
    let others = [
        "u: {needs: t, runs-on: own, steps: [run: x]}",
        "v: {needs: u, if: github.ref, runs-on: own, steps: [run: x]}",
    ];
    let jobs = Project::new(
        CONFIG,
        &workflow("if: matrix.n == 1 || github.head_ref", &others),
    )
    .jobs();
    let nothing_failed = "!cancelled() && !failure() && !contains(needs.*.result, 'cancelled')";
    assert_eq!(
        jobs["u"]["if"],
        format!(
            "${{{{ {nothing_failed} && (needs.t-1.result == 'success' || needs.t-2.result == 'success') }}}}"
        )
    );
    assert_eq!(
        jobs["v"]["if"],
        format!("${{{{ {nothing_failed} && needs.u.result == 'success' && github.ref }}}}")
    );
    assert_eq!(
        Project::new(CONFIG, &workflow("if: github.head_ref", &others)).jobs()["u"].get("if"),
        None
    );
}

#[test]
fn match_takes_keys_an_expression_or_a_map() {
    let config = "matrix.m.axes = { os = ['ubuntu-24.04'], arch = ['amd64', 'aarch64'] }\nmatrix.n.axes = { os = ['ubuntu-24.04'], arch = ['ARM64'] }";
    for matching in [
        "[os, arch]",
        "arch",
        "[target.llvm]",
        "'needs.t.target.arch == target.arch'",
        "{t: [arch]}",
    ] {
        let consumer = format!(
            "u: {{needs: t, strategy: {{matrix: n, match: {matching}}}, steps: [run: 'echo ${{{{ needs.t.matrix.arch }}}}']}}"
        );
        let job = &Project::new(config, &workflow("", &[&consumer])).jobs()["u-ubuntu-24-04-arm64"];
        assert_eq!(
            (&job["needs"], &job["steps"][0]["run"]),
            (&json!("t-ubuntu-24-04-aarch64"), &json!("echo aarch64")),
            "{matching}"
        );
    }
}

#[test]
fn a_cell_that_is_left_out_needs_no_partner_and_takes_its_own_along() {
    let config = "matrix.m.axes.n = [1, 2]\nmatrix.n.axes.n = [1, 2, 3]";
    let consumer = "u: {needs: t, if: matrix.n != 3, strategy: {matrix: n, match: [n]}, runs-on: own, steps: [run: x]}";
    assert_eq!(
        ids(&Project::new(config, &workflow("if: matrix.n == 1", &[consumer])).jobs()),
        ["t-1", "u-1"]
    );
}

#[test]
fn a_gate_waits_for_all_but_gates_and_its_descendants() {
    let others = [
        "u: {needs: t, runs-on: own, steps: [run: x]}",
        "all: {gate: true}",
        "some: {gate: true, needs: u}",
        "deploy: {needs: all, runs-on: own, steps: [run: x]}",
    ];
    let jobs = Project::new(CONFIG, &workflow("", &others)).jobs();
    assert_eq!(jobs["all"]["needs"], json!(["t-1", "t-2", "u"]));
    assert_eq!(jobs["all"]["if"], "always()");
    // Were `t` to fail, `u` would only read as skipped.
    assert_eq!(jobs["some"]["needs"], json!(["u", "t-1", "t-2"]));
}
