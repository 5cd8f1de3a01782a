//! `lint`, and its rules in `generate` and `import`.

use serde_json::Value as Json;

use crate::project::*;

fn sarif(project: &Project) -> Json {
    serde_json::from_str::<Json>(&project.run("lint --format sarif").stdout).unwrap()["runs"][0]
        .clone()
}

/// The rule and the line of each.
fn findings(workflow: &str) -> Vec<(String, usize)> {
    let results = sarif(&Project::of(&[(WORKFLOW, workflow)]))["results"].clone();
    let finding = |result: &Json| {
        let line = &result["locations"][0]["physicalLocation"]["region"]["startLine"];
        (
            result["ruleId"].as_str().unwrap().to_owned(),
            line.as_u64().unwrap() as usize,
        )
    };
    results.as_array().unwrap().iter().map(finding).collect()
}

fn one_job(keys: &str) -> String {
    format!(
        "on: push\njobs:\n  t:\n{}",
        keys.lines()
            .map(|line| format!("    {line}\n"))
            .collect::<String>()
    )
}

#[test]
fn each_rule_has_an_example_that_draws_it_alone_and_a_comment_allows_it() {
    let (mut documented, mut messages) = (Vec::new(), String::new());
    for section in include_str!("../../docs/lint.md")
        .replace("\r\n", "\n")
        .split("\n### ")
        .skip(1)
    {
        let rule = section.lines().next().unwrap();
        let example = section
            .split("```yaml finding\n")
            .nth(1)
            .unwrap()
            .split("```")
            .next()
            .unwrap();
        let [(found, line)] = &findings(example)[..] else {
            panic!("{rule}: {:?}", findings(example))
        };
        assert_eq!(found, rule);
        let mut lines: Vec<&str> = example.lines().collect();
        let comment = format!("# matrixgen: allow other, {rule} because");
        lines.insert(line - 1, &comment);
        assert_eq!(findings(&lines.join("\r\n")), [], "{rule}");

        // A template draws the same finding.
        let template = Project::new("", &format!("on: push\n{example}"));
        assert_has(&template.run("generate").stderr, &format!("[{rule}]"));
        messages += &Project::of(&[(WORKFLOW, example)])
            .run("lint")
            .stdout
            .replace("1 finding in 1 workflow\n", "");
        documented.push(rule.to_owned());
    }
    let rules = sarif(&Project::of(&[(WORKFLOW, "jobs: {}")]))["tool"]["driver"]["rules"].clone();
    assert_eq!(
        rules
            .as_array()
            .unwrap()
            .iter()
            .map(|rule| rule["id"].as_str().unwrap())
            .collect::<Vec<_>>(),
        documented
    );
    snapshot("lint", &messages);
}

#[test]
fn finds_a_mistake_however_it_is_written() {
    let cases = [
        (
            "missing-compiler",
            "runs-on: ubuntu-24.04\nsteps:\n- run: |\n    V=11\n    sudo apt -y install \\\n      ninja-build clang-tidy-$V",
        ),
        (
            "missing-compiler",
            "runs-on: ubuntu-22.04\nenv: {P: cmake g++-13}\nsteps: [run: 'sudo apt-get update && sudo apt-get install ${{ env.P }}']",
        ),
        (
            "missing-compiler",
            "runs-on: ubuntu-24.04\nsteps:\n- run: echo \"CC=gcc-8\" >> $GITHUB_ENV\n- run: ./configure",
        ),
        (
            "missing-compiler",
            "runs-on: ubuntu-24.04\ncontainer: ubuntu:20.04\nsteps: [run: apt-get install -y g++-12]",
        ),
        (
            "missing-compiler",
            "runs-on: macos-15\nsteps: [run: cmake -D CMAKE_C_COMPILER:FILEPATH=gcc-11 .]",
        ),
        (
            "missing-compiler",
            "runs-on: ubuntu-24.04\nsteps: [run: apt install gcc-11, run: make CC=gcc-11 CXX=g++-11]",
        ),
        (
            "artifact-name",
            "runs-on: own\nsteps: [{uses: actions/upload-artifact@v7, with: {name: 'a-${{github.ref}}'}}]",
        ),
        (
            "missing-xcode",
            "runs-on: macos-26\nenv: {DEVELOPER_DIR: /Applications/Xcode_16.4.app/Contents/Developer}\nsteps: [run: xcodebuild]",
        ),
        (
            "missing-generator",
            "runs-on: windows-2022\nenv: {CMAKE_GENERATOR: Visual Studio 16 2019}\nsteps: [run: cmake .]",
        ),
        (
            "unsupported-flag",
            "runs-on: ubuntu-24.04\nenv: {CXX: g++-12, CXXFLAGS: -O2 -std=gnu++26}\nsteps: [run: make]",
        ),
        (
            "unsupported-flag",
            "runs-on: ubuntu-24.04\nsteps: [run: 'cmake -DCMAKE_C_COMPILER=gcc -DCMAKE_C_FLAGS=-fsanitize=undefined,memory .']",
        ),
        (
            "unsupported-flag",
            "runs-on: ubuntu-24.04\nenv: {CXX: g++-13}\nsteps: [run: cmake -DCMAKE_CXX_STANDARD_REQUIRED=ON -DCMAKE_CXX_STANDARD=26 .]",
        ),
        (
            "impossible-comparison",
            "runs-on: own\nstrategy: {matrix: {x: [a]}}\nsteps: [{if: runner.os == 'Linux' || matrix.x == 'b', run: a}]",
        ),
        (
            "impossible-comparison",
            "runs-on: own\nsteps: [{if: runner.os == 'ubuntu', run: a}]",
        ),
        (
            "impossible-comparison",
            "runs-on: own\nsteps: [{if: runner.os != 'Windows-latest', run: a}]",
        ),
        (
            "node-cannot-start",
            "runs-on: ubuntu-24.04-arm\ncontainer: alpine\nsteps: [uses: actions/cache@v6]",
        ),
        (
            "node-cannot-start",
            "runs-on: ubuntu-24.04\ncontainer: i386/debian\nsteps:\n- uses: actions/checkout@abc123 # v4.1.1",
        ),
        (
            "gcc-on-macos",
            "runs-on: macos-15\nstrategy: {matrix: {cc: [g++, clang++]}}\nsteps: [run: brew install gcc, run: '${{ matrix.cc }} a.cpp']",
        ),
        (
            "shared-concurrency",
            "runs-on: own\nstrategy: {matrix: {x: [1, 2, 3]}}\nconcurrency: ${{ github.job }}\nsteps: [run: 'a ${{ matrix.x }}']",
        ),
        (
            "impossible-comparison",
            "runs-on: own\nstrategy: {matrix: {c: [{cc: clang-18}]}}\nsteps: [{if: \"matrix.c.cc != 'clang'\", run: a}]",
        ),
    ];
    for (rule, keys) in cases {
        let rules: Vec<String> = findings(&one_job(keys))
            .into_iter()
            .map(|(rule, _)| rule)
            .collect();
        assert_eq!(rules, [rule], "{keys}");
    }
}

#[test]
fn stays_silent_when_it_is_not_sure() {
    let install = "sudo apt-get install -y g++-7";
    let on_ubuntu = [
        format!("- run: sudo add-apt-repository ppa:a/b && {install}"),
        format!("- run: echo deb x | sudo tee /etc/apt/sources.list.d/x.list\n- run: {install}"),
        format!("- run: ./ci/prepare.sh\n- run: {install}"),
        format!("- uses: someone/setup@v1\n- run: {install}"),
        format!("- run: {install} || true"),
        format!("- run: if [ -f old ]; then {install}; fi"),
        format!("- run: '# {install}'"),
        format!("- run: docker run ubuntu:18.04 {install}"),
        format!("- run: |\n    cat > Dockerfile << END\n    {install}\n    END"),
        format!("- {{run: {install}, continue-on-error: true}}"),
        format!("- {{run: {install}, if: steps.probe.outputs.old}}"),
        format!("- {{run: {install}, if: runner.os == 'macOS'}}"),
        "- run: sudo apt install g++-9\n- run: make CXX=g++-9".to_owned(),
        "- {run: cmake --preset a, env: {CXX: g++-7}}".to_owned(),
        "- {run: 'export CXX=g++-13; make', env: {CXX: g++-7}}".to_owned(),
        "- run: /opt/gcc/bin/g++-7 -std=c++26 a.cpp".to_owned(),
        "- run: g++-12 -std=c++2b a.cpp".to_owned(),
"- {run: cmake -DCMAKE_CXX_STANDARD=23 ., env: {CXX: g++-12}}".to_owned(),
"- {run: a, if: \"runner.os == 'macos' || runner.os == 'FreeBSD' || startsWith(runner.os, 'win')\"}".to_owned(),
        "- {run: make format-check, env: {CXX: g++-7}}".to_owned(),
        "- {run: make CXX=g++-7, shell: 'alpine.sh {0}'}".to_owned(),
        "- run: make ${{ matrix.flags || '-O2' }}".to_owned(),
    ];
    let on_ubuntu = on_ubuntu
        .iter()
        .map(|steps| format!("runs-on: ubuntu-24.04\nsteps:\n{steps}"));
    let others = [
        "runs-on: [self-hosted, ubuntu-24.04, ubuntu-22.04]\nsteps: [run: apt install g++-7]",
        "runs-on: ubuntu-24.04\ncontainer: example/own\nsteps: [uses: actions/checkout@v7, run: apt install g++-7]",
        "runs-on: ubuntu-24.04\ncontainer: i386/debian\nsteps:\n- uses: actions/checkout@abc123 # v1",
        "runs-on: ubuntu-24.04\ncontainer: {image: 'ubuntu:16.04', volumes: ['/n:/__e/node24']}\nsteps: [uses: actions/checkout@v7]",
        "runs-on: ubuntu-24.04\ncontainer: debian\nsteps: [run: apt install -y git, {uses: actions/checkout@v7, with: {submodules: true}}]",
        "runs-on: macos-15\ncontainer: ${{ vars.IMAGE }}\nsteps: [run: gcc --version, run: xcode-select -s /Applications/Xcode_16.0.app]",
        "runs-on: macos-26\nsteps: [run: xcode-select -s /Applications/Xcode_26.9.app]",
        "name: x86_64\nruns-on: macos-15\nsteps: [run: cargo build --target x86_64-apple-darwin]",
        "name: x86_64\nruns-on: macos-15\nsteps: [run: ./build.sh]",
        "runs-on: own\nstrategy: {matrix: {attempt: [1, 2]}}\nsteps: [run: a]",
        "runs-on: own\nstrategy: {matrix: {x: [1, 2]}}\nsteps: [uses: ./build]",
        "runs-on: own\nstrategy: {matrix: {x: [1, 2]}}\nsteps: [run: 'a ${{ strategy.job-index }}']",
        "runs-on: own\nstrategy: {matrix: {x: [1, 2], include: [y: 1]}}\nsteps: [run: 'a ${{ toJSON(matrix) }}']",
        "runs-on: own\nstrategy: {matrix: '${{ fromJSON(vars.M) }}'}\nconcurrency: a\nsteps: [{if: matrix.x == 1, run: a}]",
        "runs-on: own\nstrategy: {matrix: {x: [1, 2]}}\nconcurrency: deploy\nsteps: [run: 'a ${{ matrix.x }}']",
        "runs-on: own\nstrategy: {max-parallel: 1, matrix: {x: [1, 2, 3]}}\nconcurrency: a\nsteps: [run: 'a ${{ matrix.x }}']",
        "runs-on: own\nstrategy: {matrix: {x: [a, b], include: [y: 1, {x: a, y: 2}, {x: b, y: 3}]}}\nsteps: [{if: \"matrix.x != 'c'\", run: 'a ${{ matrix.y }}'}]",
    ];
    for keys in on_ubuntu.chain(others.map(str::to_owned)) {
        assert_eq!(findings(&one_job(&keys)), [], "{keys}");
    }
    let shared_steps = "jobs:\n  a: {runs-on: own, strategy: {matrix: {x: [1]}}, steps: &s [{if: matrix.x == 2, run: 'a ${{ matrix.y }}'}, run: b]}\n  \
        b: {runs-on: own, strategy: {matrix: {x: [2], y: [1]}}, steps: *s}";
    assert_eq!(findings(shared_steps), []);
}

#[test]
fn a_comment_counts_on_what_holds_the_finding_and_nowhere_else() {
    let workflow = one_job(
        "runs-on: ubuntu-24.04\nstrategy:\n  matrix:\n    cxx:\n    - g++-12\n    - g++-7\nsteps:\n- run: ls\n- name: Install\n  run: |\n    ls\n    apt install ${{ matrix.cxx }}",
    );
    let lines: Vec<&str> = workflow.lines().collect();
    let allows = |position: &usize| {
        let mut edited = lines.clone();
        let comment = format!(
            "{}# matrixgen: allow missing-compiler",
            " ".repeat(lines[*position].len() - lines[*position].trim_start().len())
        );
        edited.insert(*position, &comment);
        findings(&edited.join("\n")).is_empty()
    };
    let allowing: Vec<&str> = (0..lines.len())
        .filter(allows)
        .map(|position| lines[position].trim())
        .collect();
    assert_eq!(
        allowing,
        [
            "jobs:",
            "t:",
            "strategy:",
            "matrix:",
            "cxx:",
            "- g++-7",
            "steps:",
            "- name: Install",
            "run: |",
            "apt install ${{ matrix.cxx }}"
        ]
    );
}

#[test]
fn a_file_that_cannot_be_read_does_not_stop_the_others() {
    let retired = one_job("runs-on: macos-13\nsteps: [run: a]");
    let project = Project::of(&[
        (".github/workflows/a.yml", "jobs: [\n"),
        (".github/workflows/b c.YAML", &retired),
        ("own/x.yml", &retired),
    ]);
    let before = project.files();
    let (output, summary) = project.run_on_runner("lint");
    assert_eq!(output.code, 2);
    assert_has(&output.stderr, "invalid YAML");
    assert_has(
        &output.stderr,
        "::error file=.github/workflows/b c.YAML,line=4,endLine=4,col=14,endColumn=22,title=matrixgen [retired-runner]::",
    );
    assert_has(&summary, "was retired");
    let log = sarif(&project);
    assert_eq!(log["invocations"][0]["executionSuccessful"], false);
    assert_eq!(
        log["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
        ".github/workflows/b%20c.YAML"
    );

    assert_eq!(project.run("lint own/x.yml").code, 1);
    let output = project.run("lint gone.yml own/x.yml");
    assert_has(&output.stderr, "cannot read gone.yml");
    assert_has(&output.stdout, "--> own/x.yml:4:14");
    assert_eq!(project.files(), before);
    assert_has(&Project::of(&[]).refuses("lint"), "there is no workflow");
}

#[test]
fn generated_workflows_are_judged_at_their_sources() {
    let config = "[matrix.m.axes]\nos = ['ubuntu-24.04']\ncompiler = ['gcc-12', 'clang-18']\n";
    for strategy in ["matrix: m", "matrix: m, compact: true"] {
        let project = Project::new(
            config,
            &job("steps: [run: make]").replace("matrix: m", strategy),
        );
        let generated = project.run("generate");
        assert_eq!(generated.code, 0);
        assert_has(&generated.stderr, "recipe: compiler");
        for command in [
            "lint",
            "lint .github/workflows/ci.yml",
            "lint .github/templates/ci.yml",
        ] {
            let output = project.run(command);
            assert_eq!(output.code, 1);
            assert_has(&output.stdout, "--> matrix.toml:3:1");
        }
        project.edit(
            "matrix.toml",
            "'clang-18']",
            "'clang-18'] # matrixgen: allow identical-cells",
        );
        assert_eq!(project.succeeds("lint"), "0 findings in 1 workflow\n");
    }
    let project = Project::new(
        &config.replace("clang-18", "clang-16"),
        &job("steps: [recipe: compiler, run: $CXX -std=c++23 a.cpp]"),
    );
    assert_has(
        &project.refuses("generate"),
        "it calls that standard `-std=c++2b`",
    );
}

#[test]
fn import_lists_findings_and_its_result_generates() {
    let workflow = one_job(
        "runs-on: ubuntu-24.04\nstrategy: {matrix: {cxx: [g++-7, g++-12]}}\nsteps:\n  - run: |\n      apt install ${{ matrix.cxx }}",
    );
    let project = Project::of(&[(WORKFLOW, &workflow)]);
    assert_has(
        &project.succeeds("import"),
        "has no package of gcc-7 [missing-compiler]; a comment now allows it",
    );
    assert_has(
        &project.read(TEMPLATE),
        "      # matrixgen: allow missing-compiler\n      - run: |",
    );
    assert_eq!(project.run("check").stderr, "");
}

#[test]
fn this_repository_and_its_examples_have_no_finding() {
    let examples = std::fs::read_dir(repository().join("examples"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    for folder in examples
        .filter(|folder| folder.join("matrix.toml").exists())
        .chain([repository().to_owned()])
    {
        assert_has(
            &Project::of(&[]).succeeds(&format!("-C {} lint", folder.display())),
            "0 findings",
        );
        // Nor do the generated files by themselves, but for the retired runners that `matrix.toml` allows.
        for text in Project::copy_of(&folder.join(".github/workflows"))
            .files()
            .values()
        {
            assert!(
                findings(text)
                    .iter()
                    .all(|(rule, _)| rule == "retired-runner"),
                "{:?}\n{text}",
                findings(text)
            );
        }
    }
}

#[test]
fn a_value_that_several_steps_use_is_reported_once() {
    let step = "  - run: cmake -B build -G '${{ matrix.generator }}'\n";
    let workflow = one_job(&format!(
        "runs-on: windows-2022\nstrategy:\n  matrix:\n    generator: [Visual Studio 16 2019]\nsteps:\n{step}{step}"
    ));
    assert_eq!(findings(&workflow), [("missing-generator".to_owned(), 7)]);
}

#[test]
fn a_script_past_the_limits_is_not_judged_on_a_part_of_it() {
    let script = |first: &str, lines: usize| {
        let rest = "    echo hello there\n".repeat(lines);
        one_job(&format!(
            "runs-on: ubuntu-24.04\nstrategy: {{matrix: {{v: [7]}}}}\nsteps:\n- run: |\n    {first}\n{rest}"
        ))
    };
    let install = "apt install g++-${{ matrix.v }}";
    assert_eq!(findings(&script(install, 499)).len(), 1);
    assert_eq!(findings(&script(install, 500)), []);
    assert_eq!(findings(&script(install, 6_000)), []);
}

#[test]
fn a_processor_in_a_name_is_found_in_any_letter_case() {
    for name in ["intel", "Intel", "INTEL", "X86_64", "AMD64"] {
        let workflow = one_job(&format!(
            "runs-on: macos-15\nname: macOS {name}\nsteps: [run: cmake -B build]"
        ));
        let rules: Vec<String> = findings(&workflow)
            .into_iter()
            .map(|(rule, _)| rule)
            .collect();
        assert_eq!(rules, ["wrong-processor"], "{name}");
    }
}
