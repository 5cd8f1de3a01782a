//! `upgrade`.

use crate::project::*;

/// `matrix.toml` afterwards.
fn upgraded(config: &str) -> String {
    let project = Project::new(config, &job("steps: [recipe: compiler]"));
    project.succeeds("upgrade");
    assert_eq!(project.run("check").stderr, "");
    assert_eq!(
        project.succeeds("upgrade"),
        "no template uses a retired or deprecated runner\n"
    );
    project.read("matrix.toml")
}

#[test]
fn keeps_comments_architecture_and_compiler() {
    let config = r#"
allow-retired = ["macos-13"]

[matrix.m]
platforms = [
  # The oldest that we support.
  { os = "ubuntu-22.04", compiler = "clang-12" }, # keep this
  { os = "ubuntu-22.04", arch = "arm64", compiler = "gcc-12" },
  { os = "macOS-13", compiler = "gcc-14" },
  { os = "macos-14", arch = "arm64" },
  { os = "macos-15", arch = "aarch64" },
]

[[matrix.m.rules]]
when = "matrix.os == 'macos-13'"
set = { slow = true }
"#;
    let template = job("steps:\n  - recipe: compiler\n  - if: matrix.os != 'macos-13'\n    run: x")
        + "  lint: {runs-on: windows-2019, steps: [run: x]}\n";
    let project = Project::new(config, &template);
    let report = project.succeeds("upgrade");
    snapshot(
        "upgrade",
        &format!(
            "{report}\n{}\n{}",
            project.read("matrix.toml"),
            project.read(TEMPLATE)
        ),
    );
}

#[test]
fn a_compiler_on_an_axis_gets_its_container_through_include() {
    let config = upgraded(
        "[matrix.m]\r\naxes = { os = ['ubuntu-22.04'], compiler = ['clang-12', 'gcc-12'] }\r\n",
    );
    let include = "[[matrix.m.include]]\r\nos = \"ubuntu-24.04\"\r\ncompiler = \"clang-12\"\r\ncontainer = \"ubuntu:22.04\"\r\n";
    assert_eq!(
        config,
        format!(
            "[matrix.m]\r\naxes = {{ os = ['ubuntu-24.04'], compiler = ['clang-12', 'gcc-12'] }}\r\n\r\n{include}"
        )
    );
    assert_has(
        &upgraded("matrix.m.platforms = [{ os = 'ubuntu-22.04', compiler = 'clang-12' }]"),
        "'clang-12', container = \"ubuntu:22.04\" }",
    );
}

#[test]
fn creates_no_duplicate_and_loses_no_cell() {
    assert_eq!(
        upgraded("matrix.m.axes.os = ['ubuntu-20.04', 'ubuntu-22.04', 'ubuntu-24.04']"),
        "matrix.m.axes.os = ['ubuntu-24.04']"
    );
    let config = "[matrix.m]\naxes = { os = ['ubuntu-24.04', 'ubuntu-22.04'], compiler = ['clang-12', 'gcc-12', 'gcc-14'] }\n\
        exclude = [\n  { os = 'ubuntu-24.04', compiler = 'clang-12' },\n  { os = 'ubuntu-22.04', compiler = 'gcc-14' },\n]\n";
    let names = Project::new(&upgraded(config), &job("steps: [run: x]")).check_names();
    assert_eq!(
        names,
        [
            "t (ubuntu-24.04, gcc-12)",
            "t (ubuntu-24.04, gcc-14)",
            "t (ubuntu-24.04, clang-12, ubuntu:22.04)"
        ]
    );
}

#[test]
fn rewrites_inline_matrices_and_leaves_plain_values_alone() {
    let inline = "  u:\n    runs-on: ${{ matrix.os }}\n    strategy:\n      matrix:\n        os:\n          - macos-13\n          - macos-14\n          - macos-15\n    steps: [run: x]\n";
    let project = Project::new(
        "matrix.m.axes.os = ['macos-13']",
        &(job("runs-on: own\nsteps: [run: x]") + inline),
    );
    project.succeeds("upgrade");
    assert_eq!(
        project.check_names(),
        ["t (macos-13)", "u (macos-15-intel)", "u (macos-15)"]
    );
}

#[test]
fn leaves_alone_what_would_lose_its_compiler() {
    let config = "matrix.m.platforms = [{ os = 'ubuntu-22.04', compiler = 'clang-12' }]";
    let project = Project::new(config, &job("runs-on: ${{ matrix.os }}\nsteps: [run: x]"));
    assert_has(
        &project.succeeds("upgrade"),
        "left ubuntu-22.04 alone: `ubuntu-24.04` cannot install `clang-12`",
    );
    assert_eq!(project.read("matrix.toml"), config);
}

#[test]
fn leaves_alone_what_would_make_a_job_do_something_else() {
    let both = "matrix.m.axes.os = ['ubuntu-22.04', 'ubuntu-24.04']";
    let one = "matrix.m.axes.os = ['ubuntu-22.04']";
    let excluding = "[matrix.m]\naxes = { os = ['ubuntu-22.04', 'ubuntu-24.04'], n = [1, 2] }\nexclude = [{ os = 'ubuntu-24.04', n = 2 }]";
    let cases = [
        (
            both,
            "if: matrix.os != 'ubuntu-22.04'\n    run: new",
            "would do something else",
        ),
        (
            one,
            "if: startsWith(matrix.os, 'ubuntu-22')\n    run: old",
            "would do something else at .github/templates/ci.yml:8",
        ),
        (
            one,
            "run: test ${{ matrix.os }} = ubuntu-22.04",
            "ci.yml:8 has the label beside a cell's value",
        ),
        (excluding, "run: make", "with other values or excludes"),
    ];
    for (config, step, expected) in cases {
        let project = Project::new(
            config,
            &job(&format!(
                "runs-on: ${{{{ matrix.os }}}}\nsteps:\n  - run: make\n  - {step}"
            )),
        );
        assert_has(&project.succeeds("upgrade"), expected);
        assert_eq!(project.read("matrix.toml"), config);
    }
}

#[test]
fn renames_inside_expressions_and_reports_other_mentions() {
    let steps =
        "steps:\n  - if: contains(fromJSON('[\"macos-13\"]'), matrix.os)\n    run: vm 'macos-13'";
    let project = Project::new("matrix.m.axes.os = ['macos-13']", &job(steps));
    project.write(
        ".github/workflows/own.yml",
        "on: push\njobs: {a: {runs-on: macos-14, steps: [run: x]}}",
    );
    let report = project.succeeds("upgrade");
    assert_has(&report, "ci.yml:7 still names the old runner");
    assert_has(
        &report,
        "own.yml is not generated: change macos-14 to macos-15",
    );
    assert_eq!(
        project.jobs()["t-macos-15-intel"]["steps"][0]["run"],
        "vm 'macos-13'"
    );
}

#[test]
fn compares_whole_jobs_whatever_else_they_read() {
    let config = "matrix.m.axes.os = ['ubuntu-22.04']";
    let is_old = "startsWith(matrix.os, 'ubuntu-22')";
    let template = |keys: &str| {
        let steps = "  - recipe: compiler\n  - run: x ${{ compiler.version }} ${{ cell.id }} ${{ cell.hash }} ${{ needs.a.cell.id }} ${{ needs.a.result }}";
        let producer =
            "  a: {strategy: {matrix: m}, steps: [run: x]}\n  z: {runs-on: own, steps: [run: x]}\n";
        job(&format!(
            "needs: a\n{}",
            keys.replace("STEPS", &format!("steps:\n{steps}"))
        )) + producer
    };
    let changing = [
        format!("STEPS\n  - if: {is_old}\n    run: publish"),
        format!("STEPS\n  - if: ${{{{ !{is_old} }}}}\n    recipe: compiler"),
        "STEPS\n  - if: host.version == '22.04'\n    run: publish".to_owned(),
        format!("STEPS\n  - run: make ${{{{ {is_old} && 'publish' || 'test' }}}}"),
        format!("continue-on-error: ${{{{ {is_old} }}}}\nSTEPS"),
        format!("environment: ${{{{ {is_old} && 'live' || '' }}}}\nSTEPS"),
        format!("if: {is_old}\nSTEPS"),
        format!("if: ${{{{ !{is_old} }}}}\nSTEPS"),
    ];
    for keys in changing {
        let project = Project::new(config, &template(&keys));
        assert_has(&project.succeeds("upgrade"), "left ubuntu-22.04 alone");
        assert_eq!(project.read("matrix.toml"), config);
    }
    assert_has(
        &Project::new(config, &template("STEPS")).succeeds("upgrade"),
        "ubuntu-22.04 -> ubuntu-24.04",
    );
}
