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
