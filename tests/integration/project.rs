//! A project in a temporary folder, and what the binary makes of it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value as Json;

pub const TEMPLATE: &str = ".github/templates/ci.yml";
pub const WORKFLOW: &str = ".github/workflows/ci.yml";

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// Compares with `snapshots/NAME.snap`.
pub fn snapshot(name: &str, text: &str) {
    insta::with_settings!({ snapshot_path => repository().join("snapshots"), prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(name, text);
    });
}

/// A template with one job, `t`, over matrix `m`. `rest` is more of the job's keys.
pub fn job(rest: &str) -> String {
    let keys: String = rest
        .trim_start_matches('\n')
        .lines()
        .map(|line| format!("    {line}\n"))
        .collect();
    format!("on: push\njobs:\n  t:\n    strategy: {{matrix: m}}\n{keys}")
}

pub struct Output {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

pub struct Project(tempfile::TempDir);

impl Project {
    pub fn of(files: &[(&str, &str)]) -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        files
            .iter()
            .for_each(|(path, text)| project.write(path, text));
        project
    }

    pub fn new(config: &str, template: &str) -> Self {
        Self::of(&[
            ("matrix.toml", config.trim_start_matches('\n')),
            (TEMPLATE, template.trim_start_matches('\n')),
        ])
    }

    pub fn copy_of(folder: &Path) -> Self {
        let project = Self::of(&[]);
        files_in(folder)
            .iter()
            .for_each(|(path, text)| project.write(path, text));
        project
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn write(&self, path: &str, text: &str) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), text).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    #[track_caller]
    pub fn edit(&self, path: &str, from: &str, to: &str) {
        assert!(self.read(path).contains(from), "{path} has no {from}");
        self.write(path, &self.read(path).replace(from, to));
    }

    pub fn files(&self) -> BTreeMap<String, String> {
        files_in(self.0.path())
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_matrixgen"));
        command.current_dir(self.0.path()).args(words(arguments));
        for variable in [
            "GITHUB_ACTIONS",
            "GITHUB_WORKSPACE",
            "GITHUB_STEP_SUMMARY",
            "CLICOLOR_FORCE",
        ] {
            command.env_remove(variable);
        }
        command
    }

    pub fn run(&self, arguments: &str) -> Output {
        output(&mut self.command(arguments))
    }

    /// With the step summary.
    pub fn run_on_runner(&self, arguments: &str) -> (Output, String) {
        let summary = tempfile::NamedTempFile::new().unwrap().into_temp_path();
        let output = output(
            self.command(arguments)
                .env("GITHUB_ACTIONS", "true")
                .env("GITHUB_STEP_SUMMARY", &summary),
        );
        (output, fs::read_to_string(summary).unwrap())
    }

    #[track_caller]
    pub fn succeeds(&self, arguments: &str) -> String {
        let output = self.run(arguments);
        assert_eq!(output.code, 0, "{}{}", output.stdout, output.stderr);
        output.stdout
    }

    /// The message of a command that must fail and change nothing.
    #[track_caller]
    pub fn refuses(&self, arguments: &str) -> String {
        let before = self.files();
        let output = self.run(arguments);
        assert_eq!(output.code, 2, "{}{}", output.stdout, output.stderr);
        assert_eq!(self.files(), before);
        output.stderr
    }

    #[track_caller]
    pub fn generated(&self) -> String {
        self.succeeds("generate");
        self.read(WORKFLOW)
    }

    /// The generated jobs by id, read with another YAML parser than the product's.
    #[track_caller]
    pub fn jobs(&self) -> Json {
        serde_yaml::from_str::<Json>(&self.generated()).unwrap()["jobs"].clone()
    }

    #[track_caller]
    pub fn listed(&self) -> Vec<Json> {
        serde_json::from_str::<Json>(&self.succeeds("list --format json")).unwrap()["jobs"]
            .as_array()
            .unwrap()
            .clone()
    }

    #[track_caller]
    pub fn check_names(&self) -> Vec<String> {
        self.listed()
            .iter()
            .map(|job| job["name"].as_str().unwrap().to_owned())
            .collect()
    }

    pub fn try_git(&self, arguments: &str) -> Output {
        let settings = "-c user.name=t -c user.email=t@example.com -c commit.gpgsign=false";
        output(
            Command::new("git")
                .current_dir(self.0.path())
                .args(settings.split(' '))
                .args(arguments.split(' ')),
        )
    }

    #[track_caller]
    pub fn git(&self, arguments: &str) {
        let output = self.try_git(arguments);
        assert_eq!(output.code, 0, "{}", output.stderr);
    }

    pub fn commit(&self) {
        ["init -q", "add -A", "commit -qm test"]
            .iter()
            .for_each(|arguments| self.git(arguments));
    }
}

/// As a shell splits them: what is between double quotes is one word.
fn words(arguments: &str) -> impl Iterator<Item = &str> {
    arguments
        .split('"')
        .enumerate()
        .flat_map(|(position, part)| match position % 2 {
            0 => part.split_whitespace().collect(),
            _ => vec![part],
        })
}

pub fn output(command: &mut Command) -> Output {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Output {
        code: output.status.code().unwrap(),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

pub fn ids(jobs: &Json) -> Vec<&str> {
    jobs.as_object()
        .unwrap()
        .keys()
        .map(String::as_str)
        .collect()
}

fn files_in(folder: &Path) -> BTreeMap<String, String> {
    let mut files = BTreeMap::new();
    let is_local_state =
        |entry: &fs::DirEntry| entry.file_name() == ".git" || entry.file_name() == ".matrixgen";
    for entry in fs::read_dir(folder)
        .unwrap()
        .map(Result::unwrap)
        .filter(|entry| !is_local_state(entry))
    {
        let name = entry.file_name().into_string().unwrap();
        if entry.file_type().unwrap().is_dir() {
            files.extend(
                files_in(&entry.path())
                    .into_iter()
                    .map(|(path, text)| (format!("{name}/{path}"), text)),
            );
        } else if let Ok(bytes) = fs::read(entry.path()) {
            files.insert(name, String::from_utf8_lossy(&bytes).into_owned());
        }
    }
    files
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "expected to find\n{part}\nin\n{text}");
}
