//! The values that a fact can have, where they are few.

use super::family::Family;
use super::sdk::SDKS;
use super::system::{Arch, Os};
use super::triple::OTHER_SYSTEMS;

pub struct Vocabulary {
    pub values: Vec<&'static str>,
    /// The fact's own spelling of another name for one of them.
    pub respell: fn(&str) -> Option<&'static str>,
}

impl Vocabulary {
    pub fn has(&self, value: &str) -> bool {
        self.values
            .iter()
            .any(|known| known.eq_ignore_ascii_case(value))
    }

    fn and(mut self, value: &'static str) -> Self {
        self.values.push(value);
        self
    }
}

pub fn host_systems() -> Vocabulary {
    Vocabulary {
        values: Os::NAMES.into(),
        respell: |name| Os::named(name.split('-').next()?).map(Os::name),
    }
}

pub fn target_systems() -> Vocabulary {
    let others = SDKS.iter().map(|sdk| &*sdk.os).chain(OTHER_SYSTEMS);
    others.fold(host_systems(), Vocabulary::and)
}

pub fn architectures() -> Vocabulary {
    Vocabulary {
        values: Arch::all().map(|arch| &*arch.name).collect(),
        respell: |name| Some(&Arch::named(name)?.name),
    }
}

pub fn target_architectures() -> Vocabulary {
    architectures().and("universal")
}

pub fn processors() -> Vocabulary {
    let on_each_system = |arch: &'static Arch| {
        [
            arch.processor(Os::Linux).or(Some(&arch.name)),
            arch.processor(Os::Macos),
            arch.processor(Os::Windows),
        ]
    };
    Vocabulary {
        values: Arch::all().flat_map(on_each_system).flatten().collect(),
        respell: |name| Some(&Arch::named(name)?.linux),
    }
}

pub fn back_ends() -> Vocabulary {
    let values = Arch::all()
        .map(|arch| &*arch.llvm)
        .filter(|name| !name.is_empty())
        .collect();
    Vocabulary {
        values,
        respell: |name| Some(&Arch::named(name)?.llvm),
    }
    .and("AArch64;X86")
}

pub fn families() -> Vocabulary {
    let respell = |name: &str| {
        let without_version =
            name.trim_end_matches(|char: char| char.is_ascii_digit() || ".-".contains(char));
        Family::named(without_version).map(Family::name)
    };
    Vocabulary {
        values: Family::NAMES.into(),
        respell,
    }
    .and(Family::Other.name())
}
