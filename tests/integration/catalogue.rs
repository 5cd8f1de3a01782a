//! Runners, targets and compilers.

use std::collections::BTreeMap;

use crate::project::*;

fn generate(config: &str, template: &str) -> Result<String, String> {
    let sources = BTreeMap::from([
        ("matrix.toml".to_owned(), config.to_owned()),
        (TEMPLATE.to_owned(), template.to_owned()),
    ]);
    matrixgen::generate(&sources)
        .map(|workflows| workflows[WORKFLOW].clone())
        .map_err(|error| error.to_string())
}

fn first_columns(table: &str) -> impl Iterator<Item = Vec<&str>> {
    table
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .skip(1)
        .map(|line| line.split('|').map(str::trim).collect())
}

#[test]
fn facts() {
    let cells = [
        "os = 'ubuntu'",
        "os = 'ubuntu', compiler = 'clang-12'",
        "os = 'Ubuntu-24.04', arch = 'aarch64', compiler = 'G++-14'",
        "os = 'ubuntu-24.04', arch = 'arm64', host = 'ubuntu-24.04', compiler = 'gcc-13'",
        "os = 'ubuntu-24.04', arch = 'riscv64', compiler = 'clang'",
        "os = 'ubuntu-24.04', arch = 'x86'",
        "os = 'ubuntu-latest', container = 'ubuntu:20.04', compiler = 'clang'",
        "os = 'ubuntu-latest', container = 'alpine:3', compiler = 'gcc-14', install = false",
        "os = 'macos-15', arch = 'x86', compiler = 'gcc'",
        "os = 'macos-15', compiler = 'clang'",
        "os = 'macos-15', arch = 'x86_64', host = 'macos-15'",
        "os = 'macos-15-intel', arch = 'arm64', host = 'x64'",
        "os = 'macos', sdk = 'ios-simulator'",
        "os = 'windows'",
        "os = 'windows', arch = 'arm64', compiler = 'clang-cl'",
        "os = 'windows-2025', arch = 'x86', compiler = 'msvc-2022'",
        "os = 'windows-2022', arch = 'arm64'",
        "os = 'windows-2022', compiler = 'gcc'",
    ];
    let facts = [
        "host.label host.cores",
        "target.os target.arch target.processor target.llvm target.triple target.cross target.runnable target.launcher",
        "compiler.family compiler.version compiler.cxx compiler.flags compiler.packages compiler.vcvars",
    ];
    let line = |names: &&str| {
        names
            .split(' ')
            .map(|name| format!("${{{{ {name} }}}}"))
            .collect::<Vec<_>>()
            .join(" | ")
    };
    let template = job(&format!(
        "steps:\n  - run: |\n      {}\n",
        facts.iter().map(line).collect::<Vec<_>>().join("\n      ")
    ));
    let describe = |cell: &&str| {
        let text = generate(&format!("matrix.m.platforms = [{{ {cell} }}]"), &template).unwrap();
        format!(
            "{cell}\n{}",
            text.split_once("run: |\n")
                .unwrap()
                .1
                .replace("          ", "  ")
        )
    };
    snapshot("facts", &cells.iter().map(describe).collect::<String>());
}

#[test]
fn every_runner_architecture_and_compiler_gives_a_job_or_a_clear_refusal() {
    let runners: Vec<Vec<&str>> =
        first_columns(include_str!("../../src/catalogue/data/runners.txt")).collect();
    let offers: Vec<Vec<&str>> =
        first_columns(include_str!("../../src/catalogue/data/compilers.txt")).collect();
    let names = |row: &Vec<&str>| {
        row[5]
            .split(',')
            .map(|version| format!("{}-{version}", row[2]).replace("-?", ""))
            .collect::<Vec<_>>()
    };
    let archs: Vec<&str> =
        first_columns(include_str!("../../src/catalogue/data/architectures.txt"))
            .map(|row| row[0])
            .chain(["universal"])
            .collect();
    let template = job("steps: [recipe: compiler, recipe: opencl]")
        .replace("{matrix", "{compact: true, matrix");
    let mut job_count = 0;
    for runner in &runners {
        let offered: Vec<String> = offers
            .iter()
            .filter(|row| {
                row[0].split(',').any(|image| image == runner[4])
                    && row[1].is_empty()
                    && row[4].is_empty()
            })
            .flat_map(names)
            .collect();
        let compilers: Vec<&str> = offered
            .iter()
            .map(String::as_str)
            .chain([
                "gcc",
                "clang",
                "apple-clang",
                "msvc",
                "clang-cl",
                "clang-12",
            ])
            .collect();
        let matrix = |archs: &[&str], compilers: &[&str]| {
            let allowed: Vec<&str> = runners.iter().map(|row| row[0]).collect();
            format!(
                "allow-retired = {allowed:?}\n[matrix.m]\naxes = {{ os = {:?}, arch = {archs:?}, compiler = {compilers:?} }}\n",
                runner[0]
            )
        };
        let native = generate(
            &matrix(&[runner[3]], &compilers[..offered.len()]),
            &template,
        );
        assert!(native.is_ok(), "{native:?}");

        // Whatever is not skipped as unavailable must make a job; and without `skip`, each refusal must be placed.
        let text = generate(
            &(matrix(&archs, &compilers) + "unavailable = 'skip'"),
            &template,
        )
        .unwrap();
        let workflow: serde_json::Value = serde_yaml::from_str(&text).unwrap();
        for group in workflow["jobs"].as_object().unwrap().values() {
            job_count += group["strategy"]["matrix"]["include"]
                .as_array()
                .unwrap()
                .len();
        }
        for refusal in generate(&matrix(&archs, &compilers), &template)
            .unwrap_err()
            .split("\n\n")
        {
            assert!(
                refusal.contains("--> matrix.toml:3")
                    && refusal.contains("in cell (")
                    && refusal.contains("= help:"),
                "{refusal}"
            );
        }
    }
    assert!(job_count > 1500, "{job_count}");
}

#[test]
fn own_runners_add_to_and_correct_the_catalogue() {
    let config = "[runners.big]\nruns-on = { group = 'large', labels = ['x'] }\nos = 'linux'\narch = 'aarch64'\ncompilers = ['clang-19', 'gcc']\nprice = 0.10\ngpu = 'a100'\n\
        [runners.macos-13]\nruns-on = ['self-hosted', 'mac']\n[matrix.m.axes]\nos = ['big', 'macos-13']";
    let project = Project::new(
        config,
        &job("steps: [run: 'echo ${{ host.gpu }} ${{ compiler.cc }} ${{ host.retired }}']"),
    );
    let jobs = project.jobs();
    assert_eq!(
        jobs["t-big"]["runs-on"],
        serde_json::json!({"group": "large", "labels": ["x"]})
    );
    assert_eq!(jobs["t-big"]["steps"][0]["run"], "echo a100 clang-19 false");
    assert_eq!(jobs["t-macos-13"]["steps"][0]["run"], "echo  clang false");
    assert_eq!(project.listed()[0]["price"], 0.1);
}

#[test]
fn catalogue_keys_are_plain_values_until_a_fact_is_read() {
    let config =
        "matrix.m.platforms = [{ os = 'haiku', arch = 'm68k', compiler = 'tcc', container = 'x' }]";
    let jobs = Project::new(
        config,
        &job("runs-on: ubuntu-24.04\nsteps: [run: 'vm ${{ matrix.os }}']"),
    )
    .jobs();
    assert_eq!(jobs["t-haiku-m68k-tcc-x"].get("container"), None);
}

#[test]
fn a_job_without_a_matrix_gets_its_facts_from_runs_on() {
    let template = "on: push\njobs:\n  t: {runs-on: ubuntu-24.04, container: 'ubuntu:20.04', steps: [run: 'echo ${{ compiler.version }}']}";
    assert_eq!(
        Project::new("", template).jobs()["t"]["steps"][0]["run"],
        "echo 9"
    );
}

#[test]
fn what_would_silently_do_the_wrong_thing_is_refused() {
    let runners = "[runners.gpu]\nruns-on = ['self-hosted', 'cuda']\n[matrix.m.axes]\nos = ['gpu']";
    let cases = [
        (
            "matrix.m.axes.os = ['ubuntu']",
            "runs-on: ${{ matrix.os }}\nsteps: [run: '${{ host.cores }}']",
            "only matrix.toml knows",
        ),
        (
            runners,
            "runs-on: ${{ matrix.os }}\nsteps: [run: x]",
            "only matrix.toml knows",
        ),
        (
            "[runners.ubuntu-24.04]\nprice = 1\n[matrix.m.axes]\nos = ['ubuntu']",
            "steps: [run: x]",
            "[runners.\"ubuntu-24.04\"]",
        ),
        (
            "matrix.m.axes = { os = 'ubuntu-24.04', compiler = 'gcc-11' }",
            "if: satisfies(compiler.version, '>=11.2')\nsteps: [run: x]",
            "only known to be 11",
        ),
        (
            "matrix.m.axes.os = ['ubuntu']",
            "if: startsWith(host.os, 'ubuntu')\nsteps: [run: x]",
            "is never true",
        ),
        (
            "matrix.m.axes.os = ['ubuntu']",
            "if: compiler.version >= '10'\nsteps: [run: x]",
            "does not order as a version",
        ),
        (
            "matrix.m.axes = { os = 'ubuntu', arch = 'aarch64' }",
            "if: target.arch == matrix.arch\nsteps: [run: x]",
            "spelled 'arm64'",
        ),
        (
            "matrix.m.axes = { os = 'ubuntu', n = [1, 2] }",
            "env: {A: app}\nsteps: [{uses: actions/upload-artifact@v7, with: {name: '${{ env.A }}-${{ runner.arch }}'}}]",
            "`app-X64` is also uploaded",
        ),
    ];
    for (config, keys, expected) in cases {
        assert_has(&generate(config, &job(keys)).unwrap_err(), expected);
    }
}

#[test]
fn built_in_recipes_do_not_run_in_a_default_folder_that_may_not_exist_yet() {
    let template = job("defaults: {run: {working-directory: cpp}}\nsteps: [recipe: compiler]");
    let jobs = Project::new("matrix.m.axes.os = ['ubuntu']", &template).jobs();
    assert!(
        jobs["t-ubuntu"]["steps"]
            .as_array()
            .unwrap()
            .iter()
            .all(|step| step["working-directory"] == ".")
    );
}
