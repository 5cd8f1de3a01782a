//! Runs the examples in the README and `docs/`.
//!
//! A `toml` block starts a project and a `yaml` block is its template; both must render. `yaml FILE` is another file
//! of it, and `yaml output` must occur in the generated workflow. In a `console` block, each `$ matrixgen` line must
//! print the lines below it.

use crate::project::*;

fn run_page(text: &str) -> usize {
    let mut project = Project::of(&[]);
    let blocks: Vec<(&str, &str)> = text
        .split("\n```")
        .skip(1)
        .step_by(2)
        .map(|block| block.split_once('\n').unwrap())
        .collect();
    for &(info, body) in &blocks {
        match info.split_once(' ').unwrap_or((info, "")) {
            ("toml", "") => {
                project = Project::of(&[("matrix.toml", body)]);
                project.succeeds("list");
            }
            ("yaml", "") => {
                project.write(TEMPLATE, body);
                project.succeeds("list");
            }
            // `lint.rs` runs these.
            ("yaml", "finding") => {}
            ("yaml", "output") => assert_has(&project.generated(), body),
            (_, path) if !path.is_empty() => project.write(path, body),
            ("console", _) => {
                for session in body.split("$ matrixgen ").skip(1) {
                    let (arguments, expected) = session.split_once('\n').unwrap_or((session, ""));
                    let output = project.run(arguments);
                    assert_eq!(
                        (output.stderr + &output.stdout).trim_end(),
                        expected.trim_end()
                    );
                }
            }
            _ => {}
        }
    }
    blocks.len()
}

#[test]
fn the_examples_run() {
    let pages = std::fs::read_dir(repository().join("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let blocks: usize = pages
        .chain([repository().join("README.md")])
        .map(|page| run_page(&std::fs::read_to_string(page).unwrap()))
        .sum();
    assert!(blocks > 20, "{blocks}");
}

#[test]
fn every_key_of_the_schema_is_documented() {
    let schema: serde_json::Value =
        serde_json::from_str(&Project::of(&[]).succeeds("schema")).unwrap();
    let manual = [
        include_str!("../../docs/matrix.md"),
        include_str!("../../docs/catalogue.md"),
        include_str!("../../docs/sampling.md"),
        include_str!("../../docs/toolchains.md"),
    ]
    .concat();
    let mut pending = vec![&schema];
    while let Some(part) = pending.pop() {
        for key in part["properties"]
            .as_object()
            .into_iter()
            .flat_map(|properties| properties.keys())
        {
            assert!(
                manual.contains(&format!("`{key}`")) || manual.contains(&format!("[{key}.")),
                "{key}"
            );
        }
        pending.extend(
            part.as_object()
                .into_iter()
                .flat_map(|all| all.values())
                .chain(part.as_array().into_iter().flatten()),
        );
    }
}
