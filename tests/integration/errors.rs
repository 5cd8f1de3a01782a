//! What users see for each kind of mistake.

use crate::project::*;

const CONFIG: &str = "[matrix.m]\naxes.os = [\"ubuntu-24.04\", \"macos-15\"]\naxes.config = [\"Debug\", \"Release\"]\n";

fn messages(name: &str, projects: impl IntoIterator<Item = Project>) {
    snapshot(
        &format!("errors-{name}"),
        &projects.into_iter().map(|project| project.refuses("generate")).collect::<String>(),
    );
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
        "[matrix.m]\naxes.os = [\"ubuntu\"",
        "[matrix.m]\nplatform = []\nconfig = [1]\nallow-retired = []",
        "[matrix.m]\naxes = { os = [], OS = [1] }",
        "[matrix.m]\naxes.os = []",
        "[matrix.m]\nplatforms = [{ os = \"macos\" }]\naxes.os = [\"ubuntu\"]",
        "[matrix.m]\naxes.os = [\"ubuntu\"]\nexclude = [{ so = \"ubuntu\" }]",
        "[matrix.m]\naxes.os = [\"ubuntu\"]\nexclude = [{ os = \"ubuntu\" }]",
        "[matrix.m]\naxes.os = [\"${{ vars.OS }}\"]\nexclude = [{ os = \"ubuntu\" }]",
        "[matrix.m]\nextends = \"n\"\n[matrix.n]\nextends = \"m\"",
        "[matrix.m]\naxes.os = [\"ubuntu\"]\nsample = { strength = 5 }",
        "[matrix.m]\naxes.os = [\"ubuntu\"]\nsample = { on = \"pull-request\" }",
        "[matrix.mm]\naxes.os = [\"ubuntu\"]",
        "workflows = \"../elsewhere\"",
        "templates = \".github/workflows/\"",
    ];
    messages("config", configs.map(with_config));
}

#[test]
fn in_rules() {
    let rules = [
        "set = { compiler = \"gcc\" }",
        "set = { config = \"x\" }",
        "when = \"matrix.confg == 'Debug'\"\nskip = true",
        "when = \"github.ref == 'main'\"\nskip = true",
        "when = \"host.os == 'ubuntu'\"\nskip = true",
        "when = \"matrix.config == 'Debug'\"\nrequire = \"host.os == 'linux'\"\nreason = \"debugging needs gdb\"",
        "when = \"satisfies(compiler.version, '~13')\"\nskip = true",
        "reason = \"nothing\"",
        "when = \"\"\nskip = true",
    ];
    messages("rules", rules.map(|rule| with_config(&format!("{CONFIG}[[matrix.m.rules]]\n{rule}"))));
}

#[test]
fn from_the_catalogue() {
    let cells = [
        "os = \"ubuntu-24.04\", compiler = \"clang-12\"",
        "os = \"ubunto-24.04\"",
        "os = \"macos-13\"",
        "os = \"ubuntu\", arch = \"arch64\"",
        "os = \"ubuntu\", arch = \"universal\"",
        "os = \"ubuntu\", compiler = \"msvc\"",
        "os = \"macos\", container = \"ubuntu:24.04\"",
        "os = \"macos\", arch = \"universal\", compiler = \"gcc\"",
        "os = \"ubuntu\", container = \"fedora:41\", compiler = \"gcc\"",
        "os = \"windows\", msystem = \"UCRT64\", compiler = \"gcc-14\"",
        "config = \"Debug\"",
    ];
    messages("catalogue", cells.map(|cell| with_config(&format!("[matrix.m]\nplatforms = [{{ {cell} }}]"))));
}

#[test]
fn in_templates() {
    let jobs = [
        "steps:\n  - run: |\n      make\n      echo ${{ matrix.confg }} ${{ target.archh }}\n  - if: target.cross == 'true'\n    run: x",
        "steps:\n  - run: echo ${{ matrix.os == \"x\" }}\n  - run: echo ${{ matrx.os }}\n  - run: echo ${{ matrix.os",
        "steps:\n  - run: echo ${{ target.archs }}\n  - if: secrets.X\n    uses: a/b@${{ github.ref }}",
        "steps:\n  - rnu: make\n  - uses: a/b@v1\n    shell: bash\n  - recipe: compilr\n  - {recipe: opencl, with: {runtim: true}}",
        "steps:\n  - {id: a, run: x}\n  - {id: A, run: x}",
        "timeout-minutes: ${{ matrix.config }}\nsteps:\n  - if: satisfies(vars.V, '>1')\n    run: x",
        "steps:\n  - if: !cancelled()\n    run: x",
        "steps:\n  - run: x\n   name: y",
        "runs-on: ubuntu-24.04\nsteps:\n  - recipe: compiler",
        "steps:\n  - uses: actions/upload-artifact@v7\n    with:\n      name: ${{ cell.id }}/x",
    ];
    messages("templates", jobs.map(with_job));
}

#[test]
fn in_the_job_graph() {
    let plain = "runs-on: own, steps: [run: x]";
    let jobs = [
        format!("u: {{needs: tt, {plain}}}"),
        format!("u: {{needs: v, {plain}}}\n  v: {{needs: u, {plain}}}"),
        format!("1u: {{{plain}}}"),
        format!("u: {{strategy: {{matrix: m, fail-fast: true}}, {plain}}}"),
        format!(
            "u: {{if: matrix.config == 'Debug' || vars.X, strategy: {{matrix: m, compact: true, max-parallel: 1}}, {plain}}}"
        ),
        format!("u: {{needs: t, strategy: {{matrix: m, match: [os]}}, name: '${{{{ needs.t.cell.id }}}}', {plain}}}"),
        format!("u: {{needs: t, strategy: {{matrix: m, match: [oss]}}, {plain}}}"),
        "u: {gate: true, if: vars.X}".to_owned(),
        "u: {runs-on: '${{ matrix.os }}', strategy: {matrix: {os: [ubuntu-20.04]}}, steps: [run: x]}".to_owned(),
        "u: {runs-on: \"${{ vars.X && 'windows-2019' || 'own' }}\", steps: [run: x]}".to_owned(),
    ];
    messages("graph", jobs.map(|other| Project::new(CONFIG, &format!("{}  {other}\n", job("steps: [run: x]")))));
}

#[test]
fn warnings_do_not_stop_generating() {
    let config = "[[rules]]\nwhen = \"matrix.oss\"\nskip = true\n\n[matrix.m]\naxes.os = [\"ubuntu-22.04\", \"macos-15\"]\n\
        exclude = [{ os = \"macos-51\" }, { os = [\"macos-15\"] }]\ninclude = [{ os = \"macos-15\" }]";
    let output = Project::new(config, &job("steps:\n  - if: ${{ matrix.os }} == 'x'\n    run: x")).run("generate");
    assert_eq!(output.code, 0);
    snapshot("warnings", &output.stderr);
}

#[test]
fn independent_mistakes_come_in_one_run_and_each_once() {
    let project = Project::new(
        &format!("{CONFIG}[matrix.broken]\naxis = 1\n"),
        &job("steps: [run: '${{ matrix.nope }}', run: '${{ matrix.nope2 }}']"),
    );
    project.write(".github/templates/other.yml", &job("steps: [run: x]").replace("matrix: m", "matrix: broken"));
    project.write(".github/templates/third.yml", "on: push\njobs: {t: {steps: [run: x]}}");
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
