//! A job with its own `runs-on` or `container` may run on another machine than its cell describes.

use super::subject::Subject;
use crate::catalogue::lookup::Catalogue;
use crate::diagnostic::{Diagnostic, error, warning};
use crate::expr::Context;
use crate::plan::instance::Instance;
use crate::syntax::tree::Node;
use crate::template::job::TemplateJob;

pub fn check(subject: &Subject) -> Option<Diagnostic> {
    let (
        &Subject {
            job,
            instance,
            catalogue,
            ..
        },
        runs_on,
    ) = (subject, subject.runs_on()?);
    let fault = not_a_label(job, instance, runs_on, catalogue)
        .or_else(|| other_runner(job, instance))
        .or_else(|| hidden_from_rules(job, instance));
    fault.map(|fault| fault.at(runs_on.span))
}

/// `ubuntu` and the names in `[runners]` are ours. GitHub would wait for ever for a runner with such a label.
fn not_a_label(
    job: &TemplateJob,
    instance: &Instance,
    runs_on: &Node,
    catalogue: &Catalogue,
) -> Option<Diagnostic> {
    let name = runs_on.as_str().filter(|_| instance.runner.is_none())?;
    let is_family = || {
        job.reads_machine()
            && instance.cell.values.find("os") == Some(runs_on)
            && instance.cell.resolution().is_ok()
    };
    (catalogue.runners.named(name).is_some() || is_family()).then(|| {
        error("this `runs-on` gives a name that only matrix.toml knows")
            .note(format!("no runner has the label `{name}`"))
            .help("remove `runs-on`, or write `${{ host.runs-on }}`")
    })
}

/// `runs-on: ${{ matrix.os }}` ignores `arch`.
fn other_runner(job: &TemplateJob, instance: &Instance) -> Option<Diagnostic> {
    let actual = instance.runner.as_ref().filter(|_| {
        job.machine_reads.has(Context::Host) || job.machine_reads.has(Context::Compiler)
    })?;
    let described = &instance.cell.resolution().as_ref().ok()?.machine.runner;
    let is_twin = !actual.image.is_empty()
        && (actual.image, actual.arch()) == (described.image, described.arch());
    let title = "this job does not run on the runner that its facts describe";
    (actual.label != described.label && !is_twin).then(|| {
        if job.uses_built_in_recipe {
            error(title)
        } else {
            warning(title)
        }
        .note(format!(
            "it runs on `{}`, but the cell means `{}`",
            actual.label, described.label
        ))
        .help("remove `runs-on`, or force the runner with the cell's `host`")
    })
}

/// Rules run once for a matrix, before any job has a say.
fn hidden_from_rules(job: &TemplateJob, instance: &Instance) -> Option<Diagnostic> {
    let matrix = job
        .strategy
        .matrix
        .filter(|matrix| matrix.has_rules_on_facts && job.reads_machine())?;
    let declared = matrix.cell_at(instance.cell.position)?;
    let toolchain = |cell: &crate::matrix::Cell| {
        cell.resolution()
            .as_ref()
            .ok()
            .map(|platform| platform.toolchain())
    };
    (toolchain(declared) != toolchain(&instance.cell)).then(|| {
        warning("rules saw other facts than this job does, because it brings its own runner or container")
            .help("put `os` and `container` in the cell")
    })
}
