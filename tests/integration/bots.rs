//! Action versions that a bot changed in generated files.

use crate::project::*;

const OLD: &str = "1111111111111111111111111111111111111111 # v4.1.0";
const NEW: &str = "2222222222222222222222222222222222222222 # v5.0.0";
const RECIPE: &str = ".github/templates/recipes/own.yml";

fn project() -> Project {
    let template = job(&format!(
        "runs-on: own\nsteps:\n  - uses: a/pinned@{OLD}\n  - recipe: own\n  - uses: ${{{{ matrix.action }}}}"
    ));
    let project =
        Project::new("[matrix.m]\naxes.n = [1, 2]\ndefaults.action = 'a/value@v1'", &template.replace('\n', "\r\n"));
    project.write(RECIPE, "runs:\n  steps:\n    - uses: 'a/tagged@v1'\n");
    project.generated();
    project
}

#[test]
fn check_names_adopt_and_adopt_copies_versions_and_comments_back() {
    let project = project();
    let template = project.read(TEMPLATE);
    project.edit(WORKFLOW, OLD, NEW);
    project.edit(WORKFLOW, "@v1", "@v2");
    assert_has(
        &project.run("check").stdout,
        "Only action versions differ. If a bot changed them in the generated file, run `matrixgen adopt`",
    );
    assert_has(&project.succeeds("adopt"), &format!("{TEMPLATE}:7: a/pinned {OLD} -> {NEW}"));
    assert_eq!(project.read(TEMPLATE), template.replace(OLD, NEW));
    assert_has(&project.read(RECIPE), "'a/tagged@v2'");
    assert_has(&project.read("matrix.toml"), "'a/value@v2'");
    project.succeeds("check");
}

#[test]
fn adopt_refuses_when_cells_disagree() {
    let project = project();
    project.write(WORKFLOW, &project.read(WORKFLOW).replacen(OLD, NEW, 1));
    snapshot("errors-adopt", &project.refuses("adopt"));
}

#[test]
fn generate_reports_each_version_that_it_changes() {
    let project = project();
    project.edit(WORKFLOW, OLD, NEW);
    assert_eq!(project.succeeds("generate"), format!("wrote {WORKFLOW} (2 jobs)\n  a/pinned {NEW} -> {OLD}\n"));
}

#[test]
fn keep_bumps_never_undoes_an_update_but_lets_one_through() {
    let project = project();
    project.edit(WORKFLOW, OLD, NEW);
    project.edit("matrix.toml", "[1, 2]", "[3]");
    assert_has(&project.refuses("generate --keep-bumps"), "this could undo an update");
    project.edit(TEMPLATE, OLD, &NEW.replace('2', "3").replace("v5", "v6"));
    project.succeeds("generate --keep-bumps");
}
