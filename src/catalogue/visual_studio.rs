//! Releases of Visual Studio, and the many ways to name one.

use serde::Deserialize;

use super::table::{Table, lists};

/// A record of `visual-studio.txt`, which explains the fields.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct VisualStudio {
    pub version: String,
    pub toolset: String,
    pub first_minor: u32,
    pub last_minor: u32,
    names: String,
}

pub static VISUAL_STUDIOS: Table<VisualStudio> = Table::new(include_str!("data/visual-studio.txt"));

fn major(version: &str) -> &str {
    version.split('.').next().unwrap_or_default()
}

impl VisualStudio {
    pub fn year(&self) -> &str {
        self.names.split(',').next().unwrap_or_default()
    }

    /// What CMake calls it.
    pub fn generator(&self) -> String {
        format!("Visual Studio {} {}", major(&self.version), self.year())
    }

    /// The `_MSC_VER` of its last toolset that is known.
    pub fn msc_ver(&self) -> u32 {
        1900 + self
            .toolset
            .strip_prefix("14.")
            .and_then(|minor| minor.parse().ok())
            .unwrap_or(self.first_minor)
    }

    /// The release whose major version this one has.
    pub fn with_major(version: &str) -> Option<&'static Self> {
        VISUAL_STUDIOS
            .iter()
            .find(|release| major(&release.version) == major(version))
    }

    /// The version of Visual Studio that `msvc-WRITTEN` means, and the toolset's minor version if it names one.
    pub fn meant_by(written: &str) -> Option<(&str, Option<u32>)> {
        if let Some(release) = VISUAL_STUDIOS
            .iter()
            .find(|release| lists(&release.names, written))
        {
            return Some((major(&release.version), None));
        }
        let minor = match written.split('.').collect::<Vec<_>>()[..] {
            ["14" | "19", minor, ..] => minor,
            // As `_MSC_VER` has it.
            [number] if number.len() == 4 => number.strip_prefix("19")?,
            _ => return Self::with_major(written).map(|_| (written, None)),
        };
        let number: u32 = minor.parse().ok()?;
        // CMake and vcvarsall also take the first digit alone, for any toolset of that ten.
        let exact = (minor.len() == 2).then_some(number);
        let wanted = exact.unwrap_or(number.saturating_mul(10));
        let release = VISUAL_STUDIOS
            .iter()
            .find(|release| (release.first_minor..=release.last_minor).contains(&wanted))?;
        Some((major(&release.version), exact))
    }
}
