//! The command layer: the only code that touches files or the environment, or prints.

mod adopt;
mod args;
mod check;
mod console;
mod disk;
mod edit_order;
mod git;
mod hand_edits;
mod import;
mod init;
mod inspect;
mod lint;
mod run;
mod session;
mod stop;
mod upgrade;
mod watch;
mod write;

use clap::Parser;

use self::args::{Arguments, Command};
use self::console::Console;
use self::disk::Disk;
use self::session::Session;
use self::stop::Finished;
use crate::commands::catalogue;
use crate::config;

/// Runs the command line of this process, as the `matrixgen` binary does.
///
/// The exit code is 0 on success, 1 for stale workflows, a lint finding or a failed job, and 2 for bad input or usage.
pub fn run() -> u8 {
    let Arguments { directory, command } = Arguments::parse();
    let console = Console::from_environment();
    let may_be_new = matches!(
        command,
        Command::Init { .. }
            | Command::Import { .. }
            | Command::Explain { .. }
            | Command::Run { .. }
    );
    let in_project = |command: &dyn Fn(&Session) -> Finished| {
        command(&Session {
            disk: console.take(Disk::find(directory.as_deref(), may_be_new))?,
            console: &console,
        })
    };
    let finished = match command {
        Command::Generate {
            watch: true,
            keep_bumps,
            ..
        } => in_project(&|session| watch::run(session, keep_bumps)),
        Command::Generate {
            resample: true,
            keep_bumps,
            ..
        } => in_project(&|session| write::resample(session, keep_bumps)),
        Command::Generate { keep_bumps, .. } => {
            in_project(&|session| write::regenerate(session, keep_bumps))
        }
        Command::Check => in_project(&check::run),
        Command::Lint { format, files } => {
            lint::run(&console, directory.as_deref(), &files, format)
        }
        Command::List { format, matrix } => {
            in_project(&|session| inspect::list(session, format, matrix.as_deref()))
        }
        Command::Explain { words, matrix } => {
            in_project(&|session| inspect::explain(session, &words, matrix.as_deref()))
        }
        Command::Run {
            check,
            host,
            for_act,
        } => in_project(&|session| run::run(session, &check, host, &for_act)),
        Command::Diff { revision } => in_project(&|session| inspect::diff(session, &revision)),
        Command::Import {
            compact,
            dry_run,
            files,
        } => in_project(&|session| import::run(session, &files, compact, dry_run)),
        Command::Init { action, full } => {
            in_project(&|session| init::run(session, action.as_deref(), full))
        }
        Command::Upgrade => in_project(&upgrade::run),
        Command::Adopt => in_project(&adopt::run),
        Command::Catalogue { word } => console
            .take(catalogue::write(word.as_deref()))
            .and_then(|report| console.show(&report)),
        Command::Schema => console.data(format!("{:#}\n", config::schema()).as_bytes()),
        Command::Completions { shell } => console.data(&Arguments::completions(shell)),
    };
    finished.map_or_else(|stop| stop as u8, |()| 0)
}
