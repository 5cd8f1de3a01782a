//! Releases of Xcode, and which one a cell gets.

use serde::Deserialize;

use super::machine::Machine;
use super::order::Chosen;
use super::refusal::{Refusal, unavailable};
use super::runner::Status;
use super::runners::Runners;
use super::system::Os;
use super::table::{Table, lists};
use crate::diagnostic::{error, quoted_list};
use crate::expr::Version;

/// A record of `xcodes.txt`, which explains the fields.
#[derive(Debug, Deserialize)]
pub struct Xcode {
    pub images: String,
    pub version: String,
    app: String,
    pub clang: String,
    pub released: bool,
    pub evidence: String,
}

pub static XCODES: Table<Xcode> = Table::new(include_str!("data/xcodes.txt"));

impl Xcode {
    pub fn on(image: &str) -> impl Iterator<Item = &'static Self> {
        XCODES
            .iter()
            .filter(move |xcode| lists(&xcode.images, image))
    }

    /// Whether it is what a cell means by a version, a major version or `latest`.
    pub fn is_called(&self, name: &str) -> bool {
        let padded = Version::parse(&format!("{}.0", self.version));
        match Version::parse(name).zip(padded) {
            Some((wanted, version)) => version.starts_with(&wanted),
            None => self.released,
        }
    }

    pub fn developer_dir(&self) -> String {
        format!("/Applications/Xcode_{}.app/Contents/Developer", self.app)
    }

    /// `None` on a Mac of the user's own, where the catalogue knows of none.
    pub fn choose(
        wanted: &Chosen<String>,
        machine: &Machine,
        runners: &Runners,
    ) -> Result<Option<&'static Self>, Refusal> {
        let label = &machine.runner.label;
        if machine.runner.os != Some(Os::Macos) {
            let fault = error("`xcode` needs a macOS runner").at(wanted.span);
            return Err(unavailable(
                fault.help("put `xcode` in a row of `platforms` that has such an `os`"),
            ));
        }
        if machine.image.is_none() || !machine.runner.is_hosted() {
            return Ok(None);
        }
        let find = |image: &str| Self::on(image).find(|xcode| xcode.is_called(&wanted.value));
        find(machine.image_name()).map(Some).ok_or_else(|| {
            let versions: Vec<&str> = Self::on(machine.image_name())
                .map(|xcode| &*xcode.version)
                .collect();
            let fault = error(format!("`{label}` has no Xcode {}", wanted.value)).at(wanted.span);
            let fault = fault.note(format!("it has {}", quoted_list(&versions)));
            unavailable(
                match runners.all().find(|runner| {
                    runner.status == Status::Live
                        && !runner.is_alias()
                        && find(runner.image).is_some()
                }) {
                    Some(other) => {
                        fault.help(format!("it can be had with `os = \"{}\"`", other.label))
                    }
                    None => fault.help("no live runner has it; `matrixgen catalogue xcode` lists those that can be had"),
                },
            )
        })
    }
}
