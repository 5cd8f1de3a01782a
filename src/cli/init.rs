//! `init`.

use super::disk::Change;
use super::session::Session;
use super::stop::Finished;
use crate::commands::init;
use crate::diagnostic::Diagnostics;
use crate::project::load::Project;

pub fn run(session: &Session, action: Option<&str>, is_full: bool) -> Finished {
    let (disk, console) = (&session.disk, session.console);
    let mut diagnostics = Diagnostics::default();
    let project = Project::load(disk, &mut diagnostics);
    session.report(diagnostics, &project.sources)?;
    let starter = console.take(init::plan(disk, &project, action, is_full))?;
    let created = starter
        .files
        .iter()
        .map(|(path, text)| (&**path, Change::Create(text)));
    let attributes = starter
        .attributes
        .iter()
        .map(|(path, text)| (&**path, Change::Save(text)));
    let changes: Vec<_> = attributes.chain(created).collect();
    console.take(disk.apply(&changes))?;
    changes
        .iter()
        .for_each(|(path, _)| console.say(&format!("wrote {path}")));
    starter
        .kept
        .iter()
        .for_each(|path| console.say(&format!("kept {path} as it is")));
    console.show(&format!("\n{}", starter.advice))
}
