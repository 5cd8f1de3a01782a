//! `requires`.

use crate::project::*;

const VERSION: &str = env!("CARGO_PKG_VERSION");

fn project(requirement: &str) -> Project {
    Project::new(
        &format!("requires = {requirement} # why\nmatrix.m.axes.os = ['ubuntu-24.04']\n"),
        &job("steps: [run: make]"),
    )
}

#[test]
fn it_has_cargos_meaning() {
    for requirement in [
        VERSION,
        &format!("={VERSION}"),
        ">=0.1",
        "0",
        "*",
        ">=0.1, <99",
    ] {
        project(&format!("'{requirement}'")).succeeds("generate");
    }
    for requirement in [
        "0.1",
        "=0.1.0",
        "<0.1",
        "99.1",
        ">=99",
        &format!(">{VERSION}"),
    ] {
        for command in [
            "generate", "check", "adopt", "import", "init", "lint", "list", "run t",
        ] {
            let message = project(&format!("'{requirement}'")).refuses(command);
            assert_has(
                &message,
                &format!("requires matrixgen {requirement}, and this is {VERSION}"),
            );
            assert_has(&message, "--> matrix.toml:1:12");
        }
    }
    assert_has(&project("0.2").refuses("generate"), "write it in quotes");
    assert_has(
        &project("'latest'").refuses("generate"),
        "not a version requirement",
    );
}

#[test]
fn a_later_versions_file_draws_one_error_and_is_never_lowered() {
    let project = project("'99.1'\nnew-setting = true");
    assert_eq!(project.refuses("generate").matches("error").count(), 1);
    assert!(!project.refuses("upgrade").contains("matrixgen upgrade"));
}

#[test]
fn upgrade_raises_it_and_shows_what_changes() {
    for (old, start) in [("0.1", ""), (">=0.1", ">="), ("=0.1.0", "=")] {
        let project = project("'*'");
        project.succeeds("generate");
        // As the earlier version might have written it.
        project.edit(WORKFLOW, "run: make", "run: old-make");
        project.edit("matrix.toml", "*", old);
        project.commit();
        let report = project.succeeds("upgrade");
        assert_has(&report, &format!("requires {old} -> {start}0."));
        assert_has(&report, "old-make");
        assert_has(&project.read("matrix.toml"), "\" # why\n");
        project.succeeds("check");
        assert_has(&project.succeeds("diff"), "No job has changed");
        assert!(!project.succeeds("upgrade").contains("requires"));
    }
}

#[test]
fn init_and_import_set_it() {
    let workflow = "on: push\njobs: {a: {runs-on: '${{ matrix.os }}', strategy: {matrix: {os: [macos-13]}}, steps: [run: a]}}";
    for (command, project) in [
        ("init", Project::of(&[])),
        ("import", Project::of(&[(WORKFLOW, workflow)])),
    ] {
        project.succeeds(command);
        let setting = format!(
            "requires = \"{}\"",
            VERSION.strip_suffix(".0").unwrap_or(VERSION)
        );
        assert!(
            project
                .read("matrix.toml")
                .lines()
                .any(|line| line == setting)
        );
        project.succeeds("generate");
    }
}
