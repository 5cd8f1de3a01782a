//! Standards, libraries, sanitizers, toolkits, ranges and placing.

use crate::project::*;

fn project(rows: &str, steps: &str) -> Project {
    Project::new(
        &format!("[matrix.m]\nplatforms = [{rows}]\noptional = ['cuda']"),
        &job(&format!("steps: [{steps}]")),
    )
}

/// What one cell makes of some facts.
fn facts(cell: &str, text: &str) -> String {
    let jobs = project(&format!("{{ {cell} }}"), &format!("run: \"{text}\"")).jobs();
    let steps = jobs.as_object().unwrap().values().next().unwrap()["steps"]
        .as_array()
        .unwrap();
    steps.last().unwrap()["run"].as_str().unwrap().to_owned()
}

#[test]
fn flags_are_spelled_as_each_compiler_takes_them() {
    for (cell, flags) in [
        ("os = 'ubuntu', compiler = 'gcc-14', std = 20", "-std=c++20"),
        (
            "os = 'ubuntu', compiler = 'gcc-9', std = 'gnu++20'",
            "-std=gnu++2a",
        ),
        (
            "os = 'ubuntu', compiler = 'gcc-13', std = 'max'",
            "-std=c++23",
        ),
        (
            "os = 'ubuntu', compiler = 'clang-16', std = 23, stdlib = 'libc++'",
            "-std=c++2b -stdlib=libc++",
        ),
        (
            "os = 'windows', compiler = 'msvc-2022', std = 20",
            "-std:c++20",
        ),
        (
            "os = 'ubuntu', compiler = 'gcc-14', sanitizer = 'ASan, ubsan'",
            "-fsanitize=address,undefined -fno-omit-frame-pointer -fno-sanitize-recover=all",
        ),
    ] {
        assert_has(&facts(cell, "${{ compiler.cxxflags }}"), flags);
    }
    assert_eq!(
        facts(
            "os = 'ubuntu', std = 99",
            "${{ compiler.cflags }}|${{ compiler.cxxflags }}"
        ),
        "-std=c99|"
    );
}

#[test]
fn what_cannot_work_is_refused_with_a_way_out() {
    let cells = [
        "os = 'ubuntu', compiler = 'gcc-12', std = 26",
        "os = 'ubuntu', compiler = 'gcc-14', stdlib = 'libc++'",
        "os = 'ubuntu', compiler = 'gcc-14', sanitizer = 'memory'",
        "os = 'ubuntu', compiler = 'clang-18', sanitizer = 'address,thread'",
        "os = 'windows', compiler = 'msvc', sanitizer = 'undefined'",
        "os = 'macos-15', xcode = '14.3'",
        "os = 'ubuntu', compiler = 'gcc-15', cuda = '12.0'",
        "os = 'macos', cuda = '12.8'",
        "os = 'ubuntu', compiler = 'gcc-13', cuda = '13.0', gpu = 'sm_70'",
        "os = 'ubuntu', compiler = 'gcc-13', cuda = '12.8', std = 23",
        "os = 'ubuntu', compiler = 'gcc >= 99'",
    ];
    let refusals = cells.map(|cell| {
        project(
            &format!("{{ {cell} }}"),
            "recipe: compiler, {if: matrix.cuda, recipe: cuda}",
        )
        .refuses("generate")
    });
    snapshot("toolchain-refusals", &refusals.join("\n"));
}

#[test]
fn an_obstacle_stops_only_the_jobs_that_meet_it() {
    project(
        "{ os = 'ubuntu', compiler = 'clang-21', cuda = '12.0' }",
        "recipe: compiler",
    )
    .succeeds("generate");
    project(
        "{ os = 'ubuntu', compiler = 'gcc-12', std = 26 }",
        "run: '${{ compiler.cxx }}'",
    )
    .succeeds("generate");
}

#[test]
fn a_value_that_is_not_recognised_stays_plain() {
    let cell = "os = 'ubuntu-24.04', target = 'install', gpu = 'a100', sanitizer = 'ON', std = 'any', cuda = true";
    assert_eq!(
        facts(
            cell,
            "${{ matrix.target }} ${{ target.arch }} [${{ compiler.cxxflags }}]"
        ),
        "install x86_64 []"
    );
}

#[test]
fn a_rule_may_set_what_the_toolchain_reads() {
    let config = "[matrix.m]\nplatforms = [{ os = 'ubuntu-24.04', arch = 'arm64' }]\n\
        rules = [{ when = \"compiler.family == 'gcc'\", set = { std = 20, target = '${{ target.triple }}' } }]";
    let text =
        Project::new(config, &job("steps: [run: 'c++ ${{ compiler.cxxflags }}']")).generated();
    assert_has(&text, "c++ -std=c++20");
    assert_has(&text, "runs-on: ubuntu-24.04-arm");
}

#[test]
fn a_range_gives_the_releases_that_work() {
    let project = project(
        "{ os = 'ubuntu', compiler = 'gcc >= 10, < 15', std = '>= 23' }",
        "recipe: compiler",
    );
    let expected = ["11, 23", "12, 23", "13, 23", "14, 23", "14, 26"]
        .map(|rest| format!("t (ubuntu, gcc-{rest})"));
    assert_eq!(project.check_names(), expected);
    assert_has(
        &project.run("generate").stderr,
        "this range goes only as far as `gcc-11`",
    );
    assert_has(
        &project.run("explain compiler=gcc-10").stdout,
        "unavailable",
    );
}

#[test]
fn a_row_that_a_range_drops_whole_is_reported() {
    let config = "[matrix.m]\nplatforms = [{ os = 'ubuntu-24.04', compiler = ['clang-12', 'gcc-14'] }]\naxes.std = '>= 17'";
    let stderr = Project::new(config, &job("steps: [recipe: compiler]"))
        .run("generate")
        .stderr;
    assert_has(&stderr, "every cell with this value drops out");
    assert_has(&stderr, "cannot install `clang-12`");
}

#[test]
fn the_ends_of_a_family_are_those_of_the_matrix() {
    let text = project(
        "{ os = 'ubuntu', compiler = 'gcc >= 12, <= 14' }",
        "run: 'echo ${{ compiler.major }} ${{ compiler.oldest }} ${{ compiler.newest }}'",
    )
    .generated();
    for line in ["12 true false", "13 false false", "14 false true"] {
        assert_has(&text, line);
    }
}

#[test]
fn an_old_compiler_is_placed_in_a_container_with_git_and_bash() {
    let jobs = project(
        "{ os = 'ubuntu', compiler = 'clang-12' }",
        "uses: actions/checkout@v7, recipe: compiler",
    )
    .jobs();
    let job = &jobs["t-ubuntu-clang-12"];
    assert_eq!(job["container"], "ubuntu:22.04");
    assert_eq!(job["defaults"]["run"]["shell"], "bash -e {0}");
    assert_has(job["steps"][0]["run"].as_str().unwrap(), " git ");
    assert_eq!(job["steps"][1]["uses"], "actions/checkout@v7");
}

#[test]
fn a_label_gets_its_compiler_from_a_repository_with_a_pinned_key() {
    let text = project(
        "{ os = 'ubuntu-24.04', compiler = 'clang-22' }",
        "recipe: compiler",
    )
    .generated();
    assert_has(&text, "llvm-toolchain-noble-22");
    assert_has(&text, "KEY: 6084F3CF814B57C1CF12EFD515CF4D18AF4F7421");
}

#[test]
fn a_compiler_without_a_version_survives_an_image_update() {
    let text = project(
        "{ os = 'windows-11-arm', compiler = 'clang' }",
        "recipe: compiler",
    )
    .generated();
    assert_has(&text, "EXPECTED: __clang_major__\n");
}

#[test]
fn a_triple_keeps_the_job_on_its_label() {
    let cell = "os = 'ubuntu-24.04', target = 'aarch64-unknown-linux-gnu'";
    assert_eq!(
        facts(
            cell,
            "${{ host.arch }} ${{ target.arch }} ${{ compiler.cc }}"
        ),
        "x86_64 arm64 aarch64-linux-gnu-gcc"
    );
}

#[test]
fn own_compilers_and_architectures_are_records_like_the_others() {
    let config = "compilers.snapshot = { family = 'gcc', version = 17, cc = 'gcc-next', cxx = 'g++-next', packages = 'gcc-snapshot' }\n\
        archs.or1k = { debian = 'or1k-linux-gnu', qemu = 'or1k' }\n\
        matrix.m.platforms = [{ os = 'ubuntu-24.04', compiler = 'snapshot', std = 26 }, { os = 'ubuntu-24.04', arch = 'or1k' }]";
    let text = Project::new(
        config,
        &job("steps: [run: '${{ compiler.cxx }} ${{ compiler.cxxflags }}']"),
    )
    .generated();
    assert_has(&text, "g++-next -std=c++26");
    assert_has(&text, "or1k-linux-gnu-g++");
}

#[test]
fn the_catalogue_command_needs_no_project() {
    let nowhere = Project::of(&[]);
    snapshot("catalogue-command", &nowhere.succeeds("catalogue GCC-12"));
    assert_has(&nowhere.succeeds("catalogue"), "nvhpc-25.1");
    assert_has(&nowhere.refuses("catalogue sanitiser"), "`sanitizer`");
}

#[test]
fn a_job_that_would_not_do_what_its_cell_says_is_reported() {
    for (cell, steps, finding) in [
        (
            "os = 'ubuntu', sanitizer = 'adress'",
            "recipe: compiler",
            "does not know this `sanitizer`",
        ),
        (
            "os = 'ubuntu', sanitizer = 'address,fuzzer'",
            "recipe: compiler",
            "does not know this `sanitizer`",
        ),
        (
            "os = 'ubuntu', std = 'c++21'",
            "recipe: compiler",
            "does not know this `std`",
        ),
        (
            "os = 'ubuntu', target = 'thumbv7em-none-eabihf'",
            "recipe: compiler",
            "does not know this `target`",
        ),
        (
            "os = 'ubuntu', cuda = '12.7'",
            "recipe: compiler, recipe: cuda",
            "will find no toolkit",
        ),
        (
            "os = 'ubuntu', cuda = '12.8'",
            "recipe: cuda, recipe: compiler",
            "put `recipe: compiler` first",
        ),
        (
            "os = 'ubuntu', container = 'gcc:5'",
            "uses: actions/checkout@v7, recipe: compiler",
            "cannot start in `gcc:5`",
        ),
        (
            "os = 'ubuntu', arch = 'arm64', container = 'archlinux'",
            "recipe: compiler",
            "only for x86_64",
        ),
        (
            "os = 'ubuntu', cuda = '12.4', gpu = 100",
            "recipe: cuda",
            "cannot build for `sm_100`",
        ),
    ] {
        let stderr = project(&format!("{{ {cell} }}"), steps)
            .run("generate")
            .stderr;
        assert_eq!(stderr.matches(finding).count(), 1, "{cell}\n{stderr}");
    }
}

#[test]
fn usual_spellings_are_recognised() {
    for (cell, fact, expected) in [
        (
            "os = 'ubuntu', sanitizer = 'asan-ubsan'",
            "compiler.ldflags",
            "-fsanitize=address,undefined",
        ),
        (
            "os = 'ubuntu', compiler = 'gcc-13', std = 'latest'",
            "compiler.std",
            "23",
        ),
        ("os = 'macos', xcode = '16.x'", "host.version", "15"),
        (
            "os = 'ubuntu', container = 'quay.io/pypa/manylinux_2_28_aarch64'",
            "host.arch",
            "arm64",
        ),
    ] {
        assert_eq!(
            facts(cell, &format!("echo ${{{{ {fact} }}}}")),
            format!("echo {expected}")
        );
    }
    let text = project(
        "{ os = 'ubuntu', rocm = '>= 6.4, < 7', std = 20 }",
        "recipe: rocm",
    )
    .generated();
    assert_has(&text, "CELL_FLAGS: -std=c++20");
}
