//! `diff`'s report, for a terminal or as Markdown.

use anstyle::Style;

use crate::diagnostic::{counted, printable};
use crate::markup::{
    ADDED, BOLD, NOTICE, REMOVED, coloured_diff, dollars, fenced, markdown, styled,
};
use crate::workflow::changes::{Change, Changes};
use crate::workflow::inventory::Check;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Medium {
    Terminal,
    Markdown,
}

impl Medium {
    fn heading(self, text: &str, style: Style) -> String {
        match self {
            Self::Terminal => format!("\n{}\n", styled(style, text)),
            Self::Markdown => format!("\n#### {}\n\n", markdown(text)),
        }
    }

    fn section(self, title: &str, style: Style, mark: &str, items: Vec<String>) -> String {
        let item = |text: &String| match self {
            Self::Terminal => format!("  {}\n", styled(style, &format!("{mark} {text}"))),
            Self::Markdown => format!("- {}\n", markdown(text)),
        };
        if items.is_empty() {
            String::new()
        } else {
            self.heading(title, BOLD) + &items.iter().map(item).collect::<String>()
        }
    }

    fn change(self, change: &Change) -> String {
        const NAMED: usize = 3;
        let names: Vec<&str> = change
            .checks
            .iter()
            .take(NAMED)
            .map(|check| &*check.single.check_name)
            .collect();
        let more = change
            .checks
            .len()
            .checked_sub(NAMED)
            .filter(|more| *more > 0)
            .map_or(String::new(), |more| format!("; and {more} more"));
        let shown = if change.varies {
            ". The first is shown; the others have their own values"
        } else {
            ""
        };
        let jobs = (!names.is_empty()).then(|| {
            format!(
                "In {}: {}{more}{shown}.",
                counted(change.checks.len(), "job"),
                names.join("; ")
            )
        });
        let heading = self.heading(&change.title, BOLD);
        match self {
            Self::Terminal => {
                heading
                    + &jobs.map_or(String::new(), |jobs| format!("  {}\n", printable(&jobs)))
                    + &coloured_diff(&change.example, "    ")
            }
            Self::Markdown => {
                heading
                    + &jobs.map_or(String::new(), |jobs| format!("{}\n\n", markdown(&jobs)))
                    + &fenced("diff", &change.example)
            }
        }
    }
}

pub fn write(changes: &Changes, revision: &str, medium: Medium) -> String {
    let [(old_jobs, old_price), (new_jobs, new_price)] = changes.totals;
    let described = |check: &&Check| {
        format!(
            "{} on {}, in {}",
            check.single.check_name, check.runner, check.workflow.path
        )
    };
    let mut body = medium.section(
        &format!("{} added", counted(changes.added.len(), "job")),
        ADDED,
        "+",
        changes.added.iter().map(described).collect(),
    );
    body += &medium.section(
        &format!("{} removed", counted(changes.removed.len(), "job")),
        REMOVED,
        "-",
        changes.removed.iter().map(described).collect(),
    );
    let renamed = changes
        .renamed
        .iter()
        .map(|(old, new)| format!("{} -> {}", old.single.check_name, new.single.check_name))
        .collect();
    body += &medium.section(
        &format!("{} renamed", counted(changes.renamed.len(), "job")),
        Style::new(),
        "~",
        renamed,
    );
    changes
        .changed
        .iter()
        .for_each(|change| body += &medium.change(change));
    let warning = format!(
        "{} will vanish; remove any that branch protection requires",
        counted(changes.vanished.len(), "check name")
    );
    body += &medium.section(
        &warning,
        NOTICE,
        "!",
        changes
            .vanished
            .iter()
            .map(|name| (*name).to_owned())
            .collect(),
    );

    let difference = ((new_price - old_price) * 1e3).round() / 1e3 + 0.0;
    let summary = match body.is_empty() && difference == 0.0 {
        true => format!("No job has changed since {revision}."),
        false => format!(
            "Since {revision}: {old_jobs} -> {}, ${} -> ${} a minute ({difference:+.3}).",
            counted(new_jobs, "job"),
            dollars(old_price),
            dollars(new_price)
        ),
    };
    match medium {
        Medium::Terminal => format!("{}\n{body}", printable(&summary)),
        Medium::Markdown => format!("### Changes to CI jobs\n\n{}\n{body}", markdown(&summary)),
    }
}
