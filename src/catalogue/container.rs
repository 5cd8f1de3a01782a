//! What a container's name says about it.

use std::sync::LazyLock;

use serde::Deserialize;

use super::table::{lists, records};

/// A record of `containers.txt`.
#[derive(Deserialize)]
pub struct StockContainer {
    name: String,
    tags: String,
    pub image: String,
}

pub static CONTAINERS: LazyLock<Vec<StockContainer>> =
    LazyLock::new(|| records(include_str!("data/containers.txt")));

impl StockContainer {
    pub fn named(reference: &str) -> Option<&'static Self> {
        let reference = reference
            .split('@')
            .next()?
            .trim_start_matches("docker.io/")
            .trim_start_matches("library/");
        let (name, tag) = reference.split_once(':')?;
        let tag = tag.split('-').next()?;
        CONTAINERS
            .iter()
            .find(|stock| stock.name == name && lists(&stock.tags, tag))
    }

    /// As a cell would name it.
    pub fn reference(&self) -> String {
        format!(
            "{}:{}",
            self.name,
            self.tags.split(',').next().unwrap_or_default()
        )
    }
}
