//! Looks at a job for what comparing the YAML cannot show: reasons not to split it, and paths that no cell has.

use std::rc::Rc;

use super::candidate::{Form, Site};
use crate::config::Declaration;
use crate::expr::{Access, Context, Expr};
use crate::matrix::{find_missing, native_cells};
use crate::syntax::caseless::same_text;
use crate::syntax::tree::{Entry, Node, Value};
use crate::workflow::expressions::Expressions;

/// The keys of `github` that are still empty when GitHub evaluates a matrix.
const SET_BY_THE_RUNNER: [&str; 13] = [
    "action",
    "action_path",
    "action_ref",
    "action_repository",
    "action_status",
    "env",
    "event_path",
    "job",
    "output",
    "path",
    "step_summary",
    "token",
    "workspace",
];

pub fn examine(site: &mut Site, job: &Entry, workflow: &Node) {
    let cells = match Declaration::from_native(&job.key, &site.matrix.node)
        .and_then(|declaration| native_cells(&declaration))
    {
        Ok(cells) if cells.is_empty() => {
            return site.form = Form::Inline("it has no job".to_owned());
        }
        Ok(cells) => cells,
        Err(fault) => return site.form = Form::Inline(fault.title().to_owned()),
    };
    // JavaScript moves such keys to the front, so tools disagree on the check names and neither order can be trusted.
    let is_numbered = |key: &Rc<str>| key.parse::<u32>().is_ok();
    if cells.iter().any(|cell| {
        cell.identity_length > 1
            && cell
                .values
                .keys()
                .take(cell.identity_length)
                .any(is_numbered)
    }) {
        return site.form = Form::Inline(
            "an axis is named by a number, and its place in check names is uncertain".to_owned(),
        );
    }
    site.cells = cells.len();
    each_read(&job.node, &mut |context, path| {
        let missing = (context == Context::Matrix)
            .then(|| find_missing(path, cells.iter().map(|cell| &cell.values), &[]))
            .flatten();
        site.optional.extend(
            missing
                .map(|missing| missing.path)
                .filter(|path| !site.optional.iter().any(|listed| same_text(listed, path))),
        );
    });
    if let Some(reason) =
        reason_not_to_split(site, job, workflow).filter(|_| site.form == Form::Split)
    {
        site.form = Form::Compact(reason);
    }
}

fn reason_not_to_split(site: &Site, job: &Entry, workflow: &Node) -> Option<String> {
    let mut names_its_id = false;
    for owner in [&job.node].into_iter().chain(workflow.get("env")) {
        owner.each_leaf(&mut |leaf| {
            names_its_id |= leaf
                .as_str()
                .is_some_and(|text| text.to_ascii_uppercase().contains("GITHUB_JOB"))
        });
        names_its_id |= reads_any_path(owner, |context, path| {
            context == Context::Github && path.first().and_then(Access::key).is_none()
        });
    }
    let in_workflow_env = |context: Context, path: &[Access]| {
        context == Context::Github && path.first().is_some_and(|key| key.is("job"))
    };
    let is_late = |context: Context, path: &[Access]| {
        context == Context::Github
            && path
                .first()
                .is_some_and(|key| SET_BY_THE_RUNNER.iter().any(|name| key.is(name)))
    };
    let reason = match site.strategy.get("fail-fast").map(|node| &node.value) {
        None if site.cells > 1 => "`fail-fast` is on, by GitHub's default",
        Some(written) if *written != Value::Bool(false) => "`fail-fast` is on",
        _ if site.strategy.get("max-parallel").is_some() => "it has `max-parallel`",
        _ if names_its_id
            || workflow
                .get("env")
                .is_some_and(|env| reads_any_path(env, in_workflow_env)) =>
        {
            "it reads its own id, as `GITHUB_JOB` does"
        }
        _ if reads_any_path(&site.matrix.node, is_late) => {
            "a value reads a part of `github` that is empty until the job starts"
        }
        _ => {
            return whole_reader(&job.key, workflow)
                .map(|reader| format!("`{reader}` reads `needs` as a whole"));
        }
    };
    Some(reason.to_owned())
}

/// A job that needs this one, and reads more of `needs` than a result or a named output.
fn whole_reader<'a>(id: &str, workflow: &'a Node) -> Option<&'a str> {
    let is_whole = |context: Context, path: &[Access]| match path {
        _ if context != Context::Needs => false,
        [job @ Access::Key(_), ..] if !job.is(id) => false,
        [Access::Key(_), part, ..] if part.is("result") => false,
        [Access::Key(_), Access::Key(_), Access::Key(_), ..] => false,
        _ => true,
    };
    let needs_it = |job: &Node| {
        job.get("needs").is_some_and(|needs| {
            needs
                .items()
                .iter()
                .any(|need| same_text(&need.to_text(), id))
        })
    };
    workflow
        .get("jobs")?
        .as_map()?
        .iter()
        .find(|job| needs_it(&job.node) && reads_any_path(&job.node, is_whole))
        .map(|job| &*job.key)
}

fn reads_any_path(node: &Node, test: impl Fn(Context, &[Access]) -> bool) -> bool {
    let mut found = false;
    each_read(node, &mut |context, path| found |= test(context, path));
    found
}

fn each_read(node: &Node, visit: &mut impl FnMut(Context, &[Access])) {
    Expressions::default().each(node, &mut |expr, _| {
        expr.walk(&mut |part| {
            if let Expr::Read(context, path) = part {
                visit(*context, path)
            }
        })
    });
}
