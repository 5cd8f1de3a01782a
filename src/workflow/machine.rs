//! A job with its own `runs-on` or `container` may run on another machine than its cell describes.

use super::job::TemplateJob;
use super::legs::Leg;
use crate::catalogue::Catalogue;
use crate::diagnostic::{Diagnostic, error, warning};
use crate::expr::Context;
use crate::tree::Node;

pub fn check(job: &TemplateJob, leg: &Leg, runs_on: &Node, catalogue: &Catalogue) -> Option<Diagnostic> {
    let fault = not_a_label(job, leg, runs_on, catalogue)
        .or_else(|| other_runner(job, leg))
        .or_else(|| hidden_from_rules(job, leg));
    fault.map(|fault| fault.at(runs_on.span))
}

/// `ubuntu` and the names in `[runners]` are ours. GitHub would wait for ever for a runner with such a label.
fn not_a_label(job: &TemplateJob, leg: &Leg, runs_on: &Node, catalogue: &Catalogue) -> Option<Diagnostic> {
    let name = runs_on.as_str().filter(|_| leg.runner.is_none())?;
    let is_family =
        || job.reads_machine() && leg.cell.values.find("os") == Some(runs_on) && leg.cell.resolution().is_ok();
    (catalogue.runner(name).is_some() || is_family()).then(|| {
        error("this `runs-on` gives a name that only matrix.toml knows")
            .note(format!("no runner has the label `{name}`"))
            .help("remove `runs-on`, or write `${{ host.runs-on }}`")
    })
}

/// `runs-on: ${{ matrix.os }}` ignores `arch`.
fn other_runner(job: &TemplateJob, leg: &Leg) -> Option<Diagnostic> {
    let actual = leg.runner.as_ref().filter(|_| job.uses.has(Context::Host) || job.uses.has(Context::Compiler))?;
    let described = &leg.cell.resolution().as_ref().ok()?.runner;
    let is_twin = !actual.image.is_empty() && (actual.image, actual.arch()) == (described.image, described.arch());
    let title = "this job does not run on the runner that its facts describe";
    (actual.label != described.label && !is_twin).then(|| {
        if job.uses_built_in_recipe { error(title) } else { warning(title) }
            .note(format!("it runs on `{}`, but the cell means `{}`", actual.label, described.label))
            .help("remove `runs-on`, or force the runner with the cell's `host`")
    })
}

/// Rules run once for a matrix, before any job has a say.
fn hidden_from_rules(job: &TemplateJob, leg: &Leg) -> Option<Diagnostic> {
    let matrix = job.strategy.matrix.filter(|matrix| matrix.has_rules_on_facts && job.reads_machine())?;
    let own = matrix.cell_at(leg.cell.position)?;
    let toolchain = |cell: &crate::matrix::Cell| cell.resolution().as_ref().ok().map(|platform| platform.toolchain());
    (toolchain(own) != toolchain(&leg.cell)).then(|| {
        warning("rules saw other facts than this job does, because it brings its own runner or container")
            .help("put `os` and `container` in the cell")
    })
}
