//! `generate` and `check` on real folders.

use std::process::Stdio;
use std::time::{Duration, Instant};

use crate::project::*;

fn project() -> Project {
    Project::new(
        "[matrix.m]\naxes.n = [1, 2]\ndefaults.script = \"\"\"\na\nb\"\"\"\n",
        &job("runs-on: own\nsteps:\n  - run: |\n      é ${{ matrix.script }}\n      ::x ##[y]"),
    )
}

#[test]
fn check_reports_missing_stale_and_orphaned_files_and_writes_nothing() {
    let project = project();
    project.write(
        ".github/templates/gone.yaml",
        "on: push\njobs: {a: {runs-on: own, steps: [run: x]}}",
    );
    project.succeeds("generate");
    assert_eq!(project.succeeds("check"), "2 workflows are current\n");
    std::fs::rename(
        project.path(".github/templates/gone.yaml"),
        project.path(".github/templates/new.yml"),
    )
    .unwrap();
    project.edit(TEMPLATE, "é", "```");
    let before = project.files();
    let (output, summary) = project.run_on_runner("check");
    assert_eq!((output.code, project.files()), (1, before));
    snapshot(
        "check",
        &format!(
            "{}\n--- stderr\n{}\n--- summary\n{summary}",
            output.stdout, output.stderr
        ),
    );
    assert!(
        output
            .stdout
            .lines()
            .all(|line| !line.trim_start().starts_with("::") && !line.contains("##["))
    );
    assert_has(
        &project.succeeds("generate"),
        "removed .github/workflows/gone.yaml",
    );
    project.succeeds("check");
}

#[test]
fn errors_are_annotated_at_their_line_from_the_top_of_the_workspace() {
    let project = Project::of(&[("a,b/matrix.toml", "\n[matrix.m]\naxis = '100%'\n")]);
    let output = output(
        project
            .command("-C a,b check")
            .env("GITHUB_ACTIONS", "true")
            .env("GITHUB_WORKSPACE", project.path("")),
    );
    assert_has(
        &output.stderr,
        "::error file=a%2Cb/matrix.toml,line=3,endLine=3,col=1,endColumn=5,title=matrixgen::unknown key `axis` in a matrix%0Adid",
    );
}

#[test]
fn a_workflow_that_a_person_wrote_is_never_replaced_or_removed() {
    let project = project();
    let generated = project.generated();
    project.write(".github/workflows/copy.yml", &generated);
    project.write(".github/workflows/own.yml", "on: push");
    let before = project.files();
    project.succeeds("generate");
    assert_eq!(project.files(), before);
    project.write(".github/templates/copy.yml", &project.read(TEMPLATE));
    project.edit("matrix.toml", "2]", "3]");
    assert_has(
        &project.refuses("generate"),
        "which matrixgen did not write",
    );
}

#[test]
fn a_mistyped_templates_folder_removes_nothing() {
    let project = project();
    project.generated();
    project.edit(
        "matrix.toml",
        "[matrix.m]",
        "templates = 'typo'\n[matrix.m]",
    );
    assert_has(&project.refuses("generate"), "there is no template in typo");
}

#[test]
fn files_as_people_save_them_give_the_same_output() {
    let expected = project().generated();
    let variants: [fn(&str) -> String; 4] = [
        |text| text.replace('\n', "\r\n"),
        |text| format!("\u{feff}{text}"),
        |text| text.trim_end().to_owned(),
        |text| text.replace('\n', "\r"),
    ];
    for (position, variant) in variants.into_iter().enumerate() {
        let project = project();
        project
            .files()
            .iter()
            .for_each(|(path, text)| project.write(path, &variant(text)));
        assert_eq!(project.generated(), expected);
        project.write(WORKFLOW, &variant(&expected));
        assert_eq!(project.run("check").code, i32::from(position == 2));
    }
    for (path, space) in [("matrix.toml", " ="), (TEMPLATE, " push")] {
        let project = project();
        project.write(
            path,
            &project
                .read(path)
                .replace(space, &space.replace(' ', "\u{a0}")),
        );
        assert_has(&project.refuses("generate"), "has a no-break space");
    }
    let project = project();
    std::fs::write(project.path("matrix.toml"), b"\xff\xfe[\0").unwrap();
    assert_has(&project.refuses("generate"), "not UTF-8");
}

#[test]
fn the_project_is_found_upwards_and_folders_can_be_set() {
    let template = "on: push\njobs: {a: {runs-on: own, steps: [run: x]}}";
    let project = Project::of(&[
        (
            "matrix.toml",
            "templates = '.\\ci\\vorlägen'\nworkflows = 'out/'",
        ),
        ("ci/vorlägen/prüfung.YAML", template),
    ]);
    assert_eq!(
        output(project.command("generate").current_dir(project.path("ci"))).code,
        0
    );
    assert_has(
        &project.read("out/prüfung.yaml"),
        "# Sources: ci/vorlägen/prüfung.YAML, matrix.toml",
    );
    assert_has(
        &project.refuses("-C ci generate"),
        "there is no matrix.toml in ci",
    );
}

#[cfg(unix)]
#[test]
fn nothing_is_written_or_removed_through_a_link_out_of_the_project() {
    let outside = project();
    outside.generated();
    let before = outside.files();
    for (link, has_template) in [
        (".github/workflows", true),
        (".github/workflows", false),
        (WORKFLOW, true),
    ] {
        let project = project();
        project.edit("matrix.toml", "2]", "3]");
        std::fs::create_dir_all(project.path(link).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(outside.path(link), project.path(link)).unwrap();
        if !has_template {
            std::fs::rename(
                project.path(TEMPLATE),
                project.path(".github/templates/new.yml"),
            )
            .unwrap();
        }
        assert_has(&project.refuses("generate"), "leads out of the project");
        assert_eq!(outside.files(), before);
    }
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_or_is_killed_leaves_the_old_file() {
    let project = project();
    let old = project.generated();
    project.edit(
        "matrix.toml",
        "[1, 2]",
        &format!("{:?}", (0..200).collect::<Vec<_>>()),
    );
    // Past the size limit a process is killed, or if it ignores the signal, its write fails as on a full disk.
    for prelude in ["trap '' XFSZ", "true"] {
        let mut shell = std::process::Command::new("sh");
        shell.args([
            "-c",
            &format!("{prelude}; ulimit -c 0; ulimit -f 4; exec \"$0\" generate"),
            env!("CARGO_BIN_EXE_matrixgen"),
        ]);
        assert!(
            !shell
                .current_dir(project.path(""))
                .env_remove("GITHUB_ACTIONS")
                .output()
                .unwrap()
                .status
                .success()
        );
        assert_eq!(project.read(WORKFLOW), old);
    }
    assert_ne!(project.generated(), old);
}

#[test]
fn runs_at_once_leave_a_whole_file() {
    let project = project();
    let runs: Vec<_> = (0..8)
        .map(|_| {
            project
                .command("generate")
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()
                .unwrap()
        })
        .collect();
    let succeeded = runs
        .into_iter()
        .map(|mut run| run.wait().unwrap())
        .filter(|status| status.success())
        .count();
    // Windows refuses to replace a file that another process has open.
    assert!(succeeded == 8 || (cfg!(windows) && succeeded > 0));
    project.succeeds("check");
    assert_eq!(project.files().len(), 3);
}

#[test]
fn watching_survives_errors_and_saving_by_rename() {
    struct Watcher(std::process::Child);
    impl Drop for Watcher {
        fn drop(&mut self) {
            let _ = self.0.kill().and_then(|()| self.0.wait());
        }
    }
    let project = project();
    let log = std::fs::File::create(project.path("log")).unwrap();
    let _watcher = Watcher(
        project
            .command("generate --watch")
            .stdout(Stdio::null())
            .stderr(log)
            .spawn()
            .unwrap(),
    );
    let wait_for = |path: &str, text: &str| {
        let start = Instant::now();
        while !std::fs::read_to_string(project.path(path))
            .is_ok_and(|contents| contents.contains(text))
        {
            assert!(
                start.elapsed() < Duration::from_secs(30),
                "{path} never had {text}"
            );
            std::thread::sleep(Duration::from_millis(10));
        }
    };
    let save = |path: &str, from: &str, to: &str| {
        project.write("swap", &project.read(path).replace(from, to));
        std::fs::rename(project.path("swap"), project.path(path)).unwrap();
    };
    wait_for(WORKFLOW, "t-2");
    save("matrix.toml", "2]", "3");
    wait_for("log", "invalid TOML");
    save("matrix.toml", "3", "3]");
    wait_for(WORKFLOW, "t-3");
    project.write(
        ".github/templates/recipes/own.yml",
        "runs: {steps: [run: first]}",
    );
    save(TEMPLATE, "steps:", "steps:\n      - recipe: own");
    wait_for(WORKFLOW, "first");
    save(".github/templates/recipes/own.yml", "first", "second");
    wait_for(WORKFLOW, "second");
}
