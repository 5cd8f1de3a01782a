//! Standards of C and C++, and the flags that select them.

use std::sync::LazyLock;

use serde::Deserialize;

use super::family::Family;
use super::request::Request;
use super::table::{Table, lists};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    C,
    Cxx,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Standard {
    pub language: Language,
    pub year: u32,
    /// Whether it has GNU's extensions, as `gnu++20` does.
    pub is_gnu: bool,
}

/// A record of `standards.txt`.
#[derive(Deserialize)]
pub struct Support {
    pub families: &'static str,
    pub standard: &'static str,
    pub since: &'static str,
    pub flag: &'static str,
    pub evidence: &'static str,
}

pub static SUPPORT: Table<Support> = Table::new(include_str!("data/standards.txt"));

const CXX_YEARS: [u32; 8] = [1998, 2003, 2011, 2014, 2017, 2020, 2023, 2026];
const C_YEARS: [u32; 5] = [1989, 1999, 2011, 2017, 2023];

impl Standard {
    /// What compilers use when they are given none, near enough.
    pub const USUAL: Self = Self {
        language: Language::Cxx,
        year: 2017,
        is_gnu: false,
    };

    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim().to_ascii_lowercase();
        let (prefix, number) = text.split_at(text.find(|char: char| char.is_ascii_digit())?);
        let language = match prefix.trim_end() {
            "" if matches!(number, "89" | "90" | "99") => Language::C,
            "" | "c++" | "gnu++" | "cxx" | "cpp" => Language::Cxx,
            "c" | "gnu" => Language::C,
            _ => return None,
        };
        let short: u32 = match (language, number) {
            (Language::Cxx, "0x") | (Language::C, "1x") => 11,
            (Language::Cxx, "1y") => 14,
            (Language::Cxx, "1z") | (Language::C, "18") => 17,
            (Language::Cxx, "2a") => 20,
            (Language::Cxx, "2b") | (Language::C, "2x") => 23,
            (Language::Cxx, "2c") => 26,
            (Language::C, "90") => 89,
            _ => number.parse().ok()?,
        };
        Self::all(language, prefix.starts_with("gnu")).find(|standard| standard.number() == short)
    }

    /// Oldest first.
    pub fn all(language: Language, is_gnu: bool) -> impl DoubleEndedIterator<Item = Self> {
        let years: &[u32] = if language == Language::C {
            &C_YEARS
        } else {
            &CXX_YEARS
        };
        years.iter().map(move |&year| Self {
            language,
            year,
            is_gnu,
        })
    }

    pub fn number(self) -> u32 {
        self.year % 100
    }

    /// As the data files have it.
    pub fn name(self) -> String {
        format!(
            "{}{:02}",
            if self.language == Language::C {
                "c"
            } else {
                "c++"
            },
            self.number()
        )
    }

    pub fn title(self) -> String {
        self.name().to_uppercase()
    }

    /// The records for this standard in a family, oldest first.
    pub fn support(self, family: Family) -> impl Iterator<Item = &'static Support> {
        let family = if matches!(family, Family::Emscripten | Family::Other) {
            Family::Clang
        } else {
            family
        };
        static STANDARDS: LazyLock<Vec<Option<Standard>>> = LazyLock::new(|| {
            SUPPORT
                .iter()
                .map(|support| Standard::parse(support.standard))
                .collect()
        });
        let plain = Some(Self {
            is_gnu: false,
            ..self
        });
        let records = SUPPORT
            .iter()
            .zip(STANDARDS.iter())
            .filter(move |(support, standard)| {
                **standard == plain && lists(support.families, family.name())
            });
        records.map(|(support, _)| support)
    }

    /// `None` if the compiler lacks it.
    pub fn flag(self, compiler: &Request) -> Option<String> {
        let counts_as_newest = matches!(compiler.family, Family::Emscripten | Family::Other);
        let support = self
            .support(compiler.family)
            .filter(|support| counts_as_newest || !compiler.is_before(support.since))
            .last()?;
        let has_dialects = support.flag.contains('*');
        (has_dialects || !self.is_gnu).then(|| {
            support
                .flag
                .replace('*', if self.is_gnu { "gnu" } else { "c" })
        })
    }
}
