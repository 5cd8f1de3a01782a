//! `explain CHECK`, and what `run` does short of running. `.ci/live/test_run.py` runs it.

use crate::project::*;

const CONFIG: &str =
    "matrix.m.axes = { os = ['ubuntu-24.04', 'windows-2025'], suite = ['unit', 'a=b'] }";

fn project(is_compact: bool) -> Project {
    let template = job(
        "container: ${{ host.os == 'linux' && 'debian:12' || '' }}\nenv: {B: job}\nsteps:\n- name: Test\n  env: {C: step}\n  run: |\n    make ${{ matrix.suite }}-tests\n    echo done",
    );
    Project::new(
        CONFIG,
        &format!(
            "name: CI\nenv: {{A: top, B: top}}\n{}",
            template.replace("matrix: m", &format!("matrix: m, compact: {is_compact}"))
        ),
    )
}

#[test]
fn explain_takes_a_check_as_github_shows_it_or_a_job_id() {
    for is_compact in [false, true] {
        let project = project(is_compact);
        let expected = project.succeeds("explain \"t (ubuntu-24.04, a=b)\"");
        for name in [
            "\"CI / t (ubuntu-24.04, a=b) (push)\"",
            "\"ci.yml / T (Ubuntu-24.04, a=b)\"",
            "t-ubuntu-24-04-a-b",
            "t (ubuntu-24.04, a=b)",
        ] {
            assert_eq!(project.succeeds(&format!("explain {name}")), expected);
        }
        if !is_compact {
            snapshot("explain-check", &expected);
        }
        assert_has(&expected, "$ make a=b-tests\n");
        assert_has(&project.succeeds("explain t"), "That is 4 checks");
        assert_has(
            &project.refuses("explain t-ubuntu-24-04-unti"),
            if is_compact {
                "the checks are"
            } else {
                "did you mean `t-ubuntu-24-04-unit`?"
            },
        );
    }
}

#[test]
fn explain_reads_plain_workflows_and_names_that_the_runner_completes() {
    let workflow = "on: push\njobs:\n  a:\n    name: CC=${{ matrix.cc }} for ${{ github.ref_name }}\n    runs-on: own\n    strategy: {matrix: {cc: [x, y]}}\n    steps: [run: 'make ${{ matrix.cc }}']";
    assert_has(
        &Project::of(&[(WORKFLOW, workflow)]).succeeds("explain \"CC=y for main\""),
        "$ make y",
    );
}

#[cfg(target_os = "linux")]
#[test]
fn run_says_why_it_cannot_and_prints_the_commands() {
    use std::os::unix::fs::PermissionsExt;

    let project = project(false);
    project.write("tools/act", "#!/bin/sh\n");
    std::fs::set_permissions(
        project.path("tools/act"),
        std::fs::Permissions::from_mode(0o755),
    )
    .unwrap();
    let cases = [
        ("t-windows-2025-unit", "tools", "it is for Windows"),
        ("t-ubuntu-24-04-unit", "nothing", "`act` is not installed"),
        (
            "t-ubuntu-24-04-unit",
            "tools",
            "there is no container engine",
        ),
    ];
    for (check, path, reason) in cases {
        let output = output(
            project
                .command(&format!("run {check}"))
                .env("PATH", project.path(path))
                .env_remove("DOCKER_HOST"),
        );
        assert_eq!(output.code, 2);
        assert_has(&output.stderr, reason);
        assert_has(&output.stdout, "$ make unit-tests");
    }
    assert_has(&project.refuses("run t"), "`t` is 4 checks");

    // With an engine, act gets an image for the label, and neither a token nor the engine's socket.
    project.write("tools/act", "#!/bin/sh\necho \"$@\"\n");
    let output = output(
        project
            .command("run t-ubuntu-24-04-unit -- --verbose")
            .env("PATH", project.path("tools"))
            .env("DOCKER_HOST", "unused"),
    );
    for argument in [
        "push ",
        "--platform=ubuntu-24.04=catthehacker/ubuntu:act-24.04 ",
        "--container-daemon-socket=- ",
        "--secret=GITHUB_TOKEN= ",
        " --verbose\n",
    ] {
        assert_has(&output.stdout, argument);
    }
}
