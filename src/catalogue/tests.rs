//! Holds the data files against each other, and the docs against the table of facts.

use std::collections::BTreeMap;

use super::container::CONTAINERS;
use super::cross::CROSS_LIMITS;
use super::cuda::CUDA_RELEASES;
use super::evidence::Evidence;
use super::facts::{Audience, FACTS, Fact, FactKind};
use super::family::Family;
use super::image::{IMAGES, Image};
use super::offer::{PackageSource, SHELVES, SOURCES, offers};
use super::repository::Repository;
use super::runner::Status;
use super::runners::Runners;
use super::sanitizer::SANITIZERS;
use super::sdk::{SDKS, Sdk};
use super::standard::{SUPPORT, Standard};
use super::system::{Arch, MSYSTEMS, Os};
use super::table::Table;
use super::table::fits;
use super::visual_studio::VisualStudio;
use super::xcode::XCODES;
use crate::config::Config;
use crate::diagnostic::Diagnostics;
use crate::expr::Version;

#[test]
fn every_runner_refers_to_what_exists() {
    let runners = Runners::new(&Config::default(), &mut Diagnostics::default());
    for runner in runners.all() {
        let label = &runner.label;
        assert!(
            runner.arch().is_some() && offers(runner.image, "").next().is_some(),
            "{label}"
        );
        assert_eq!(
            runners.all().filter(|other| other.label == *label).count(),
            1,
            "{label}"
        );
        assert_eq!(
            runner.status == Status::Live,
            runner.end.is_empty(),
            "{label}"
        );
        if runner.status != Status::Live {
            let successor = runners.named(runner.successor).unwrap();
            assert_eq!(
                (successor.status, successor.arch()),
                (Status::Live, runner.arch()),
                "{label}"
            );
        }
        if !runner.sibling.is_empty() {
            assert_ne!(
                runners.named(runner.sibling).unwrap().arch(),
                runner.arch(),
                "{label}"
            );
        }
    }
}

#[test]
fn every_record_refers_to_what_exists() {
    let are_archs = |field: &str| {
        field
            .split_terminator(',')
            .all(|name| ["*", "host", "universal"].contains(&name) || Arch::named(name).is_some())
    };
    let are_families = |field: &str| field.split(',').all(|name| Family::named(name).is_some());
    let are_images = |field: &str| {
        field
            .split(',')
            .all(|pattern| IMAGES.iter().any(|image| fits(pattern, image.name)))
    };
    for shelf in SHELVES.iter() {
        assert_eq!(
            PackageSource::of(shelf.source, shelf.family).name,
            shelf.source,
            "{shelf:?}"
        );
        assert!(
            are_images(shelf.images) && are_archs(shelf.targets),
            "{shelf:?}"
        );
        assert!(
            shelf.sdk.is_empty() || Sdk::named(shelf.sdk).is_some(),
            "{shelf:?}"
        );
        for version in shelf.versions.split(',').filter(|version| *version != "?") {
            assert!(Version::parse(version).is_some(), "{version}");
            assert!(
                shelf.family != Family::Msvc || VisualStudio::with_major(version).is_some(),
                "{version}"
            );
        }
    }
    assert!(
        SOURCES.iter().all(|source| source.repository.is_empty()
            || Repository::named(&source.repository).is_some())
    );
    assert!(
        CONTAINERS
            .iter()
            .all(|stock| Image::named(stock.image).is_some())
    );
    assert!(
        MSYSTEMS
            .iter()
            .all(|msystem| are_archs(&msystem.arch) && are_families(&msystem.families))
    );
    assert!(
        SDKS.iter().all(|sdk| are_archs(&sdk.archs)
            && sdk.hosts.split(',').all(|name| Os::named(name).is_some()))
    );
    assert!(
        XCODES
            .iter()
            .all(|xcode| are_images(&xcode.images) && Version::parse(&xcode.clang).is_some())
    );
    assert!(CROSS_LIMITS.iter().all(|limit| are_archs(&limit.archs)));
    assert!(
        SANITIZERS
            .iter()
            .all(|sanitizer| are_archs(sanitizer.archs) && are_families(sanitizer.families))
    );
    assert!(
        CUDA_RELEASES
            .iter()
            .all(|release| Standard::parse(&release.std).is_some())
    );
    for support in SUPPORT.iter() {
        assert_eq!(
            Standard::parse(support.standard).unwrap().name(),
            support.standard
        );
        assert!(are_families(support.families) && Version::parse(support.since).is_some());
    }
}

#[test]
fn every_record_names_its_evidence() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("src/catalogue/data");
    for path in std::fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| !path.ends_with("evidence.txt"))
    {
        for record in
            Table::<BTreeMap<String, String>>::new(std::fs::read_to_string(&path).unwrap().leak())
                .iter()
        {
            assert!(Evidence::named(&record["evidence"]).is_some(), "{record:?}");
        }
    }
}

#[test]
fn every_record_of_every_file_has_its_types() {
    fn read_all<Record: serde::Deserialize<'static>>(table: &Table<Record>) -> usize {
        Vec::from_iter(table.iter()).len()
    }
    let counts = [
        read_all(&super::container::CONTAINERS),
        read_all(&super::cross::CROSS_LIMITS),
        read_all(&super::cuda::CUDA_RELEASES),
        read_all(&super::evidence::EVIDENCE),
        read_all(&super::flags::LIBRARY_LIMITS),
        read_all(&super::image::IMAGES),
        read_all(&super::offer::SHELVES),
        read_all(&super::offer::SOURCES),
        read_all(&super::preinstalled::PREINSTALLED),
        read_all(&super::repository::REPOSITORIES),
        read_all(&super::rocm::ROCM_RELEASES),
        read_all(&super::runner::HOSTED),
        read_all(&super::sanitizer::SANITIZERS),
        read_all(&super::sdk::SDKS),
        read_all(&super::standard::SUPPORT),
        read_all(&super::system::ARCHITECTURES),
        read_all(&super::system::MSYSTEMS),
        read_all(&super::visual_studio::VISUAL_STUDIOS),
        read_all(&super::xcode::XCODES),
    ];
    let files =
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src/catalogue/data")).unwrap();
    assert_eq!(counts.len(), files.count());
    assert!(!counts.contains(&0));
}

#[test]
fn the_docs_have_a_row_for_each_fact() {
    let row = |fact: &Fact| {
        let kind = match fact.kind {
            FactKind::Boolean => "Boolean",
            FactKind::Number => "Number",
            FactKind::ListOf(_) => "List",
            FactKind::Table => "Table",
            _ => "Text",
        };
        format!(
            "| `{}.{}` | {kind} | {} |\n",
            fact.context.name(),
            fact.name,
            fact.meaning
        )
    };
    for is_common in [true, false] {
        let rows: String = FACTS
            .iter()
            .filter(|fact| (fact.audience == Audience::Templates) == is_common)
            .map(row)
            .collect();
        assert!(
            include_str!("../../docs/facts.md").contains(&rows),
            "docs/facts.md should have\n{rows}"
        );
    }
}
