//! The makers' own package repositories.

use serde::Deserialize;

use super::machine::Machine;
use super::table::Table;
use crate::syntax::tree::{Map, Value};

/// A record of `repositories.txt`, which explains the placeholders.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Repository {
    pub name: String,
    line: String,
    key_url: String,
    key: String,
}

pub static REPOSITORIES: Table<Repository> = Table::new(include_str!("data/repositories.txt"));

impl Repository {
    pub fn named(name: &str) -> Option<&'static Self> {
        REPOSITORIES
            .iter()
            .find(|repository| repository.name == name)
    }

    /// The inputs of the recipe `apt-repository`. `nvidia` names the system in NVIDIA's repositories.
    pub fn inputs(&self, machine: &Machine, release: &str, nvidia: &str) -> Value {
        let is_arm = machine
            .runner
            .arch()
            .is_some_and(|arch| arch.name == "arm64");
        let filled = |pattern: &str| {
            let text = pattern
                .replace("{suite}", machine.image.map_or("", |image| image.suite))
                .replace("{v}", release)
                .replace("{nvidia}", nvidia)
                .replace("{nvidia-arch}", if is_arm { "sbsa" } else { "x86_64" })
                .replace("{debian}", if is_arm { "arm64" } else { "amd64" });
            Value::from(text)
        };
        let inputs = [
            ("name", &self.name),
            ("line", &self.line),
            ("key-url", &self.key_url),
            ("key", &self.key),
        ];
        Map::of(inputs.map(|(name, pattern)| (name, filled(pattern)))).into()
    }
}
