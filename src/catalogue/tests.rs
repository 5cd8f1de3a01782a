//! Holds the data files against each other, and the docs against the table of facts.

use super::container::CONTAINERS;
use super::facts::{FACTS, Fact, FactKind};
use super::family::Family;
use super::offer::{PackageSource, SHELVES, offers};
use super::runner::Status;
use super::runners::Runners;
use super::system::{Arch, MSYSTEMS};
use super::visual_studio::VisualStudio;
use crate::config::Config;
use crate::diagnostic::Diagnostics;
use crate::expr::Version;

#[test]
fn every_runner_refers_to_what_exists() {
    let runners = Runners::new(&Config::default(), &mut Diagnostics::default());
    for runner in runners.all() {
        let label = &runner.label;
        assert!(
            runner.arch().is_some() && offers(runner.image).next().is_some(),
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
fn every_compiler_has_a_source_and_a_version() {
    for shelf in SHELVES.iter() {
        assert_eq!(
            PackageSource::of(&shelf.source, shelf.family).name,
            shelf.source,
            "{}",
            shelf.image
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
        CONTAINERS
            .iter()
            .all(|stock| offers(&stock.image).next().is_some())
    );
    for msystem in MSYSTEMS.iter() {
        assert!(
            Arch::named(&msystem.arch).is_some()
                && msystem
                    .families
                    .split(',')
                    .all(|name| Family::named(name).is_some())
        );
    }
}

#[test]
fn the_docs_have_a_row_for_each_fact() {
    let row = |fact: &Fact| {
        let kind = match fact.kind {
            FactKind::Boolean => "Boolean",
            FactKind::Number => "Number",
            FactKind::ListOf(_) => "List",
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
            .filter(|fact| fact.is_common == is_common)
            .map(row)
            .collect();
        assert!(
            include_str!("../../docs/facts.md").contains(&rows),
            "docs/facts.md should have\n{rows}"
        );
    }
}
