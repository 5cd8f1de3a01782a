//! This repository's own workflows, and the folders in `examples/`.

use crate::project::*;

#[test]
fn the_committed_workflows_and_schema_are_current() {
    let nowhere = Project::of(&[]);
    let checked = output(nowhere.command("check -C").arg(repository()));
    assert_eq!(checked.code, 0, "{}{}", checked.stdout, checked.stderr);
    assert_eq!(
        nowhere.succeeds("schema"),
        include_str!("../../.github/matrix.schema.json")
    );
}

#[test]
fn the_four_platforms() {
    let project = Project::new(
        include_str!("../../matrix.toml"),
        include_str!("../../.github/templates/opencl.yml"),
    );
    let text = project.generated();
    let jobs: Vec<&str> = text.split("\n  build-").collect();
    for id in [
        "ubuntu-22-04-clang-12",
        "macos-13-x86-gcc-14",
        "macos-14-arm64-apple-clang",
        "windows-2025-gcc-ucrt64",
    ] {
        let job = jobs.iter().find(|job| job.starts_with(id)).unwrap();
        snapshot(&format!("job-{id}"), &format!("  build-{job}"));
    }
}

/// Holds the committed output against the sources, then makes the example's mistake and snapshots the error.
fn example(name: &str, [path, right, wrong]: [&str; 3]) -> Project {
    let folder = repository().join("examples").join(name);
    let project = Project::copy_of(&folder);
    let checked = project.run("check");
    assert_eq!(
        (checked.code, &*checked.stderr),
        (0, ""),
        "{}",
        checked.stdout
    );

    project.edit(path, right, wrong);
    snapshot(&format!("{name}-mistake"), &project.refuses("generate"));
    Project::copy_of(&folder)
}

#[test]
fn processor_names() {
    example("processor-names", [TEMPLATE, "== 'arm64'", "== 'aarch64'"]);
}

#[test]
fn abi_split() {
    let producer = "  { name = \"clang-11\", os = \"ubuntu-24.04\", container = \"ubuntu:20.04\", compiler = \"clang-11\" },\n";
    let project = example("abi-split", ["matrix.toml", producer, ""]);
    let consumers = project
        .listed()
        .into_iter()
        .filter(|job| job["template-id"] == "project");
    let partners: Vec<String> = consumers.map(|job| job["needs"].to_string()).collect();
    assert_eq!(
        partners,
        ["gcc", "gcc", "clang-11", "arm64", "arm64", "almalinux"]
            .map(|id| format!("[\"llvm-{id}\"]"))
    );

    let artifact = |job: &str| {
        let steps = project.jobs()[job]["steps"].as_array().unwrap().clone();
        steps
            .iter()
            .find_map(|step| step["with"]["name"].as_str().map(str::to_owned))
            .unwrap()
    };
    let before = artifact("llvm-gcc");
    project.edit("matrix.toml", "ASSERTIONS=ON", "ASSERTIONS=OFF");
    assert_ne!(artifact("llvm-gcc"), before);
    assert_eq!(artifact("project-ubuntu-24-04-clang"), artifact("llvm-gcc"));
}

#[test]
fn universal_binary() {
    example(
        "universal-binary",
        ["matrix.toml", "arch = \"universal\"", "arch = \"arm64\""],
    );
}

#[test]
fn gpu_backends() {
    example(
        "gpu-backends",
        ["matrix.toml", "\"X86\", \"NVPTX\"", "\"X86\""],
    );
}

#[test]
fn cpp_library() {
    example(
        "cpp-library",
        ["matrix.toml", "\"gcc >= 11\", cuda", "\"gcc-15\", cuda"],
    );
}

#[test]
fn rust_release() {
    example(
        "rust-release",
        [
            ".github/templates/release.yml",
            "app-${{ target.triple }}",
            "app-${{ target.os }}",
        ],
    );
}
