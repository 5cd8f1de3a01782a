//! `list`, `explain` and `diff`.

use std::process::Stdio;

use crate::project::*;

const CONFIG: &str = r#"
[matrix.m]
axes.os = ["ubuntu-24.04", "macos-15", "windows-2022"]
axes.compiler = ["gcc", "clang", "msvc"]
axes.config = ["Debug", "Release"]
exclude = [{ os = "macos-15", compiler = "gcc" }]
defaults = { flags = "-Wall" }
unavailable = "skip"
sample = { strength = 1, on = ["pull_request"] }

[[matrix.m.rules]]
when = "host.os == 'windows' && compiler.family == 'clang'"
skip = true
reason = "clang-cl covers it"

[[matrix.m.rules]]
when = "matrix.config == 'Debug'"
append = { flags = "-g" }
reason = "for the debugger"
"#;

const JOBS: &str = r#"
on: [push, pull_request]
jobs:
  build:
    strategy: {matrix: m}
    steps:
      - uses: actions/checkout@v7
      - name: Build
        run: make CFLAGS="${{ matrix.flags }}"
  test:
    needs: build
    if: matrix.config == 'Release'
    strategy: {matrix: m, match: [os, compiler, config]}
    steps: [run: make test]
  end:
    name: 'All "done" <b> | *x*'
    gate: true
"#;

fn project() -> Project {
    Project::new(CONFIG, JOBS)
}

#[test]
fn list_in_every_format() {
    for format in ["table", "json", "markdown", "mermaid", "include"] {
        snapshot(
            &format!("list-{format}"),
            &project().succeeds(&format!("list --format {format}")),
        );
    }
}

#[test]
fn colour_is_only_for_terminals_and_a_closed_pipe_is_no_failure() {
    let project = project();
    assert!(!project.succeeds("list").contains('\u{1b}'));
    assert!(
        output(
            project
                .command("list")
                .env("CLICOLOR_FORCE", "1")
                .env_remove("NO_COLOR")
        )
        .stdout
        .contains('\u{1b}')
    );
    for arguments in [
        "list",
        "list --format json",
        "schema",
        "completions bash",
        "explain config=Debug",
        "generate",
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = output(project.command(arguments).stdout(Stdio::from(writer)));
        assert_eq!(
            (output.code, output.stderr),
            (0, project.run(arguments).stderr),
            "{arguments}"
        );
    }
}

#[test]
fn explain_gives_the_line_behind_each_value_and_each_absence() {
    let project = project();
    let queries = [
        "target.arch=aarch64 config=debug",
        "os=windows-2022 compiler=clang",
        "os=macos-51",
    ];
    snapshot(
        "explain",
        &queries
            .map(|query| {
                format!(
                    "$ {query}\n{}",
                    project.succeeds(&format!("explain {query}"))
                )
            })
            .join("\n"),
    );
    assert_has(
        &project.refuses("explain confg=Debug"),
        "did you mean `config`?",
    );
}

#[test]
fn diff_shows_one_edit_as_one_change() {
    let project = project();
    project.commit();
    assert_eq!(project.succeeds("diff"), "No job has changed since HEAD.\n");
    project.edit(TEMPLATE, "make CFLAGS", "make -j4 CFLAGS");
    project.edit(TEMPLATE, "      - uses: actions/checkout@v7\n", "");
    project.edit(
        TEMPLATE,
        "[run: make test]",
        "[run: make test, run: make coverage]\n    timeout-minutes: 5",
    );
    project.edit(
        TEMPLATE,
        "[push, pull_request]",
        "[push, pull_request, merge_group]",
    );
    project.edit(TEMPLATE, "All \"done\"", "Finished");
    project.edit("matrix.toml", "\"macos-15\"", "\"macos-15-large\"");
    let (output, summary) = project.run_on_runner("diff");
    snapshot("diff", &output.stdout);
    snapshot("diff-markdown", &summary);
    assert_has(
        &project.refuses("diff nowhere"),
        "git cannot find the revision `nowhere`",
    );
}

#[test]
fn diff_sees_no_change_in_an_import_or_in_making_a_job_compact() {
    let native = job("runs-on: own\nsteps:\n  - run: echo ${{ matrix.n }}")
        .replace("matrix: m", "fail-fast: false, matrix: {n: [1, 2]}");
    let project = Project::of(&[(WORKFLOW, &native)]);
    project.commit();
    project.succeeds("import");
    assert_eq!(project.succeeds("diff"), "No job has changed since HEAD.\n");
    project.commit();
    project.edit(TEMPLATE, "fail-fast", "compact: true, fail-fast");
    assert_eq!(
        project.succeeds("diff HEAD"),
        "No job has changed since HEAD.\n"
    );
}
