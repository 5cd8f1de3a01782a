//! The ROCm that a cell gets, or why it cannot work.

use serde::Deserialize;

use super::container::Brought;
use super::cuda::{is_release, wanted_version};
use super::machine::Machine;
use super::order::Order;
use super::refusal::{Part, unavailable};
use super::repository::Repository;
use super::system::Os;
use super::table::{Table, lists};
use crate::diagnostic::{Diagnostic, Outcome, error};
use crate::expr::is_below;
use crate::syntax::tree::{Map, Value};

/// A record of `rocm.txt`, which explains the fields.
#[derive(Deserialize)]
pub struct RocmRelease {
    pub version: String,
    patch: String,
    pub suites: String,
    gpus: String,
    pub evidence: String,
}

pub static ROCM_RELEASES: Table<RocmRelease> = Table::new(include_str!("data/rocm.txt"));

/// What the recipe `rocm` needs to know.
pub fn setup(machine: &Machine, order: &Order) -> Part<Map> {
    let all_gpus = || order.gpus.iter().flat_map(|gpus| &gpus.value);
    let gpus: Vec<&str> = all_gpus()
        .filter(|gpu| gpu.starts_with("gfx"))
        .map(String::as_str)
        .collect();
    let flags = order.device_standard_flag().unwrap_or_default();
    let mut values = Map::of([("archs", gpus.join(",").into()), ("flags", flags.into())]);
    let Some(wanted) = wanted_version(order.rocm.as_ref(), machine, Brought::Rocm, "ROCm")? else {
        return Ok(values);
    };
    let refuse = |fault: Diagnostic| unavailable(fault.at(wanted.span));
    check_system(machine).map_err(refuse)?;
    let Some(release) = ROCM_RELEASES
        .iter()
        .rfind(|release| is_release(&release.version, &wanted.value))
    else {
        // The job brings this one itself, and the recipe verifies it.
        values
            .0
            .extend(Map::of([("version", wanted.value.as_str().into())]).0);
        return Ok(values);
    };
    for gpu in all_gpus().filter(|gpu| order.cuda.is_none() || gpu.starts_with("gfx")) {
        check_gpu(release, gpu).map_err(|fault| {
            unavailable(fault.at(order.gpus.as_ref().map_or(wanted.span, |gpus| gpus.span)))
        })?;
    }
    values
        .0
        .extend(Map::of([("version", release.version.as_str().into())]).0);
    let is_there = machine
        .container
        .as_ref()
        .map_or(!machine.runner.is_hosted(), |container| {
            container.brings(Brought::Rocm)
        });
    let Some(image) = machine.image.filter(|_| !is_there) else {
        return Ok(values);
    };
    if image.suite.is_empty() || !lists(&release.suites, image.suite) {
        let fault = error(format!(
            "ROCm {} cannot be installed on `{}`",
            release.version,
            machine.name()
        ));
        return Err(refuse(
            fault
                .note(format!(
                    "AMD has it for Ubuntu {}",
                    release.suites.replace(',', " and ")
                ))
                .help("use `os = \"ubuntu\"` to have a system chosen"),
        ));
    }
    // AMD's folder for a first release has no third part.
    let folder = if wanted.value.split('.').count() == 3 {
        wanted.value.strip_suffix(".0").unwrap_or(&wanted.value)
    } else {
        &release.patch
    };
    let repository = Repository::named("rocm").map_or(Value::Null, |repository| {
        repository.inputs(machine, folder, "")
    });
    values.0.extend(
        Map::of([
            ("repository", repository),
            ("packages", "rocm-hip-runtime-dev g++".into()),
        ])
        .0,
    );
    Ok(values)
}

pub fn check_system(machine: &Machine) -> Outcome<()> {
    let is_other_processor = machine
        .runner
        .arch()
        .is_some_and(|arch| arch.name != "x86_64");
    if is_other_processor || machine.runner.os.is_some_and(|os| os != Os::Linux) {
        return Err(error("ROCm needs Linux on x86_64")
            .help("leave the other cells out, or give the step an `if`"));
    }
    Ok(())
}

fn check_gpu(release: &RocmRelease, gpu: &str) -> Outcome<()> {
    let fault = || error(format!("ROCm {} cannot build for `{gpu}`", release.version));
    match ROCM_RELEASES.iter().find(|first| lists(&first.gpus, gpu)) {
        Some(first) if is_below(&release.version, &first.version) => {
            Err(fault().help(format!("ROCm {} is the first that can", first.version)))
        }
        Some(_) => Ok(()),
        None => Err(fault().suggest(
            gpu,
            ROCM_RELEASES
                .iter()
                .flat_map(|release| release.gpus.split_terminator(',')),
        )),
    }
}
