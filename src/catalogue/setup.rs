//! How to install and call a chosen compiler. The `compiler` recipe reads this as facts.

use super::compiler::{Compiler, Supply};
use super::family::Family;
use super::system::Os;
use super::target::Target;
use super::visual_studio::VisualStudio;

pub struct Setup<'a> {
    pub compiler: &'a Compiler,
    pub target: &'a Target,
}

impl Setup<'_> {
    fn family(&self) -> Family {
        self.compiler.name.family
    }

    fn major(&self) -> String {
        self.compiler
            .name
            .major()
            .map_or(String::new(), |major| major.to_string())
    }

    /// What names a release in commands and packages. Before GCC 5 and Clang 7 that took two numbers.
    fn series(&self) -> String {
        let first_with_one_number = if self.family() == Family::Gcc { 5 } else { 7 };
        let version = self.compiler.name.version.as_deref().unwrap_or_default();
        match self.compiler.name.major() {
            Some(major) if major < first_with_one_number => match version.split('.').nth(1) {
                Some(minor) => format!("{major}.{minor}"),
                None if self.family() == Family::Clang && major >= 4 => format!("{major}.0"),
                None => self.major(),
            },
            _ => self.major(),
        }
    }

    /// Debian's prefix for the cross toolchain, when one is needed.
    fn cross_prefix(&self) -> Option<&'static str> {
        (self.target.os == Os::Linux && self.target.is_cross())
            .then(|| &*self.target.archs[0].debian)
    }

    /// Fills in the placeholders of `sources.txt`.
    fn filled(&self, pattern: &str) -> String {
        let series = self.series();
        let suffix = if self.compiler.is_pinned {
            format!("-{series}")
        } else {
            String::new()
        };
        let homebrew = if self.target.host.name == "arm64" {
            "/opt/homebrew"
        } else {
            "/usr/local"
        };
        let msys2 = if let Supply::Msys2(msystem) = self.compiler.supply {
            &msystem.packages
        } else {
            ""
        };
        pattern
            .replace("{v}", &series)
            .replace("{-v}", &suffix)
            // A package name has no underscore: `g++-x86-64-linux-gnu`.
            .replace(
                "{cross}",
                &self.cross_prefix().unwrap_or_default().replace('_', "-"),
            )
            .replace(
                "{cross-}",
                &self
                    .cross_prefix()
                    .map_or(String::new(), |prefix| format!("{prefix}-")),
            )
            .replace("{brew}", homebrew)
            .replace("{msys2}", msys2)
    }

    pub fn cc(&self) -> String {
        self.filled(&self.compiler.source.cc)
    }

    pub fn cxx(&self) -> String {
        self.filled(&self.compiler.source.cxx)
    }

    /// What the command needs to build for the target. An SDK's path is only known on the runner.
    pub fn flags(&self) -> String {
        let Target { os, archs, .. } = self.target;
        match (os, self.family()) {
            (_, Family::Gcc | Family::Msvc) => String::new(),
            _ if self.target.is_native() || matches!(self.compiler.supply, Supply::Msys2(_)) => {
                String::new()
            }
            (Os::Linux, _) => format!("--target={}", archs[0].debian),
            (Os::Macos, _) => archs
                .iter()
                .map(|arch| format!("-arch {}", arch.name))
                .collect::<Vec<_>>()
                .join(" "),
            (Os::Windows, _) => format!("--target={}-pc-windows-msvc", archs[0].rust),
        }
    }

    pub fn packages(&self) -> String {
        let source = self.compiler.source;
        self.filled(if self.cross_prefix().is_some() {
            &source.cross_packages
        } else {
            &source.packages
        })
    }

    /// Whether it uses Microsoft's headers and libraries.
    pub fn is_microsoft(&self) -> bool {
        self.target.os == Os::Windows
            && self.family() != Family::Gcc
            && !matches!(self.compiler.supply, Supply::Msys2(_))
    }

    fn visual_studio(&self) -> Option<&'static VisualStudio> {
        VisualStudio::with_major(&self.major()).filter(|_| self.family() == Family::Msvc)
    }

    /// The arguments of `vcvarsall.bat`; none where it is not needed.
    pub fn vcvars(&self) -> String {
        if !self.is_microsoft() {
            return String::new();
        }
        let (host, target) = (&self.target.host.msvc, &self.target.archs[0].msvc);
        let arch = if host == target {
            host.to_owned()
        } else {
            format!("{host}_{target}").replace("x64", "amd64")
        };
        match self
            .visual_studio()
            .filter(|_| matches!(self.compiler.supply, Supply::Image { is_default: false }))
        {
            Some(release) => format!("{arch} -vcvars_ver={}", release.toolset),
            None => arch,
        }
    }

    /// A shell pattern for the version that the compiler reports about itself.
    pub fn version_pattern(&self) -> String {
        if let Some(minor) = self.compiler.name.toolset {
            return format!("19{minor:02}");
        }
        match (self.family(), self.visual_studio()) {
            (Family::Msvc, Some(release)) => format!("{}?", release.msc_ver),
            _ if self.family() == Family::Msvc || self.compiler.name.version.is_none() => {
                "*".to_owned()
            }
            _ => self.major(),
        }
    }
}
