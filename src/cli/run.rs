//! `run`.

use std::io::ErrorKind;
use std::process::{Command, Stdio};

use super::session::Session;
use super::stop::{Finished, Stop};
use crate::catalogue::system::{Arch, Os};
use crate::commands::run::{self, Plan, Site};
use crate::diagnostic::{Diagnostic, Diagnostics, Outcome, error};
use crate::lint::finding::Findings;
use crate::project::everything;
use crate::project::load::Project;
use crate::workflow::inventory::Check;
use crate::workflow::selection::{full_name, no_such_check, select};

use crate::workflow::summary::summary;

pub fn run(session: &Session, wanted: &str, runs_directly: bool, for_act: &[String]) -> Finished {
    let console = session.console;
    let mut diagnostics = Diagnostics::default();
    let mut project = Project::load(&session.disk, &mut diagnostics);
    // What the lint rules say of other jobs must not keep this one from running.
    let mut rendered = project.render_unjudged(Findings::unwanted(), &mut diagnostics);
    session.report(diagnostics.only_errors(), &project.sources)?;
    let checks = everything::checks(
        &session.disk,
        &mut project,
        &mut rendered.workflows,
        &rendered.catalogue,
    );
    let target = &checks[console.take(only_one(&checks, wanted))?];

    let site = Site {
        os: Os::named(std::env::consts::OS),
        arch: Arch::named(std::env::consts::ARCH),
        runs_directly,
    };
    let of_workflow: Vec<&Check> = checks
        .iter()
        .filter(|check| std::ptr::eq(check.workflow, target.workflow))
        .collect();
    let plan = run::plan(target, &of_workflow, &site, &rendered.catalogue).map_err(|reason| {
        error(format!(
            "`{}` cannot run here: {reason}",
            target.single.check_name
        ))
    });
    match plan.and_then(|plan| hand_to_act(session, &plan, runs_directly, for_act)) {
        Ok(true) => Ok(()),
        Ok(false) => Err(Stop::Unsatisfied),
        Err(fault) => {
            console.show(&format!(
                "{}\n",
                summary(target, &rendered.catalogue, &project.sources)
            ))?;
            console.take(Err(fault.note("its commands are above, to run by hand")))
        }
    }
}

fn only_one(checks: &[Check], wanted: &str) -> Outcome<usize> {
    match select(checks, wanted)[..] {
        [] => Err(no_such_check(checks, wanted)),
        [position] => Ok(position),
        ref several => Err(
            error(format!("`{wanted}` is {} checks", several.len())).suggest(
                "",
                several.iter().map(|&position| full_name(&checks[position])),
            ),
        ),
    }
}

/// Whether the jobs passed.
fn hand_to_act(
    session: &Session,
    plan: &Plan,
    runs_directly: bool,
    for_act: &[String],
) -> Outcome<bool> {
    let cannot_start = |fault: std::io::Error| -> Diagnostic {
        match fault.kind() {
            ErrorKind::NotFound => error("`act` is not installed")
                .help("matrixgen hands the job to it; get it from the repository nektos/act"),
            _ => error(format!("cannot start `act`: {fault}")),
        }
    };
    Command::new("act")
        .arg("--version")
        .output()
        .map_err(cannot_start)?;
    if plan.needs_engine && !has_container_engine() {
        let help = if runs_directly {
            "the job has a container of its own, so start Docker or Podman"
        } else {
            "start Docker or Podman, or run the job directly on this machine with `--host`"
        };
        return Err(error("there is no container engine").help(help));
    }
    let scratch = tempfile::tempdir().and_then(|folder| {
        std::fs::write(folder.path().join("run.yml"), &plan.workflow).map(|()| folder)
    });
    let scratch =
        scratch.map_err(|fault| error(format!("cannot write a temporary file: {fault}")))?;

    if runs_directly {
        session
            .console
            .say("The steps run directly on this machine, and may install packages on it.");
    }
    plan.remarks
        .iter()
        .for_each(|remark| session.console.say(&format!("note: {remark}")));
    let mut act = Command::new("act");
    act.current_dir(session.disk.top())
        .env("ACT_DISABLE_VERSION_CHECK", "1")
        .args(&plan.arguments);
    act.arg("--workflows").arg(scratch.path().join("run.yml"));
    // Left to itself, act would give the steps the engine's socket and the user's own GitHub token.
    act.args([
        "--container-daemon-socket=-",
        "--secret=GITHUB_TOKEN=",
        "--no-cache-server",
        "--action-offline-mode",
        "--cache-server-addr=127.0.0.1",
    ]);
    // Elsewhere than on Linux, a container has a network of its own, and cannot reach this machine's loopback.
    if runs_directly || cfg!(target_os = "linux") || !plan.uses_artifacts {
        act.arg("--artifact-server-addr=127.0.0.1");
    }
    if plan.uses_artifacts {
        act.arg("--artifact-server-path")
            .arg(scratch.path().join("artifacts"));
    }
    Ok(act.args(for_act).status().map_err(cannot_start)?.success())
}

fn has_container_engine() -> bool {
    let answers = |engine: &&str| {
        Command::new(engine)
            .arg("info")
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .status()
            .is_ok_and(|status| status.success())
    };
    std::env::var_os("DOCKER_HOST").is_some_and(|host| !host.is_empty())
        || ["docker", "podman"].iter().any(answers)
}
