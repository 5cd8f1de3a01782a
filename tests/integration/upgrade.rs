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

/// The name, runner and container of each job.
fn places(project: &Project) -> Vec<String> {
    let place = |job: &serde_json::Value| {
        ["name", "runs-on", "container"]
            .map(|key| job[key].as_str().unwrap_or_default())
            .join(" ")
            .trim()
            .to_owned()
    };
    project
        .jobs()
        .as_object()
        .unwrap()
        .values()
        .map(place)
        .collect()
}

#[test]
fn a_cell_whose_script_installs_an_old_compiler_goes_into_a_container_with_bash_and_git() {
    let steps = "steps:\n  - uses: actions/checkout@v7\n  - run: sudo apt-get install -y ${{ matrix.package }}\n  - run: make";
    for (axis, runs_on, shown) in [
        (
            "os = ['ubuntu-22.04'], ",
            "${{ matrix.os }}",
            "ubuntu-24.04, ",
        ),
        ("", "ubuntu-22.04", ""),
    ] {
        let project = Project::new(
            &format!("matrix.m.axes = {{ {axis}package = ['clang-11', 'g++-11'] }}"),
            &job(&format!("runs-on: {runs_on}\n{steps}")),
        );
        assert_has(
            &project.succeeds("upgrade"),
            "cannot install clang-11, so in the container ubuntu:22.04",
        );
        assert_eq!(
            places(&project),
            [
                format!("t ({shown}clang-11) ubuntu-24.04 ubuntu:22.04"),
                format!("t ({shown}g++-11) ubuntu-24.04")
            ]
        );
        let jobs = project.jobs();
        let boxed = jobs.as_object().unwrap().values().next().unwrap();
        assert_eq!(boxed["defaults"]["run"]["shell"], "bash -e {0}");
        assert_has(boxed["steps"][0]["run"].as_str().unwrap(), " git ");
        assert_eq!(project.succeeds("lint"), "0 findings in 1 workflow\n");
    }
}

#[test]
fn a_cell_that_cannot_move_holds_back_no_other() {
    let xcode = "env: {DEVELOPER_DIR: '/Applications/Xcode_${{ matrix.xcode }}.app'}\nsteps: [run: 'make ${{ matrix.config }} ${{ matrix.flag }}']";
    let values = "axes.xcode = ['15.4', '16.2']\naxes.config = ['a', 'b']\ninclude = [{ xcode = '15.4', config = 'a', flag = 'old' }]";
    let on_axis = Project::new(
        &format!("allow-retired = ['macos-14']\n[matrix.m]\naxes.os = ['macos-14']\n{values}"),
        &job(&format!("runs-on: ${{{{ matrix.os }}}}\n{xcode}")),
    );
    let in_job = Project::new(
        &format!("allow-retired = ['macos-14']\n[matrix.m]\n{values}"),
        &job(&format!("runs-on: macos-14\n{xcode}")),
    );
    for project in [on_axis, in_job] {
        assert_has(
            &project.succeeds("upgrade"),
            "`macos-15` has no Xcode 15.4. Left on macos-14",
        );
        let places = places(&project);
        assert_eq!(places.len(), 4);
        assert!(
            places
                .iter()
                .all(|place| place.ends_with(if place.contains("15.4") {
                    "macos-14"
                } else {
                    "macos-15"
                })),
            "{places:?}"
        );
        assert_eq!(project.generated().matches("make a old").count(), 1);
        let files = project.files();
        assert_has(&project.succeeds("upgrade"), "left macos-14 alone");
        assert_eq!(project.files(), files);
    }
}

#[test]
fn a_job_stays_if_it_would_lose_a_tool_or_draw_a_finding() {
    let cases = [
        (
            "windows-2019",
            "cmake -G 'Visual Studio 16 2019' .",
            "has no Visual Studio 2019",
        ),
        (
            "ubuntu-22.04",
            "if true; then make CXX=g++-11; fi",
            "does not come with gcc-11",
        ),
        (
            "ubuntu-22.04",
            "sudo apt-get install clang-12 && ./build",
            "cannot install clang-12",
        ),
        ("ubuntu-22.04", "add-source jammy", "the job names `jammy`"),
        (
            "ubuntu-20.04",
            "get repos/ubuntu2004/x",
            "the job names `ubuntu2004`",
        ),
        (
            "windows-2019",
            "b2 toolset=msvc-14.0",
            "has no toolset msvc-14.0",
        ),
        (
            "macos-14",
            "xcodebuild -destination name=iPhone,OS=17.2",
            "simulator",
        ),
        (
            "ubuntu-20.04",
            "sudo apt-get install -y g++-5",
            "has no package of gcc-5",
        ),
    ];
    for (label, script, reason) in cases {
        let template = format!(
            "on: push\njobs:\n  old:\n    runs-on: {label}\n    steps:\n      - run: {script}\n  other:\n    runs-on: {label}\n    steps:\n      - run: make # not g++-7\n"
        );
        let project = Project::new(&format!("allow-retired = ['{label}']"), &template);
        assert_has(&project.succeeds("upgrade"), reason);
        assert_eq!(project.jobs()["old"]["runs-on"], label);
        assert_ne!(project.jobs()["other"]["runs-on"], label);
    }
}

#[test]
fn says_what_the_image_changes_and_which_coverage_is_lost() {
    let report = Project::new(
        "matrix.m.axes.os = ['ubuntu-22.04', 'ubuntu-24.04']",
        &job("steps: [run: make]"),
    )
    .succeeds("upgrade");
    assert_has(
        &report,
        "the image changes: glibc 2.35 -> 2.39, gcc 11.4 -> 13.3, clang 14.0 -> 18.1\n",
    );
    assert_has(
        &report,
        "so ubuntu-22.04 (glibc 2.35, gcc 11.4, clang 14.0) is no longer tested by: t (ubuntu-22.04)\n",
    );
}

#[test]
fn a_label_that_is_put_together_stays_and_is_reported_as_staying() {
    let project = Project::new(
        "allow-retired = ['ubuntu-20.04']\nmatrix.m.axes.v = ['20.04', '22.04']",
        &job("runs-on: ubuntu-${{ matrix.v }}\nsteps: [run: make]"),
    );
    let report = project.succeeds("upgrade");
    assert_has(&report, "left ubuntu-20.04 alone: its label is computed");
    assert_has(&report, "left ubuntu-22.04 alone: its label is computed");
}

#[test]
fn a_download_keeps_its_artifact_and_a_stale_name_is_pointed_out() {
    let upload =
        job("steps: [{uses: actions/upload-artifact@v7, with: {name: 'app-${{ matrix.os }}'}}]");
    for (wanted, expected) in [
        (
            "name: app-ubuntu-22.04",
            "a job downloads `app-ubuntu-22.04`",
        ),
        ("pattern: app-*", "old release in their names: Ubuntu 22.04"),
    ] {
        let download = format!(
            "  u:\n    name: Ubuntu 22.04\n    needs: t\n    runs-on: ubuntu-22.04\n    steps:\n      - uses: actions/download-artifact@v8\n        with:\n          {wanted}\n"
        );
        assert_has(
            &Project::new(
                "matrix.m.axes.os = ['ubuntu-22.04']",
                &(upload.clone() + &download),
            )
            .succeeds("upgrade"),
            expected,
        );
    }
}

const CANNOT_START: &str =
    "runs-on: ${{ matrix.os }}\ncontainer: ubuntu:18.04\nsteps:\n  - uses: actions/checkout@v7";

#[test]
fn a_project_from_before_the_rules_keeps_the_jobs_that_they_refuse() {
    for requirement in ["", "requires = '0.1'\n"] {
        let config = format!("{requirement}[matrix.m.axes]\nos = ['ubuntu-24.04']\n");
        let project = Project::new(&config, &job(CANNOT_START));
        if requirement.is_empty() {
            assert_has(
                &project.refuses("generate"),
                "put `# matrixgen: allow node-cannot-start` above the job",
            );
        }
        assert_has(
            &project.succeeds("upgrade"),
            "ci.yml, job t: `actions/checkout` cannot start in `ubuntu:18.04` [node-cannot-start]; a comment now allows it",
        );
        assert_has(
            &project.read(TEMPLATE),
            "      # matrixgen: allow node-cannot-start\n      - uses",
        );
        assert_eq!(project.run("check").stderr, "");
        assert_eq!(project.check_names(), ["t (ubuntu-24.04)"]);
    }
}

#[test]
fn an_error_in_a_project_of_this_version_stops_it_before_any_edit() {
    let config = format!(
        "requires = '{}'\n[matrix.m.axes]\nos = ['ubuntu-22.04']\n",
        env!("CARGO_PKG_VERSION")
    );
    assert_has(
        &Project::new(&config, &job(CANNOT_START)).refuses("upgrade"),
        "error[node-cannot-start]",
    );
}

#[test]
fn a_label_stays_allowed_while_a_workflow_without_a_template_uses_it() {
    let config = "allow-retired = ['macos-14']\n[matrix.m.axes]\nos = ['macos-14']\n";
    let project = Project::new(config, &job("steps: [run: make]"));
    project.write(
        ".github/workflows/own.yml",
        "on: push\njobs: {a: {runs-on: macos-14, steps: [run: x]}}",
    );
    assert_has(&project.succeeds("upgrade"), "own.yml is not generated");
    assert_eq!(
        project.read("matrix.toml"),
        config.replace("os = ['macos-14']", "os = ['macos-15']")
    );
    project.succeeds("lint");
}

#[test]
fn an_allow_comment_changes_no_text_and_no_recipe() {
    let template = job(
        "runs-on: ubuntu-24.04\nsteps: [{run: \"echo one\n  two\"}, {run: g++-12 -std=c++26 a.cpp}, recipe: old]",
    );
    let project = Project::new("matrix.m.axes.n = [1]\n", &template);
    let (path, recipe) = (
        ".github/templates/recipes/old.yml",
        "runs: {steps: [run: apt install g++-7]}",
    );
    project.write(path, recipe);
    assert_eq!(
        project
            .succeeds("upgrade")
            .matches("a comment now allows it")
            .count(),
        2
    );
    assert_eq!(project.jobs()["t-1"]["steps"][0]["run"], "echo one two");
    assert_eq!(project.read(path), recipe);
}
