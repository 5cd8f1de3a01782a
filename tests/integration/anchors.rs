//! Long scripts stand once in a file.

use crate::project::*;

const MATRIX: &str =
    "[matrix.m.axes]\nos = ['ubuntu-24.04', 'macos-15']\nconfig = ['Debug', 'Release']";

fn template() -> String {
    job(
        "steps:\n  - recipe: compiler\n  - name: Build\n    run: |\n      cmake -B build\n      cmake --build build\n      ctest --test-dir build\n      cmake --install build\n  - run: echo ${{ matrix.config }}",
    )
}

#[test]
fn anchors_change_the_text_and_not_the_jobs() {
    let shared = Project::new(MATRIX, &template());
    let plain = Project::new(&format!("anchors = false\n{MATRIX}"), &template());
    assert_eq!(shared.jobs(), plain.jobs());
    for script in ["cmake --install build", "tee probe.c"] {
        assert_eq!(shared.generated().matches(script).count(), 1);
        assert_eq!(plain.generated().matches(script).count(), 4);
    }
    assert_has(&shared.generated(), "- *build\n");
}

#[test]
fn aliases_count_towards_the_limit_on_events() {
    let variables: String = (0..300)
        .map(|number| format!("      V{number}: x\n"))
        .collect();
    let config = format!(
        "[matrix.m.axes]\nos = ['ubuntu-24.04']\nn = {:?}",
        (0..90).collect::<Vec<_>>()
    );
    let project = Project::new(
        &config,
        &job(&format!("steps:\n  - run: make\n    env:\n{variables}")),
    );
    assert_has(&project.refuses("generate"), "events");
}

#[test]
fn init_marks_its_workflow_as_generated_and_keeps_other_attributes() {
    let project = Project::of(&[("Makefile", ""), (".gitattributes", "*.png binary")]);
    project.succeeds("init");
    let attributes = project.read(".gitattributes");
    assert!(attributes.starts_with("*.png binary\n"), "{attributes}");
    assert_has(&attributes, ".github/workflows/ci.yml linguist-generated");
}
