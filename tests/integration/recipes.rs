//! A recipe's `if`, and the ids of its steps.

use serde_json::{Value as Json, json};

use crate::project::*;

fn project(steps: &str, recipe_steps: &str) -> Project {
    let project = Project::new(
        "matrix.m.axes.n = [1]",
        &job(&format!("runs-on: own\nsteps: {steps}")),
    );
    project.write(
        ".github/templates/recipes/r.yml",
        &format!("runs: {{steps: {recipe_steps}}}"),
    );
    project
}

fn values(project: &Project, key: &str) -> Json {
    project.jobs()["t-1"]["steps"]
        .as_array()
        .unwrap()
        .iter()
        .map(|step| step[key].clone())
        .collect()
}

#[test]
fn a_condition_that_no_step_can_change_is_simply_repeated() {
    let project = project(
        "[{recipe: r, if: github.ref}]",
        "[run: a, {run: b, if: env.B}]",
    );
    assert_eq!(
        values(&project, "if"),
        json!(["github.ref", "github.ref && env.B"])
    );
}

#[test]
fn any_other_condition_is_decided_once() {
    for condition in ["env.READY", "hashFiles('a')", "steps.x.outputs.y"] {
        let project = project(
            &format!("[{{recipe: r, if: \"{condition}\"}}]"),
            "[run: a, run: b]",
        );
        assert_eq!(
            values(&project, "if"),
            json!([condition, "steps.recipe-r.conclusion != 'skipped'"])
        );
    }
    let cleanup = project(
        "[{recipe: r, if: github.ref}]",
        "[{run: a, if: env.A}, {run: b, if: always()}]",
    );
    let started = "steps.recipe-r.conclusion != 'skipped'";
    assert_eq!(
        values(&cleanup, "if"),
        json!([
            "github.ref",
            format!("{started} && env.A"),
            format!("{started} && always()")
        ])
    );
}

#[test]
fn after_a_status_function_the_steps_follow_the_recipes_own_status() {
    let steps =
        "[{id: a, run: a}, {id: b, run: b, if: env.B}, {id: c, run: c}, {run: d, if: failure()}]";
    let expected = json!([
        "${{ !cancelled() }}",
        "${{ !cancelled() && steps.a.conclusion == 'success' && env.B }}",
        "${{ !cancelled() && steps.a.conclusion == 'success' && steps.b.conclusion != 'failure' }}",
        "always() && steps.a.conclusion != 'skipped' && \
         (steps.a.conclusion == 'failure' || steps.b.conclusion == 'failure' || steps.c.conclusion == 'failure')",
    ]);
    assert_eq!(
        values(
            &project("[{recipe: r, if: '${{ !cancelled() }}'}]", steps),
            "if"
        ),
        expected
    );
    let after_failure = project("[{recipe: r, if: failure()}]", "[{id: a, run: a}, run: b]");
    assert_eq!(
        values(&after_failure, "if")[1],
        "${{ !cancelled() && steps.a.conclusion == 'success' }}"
    );
}

#[test]
fn ids_stay_unique_and_references_follow_them() {
    let steps = "[{id: a, run: x, background: true}, {wait: [a]}, {cancel: a}, parallel: [{id: p, run: x, if: steps.a.outcome}]]";
    let project = project(
        "[recipe: r, {recipe: r, if: github.ref}, {id: a-2, run: y}]",
        steps,
    );
    let expected = json!([
        {"if": "github.ref", "id": "a-3", "run": "x", "background": true},
        {"wait": ["a-3"]},
        {"cancel": "a-3"},
        {"parallel": [{"id": "p-2", "run": "x", "if": "github.ref && steps.a-3.outcome"}]},
    ]);
    assert_eq!(
        json!(project.jobs()["t-1"]["steps"].as_array().unwrap()[4..8]),
        expected
    );
}

#[test]
fn a_recipe_reads_its_own_use_of_another() {
    let project = project("[recipe: outer, recipe: outer]", "[{id: a, run: x}]");
    project.write(
        ".github/templates/recipes/outer.yml",
        "runs: {steps: [recipe: r, run: '${{ steps.a.outcome }}']}",
    );
    assert_eq!(
        values(&project, "run"),
        json!([
            "x",
            "${{ steps.a.outcome }}",
            "x",
            "${{ steps.a-2.outcome }}"
        ])
    );
}

#[test]
fn a_recipe_inside_parallel_is_refused() {
    for (steps, recipe_steps) in [
        ("[parallel: [recipe: r]]", "[run: x]"),
        ("[recipe: r]", "[parallel: [recipe: compiler]]"),
    ] {
        assert_has(
            &project(steps, recipe_steps).refuses("generate"),
            "cannot be one of several `parallel` steps",
        );
    }
}
