//! The CUDA toolkit that a cell gets, or why it cannot work.

use serde::Deserialize;

use super::container::Brought;
use super::family::Family;
use super::machine::Machine;
use super::order::{Chosen, Order, Stdlib};
use super::refusal::{Part, unavailable};
use super::repository::Repository;
use super::request::Request;
use super::setup::Setup;
use super::standard::{Language, Standard};
use super::system::Os;
use super::table::{Table, lists};
use super::visual_studio::{VISUAL_STUDIOS, VisualStudio};
use crate::diagnostic::{Diagnostic, Outcome, error, quoted_list};
use crate::expr::is_below;
use crate::syntax::tree::{Map, Value};

/// A record of `cuda.txt`, which explains the fields.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct CudaRelease {
    pub version: String,
    patch: String,
    pub gcc: u64,
    pub clang: u64,
    msc_ver: u32,
    pub std: String,
    glibc: String,
    repositories: String,
    pub gpus: String,
    pub evidence: String,
}

pub static CUDA_RELEASES: Table<CudaRelease> = Table::new(include_str!("data/cuda.txt"));

/// Whether `wanted` names this release, as `12`, `12.8` and `12.8.1` all do, or is `latest`.
pub fn is_release(version: &str, wanted: &str) -> bool {
    !is_below(version, wanted) && !is_below(wanted, version)
}

impl CudaRelease {
    /// The newest that fits.
    pub fn named(wanted: &str) -> Option<&'static Self> {
        CUDA_RELEASES
            .iter()
            .rfind(|release| is_release(&release.version, wanted))
    }

    fn takes(&self, compiler: &Request) -> bool {
        match (compiler.family, compiler.major()) {
            (Family::Gcc, Some(major)) => major <= self.gcc,
            (Family::Clang, Some(major)) => major <= self.clang,
            (Family::Msvc, _) => {
                let release = compiler
                    .version
                    .as_deref()
                    .and_then(VisualStudio::with_major);
                compiler
                    .toolset
                    .map(|minor| 1900 + minor)
                    .or(release.map(VisualStudio::msc_ver))
                    .is_none_or(|number| number < self.msc_ver)
            }
            _ => true,
        }
    }

    fn has_gpu(&self, gpu: &str) -> bool {
        gpu.strip_prefix("sm_")
            .is_some_and(|number| lists(&self.gpus, number))
    }
}

/// The cell's own version, or else its container's.
pub fn wanted_version(
    named: Option<&Chosen<String>>,
    machine: &Machine,
    toolkit: Brought,
    title: &str,
) -> Part<Option<Chosen<String>>> {
    let container = machine
        .container
        .as_ref()
        .filter(|container| container.brings(toolkit));
    let brought = container.and_then(|container| {
        Some(Chosen {
            value: container.version()?.to_owned(),
            span: container.node.span,
        })
    });
    match (named, &brought) {
        (Some(named), Some(brought)) if !is_release(&brought.value, &named.value) => {
            let fault = error(format!(
                "`{}` has {title} {}, not {}",
                machine.name(),
                brought.value,
                named.value
            ));
            Err(unavailable(
                fault
                    .at(named.span)
                    .help("remove the key: the image gives the version"),
            ))
        }
        _ => Ok(brought.or(named.cloned())),
    }
}

/// What the recipe `cuda` needs to know.
pub fn setup(machine: &Machine, compiler: Option<Setup>, order: &Order) -> Part<Map> {
    let gpus: Vec<&str> = order
        .gpus
        .iter()
        .flat_map(|gpus| &gpus.value)
        .filter_map(|gpu| gpu.strip_prefix("sm_"))
        .collect();
    let named_cxx = compiler
        .filter(|_| order.compiler.is_some())
        .map(|setup| setup.cxx());
    let mut values = Map::of([
        ("archs", gpus.join(";").into()),
        ("cxx", named_cxx.unwrap_or_default().into()),
    ]);
    let Some(wanted) = wanted_version(order.cuda.as_ref(), machine, Brought::Cuda, "CUDA")? else {
        return Ok(values);
    };
    let refuse = |fault: Diagnostic| unavailable(fault.at(wanted.span));
    check_system(machine).map_err(refuse)?;
    let Some(release) = CudaRelease::named(&wanted.value) else {
        // The job brings this one itself, and the recipe verifies it.
        values.0.extend(
            Map::of([(
                "version",
                wanted
                    .value
                    .split('.')
                    .take(2)
                    .collect::<Vec<_>>()
                    .join(".")
                    .into(),
            )])
            .0,
        );
        return Ok(values);
    };
    if let Some(gpus) = &order.gpus {
        let is_for_cuda = |gpu: &&String| order.rocm.is_none() || gpu.starts_with("sm_");
        gpus.value
            .iter()
            .filter(is_for_cuda)
            .try_for_each(|gpu| check_gpu(release, gpu))
            .map_err(|fault| unavailable(fault.at(gpus.span)))?;
    }
    let standard = order
        .exact_standard()
        .filter(|standard| standard.value.language == Language::Cxx);
    if let Some(standard) = standard.filter(|standard| {
        Standard::parse(&release.std).is_some_and(|newest| newest.year < standard.value.year)
    }) {
        let fault = error(format!(
            "CUDA {} has no {}",
            release.version,
            standard.value.title()
        ))
        .at(standard.span);
        return Err(unavailable(fault.help(format!(
            "it goes up to {}, which `std = \"max\"` selects",
            release.std.to_uppercase()
        ))));
    }
    // Last, since another machine may mend this, and none mends the faults above.
    if let Some(setup) = compiler {
        check_host_compiler(release, setup, order).map_err(refuse)?;
    }
    let flags = order.device_standard_flag();
    values.0.extend(
        Map::of([
            ("version", release.version.as_str().into()),
            ("flags", flags.unwrap_or_default().into()),
        ])
        .0,
    );
    values.0.extend(
        installation(release, &wanted.value, machine)
            .map_err(refuse)?
            .0,
    );
    Ok(values)
}

pub fn check_system(machine: &Machine) -> Outcome<()> {
    let is_arm = machine
        .runner
        .arch()
        .is_some_and(|arch| arch.name == "arm64");
    match machine.runner.os {
        Some(Os::Macos) => Err(error("CUDA does not exist on macOS")
            .help("leave those cells out, or give the step `if: host.os != 'macos'`")),
        Some(Os::Windows) if is_arm => {
            Err(error("the catalogue knows no CUDA for Windows on Arm").help("use `windows-2022`"))
        }
        _ => Ok(()),
    }
}

fn check_host_compiler(release: &CudaRelease, setup: Setup, order: &Order) -> Outcome<()> {
    let (compiler, version) = (&setup.compiler.name, &release.version);
    let is_usable = match setup.target.host_os {
        Os::Windows => compiler.family == Family::Msvc && setup.target.name() == "x86_64",
        _ => setup.target.sdk.is_none() && (!setup.target.is_cross() || !order.installs),
    };
    if !is_usable {
        return Err(error(format!(
            "CUDA cannot use `{}` for {} here",
            compiler.short_name(),
            setup.target.name()
        ))
        .help("build for the runner's own processor, and on Windows with `msvc`"));
    }
    if order
        .stdlib
        .is_some_and(|stdlib| stdlib.value == Stdlib::Libcxx)
        && setup.target.name() == "x86_64"
    {
        return Err(error("CUDA does not support libc++ on x86_64").help("remove `stdlib`"));
    }
    if release.takes(compiler) {
        return Ok(());
    }
    let newest = match compiler.family {
        Family::Msvc => {
            let taken = VISUAL_STUDIOS
                .iter()
                .find(|studio| studio.msc_ver() < release.msc_ver);
            format!("msvc-{}", taken.map_or("", VisualStudio::year))
        }
        family => format!(
            "{}-{}",
            family.name(),
            if family == Family::Gcc {
                release.gcc
            } else {
                release.clang
            }
        ),
    };
    let fault = error(format!(
        "CUDA {version} rejects `{}` as its host compiler",
        compiler.short_name()
    ));
    let fault = fault.help(format!("the newest that it takes is `{newest}`"));
    Err(
        match CUDA_RELEASES.iter().find(|later| later.takes(compiler)) {
            Some(later) => fault.help(format!(
                "CUDA {} is the first to take this one",
                later.version
            )),
            None => fault,
        },
    )
}

fn check_gpu(release: &CudaRelease, gpu: &str) -> Outcome<()> {
    if release.has_gpu(gpu) {
        return Ok(());
    }
    let all: Vec<String> = release
        .gpus
        .split(',')
        .map(|number| format!("sm_{number}"))
        .collect();
    let fault = error(format!("CUDA {} cannot build for `{gpu}`", release.version))
        .note(format!("it has {}", quoted_list(&all)));
    let others: Vec<&CudaRelease> = CUDA_RELEASES
        .iter()
        .filter(|other| other.has_gpu(gpu))
        .collect();
    Err(match others.first().zip(others.last()) {
        Some((first, last)) => fault.help(format!(
            "CUDA {} to {} have it",
            first.version, last.version
        )),
        None => fault.help("use one of those"),
    })
}

/// Nothing where the runner or image has the toolkit, or is not known.
fn installation(release: &CudaRelease, wanted: &str, machine: &Machine) -> Outcome<Map> {
    let version = &release.version;
    let container = machine.container.as_ref();
    let is_nvidias = container.is_some_and(|container| container.brings(Brought::Cuda));
    let is_there = container.map_or(!machine.runner.is_hosted(), |container| {
        is_nvidias && container.reference().contains("devel")
    });
    let Some(image) = machine.image.filter(|_| !is_there) else {
        return Ok(Map::default());
    };
    if machine.runner.os == Some(Os::Windows) {
        let patch = if wanted.split('.').count() == 3 {
            wanted
        } else {
            &release.patch
        };
        let mut parts = vec![
            "nvcc",
            "cudart",
            "nvrtc",
            "nvrtc_dev",
            "visual_studio_integration",
        ];
        parts.extend((!is_below(version, "11.3")).then_some("thrust"));
        parts.extend(
            ["crt", "nvvm"]
                .into_iter()
                .filter(|_| !is_below(version, "13")),
        );
        let system = if is_below(version, "11.5") {
            "win10"
        } else {
            "windows"
        };
        return Ok(Map::of([
            ("installer", format!("https://developer.download.nvidia.com/compute/cuda/{patch}/network_installers/cuda_{patch}_{system}_network.exe").into()),
            ("components", parts.iter().map(|part| format!("{part}_{version}")).collect::<Vec<_>>().join(" ").into()),
            ("root", format!("C:/Program Files/NVIDIA GPU Computing Toolkit/CUDA/v{version}").into()),
        ]));
    }
    let maker = |system: &str| {
        system
            .trim_end_matches(|char: char| char.is_ascii_digit())
            .to_owned()
    };
    let system = release
        .repositories
        .split(',')
        .find(|system| maker(system) == maker(image.nvidia) && *system <= &*image.nvidia);
    let Some(system) = system.filter(|_| !is_below(&release.glibc, image.glibc)) else {
        let help = format!(
            "use `os = \"ubuntu\"` to have a system chosen, or a container such as `nvidia/cuda:{}-devel-*`",
            release.patch
        );
        return Err(error(format!(
            "CUDA {version} cannot be installed on `{}`",
            machine.name()
        ))
        .help(help));
    };
    let suffix = version.replace('.', "-");
    let repository = Repository::named("cuda").filter(|_| !is_nvidias);
    Ok(Map::of([
        (
            "repository",
            repository.map_or(Value::Null, |repository| {
                repository.inputs(machine, version, system)
            }),
        ),
        (
            "packages",
            format!("cuda-minimal-build-{suffix} cuda-nvrtc-dev-{suffix}").into(),
        ),
        ("libraries", format!("cuda-libraries-dev-{suffix}").into()),
        ("root", format!("/usr/local/cuda-{version}").into()),
    ]))
}
