//! `host.cores` is a command substitution, so it gives a number only in the script of a shell that has those.

use super::subject::Subject;
use crate::diagnostic::{Diagnostic, error};
use crate::expr::Context;
use crate::syntax::source::Span;
use crate::syntax::tree::{Map, Node};
use crate::template::pattern::Faults;
use crate::workflow::step::flattened;

const SHELLS_WITHOUT_SUBSTITUTION: [&str; 6] = ["cmd", "python", "python3", "node", "perl", "ruby"];

pub fn check(
    &Subject {
        job,
        instance,
        settings,
        fields,
        steps,
        ..
    }: &Subject,
) -> Faults {
    let mut faults = Faults::new();
    if job.cores_readers.is_empty() {
        return faults;
    }
    let cores = instance
        .cell
        .resolution()
        .as_ref()
        .ok()
        .and_then(|platform| platform.fact(Context::Host, "cores").ok());
    // `[runners]` may give a plain number.
    let Some(command) = cores
        .as_ref()
        .and_then(|cores| cores.as_str())
        .filter(|text| text.starts_with("$("))
    else {
        return faults;
    };
    let mut refuse = |node: &Node| {
        node.each_leaf(&mut |leaf| {
            if job.cores_readers.contains(&leaf.span)
                && leaf.as_str().is_some_and(|text| text.contains(command))
            {
                faults.push(misplaced(leaf.span));
            }
        });
    };
    let default_shell =
        |owner: &Map| Some(owner.get("defaults")?.get("run")?.get("shell")?.clone());
    let default_shell = default_shell(fields).or_else(|| default_shell(settings));
    fields.iter().for_each(|entry| refuse(&entry.node));
    for step in flattened(steps) {
        let shell = step.node.get("shell").or(default_shell.as_ref());
        for entry in step.node.as_map().into_iter().flat_map(Map::iter) {
            match &*entry.key {
                "run" if shell.is_none_or(|shell| substitutes(&shell.to_text())) => {}
                _ => refuse(&entry.node),
            }
        }
    }
    // A condition is decided here and now, on the text.
    let conditions = job
        .steps
        .iter()
        .map(|step| &step.condition)
        .chain([&job.condition]);
    faults.extend(
        conditions
            .filter(|test| test.expr.reads_key(Context::Host, "cores"))
            .map(|test| misplaced(test.span)),
    );
    faults
}

/// A shell that is not known may be a wrapper around Bash.
fn substitutes(shell: &str) -> bool {
    let program = shell
        .split_whitespace()
        .next()
        .and_then(|path| path.rsplit(['/', '\\']).next())
        .unwrap_or_default();
    !SHELLS_WITHOUT_SUBSTITUTION
        .iter()
        .any(|name| name.eq_ignore_ascii_case(program.trim_end_matches(".exe")))
}

fn misplaced(span: Span) -> Diagnostic {
    error("`host.cores` is used where no shell would run it")
        .word("host.cores")
        .at(span)
        .note("it is a command such as `$(nproc)`, and would arrive as that text")
        .help("use it in a `run` script for Bash or PowerShell; to set a variable, write it to `$GITHUB_ENV` there")
}
