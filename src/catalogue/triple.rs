//! Reads a Rust or GNU target triple.

use std::rc::Rc;

use super::sdk::Sdk;
use super::system::Arch;
use crate::syntax::source::Span;
use crate::syntax::tree::Node;

/// The systems that a triple can name, besides those of runners and SDKs. No built-in compiler is set up for them.
pub const OTHER_SYSTEMS: [&str; 6] = ["freebsd", "netbsd", "openbsd", "illumos", "wasi", "none"];

#[derive(Clone, Debug)]
pub struct Triple {
    pub arch: &'static Arch,
    /// As `target.os` has it.
    pub os: &'static str,
    /// The SDK that reaches it from a runner of another system.
    pub sdk: Option<&'static Sdk>,
    pub has_musl: bool,
    /// Whether it is Windows with GNU's libraries.
    pub is_mingw: bool,
    /// The text, if it is as Rust spells it.
    pub as_rust: Option<Rc<str>>,
    pub span: Span,
}

impl Triple {
    /// `None` for what is no triple, or one of a processor or system that is not known.
    pub fn parse(node: &Node) -> Option<Self> {
        let text = node.as_str()?.to_ascii_lowercase();
        let parts: Vec<&str> = text.split('-').collect();
        let (processor, rest) = parts
            .split_first()
            .filter(|(_, rest)| (1..=3).contains(&rest.len()))?;
        let has = |word: &str| rest.iter().any(|part| part.starts_with(word));
        let is_soft_float =
            has("gnueabi") && !has("gnueabihf") || has("musleabi") && !has("musleabihf");
        let arch = Arch::named(if *processor == "arm" && is_soft_float {
            "armel"
        } else {
            processor
        })?;
        let apple = ["ios", "tvos", "watchos", "visionos"]
            .into_iter()
            .find(|name| has(name));
        let os = match apple {
            Some(name) => name,
            None if has("android") => "android",
            None if has("linux") => "linux",
            None if has("darwin") || has("macos") => "macos",
            None if has("windows") || has("mingw") => "windows",
            None if has("emscripten") => "emscripten",
            None if rest == ["unknown", "unknown"] => "none",
            None => OTHER_SYSTEMS.into_iter().find(|name| has(name))?,
        };
        // `arm64-linux` and `x64-windows` are vcpkg's or a project's own words.
        if rest.len() == 1 && os != "wasi"
            || matches!(*processor, "x64" | "x86" | "intel" | "win32")
        {
            return None;
        }
        let is_mingw = os == "windows" && (has("gnu") || has("mingw"));
        let is_simulator = has("sim") || arch.name == "x86_64";
        let sdk = match apple {
            Some(name) if is_simulator => Sdk::named(&format!("{name}-simulator")),
            _ if is_mingw => Sdk::named("mingw"),
            _ => Sdk::named(os),
        };
        let is_gnu_spelling = has("mingw")
            || (os == "linux" && !has("unknown"))
            || matches!(*processor, "arm64" | "amd64");
        let as_rust = (!is_gnu_spelling).then(|| text.as_str().into());
        Some(Self {
            arch,
            os,
            sdk,
            has_musl: has("musl"),
            is_mingw,
            as_rust,
            span: node.span,
        })
    }
}
