//! The oldest and newest compiler of each family in a matrix, for `compiler.oldest` and `compiler.newest`.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::product::Product;
use crate::catalogue::family::Family;
use crate::catalogue::lookup::Catalogue;
use crate::catalogue::request::Request;
use crate::config::Declaration;
use crate::expr::Version;

/// Rules read these while the cells are still being made, so they take a pass of their own, on first use.
pub struct Ends {
    /// With its ranges expanded.
    declaration: Rc<Declaration>,
    catalogue: Rc<Catalogue>,
    versions: OnceCell<FxHashMap<Family, BTreeSet<Version>>>,
}

/// A version that is not known is that of a rolling package, and so counts as the newest.
fn release(compiler: &Request) -> Option<Version> {
    Version::parse(&compiler.series()).or(Version::parse("99999"))
}

impl Ends {
    pub fn new(declaration: &Rc<Declaration>, catalogue: &Rc<Catalogue>) -> Self {
        Self {
            declaration: declaration.clone(),
            catalogue: catalogue.clone(),
            versions: OnceCell::new(),
        }
    }

    pub fn is_oldest(&self, compiler: &Request) -> bool {
        self.of(compiler.family)
            .and_then(BTreeSet::first)
            .is_none_or(|oldest| release(compiler).as_ref() <= Some(oldest))
    }

    pub fn is_newest(&self, compiler: &Request) -> bool {
        self.of(compiler.family)
            .and_then(BTreeSet::last)
            .is_none_or(|newest| release(compiler).as_ref() >= Some(newest))
    }

    fn of(&self, family: Family) -> Option<&BTreeSet<Version>> {
        self.versions
            .get_or_init(|| self.collect().unwrap_or_default())
            .get(&family)
    }

    fn collect(&self) -> Option<FxHashMap<Family, BTreeSet<Version>>> {
        let mut product = Product::new(&self.declaration).ok()?;
        let (mut versions, mut seen): (FxHashMap<Family, BTreeSet<Version>>, _) =
            (FxHashMap::default(), FxHashSet::default());
        for position in 0..product.positions() {
            let Some(mut combination) = product
                .at(position)
                .ok()?
                .filter(|combination| combination.excluded_by.is_none())
            else {
                continue;
            };
            combination.add_defaults(&self.declaration.defaults);
            if let Ok(platform) = &*self.catalogue.resolve(&combination.values)
                && seen.insert(platform.serial)
                && platform.obstacle().is_none()
                && let Ok(compiler) = &platform.compiler
            {
                versions
                    .entry(compiler.name.family)
                    .or_default()
                    .extend(release(&compiler.name));
            }
        }
        Some(versions)
    }
}
