//! What a cell builds for, and whether its runner can run the result.

use super::order::Order;
use super::refusal::{Refusal, unavailable};
use super::sdk::Sdk;
use super::system::{Arch, Os};
use crate::diagnostic::error;
use crate::syntax::source::Span;

#[derive(Debug)]
pub struct Target {
    /// The runner's. With an `sdk`, the target's own is iOS.
    pub os: Os,
    pub host: &'static Arch,
    /// Two for `universal`.
    pub archs: Vec<&'static Arch>,
    pub sdk: Option<Sdk>,
    /// Where the cell asked for it.
    pub span: Span,
}

impl Target {
    pub fn new(
        os: Os,
        host: &'static Arch,
        default: &'static Arch,
        order: &Order,
    ) -> Result<Self, Refusal> {
        let sdk = order.sdk.map(|chosen| chosen.value);
        let span = order
            .arch
            .map(|node| node.span)
            .or(order.sdk.map(|chosen| chosen.span))
            .unwrap_or(Span::NONE);
        let implied = order
            .msystem
            .map(|chosen| &*chosen.value.arch)
            .or((sdk == Some(Sdk::Ios)).then_some("arm64"));
        let name = order
            .arch
            .map_or(implied.unwrap_or(&default.name).into(), |node| {
                node.to_text()
            });
        let is_universal = name.eq_ignore_ascii_case("universal");
        let names = if is_universal {
            vec!["arm64", "x86_64"]
        } else {
            vec![&*name]
        };
        let archs: Vec<&Arch> = names
            .into_iter()
            .filter_map(|name| Arch::named_on(name, Some(os)))
            .collect();
        let target = Self {
            os,
            host,
            archs,
            sdk,
            span,
        };
        if (is_universal && os != Os::Macos)
            || target.archs.iter().any(|arch| arch.processor(os).is_none())
        {
            let possible = Arch::all()
                .iter()
                .filter(|arch| arch.processor(os).is_some())
                .map(|arch| &*arch.name);
            return Err(unavailable(
                error(format!("{} has no `{name}`", os.title()))
                    .at(span)
                    .suggest("", possible),
            ));
        }
        match implied {
            Some(implied) if implied != target.name() => {
                let chooser = order.msystem.map_or("iOS", |chosen| &chosen.value.name);
                Err(unavailable(
                    error(format!("{chooser} is for {implied}, not `{name}`")).at(span),
                ))
            }
            _ => Ok(target),
        }
    }

    /// `None` for `universal`.
    pub fn single(&self) -> Option<&'static Arch> {
        if let [arch] = self.archs[..] {
            Some(arch)
        } else {
            None
        }
    }

    pub fn name(&self) -> &'static str {
        self.single().map_or("universal", |arch| &*arch.name)
    }

    pub fn is_cross(&self) -> bool {
        self.sdk.is_some() || !self.archs.contains(&self.host)
    }

    /// Whether it is what the runner's own compilers build unasked.
    pub fn is_native(&self) -> bool {
        !self.is_cross() && self.single().is_some()
    }

    /// What goes before a built program to run it: `None` if nothing can.
    pub fn launcher(&self) -> Option<String> {
        let arch = self.archs[0];
        match self.os {
            _ if self.sdk.is_some() => None,
            _ if !self.is_cross() => Some(String::new()),
            Os::Linux => Some(format!("qemu-{} -L /usr/{}", arch.qemu, arch.debian)),
            Os::Macos => (self.host.name == "arm64").then(|| "arch -x86_64".to_owned()),
            Os::Windows => (arch.name != "arm64").then(String::new),
        }
    }
}
