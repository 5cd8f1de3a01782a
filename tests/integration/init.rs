//! `init`, `schema` and `completions`.

use crate::project::*;

#[test]
fn the_starter_fits_the_repository_and_generates_without_a_warning() {
    for (mark, step) in [
        ("CMakeLists.txt", "ctest"),
        ("Makefile", "make -j"),
        ("Cargo.toml", "cargo test"),
        ("notes.txt", "Replace this step"),
    ] {
        let project = Project::of(&[(mark, ""), (".git/HEAD", "")]);
        assert_has(&project.succeeds("init"), "Run `matrixgen generate`");
        assert_eq!(project.run("generate").stderr, "");
        assert_has(&project.read(WORKFLOW), step);
        let schema = project
            .read("matrix.toml")
            .lines()
            .next()
            .unwrap()
            .replace("#:schema ", "");
        assert_eq!(project.read(&schema), project.succeeds("schema"));
    }
}

#[test]
fn nothing_is_overwritten() {
    let project = Project::of(&[(WORKFLOW, "mine"), (".github/dependabot.yml", "mine")]);
    assert_has(
        &project.succeeds("init --action owner/repo@v1"),
        "package-ecosystem: github-actions",
    );
    project.succeeds("generate");
    assert_eq!(
        (
            &*project.read(WORKFLOW),
            &*project.read(".github/dependabot.yml")
        ),
        ("mine", "mine")
    );
    let before = project.files();
    project.succeeds("init --action other/repo@v2");
    assert_eq!(project.files(), before);
    assert_has(
        &project.refuses("init --action matrixgen"),
        "name the repository",
    );
}

#[test]
fn this_repository_uses_what_init_writes() {
    let project = Project::of(&[(".git/HEAD", "")]);
    project.succeeds("init --action ./");
    // Dependabot moves the repository's pins on, and not the starter's.
    let unpinned = |text: String| {
        text.lines()
            .map(|line| line.split('@').next().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    for path in [
        ".github/templates/check-workflows.yml",
        ".github/templates/regenerate-workflows.yml",
        ".github/dependabot.yml",
    ] {
        assert_eq!(
            unpinned(project.read(path)),
            unpinned(std::fs::read_to_string(repository().join(path)).unwrap())
        );
    }
}

#[test]
fn completions_know_the_commands() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert_has(
            &Project::of(&[]).succeeds(&format!("completions {shell}")),
            "dry-run",
        );
    }
}

#[test]
fn every_starter_generates_without_a_word_and_fits_its_project() {
    let cases: [(&str, &str, &[&str], &[&str]); 11] = [
        (
            "CMakeLists.txt",
            "project(cuda CXX) # enable_language(CUDA)",
            &["macos"],
            &["nvcc", "opencl"],
        ),
        (
            "CMakeLists.txt",
            "PROJECT(x LANGUAGES CXX CUDA)\r\nfind_package (OpenCL REQUIRED)",
            &["CUDACXX", "ocl-icd"],
            &["macos", "ctest"],
        ),
        (
            "CMakeLists.txt",
            "project(x)\noption(X_GPU \"\" OFF)\nif(X_GPU)\nenable_language(CUDA)\nendif()",
            &["macos", "-DX_GPU=ON", "-DX_GPU=OFF"],
            &[],
        ),
        (
            "CMakeLists.txt",
            "project(x)\nset(CMAKE_CXX_STANDARD 11)",
            &["macos"],
            &["c++17"],
        ),
        (
            "CMakeLists.txt",
            "project(x C)\nset(CMAKE_C_STANDARD 99 CACHE STRING \"\")",
            &["ctest"],
            &["-std=c++"],
        ),
        (
            "meson.build",
            "project('x', 'cpp', default_options: ['cpp_std=c++20'])",
            &["meson test"],
            &["c++17"],
        ),
        (
            "meson.build",
            "project('x', 'cpp', 'cuda')\ndependency('OpenCL')",
            &["CUDACXX", "ocl-icd"],
            &["macos"],
        ),
        (
            "Cargo.toml",
            "[workspace.package]\nrust-version = '1.70'",
            &["install 1.70 ", "install stable "],
            &[],
        ),
        (
            "Cargo.toml",
            "[package]\nrust-version = '$(x)'\n[dependencies]\ncudarc = '1'",
            &["CUDACXX"],
            &["$(x)", "macos"],
        ),
        (
            "Makefile",
            "a: a.cu\n\tnvcc a.cu -lOpenCL",
            &["CUDACXX", "ocl-icd"],
            &["macos", "windows"],
        ),
        ("README", "", &["Replace this step"], &[]),
    ];
    for (file, text, wanted, unwanted) in cases {
        for command in ["init", "init --full"] {
            let project = Project::of(&[(file, text)]);
            project.succeeds(command);
            assert_eq!(project.run("generate").stderr, "", "{command}: {text}");
            let workflow = project.read(WORKFLOW);
            wanted.iter().for_each(|part| assert_has(&workflow, part));
            assert!(
                !unwanted.iter().any(|part| workflow.contains(part)),
                "{command}: {text}\n{workflow}"
            );
        }
    }
}

#[test]
fn the_full_starter_samples_pull_requests_and_runs_everything_nightly() {
    let project = Project::of(&[(
        "CMakeLists.txt",
        "project(x CXX)\nif(NOT CMAKE_CXX_STANDARD)\nset(CMAKE_CXX_STANDARD 20)\nendif()",
    )]);
    project.succeeds("init --full");
    snapshot(
        "init-full",
        &format!(
            "{}\n{}",
            project.read("matrix.toml"),
            project.read(TEMPLATE)
        ),
    );
    let jobs = project.jobs();
    assert_eq!(
        jobs["build-ubuntu-clang-latest-20-thread-debug"].get("if"),
        None
    );
    assert!(!project.generated().contains("!= 'schedule'"));
    assert_has(&project.refuses("init --full"), "there is one already");
}
