//! `import`.

use crate::project::*;

const ORIGINAL: &str = r#"# Our CI.
on: push
jobs:
  test:
    runs-on: ${{ matrix.os }}
    strategy:
      fail-fast: false
      # About the matrix.
      matrix:
        # Systems.
        os: [ubuntu-20.04, macos-15] # both kinds
        python:
          - 3.9 # oldest
          # Should have been quoted.
          - 3.10
        include:
          - os: macos-15
            setup: | # two lines
              brew update
              brew install x
          # - os: parked
    steps:
      - run: ${{ matrix.setup }}
      - run: tox ${{ matrix.flags }}

  fast:
    runs-on: own
    strategy:
      matrix: &sizes {size: [&small s, l]}
    steps: [run: make]
  again:
    runs-on: own
    env: {SIZE: *small}
    strategy: {matrix: *sizes, fail-fast: false}
    steps: [run: make]
  computed:
    runs-on: own
    strategy:
      matrix: ${{ fromJSON(vars.MATRIX) }}
    steps: [run: make]
"#;

fn with_workflow(text: &str) -> Project {
    Project::of(&[(WORKFLOW, text)])
}

#[test]
fn keeps_comments_and_layout_and_reports_what_it_found() {
    let project = with_workflow(ORIGINAL);
    project.write(
        ".github/workflows/plain.yml",
        "on: push\njobs: {a: {runs-on: own, steps: [run: x]}}\n",
    );
    let before = project.files();
    snapshot("import-dry-run", &project.succeeds("import --dry-run"));
    assert_eq!(project.files(), before);
    let report = project.succeeds("import");
    snapshot(
        "import",
        &format!(
            "{report}\n{}\n{}",
            project.read("matrix.toml"),
            project.read(TEMPLATE)
        ),
    );
    assert_eq!(
        project.read(".github/workflows/plain.yml"),
        before[".github/workflows/plain.yml"]
    );
    project.succeeds("check");
    let after = project.files();
    assert_eq!(project.succeeds("import"), "nothing to import\n");
    assert_eq!(project.files(), after);
}

#[test]
fn crlf_and_a_byte_order_mark_are_kept_in_the_template_alone() {
    let (clean, saved) = (
        with_workflow(ORIGINAL),
        with_workflow(&format!("\u{feff}{}", ORIGINAL.replace('\n', "\r\n"))),
    );
    clean.succeeds("import");
    saved.succeeds("import");
    assert_eq!(
        saved.read(TEMPLATE),
        format!("\u{feff}{}", clean.read(TEMPLATE).replace('\n', "\r\n"))
    );
    assert_eq!(
        (saved.read("matrix.toml"), saved.read(WORKFLOW)),
        (clean.read("matrix.toml"), clean.read(WORKFLOW))
    );
}

#[test]
fn splits_only_where_that_is_faithful() {
    let big = format!("run: {}", "x".repeat(300_000));
    let cases = [
        (
            "fail-fast: false",
            "n: [1, 2]",
            "run: x",
            "split into 2 jobs",
        ),
        (
            "",
            "n: [1, 2]",
            "run: x",
            "compact: `fail-fast` is on, by GitHub's default",
        ),
        (
            "fail-fast: '${{ vars.X }}'",
            "n: [1, 2]",
            "run: x",
            "compact: `fail-fast` is on",
        ),
        (
            "fail-fast: false, max-parallel: 1",
            "n: [1, 2]",
            "run: x",
            "compact: it has `max-parallel`",
        ),
        (
            "fail-fast: false",
            "n: [1, 2]",
            "run: ./$GITHUB_JOB.sh",
            "compact: it reads its own id",
        ),
        (
            "fail-fast: false",
            "n: [1, 2]",
            &big,
            "compact: the generated workflow passes GitHub's limit",
        ),
        (
            "fail-fast: false",
            "n: [1, 'a${{ github.workspace }}']",
            "run: x",
            "compact: a value reads a part of `github`",
        ),
        (
            "fail-fast: false",
            "a: ['${{ vars.A }}'], b: ['${{ vars.B }}']",
            "run: x",
            "compact: `name` of",
        ),
        (
            "fail-fast: false",
            "n: ['${{ vars.A }}', 2], exclude: [n: 1]",
            "run: x",
            "stays inline: this `exclude` entry would have to test",
        ),
        (
            "fail-fast: false",
            "n: [[1], [2]]",
            "run: 'echo ${{ matrix.n }}'",
            "left alone\n  t: stays inline: a list or table cannot be put into text",
        ),
    ];
    for (strategy, matrix, step, expected) in cases {
        let text = format!(
            "on: push\njobs:\n  t:\n    runs-on: own\n    strategy: {{matrix: {{{matrix}}}, {strategy}}}\n    steps: [{step}]\n"
        );
        let project = with_workflow(&text);
        assert_has(&project.succeeds("import"), expected);
        assert_eq!(project.read(WORKFLOW) == text, expected.contains("inline"));
    }
}

#[test]
fn a_job_whose_needs_are_read_as_a_whole_keeps_its_id() {
    for read in [
        "toJSON(needs)",
        "join(needs.*.result)",
        "needs[vars.X].result",
        "toJSON(needs.t.outputs)",
    ] {
        let reader =
            format!("  u: {{needs: t, runs-on: own, steps: [run: '${{{{ {read} }}}}']}}\n");
        let text = job("runs-on: own\nsteps: [run: x]")
            .replace("matrix: m", "fail-fast: false, matrix: {n: [1, 2]}")
            + &reader;
        let project = with_workflow(&text);
        assert_has(
            &project.succeeds("import"),
            "compact: `u` reads `needs` as a whole",
        );
        assert_eq!(ids(&project.jobs()), ["t", "u"]);
    }
}

#[test]
fn adds_to_an_existing_project_without_disturbing_it() {
    let config = "#:schema x.json\n# Mine.\n[matrix.test]\naxes.n = [1] # stays\n";
    let project = with_workflow(ORIGINAL);
    project.write("matrix.toml", config);
    project.write(".github/workflows/taken.yml", ORIGINAL);
    project.write(
        ".github/templates/taken.yml",
        "on: push\njobs: {a: {runs-on: own, steps: [run: x]}}\n",
    );
    assert_has(
        &project.succeeds("import taken.yml .github/workflows/ci.yml"),
        "taken.yml: left alone: .github/templates/taken.yml exists already",
    );
    assert_has(
        &project.read("matrix.toml"),
        "allow-retired = [\"ubuntu-20.04\"]\n\n# Mine.\n[matrix.test]\naxes.n = [1] # stays\n\n[matrix.ci-test]\n",
    );
    assert_eq!(project.read(".github/workflows/taken.yml"), ORIGINAL);
    assert_has(
        &project.refuses("import absent.yml"),
        "absent.yml is not a workflow",
    );
}

#[test]
fn a_rule_of_the_existing_project_cannot_change_an_imported_job() {
    let project = with_workflow(ORIGINAL);
    project.write(
        "matrix.toml",
        "[[rules]]\nwhen = \"matrix.size == 'l'\"\nskip = true\n",
    );
    assert_has(
        &project.succeeds("import"),
        "fast: stays inline: it would have 1 jobs instead of 2",
    );
}

#[test]
fn a_broken_workflow_is_left_alone_and_the_others_are_imported() {
    let project = with_workflow(ORIGINAL);
    project.write(".github/workflows/broken.yml", "on: push\njobs: [\n");
    assert_has(
        &project.succeeds("import"),
        "broken.yml: left alone: line 2: invalid YAML",
    );
    project.succeeds("check");
}

#[cfg(unix)]
#[test]
fn a_link_to_another_workflow_is_left_alone() {
    let project = with_workflow(ORIGINAL);
    std::os::unix::fs::symlink("ci.yml", project.path(".github/workflows/link.yml")).unwrap();
    assert_has(
        &project.succeeds("import"),
        "link.yml: left alone: it is a symbolic link",
    );
    project.succeeds("check");
}

#[test]
fn any_number_of_lines_may_be_commented_out() {
    let comments = "    # - run: old\n".repeat(3000);
    let job = format!(
        "    strategy: {{fail-fast: false, matrix: {{n: [1, 2]}}}}\n    steps:\n{comments}    - run: new\n"
    );
    let project = with_workflow(&format!("on: push\njobs:\n  a:\n    runs-on: own\n{job}"));
    assert_has(&project.succeeds("import"), "split into 2 jobs");
    assert_has(&project.read(TEMPLATE), &comments);
    project.succeeds("check");
}

#[test]
fn the_proof_tells_cells_apart_by_whatever_a_step_reads() {
    let project = with_workflow(
        "on: push
jobs:
  a:
    runs-on: ${{ matrix.os }}
    strategy: {fail-fast: false, matrix: {os: [ubuntu-24.04, macos-15], key: [A, B]}}
    steps:
      - run: echo ${{ strategy.job-index }}
      - run: echo ${{ runner.os }}
      - run: echo ${{ toJSON(matrix.KEY) }}
      - run: echo ${{ matrix[matrix.key == 'A' && 'os' || 'key'] }}
      - {run: env, env: {'${{ matrix.key }}': set}}
      - {id: first, if: matrix.key == 'A', run: echo}
      - run: echo ${{ steps.first.outcome }}
",
    );
    assert_has(&project.succeeds("import"), "split into 4 jobs");
}

#[test]
fn a_workflow_whose_template_would_pass_the_limit_is_left_alone() {
    let start = "on: push\njobs:\n  longer-than-its-matrix:\n    runs-on: own\n    strategy: {matrix: {n: [1]}}\n    steps: [run: x]\n#";
    let project = with_workflow(&format!("{start}{}", "x".repeat((1 << 20) - start.len())));
    let before = project.files();
    assert_has(&project.succeeds("import"), "larger than the limit");
    assert_eq!(project.files(), before);
}
