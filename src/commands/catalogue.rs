//! `catalogue`: what can be had, where, and how far each entry has been tried.

use crate::catalogue::container::CONTAINERS;
use crate::catalogue::cuda::CUDA_RELEASES;
use crate::catalogue::evidence::Evidence;
use crate::catalogue::offer::SHELVES;
use crate::catalogue::rocm::ROCM_RELEASES;
use crate::catalogue::runner::{HOSTED, Runner, Status};
use crate::catalogue::sanitizer::SANITIZERS;
use crate::catalogue::sdk::SDKS;
use crate::catalogue::standard::SUPPORT;
use crate::catalogue::system::{Arch, MSYSTEMS};
use crate::catalogue::xcode::XCODES;
use crate::diagnostic::{Outcome, error};
use crate::markup::columns;
use crate::ordered::IndexMap;

const LEGEND: &str = "\
run         its recipe has run under act, on Debian 12's build of the same packages
asked       the real program was asked
read        read in the maker's own documents or source
reported    taken from other projects' workflows or reports
unverified  general knowledge
";

/// One line of the report.
struct Entry {
    /// The key of a cell that asks for it.
    key: &'static str,
    value: String,
    place: String,
    evidence: &'static Evidence,
}

/// With a `word`, only the entries that mention it, and their sources.
pub fn write(word: Option<&str>) -> Outcome<String> {
    let all: Vec<Entry> = machines()
        .chain(compilers())
        .chain(options())
        .chain(toolkits())
        .collect();
    let shown: Vec<&Entry> = all
        .iter()
        .filter(|entry| word.is_none_or(|word| entry.mentions(word)))
        .collect();
    if let (Some(word), []) = (word, &shown[..]) {
        let known = all.iter().flat_map(|entry| [entry.key, &entry.value]);
        return Err(error(format!("the catalogue has nothing about `{word}`")).suggest(word, known));
    }
    let mut rows = vec![
        ["KEY", "VALUE", "TRIED", "WHERE"]
            .map(String::from)
            .to_vec(),
    ];
    let mut sources: IndexMap<&str, usize> = IndexMap::default();
    for entry in shown {
        let next = sources.len() + 1;
        let footnote = *sources.entry(&entry.evidence.source).or_insert(next);
        let tried = format!("{} [{footnote}]", entry.evidence.tried.name());
        rows.push(vec![
            entry.key.into(),
            entry.value.clone(),
            tried,
            entry.place.clone(),
        ]);
    }
    let footnotes: Vec<String> = sources
        .iter()
        .map(|(source, number)| format!("[{number}] {source}\n"))
        .collect();
    Ok(format!(
        "{}\n{LEGEND}\n{}",
        columns(&rows, &[], true),
        footnotes.concat()
    ))
}

impl Entry {
    fn new(key: &'static str, value: impl ToString, place: &str, evidence: &str) -> Self {
        Self {
            key,
            value: value.to_string(),
            place: place.replace(',', ", "),
            evidence: Evidence::named(evidence).expect("every record names its evidence"),
        }
    }

    fn mentions(&self, word: &str) -> bool {
        let word = word.to_lowercase();
        [self.key, &self.value, &self.place]
            .iter()
            .any(|text| text.to_lowercase().contains(&word))
    }
}

fn machines() -> impl Iterator<Item = Entry> {
    let runners = HOSTED.iter().map(|record| {
        let runner = Runner::hosted(record);
        let ending = match runner.status {
            Status::Live => String::new(),
            Status::Deprecated => format!(",retires on {}", runner.end),
            Status::Retired => format!(",retired on {}", runner.end),
        };
        let arch = runner.arch().map_or("", |arch| &arch.name);
        let image = if runner.image.is_empty() {
            String::new()
        } else {
            format!(",image {}", runner.image)
        };
        Entry::new(
            "os",
            &runner.label,
            &format!("{arch}{image}{ending}"),
            record.evidence,
        )
    });
    let containers = CONTAINERS.iter().flat_map(|stock| {
        let place = format!("image {},tags {}", stock.image, stock.tags);
        stock
            .names
            .split(',')
            .map(move |name| Entry::new("container", name, &place, stock.evidence))
    });
    let archs = Arch::all().map(|arch| {
        let place = if arch.debian.is_empty() {
            "not from Debian's packages".into()
        } else {
            format!("Debian's {}", arch.debian)
        };
        Entry::new("arch", &arch.name, &place, &arch.evidence)
    });
    let sdks = SDKS.iter().map(|sdk| {
        Entry::new(
            "sdk",
            &sdk.name,
            &format!("from {},for {}", sdk.hosts, sdk.archs),
            &sdk.evidence,
        )
    });
    let msystems = MSYSTEMS.iter().map(|msystem| {
        Entry::new(
            "msystem",
            &msystem.name,
            &format!("windows,{},{}", msystem.arch, msystem.families),
            &msystem.evidence,
        )
    });
    runners
        .chain(containers)
        .chain(archs)
        .chain(sdks)
        .chain(msystems)
}

fn compilers() -> impl Iterator<Item = Entry> {
    let mut offers: Vec<_> = SHELVES
        .iter()
        .flat_map(|shelf| shelf.offers().map(move |offer| (offer, shelf)))
        .collect();
    offers.sort_by_key(|(offer, _)| (offer.compiler.family.name(), offer.compiler.version.clone()));
    let compilers = offers.into_iter().map(|(offer, shelf)| {
        let sdk = if shelf.sdk.is_empty() {
            String::new()
        } else {
            format!(",with sdk {}", shelf.sdk)
        };
        Entry::new(
            "compiler",
            offer.compiler.short_name(),
            &format!("{} ({}){sdk}", shelf.images, shelf.source),
            shelf.evidence,
        )
    });
    let xcodes = XCODES.iter().map(|xcode| {
        let place = format!("{},with apple-clang {}", xcode.images, xcode.clang);
        Entry::new("xcode", &xcode.version, &place, &xcode.evidence)
    });
    compilers.chain(xcodes)
}

fn options() -> impl Iterator<Item = Entry> {
    let since = |families: &str, version: &str| match version {
        "0" => families.to_string(),
        _ => format!("{families} from {version}"),
    };
    let standards = SUPPORT.iter().map(move |support| {
        Entry::new(
            "std",
            support.standard,
            &since(support.families, support.since),
            support.evidence,
        )
    });
    let sanitizers = SANITIZERS.iter().map(move |sanitizer| {
        let place = format!(
            "{}; on {}; for {}",
            since(sanitizer.families, sanitizer.since),
            sanitizer.systems,
            sanitizer.archs
        );
        Entry::new(
            "sanitizer",
            sanitizer.name,
            place.trim_end_matches("; for "),
            sanitizer.evidence,
        )
    });
    standards.chain(sanitizers)
}

fn toolkits() -> impl Iterator<Item = Entry> {
    let cuda = CUDA_RELEASES.iter().map(|release| {
        let gpus: Vec<&str> = release.gpus.split(',').collect();
        let (oldest, newest) = (gpus[0], gpus[gpus.len() - 1]);
        let place = format!(
            "up to gcc {},clang {},{}; sm_{oldest} to sm_{newest}",
            release.gcc, release.clang, release.std
        );
        Entry::new("cuda", &release.version, &place, &release.evidence)
    });
    let rocm = ROCM_RELEASES.iter().map(|release| {
        Entry::new(
            "rocm",
            &release.version,
            &format!("Ubuntu {}", release.suites),
            &release.evidence,
        )
    });
    cuda.chain(rocm)
}
