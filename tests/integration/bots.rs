//! Action versions that a bot changed in generated files.

use crate::project::*;

const OLD: &str = "1111111111111111111111111111111111111111 # v4.1.0";
const NEW: &str = "2222222222222222222222222222222222222222 # v5.0.0";
const RECIPE: &str = ".github/templates/recipes/own.yml";

fn project() -> Project {
    let template = job(&format!(
        "runs-on: own\nsteps:\n  - uses: a/pinned@{OLD}\n  - recipe: own\n  - uses: ${{{{ matrix.action }}}}"
    ));
    let project = Project::new(
        "[matrix.m]\naxes.n = [1, 2]\ndefaults.action = 'a/value@v1'",
        &template.replace('\n', "\r\n"),
    );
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
    assert_has(
        &project.succeeds("adopt"),
        &format!("{TEMPLATE}:7: a/pinned {OLD} -> {NEW}"),
    );
    assert_eq!(project.read(TEMPLATE), template.replace(OLD, NEW));
    assert_has(&project.read(RECIPE), "'a/tagged@v2'");
    assert_has(&project.read("matrix.toml"), "'a/value@v2'");
    project.succeeds("check");
}

#[test]
fn adopt_refuses_when_cells_disagree() {
    let project = project();
    project.write(WORKFLOW, &project.read(WORKFLOW).replacen(OLD, NEW, 1));
    snapshot("error-adopt-disagreement", &project.refuses("adopt"));
}

#[test]
fn generate_reports_each_version_that_it_changes() {
    let project = project();
    project.edit(WORKFLOW, OLD, NEW);
    project.commit();
    assert_eq!(
        project.succeeds("generate"),
        format!("wrote {WORKFLOW} (2 jobs)\n  a/pinned {NEW} -> {OLD}\n")
    );
}

#[test]
fn keep_bumps_never_undoes_an_update_but_lets_one_through() {
    let project = project();
    project.edit(WORKFLOW, OLD, NEW);
    project.edit("matrix.toml", "[1, 2]", "[3]");
    assert_has(
        &project.refuses("generate --keep-bumps"),
        "this could undo an update",
    );
    project.edit(TEMPLATE, OLD, &NEW.replace('2', "3").replace("v5", "v6"));
    project.succeeds("generate --keep-bumps");
}

#[test]
fn images_aliases_and_flow_steps_are_adopted_too() {
    let steps = format!(
        "runs-on: own\nsteps:\n  - uses: docker://alpine:3.18\n  - {{uses: &u a/b@{}\n  - uses: *u",
        OLD.replace(" #", "} #")
    );
    let project = Project::new("matrix.m.axes.n = [1]", &job(&steps));
    assert_eq!(project.generated().matches(OLD).count(), 2);
    project.edit(WORKFLOW, "3.18", "3.20");
    assert_has(
        &project.refuses("generate --keep-bumps"),
        "docker://alpine 3.20 -> 3.18",
    );
    project.edit(WORKFLOW, OLD, NEW);
    project.succeeds("adopt");
    project.succeeds("check");
}

#[test]
fn removing_a_step_is_no_bump_and_renaming_a_template_hides_none() {
    let project = Project::new(
        "",
        "on: push\njobs: {t: {runs-on: own, steps: [uses: a/b@v5, uses: a/b@v4]}}",
    );
    project.generated();
    project.edit(TEMPLATE, "uses: a/b@v5, ", "");
    project.succeeds("generate --keep-bumps");
    project.edit(WORKFLOW, "v4", "v6");
    std::fs::rename(
        project.path(TEMPLATE),
        project.path(".github/templates/new.yml"),
    )
    .unwrap();
    assert_has(&project.refuses("generate --keep-bumps"), "a/b v6 -> v4");
}
