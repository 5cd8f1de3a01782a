//! No command loses what a person wrote, or another project's files.

use std::fs;

use crate::project::*;

const CONFIG: &str = "matrix.m.axes.n = [1]\n";
const OTHER: &str = ".github/workflows/other.yml";

fn project() -> Project {
    let project = Project::new(
        CONFIG,
        &job("runs-on: own\nsteps:\n  - uses: a/b@v4\n  - run: make"),
    );
    project.write(".github/templates/other.yml", &project.read(TEMPLATE));
    project.generated();
    project
}

#[test]
fn without_any_template_nothing_is_removed() {
    let project = project();
    fs::rename(
        project.path(".github/templates"),
        project.path(".github/template"),
    )
    .unwrap();
    assert_has(
        &project.refuses("generate"),
        "there is no template in .github/templates",
    );
    project.write("matrix.toml", &format!("templates = 'ci'\n{CONFIG}"));
    project.write("ci/ci.yml", &project.read(".github/template/ci.yml"));
    fs::rename(
        project.path(".github/template"),
        project.path(".github/templates"),
    )
    .unwrap();
    assert_has(
        &project.refuses("generate"),
        "which is not in the folder of templates",
    );
}

#[test]
fn a_source_that_is_not_checked_out_is_not_gone() {
    let project = project();
    project.write(
        ".github/templates/recipes/cuda.yml",
        "runs: {steps: [run: mine]}",
    );
    project.edit(TEMPLATE, "run: make", "recipe: cuda");
    project.generated();
    project.commit();
    project.git("sparse-checkout set --no-cone /* !/.github/templates/other.yml");
    assert_eq!(project.succeeds("generate"), "1 workflow is current\n");
    assert!(project.path(OTHER).exists());
    project.git("sparse-checkout set --no-cone /* !/.github/templates/recipes");
    assert_has(
        &project.refuses("generate"),
        "recipes/cuda.yml, which is not checked out",
    );
}

#[test]
fn a_hand_edit_is_kept_in_a_copy() {
    for (is_in_git, path) in [(true, WORKFLOW), (false, WORKFLOW), (true, OTHER)] {
        let project = project();
        if is_in_git {
            project.commit();
        }
        fs::remove_file(project.path(".github/templates/other.yml")).unwrap();
        project.edit(path, "      - run: make\n", "");
        let edited = project.read(path);
        let report = project.succeeds("generate");
        let copy = report
            .split("kept in ")
            .nth(1)
            .unwrap()
            .lines()
            .next()
            .unwrap();
        assert_eq!(project.read(copy), edited);
        assert_has(&report, "Make such edits in");
    }
}

#[test]
fn ordinary_work_makes_no_copy() {
    let project = project();
    let regenerate = |from: &str, to: &str| {
        project.edit(TEMPLATE, from, to);
        let report = project.succeeds("generate");
        assert!(!report.contains("kept"), "{report}");
    };
    regenerate("make", "first");
    regenerate("first", "second");
    project.commit();
    project.git("checkout -qb side");
    regenerate("second", "theirs");
    project.commit();
    project.git("checkout -q -");
    regenerate("second", "ours");
    project.commit();
    // As in a fresh clone, only git knows these texts.
    fs::remove_dir_all(project.path(".git/matrixgen")).unwrap();
    assert_eq!(project.try_git("merge side").code, 1);
    project.git(&format!("checkout --ours {TEMPLATE}"));
    regenerate("ours", "both");
}

fn monorepo() -> Project {
    let project = project();
    for name in ["a", "b"] {
        project.write(
            &format!("{name}/matrix.toml"),
            &format!("workflows = '../.github/workflows'\n{CONFIG}"),
        );
        project.write(
            &format!("{name}/.github/templates/{name}.yml"),
            &project.read(TEMPLATE),
        );
    }
    project.commit();
    project
}

#[test]
fn projects_share_the_folder_of_workflows() {
    let project = monorepo();
    for command in ["generate", "check", "diff"] {
        ["a", "b", "."]
            .iter()
            .for_each(|folder| _ = project.succeeds(&format!("-C {folder} {command}")));
    }
    assert_has(
        &project.read(".github/workflows/a.yml"),
        "# Sources: a/.github/templates/a.yml, a/matrix.toml\n",
    );
    fs::rename(
        project.path("b/.github/templates/b.yml"),
        project.path("b/.github/templates/a.yml"),
    )
    .unwrap();
    assert_has(
        &project.refuses("-C b generate"),
        "which comes from ../a/matrix.toml",
    );
    fs::rename(
        project.path("b/.github/templates/a.yml"),
        project.path("b/.github/templates/c.yml"),
    )
    .unwrap();
    assert_eq!(
        project.succeeds("-C b generate"),
        "wrote ../.github/workflows/c.yml (1 job)\nremoved ../.github/workflows/b.yml\n"
    );
}

#[test]
fn a_subproject_writes_only_where_it_says_and_inside_the_repository() {
    let project = monorepo();
    project.write("a/matrix.toml", CONFIG);
    assert_has(
        &project.refuses("-C a generate"),
        "put `workflows = \"../.github/workflows\"`",
    );
    for (folder, message) in [
        ("../../x", "leads out of the repository"),
        ("../a/x", "only to enter it again"),
        ("../.git/x", "must be a folder"),
    ] {
        project.write(
            "a/matrix.toml",
            &format!("workflows = '{folder}'\n{CONFIG}"),
        );
        assert_has(&project.refuses("-C a generate"), message);
    }
    project.write("c/Makefile", "");
    project.succeeds("-C c init --action ./");
    project.succeeds("-C c generate");
    assert_has(
        &project.read(".github/workflows/check-workflows.yml"),
        "command: -C c check",
    );
    assert_has(
        &project.read(".github/workflows/build.yml"),
        "working-directory: c",
    );
}

#[test]
fn adopt_keeps_a_version_that_is_newer_or_was_written_later() {
    for (version, is_committed) in [("v5", false), ("v3", false), ("main", false), ("v3", true)] {
        let project = project();
        project.commit();
        fs::remove_dir_all(project.path(".matrixgen")).unwrap();
        project.edit(TEMPLATE, "v4", version);
        if is_committed {
            project.commit();
        }
        let template = project.read(TEMPLATE);
        assert_has(
            &project.succeeds("adopt"),
            &format!("kept a/b {version}, which"),
        );
        assert_eq!(project.read(TEMPLATE), template);
    }
    let project = project();
    project.commit();
    project.edit(WORKFLOW, "v4", "v5");
    project.commit();
    assert_has(&project.succeeds("adopt"), "a/b v4 -> v5");
}

#[test]
fn an_interrupted_import_can_be_run_again() {
    let workflow = "on: push\njobs:\n  t:\n    runs-on: macos-13\n    strategy: {matrix: {n: [1, 2]}}\n    steps: [run: x]\n";
    let original = [(WORKFLOW, workflow), (OTHER, &workflow.replace("2]", "3]"))];
    let whole = Project::of(&original);
    whole.succeeds("import");
    let order = [
        ".gitattributes",
        "matrix.toml",
        TEMPLATE,
        ".github/templates/other.yml",
        WORKFLOW,
    ];
    for written in 1..=order.len() {
        let project = Project::of(&original);
        order[..written]
            .iter()
            .for_each(|path| project.write(path, &whole.read(path)));
        project.succeeds("import");
        assert_eq!(project.files(), whole.files());
    }
}

#[test]
fn a_subproject_asks_git_what_changed_and_which_file_changed_last() {
    let (template, workflow) = ("sub/.github/templates/ci.yml", WORKFLOW);
    let uses = |action: &str| {
        format!(
            "on: push\njobs:\n  t:\n    runs-on: ubuntu-24.04\n    steps:\n      - uses: {action}\n"
        )
    };
    let project = Project::of(&[
        ("sub/matrix.toml", "workflows = '../.github/workflows'\n"),
        (template, &uses("a/b@v2")),
        ("sub/.github/templates/other.yml", &uses("a/c@v1")),
    ]);
    project.commit();
    project.succeeds("-C sub generate");
    project.commit();
    assert_eq!(
        project.succeeds("-C sub diff"),
        "No job has changed since HEAD.\n"
    );

    // Going back to an older version is a choice, which the generated file must not undo.
    project.edit(template, "@v2", "@v1");
    assert_has(&project.succeeds("-C sub diff"), "step \"a/b\" changed");
    project.commit();
    assert_has(
        &project.succeeds("-C sub adopt"),
        "kept a/b v1, which was written after v2",
    );

    // A later commit with the same `uses` elsewhere says nothing of these two files.
    project.edit("sub/.github/templates/other.yml", "a/c@v1", "a/b@v2");
    project.commit();
    assert_has(
        &project.succeeds("-C sub adopt"),
        "kept a/b v1, which was written after v2",
    );

    project.succeeds("-C sub generate");
    project.commit();
    project.edit(workflow, "@v1", "@v3");
    project.commit();
    project.succeeds("-C sub adopt");
    assert_eq!(project.read(template), uses("a/b@v3"));
}
