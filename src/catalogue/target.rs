//! What a cell builds for, and whether its runner can run the result.

use std::borrow::Cow;

use super::declared::Declared;
use super::family::Family;
use super::order::Order;
use super::refusal::{Part, unavailable};
use super::sdk::Sdk;
use super::system::{Arch, Msystem, Os};
use super::table::lists;
use super::triple::Triple;
use crate::diagnostic::error;
use crate::syntax::source::Span;

#[derive(Clone, Debug)]
pub struct Target {
    pub host_os: Os,
    pub host: &'static Arch,
    /// As `target.os` has it.
    pub os: &'static str,
    /// Two for `universal`.
    pub archs: Vec<Cow<'static, Arch>>,
    pub sdk: Option<&'static Sdk>,
    pub triple: Option<Triple>,
    /// Where the cell asked for it.
    pub span: Span,
}

impl Target {
    /// `default` is the processor of the release that `os` named.
    pub fn new(
        host_os: Os,
        host: &'static Arch,
        default: &'static Arch,
        order: &Order,
        declared: &Declared,
    ) -> Part<Self> {
        let triple = order.triple.clone();
        let spans = [
            order.arch.map(|node| node.span),
            order.sdk.map(|sdk| sdk.span),
            triple.as_ref().map(|triple| triple.span),
        ];
        let span = spans.into_iter().flatten().next().unwrap_or(Span::NONE);
        let written = order.arch.map(|node| node.to_text()).or(triple
            .as_ref()
            .map(|triple| triple.arch.name.as_str().into()));
        let sdk = sdk_of(order, host_os, written.as_deref());
        let sdk_default = sdk
            .and_then(|sdk| sdk.archs.split(',').next())
            .filter(|name| *name != "host");
        let implied = order.msystem.map(|msystem| &*msystem.value.arch);
        let name = written.unwrap_or(implied.or(sdk_default).unwrap_or(&default.name).into());
        let is_universal = name.eq_ignore_ascii_case("universal");
        let names = if is_universal {
            vec!["arm64", "x86_64"]
        } else {
            vec![&*name]
        };
        let archs = names
            .into_iter()
            .filter_map(|name| declared.arch(name, Some(host_os)))
            .collect();
        let os = sdk
            .map(|sdk| &*sdk.os)
            .or(triple.as_ref().map(|triple| triple.os))
            .unwrap_or(host_os.name());
        let target = Self {
            host_os,
            host,
            os,
            archs,
            sdk,
            triple,
            span,
        };

        let refuse = |title: String| error(title).at(span);
        if let Some(sdk) = sdk.filter(|sdk| !lists(&sdk.archs, target.name())) {
            let possible = sdk.archs.split(',').filter(|name| *name != "host");
            return Err(unavailable(
                refuse(format!("`{}` has no `{name}`", sdk.name)).suggest("", possible),
            ));
        }
        let lacks_processor = target
            .archs
            .iter()
            .any(|arch| arch.processor(host_os).is_none());
        if sdk.is_none()
            && !target.is_foreign()
            && (lacks_processor || (is_universal && host_os != Os::Macos))
        {
            let possible = Arch::all()
                .filter(|arch| arch.processor(host_os).is_some())
                .map(|arch| &*arch.name);
            return Err(unavailable(
                refuse(format!("{} has no `{name}`", host_os.title())).suggest("", possible),
            ));
        }
        if let Some(msystem) = order
            .msystem
            .filter(|msystem| msystem.value.arch != target.name())
        {
            let Msystem {
                name: chooser,
                arch,
                ..
            } = msystem.value;
            return Err(unavailable(
                refuse(format!("{chooser} is for {arch}, not `{name}`")).help("remove `arch`"),
            ));
        }
        match &target.triple {
            Some(triple) if triple.arch.name != target.name() || triple.os != os => {
                Err(unavailable(
                    error("`target` contradicts `arch` or `sdk`")
                        .at(triple.span)
                        .help("keep only `target`"),
                ))
            }
            _ => Ok(target),
        }
    }

    /// `None` for `universal`.
    pub fn single(&self) -> Option<&Arch> {
        if let [arch] = &self.archs[..] {
            Some(arch)
        } else {
            None
        }
    }

    pub fn name(&self) -> &str {
        self.single().map_or("universal", |arch| &arch.name)
    }

    pub fn has_sdk(&self, name: &str) -> bool {
        self.sdk.is_some_and(|sdk| sdk.name == name)
    }

    /// Whether it is a system that the runner has no SDK for, so that the job must bring its own tools.
    pub fn is_foreign(&self) -> bool {
        self.sdk.is_none() && self.os != self.host_os.name()
    }

    pub fn is_cross(&self) -> bool {
        self.sdk.is_some()
            || self.is_foreign()
            || !self.archs.iter().any(|arch| arch.name == self.host.name)
    }

    /// Whether it is what the runner's own compilers build unasked.
    pub fn is_native(&self) -> bool {
        !self.is_cross() && self.single().is_some()
    }

    /// Debian's prefix for the cross toolchain, if this is Linux on another processor.
    pub fn cross_prefix(&self) -> Option<&str> {
        (self.host_os == Os::Linux && self.os == "linux" && self.is_cross())
            .then(|| &*self.archs[0].debian)
    }

    /// What goes before a built program to run it: `None` if nothing can.
    pub fn launcher(&self) -> Option<String> {
        let arch = &self.archs[0];
        let is_on_x86_64 = self.host.name == "x86_64";
        match self.host_os {
            _ if self.has_sdk("emscripten") => Some("node".to_owned()),
            // Wine for 32 bits would need a second architecture's packages.
            _ if self.has_sdk("mingw") => {
                (is_on_x86_64 && arch.name == "x86_64").then(|| "wine".to_owned())
            }
            _ if self.sdk.is_some() || self.is_foreign() => None,
            _ if !self.is_cross() => Some(String::new()),
            Os::Linux if arch.qemu.is_empty() => None,
            // Clang's runtime brings a 32-bit glibc, which the cross loader would find first, and then threads hang.
            Os::Linux if arch.name == "x86" => Some(format!(
                "qemu-i386 -L /usr/{0} -E LD_LIBRARY_PATH=/usr/{0}/lib",
                arch.debian
            )),
            Os::Linux => Some(format!("qemu-{} -L /usr/{}", arch.qemu, arch.debian)),
            Os::Macos => (!is_on_x86_64).then(|| "arch -x86_64".to_owned()),
            Os::Windows => (arch.name != "arm64").then(String::new),
        }
    }

    /// As CMake reports it.
    pub fn processor<'a>(&self, arch: &'a Arch) -> &'a str {
        let is_apple = self.sdk.is_some_and(|sdk| !sdk.xcode.is_empty());
        let system = if is_apple {
            Os::Macos
        } else {
            Os::named(self.os).unwrap_or(Os::Linux)
        };
        arch.processor(system).unwrap_or(&arch.name)
    }
}

/// The cell's own, or the one that its triple, processor or compiler implies.
fn sdk_of(order: &Order, host_os: Os, arch: Option<&str>) -> Option<&'static Sdk> {
    let is_usable = |sdk: &&Sdk| lists(&sdk.hosts, host_os.name());
    if order.sdk.is_some() || order.triple.is_some() {
        return order.sdk.map(|sdk| sdk.value).or(order
            .triple
            .as_ref()
            .and_then(|triple| triple.sdk)
            .filter(is_usable));
    }
    let is_wasm = arch
        .and_then(Arch::named)
        .is_some_and(|arch| arch.name.starts_with("wasm"));
    let is_emscripten = order
        .compiler
        .as_ref()
        .is_some_and(|compiler| compiler.family == Family::Emscripten);
    (is_wasm || is_emscripten)
        .then(|| Sdk::named("emscripten"))
        .flatten()
        .filter(is_usable)
}
