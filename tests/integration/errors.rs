//! What users see for each kind of mistake.

use crate::project::*;

const CONFIG: &str = "[matrix.m]\naxes.os = [\"ubuntu-24.04\", \"macos-15\"]\naxes.config = [\"Debug\", \"Release\"]\n";

/// Each case has a name, and the text from which `project` makes its sources.
fn messages<T>(
    group: &str,
    cases: impl IntoIterator<Item = (&'static str, T)>,
    project: impl Fn(T) -> Project,
) {
    for (name, text) in cases {
        snapshot(
            &format!("error-{group}-{name}"),
            &project(text).refuses("generate"),
        );
    }
}

fn with_config(config: &str) -> Project {
    Project::new(config, &job("steps: [recipe: compiler]"))
}

fn with_job(keys: &str) -> Project {
    Project::new(CONFIG, &job(keys))
}

#[test]
fn in_the_configuration() {
    let configs = [
        ("unclosed-list", "[matrix.m]\naxes.os = [\"ubuntu\""),
        (
            "unknown-keys",
            "[matrix.m]\nplatform = []\nconfig = [1]\nallow-retired = []",
        ),
        (
            "keys-differ-in-case",
            "[matrix.m]\naxes = { os = [], OS = [1] }",
        ),
        ("empty-axis", "[matrix.m]\naxes.os = []"),
        (
            "axis-and-platform-key",
            "[matrix.m]\nplatforms = [{ os = \"macos\" }]\naxes.os = [\"ubuntu\"]",
        ),
        (
            "exclude-unknown-key",
            "[matrix.m]\naxes.os = [\"ubuntu\"]\nexclude = [{ so = \"ubuntu\" }]",
        ),
        (
            "everything-excluded",
            "[matrix.m]\naxes.os = [\"ubuntu\"]\nexclude = [{ os = \"ubuntu\" }]",
        ),
        (
            "exclude-run-time-value",
            "[matrix.m]\naxes.os = [\"${{ vars.OS }}\"]\nexclude = [{ os = \"ubuntu\" }]",
        ),
        (
            "extends-circle",
            "[matrix.m]\nextends = \"n\"\n[matrix.n]\nextends = \"m\"",
        ),
        (
            "strength",
            "[matrix.m]\naxes.os = [\"ubuntu\"]\nsample = { strength = 5 }",
        ),
        (
            "event",
            "[matrix.m]\naxes.os = [\"ubuntu\"]\nsample = { on = \"pull-request\" }",
        ),
        ("unknown-matrix", "[matrix.mm]\naxes.os = [\"ubuntu\"]"),
        ("workflows-outside", "workflows = \"../elsewhere\""),
        ("same-folders", "templates = \".github/workflows/\""),
    ];
    messages("config", configs, with_config);
}

#[test]
fn in_rules() {
    let rules = [
        ("writes-catalogue-key", "set = { compiler = \"gcc\" }"),
        ("writes-identity", "set = { config = \"x\" }"),
        (
            "unknown-key",
            "when = \"matrix.confg == 'Debug'\"\nskip = true",
        ),
        (
            "run-time-value",
            "when = \"github.ref == 'main'\"\nskip = true",
        ),
        (
            "impossible-fact",
            "when = \"host.os == 'ubuntu'\"\nskip = true",
        ),
        (
            "unmet-requirement",
            "when = \"matrix.config == 'Debug'\"\nrequire = \"host.os == 'linux'\"\nreason = \"debugging needs gdb\"",
        ),
        (
            "bad-range",
            "when = \"satisfies(compiler.version, '~13')\"\nskip = true",
        ),
        ("does-nothing", "reason = \"nothing\""),
        ("empty-condition", "when = \"\"\nskip = true"),
    ];
    messages("rules", rules, |rule| {
        with_config(&format!("{CONFIG}[[matrix.m.rules]]\n{rule}"))
    });
}

#[test]
fn from_the_catalogue() {
    let cells = [
        (
            "compiler-not-on-image",
            "os = \"ubuntu-24.04\", compiler = \"clang-12\"",
        ),
        ("unknown-runner", "os = \"ubunto-24.04\""),
        ("retired-runner", "os = \"macos-13\""),
        ("unknown-arch", "os = \"ubuntu\", arch = \"arch64\""),
        (
            "universal-off-macos",
            "os = \"ubuntu\", arch = \"universal\"",
        ),
        ("msvc-off-windows", "os = \"ubuntu\", compiler = \"msvc\""),
        (
            "container-off-linux",
            "os = \"macos\", container = \"ubuntu:24.04\"",
        ),
        (
            "homebrew-universal",
            "os = \"macos\", arch = \"universal\", compiler = \"gcc\"",
        ),
        (
            "compiler-not-in-container",
            "os = \"ubuntu\", container = \"fedora:41\", compiler = \"gcc-9\"",
        ),
        (
            "msys2-version",
            "os = \"windows\", msystem = \"UCRT64\", compiler = \"gcc-14\"",
        ),
        ("no-runner", "config = \"Debug\""),
    ];
    messages("catalogue", cells, |cell| {
        with_config(&format!("[matrix.m]\nplatforms = [{{ {cell} }}]"))
    });
}

#[test]
fn in_templates() {
    let jobs = [
        (
            "unknown-reads",
            "steps:\n  - run: |\n      make\n      echo ${{ matrix.confg }} ${{ target.archh }}\n  - if: target.cross == 'true'\n    run: x",
        ),
        (
            "bad-expressions",
            "steps:\n  - run: echo ${{ matrix.os == \"x\" }}\n  - run: echo ${{ matrx.os }}\n  - run: echo ${{ matrix.os",
        ),
        (
            "refused-by-github",
            "steps:\n  - run: echo ${{ target.archs }}\n  - if: secrets.X\n    uses: a/b@${{ github.ref }}",
        ),
        (
            "bad-steps",
            "steps:\n  - rnu: make\n  - uses: a/b@v1\n    shell: bash\n  - recipe: compilr\n  - {recipe: opencl, with: {runtim: true}}",
        ),
        (
            "duplicate-step-id",
            "steps:\n  - {id: a, run: x}\n  - {id: A, run: x}",
        ),
        (
            "wrong-types",
            "timeout-minutes: ${{ matrix.config }}\nsteps:\n  - if: satisfies(vars.V, '>1')\n    run: x",
        ),
        (
            "unquoted-condition",
            "steps:\n  - if: !cancelled()\n    run: x",
        ),
        ("bad-indentation", "steps:\n  - run: x\n   name: y"),
        (
            "other-runner",
            "runs-on: ubuntu-24.04\nsteps:\n  - recipe: compiler",
        ),
        (
            "artifact-name",
            "steps:\n  - uses: actions/upload-artifact@v7\n    with:\n      name: ${{ cell.id }}/x",
        ),
    ];
    messages("templates", jobs, with_job);
}

#[test]
fn in_the_job_graph() {
    let plain = "runs-on: own, steps: [run: x]";
    let jobs = [
        ("unknown-need", format!("u: {{needs: tt, {plain}}}")),
        ("needs-circle", format!("u: {{needs: v, {plain}}}\n  v: {{needs: u, {plain}}}")),
        ("bad-job-id", format!("1u: {{{plain}}}")),
        ("fail-fast-when-split", format!("u: {{strategy: {{matrix: m, fail-fast: true}}, {plain}}}")),
        ("max-parallel-in-groups", format!(
            "u: {{if: matrix.config == 'Debug' || vars.X, strategy: {{matrix: m, compact: true, max-parallel: 1}}, {plain}}}"
        )),
        ("several-partners", format!("u: {{needs: t, strategy: {{matrix: m, match: [os]}}, name: '${{{{ needs.t.cell.id }}}}', {plain}}}")),
        ("unknown-match-key", format!("u: {{needs: t, strategy: {{matrix: m, match: [oss]}}, {plain}}}")),
        ("gate-with-if", "u: {gate: true, if: vars.X}".to_owned()),
        ("retired-inline", "u: {runs-on: '${{ matrix.os }}', strategy: {matrix: {os: [ubuntu-20.04]}}, steps: [run: x]}".to_owned()),
        ("retired-in-expression", "u: {runs-on: \"${{ vars.X && 'windows-2019' || 'own' }}\", steps: [run: x]}".to_owned()),
    ];
    messages("graph", jobs, |other| {
        Project::new(CONFIG, &format!("{}  {other}\n", job("steps: [run: x]")))
    });
}

#[test]
fn warnings_do_not_stop_generating() {
    let config = "[[rules]]\nwhen = \"matrix.oss\"\nskip = true\n\n[matrix.m]\naxes.os = [\"ubuntu-22.04\", \"macos-15\"]\n\
        exclude = [{ os = \"macos-51\" }, { os = [\"macos-15\"] }]\ninclude = [{ os = \"macos-15\" }]";
    let output = Project::new(
        config,
        &job("steps:\n  - if: ${{ matrix.os }} == 'x'\n    run: x"),
    )
    .run("generate");
    assert_eq!(output.code, 0);
    snapshot("warnings", &output.stderr);
}

#[test]
fn independent_mistakes_come_in_one_run_and_each_once() {
    let project = Project::new(
        &format!("{CONFIG}[matrix.broken]\naxis = 1\n"),
        &job("steps: [run: '${{ matrix.nope }}', run: '${{ matrix.nope2 }}']"),
    );
    project.write(
        ".github/templates/other.yml",
        &job("steps: [run: x]").replace("matrix: m", "matrix: broken"),
    );
    project.write(
        ".github/templates/third.yml",
        "on: push\njobs: {t: {steps: [run: x]}}",
    );
    assert_eq!(project.refuses("generate").matches("error: ").count(), 4);
}

#[test]
fn a_misspelling_has_no_echo() {
    let upload = "steps: [{uses: actions/upload-artifact@v7, with: {name: '${{ matrix.oss }}'}}]";
    let rule = format!("{CONFIG}[[matrix.m.rules]]\nwhen = 'matrix.oss'\nset.x = 1");
    let matching = "  u: {needs: t, strategy: {matrix: m, match: needs.t.matrix.oss == matrix.os}, steps: [run: x]}";
    for project in [
        with_job("runs-on: ${{ matrix.oss }}\nsteps: [run: x]"),
        with_job(upload),
        Project::new(&rule, &job("steps: [run: '${{ matrix.x }}']")),
        Project::new(CONFIG, &(job("steps: [run: x]") + matching)),
    ] {
        assert_eq!(project.refuses("generate").matches("error: ").count(), 1);
    }
}
