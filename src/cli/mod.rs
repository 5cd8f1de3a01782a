//! The command layer: the only code that touches files or the environment, or prints.

mod args;
mod check;
mod console;
mod disk;
mod edits;
mod generate;
mod git;
mod import;
mod init;
mod inspect;
mod maintain;
mod watch;

use self::args::{Arguments, Command};
use self::console::Console;
use self::disk::Disk;
use crate::config;
use crate::diagnostic::{Diagnostics, Outcome};
use crate::project::{Files, Project, Rendered};
use crate::source::Sources;

/// Why a command did not succeed. The reason has been printed.
#[derive(Clone, Copy)]
enum Stop {
    Stale = 1,
    Failed = 2,
}

type Finished<T = ()> = Result<T, Stop>;

/// Runs the command line of this process, as the `matrixgen` binary does.
///
/// The exit code is 0 on success, 1 if workflows are stale, and 2 for bad input or usage.
pub fn run() -> u8 {
    let Arguments { directory, command } = Arguments::of_this_process();
    let console = Console::from_environment();
    let may_be_new = matches!(command, Command::Init { .. } | Command::Import { .. });
    let in_project = |command: &dyn Fn(&Session) -> Finished| {
        command(&Session { disk: console.take(Disk::find(directory.as_deref(), may_be_new))?, console: &console })
    };
    let finished = match command {
        Command::Generate { watch: true, keep_bumps } => in_project(&|session| watch::run(session, keep_bumps)),
        Command::Generate { keep_bumps, .. } => in_project(&|session| generate::run(session, keep_bumps)),
        Command::Check => in_project(&check::run),
        Command::List { format, matrix } => in_project(&|session| inspect::list(session, format, matrix.as_deref())),
        Command::Explain { terms, matrix } => {
            in_project(&|session| inspect::explain(session, &terms, matrix.as_deref()))
        }
        Command::Diff { revision } => in_project(&|session| inspect::diff(session, &revision)),
        Command::Import { compact, dry_run, files } => {
            in_project(&|session| import::run(session, &files, compact, dry_run))
        }
        Command::Init { action } => in_project(&|session| init::run(session, action.as_deref())),
        Command::Upgrade => in_project(&maintain::upgrade),
        Command::Adopt => in_project(&maintain::adopt),
        Command::Schema => console.data(format!("{:#}\n", config::schema()).as_bytes()),
        Command::Completions { shell } => console.data(&Arguments::completions(shell)),
    };
    finished.map_or_else(|stop| stop as u8, |()| 0)
}

/// A project on disk, and somewhere to report.
struct Session<'a> {
    disk: Disk,
    console: &'a Console,
}

impl Session<'_> {
    /// Prints the diagnostics, and fails if any is an error.
    fn report(&self, diagnostics: Diagnostics, sources: &Sources) -> Finished {
        self.console.report(diagnostics, sources, self.disk.root())
    }

    fn take<T>(&self, outcome: Outcome<T>, sources: &Sources) -> Finished<T> {
        let mut diagnostics = Diagnostics::default();
        let value = diagnostics.take(outcome);
        self.report(diagnostics, sources)?;
        value.ok_or(Stop::Failed)
    }

    /// For a command that ends the process. Freeing every job one by one would take a tenth of its time.
    fn render_for_good(&self) -> Finished<&'static (Project, Rendered)> {
        self.render(&self.disk).map(|all| &*Box::leak(Box::new(all)))
    }

    fn render(&self, files: &dyn Files) -> Finished<(Project, Rendered)> {
        let mut diagnostics = Diagnostics::default();
        let project = Project::load(files, &mut diagnostics);
        let rendered = project.render(&mut diagnostics);
        self.report(diagnostics, &project.sources)?;
        Ok((project, rendered))
    }
}
