//! `list` as Markdown: for each matrix, systems against compilers, so that holes in coverage show.

use super::listing;
use crate::diagnostic::counted;
use crate::expr::Context;
use crate::markup::markdown;
use crate::matrix::{Cell, Matrices, Matrix};
use crate::ordered::IndexSet;
use crate::workflow::inventory::Check;

pub fn write(checks: &[Check], matrices: &[&Matrix], fresh: &Matrices) -> String {
    let mut out: String = matrices.iter().map(|matrix| grid(matrix)).collect();
    let mut totals = listing::totals(checks);
    totals[0] = ["Runner", "Jobs", "Dollars a minute"]
        .map(str::to_owned)
        .to_vec();
    out += &format!("### Jobs\n\n{}", table(&totals, "--:"));
    listing::sampling(checks, matrices, fresh)
        .iter()
        .for_each(|line| out += &format!("\n{}\n", markdown(line)));
    out
}

fn table(rows: &[Vec<String>], alignment: &str) -> String {
    let line = |row: &Vec<String>| {
        format!(
            "| {} |\n",
            row.iter()
                .map(|cell| markdown(cell))
                .collect::<Vec<_>>()
                .join(" | ")
        )
    };
    let rule = format!(
        "|---|{}\n",
        format!("{alignment}|").repeat(rows[0].len() - 1)
    );
    line(&rows[0]) + &rule + &rows[1..].iter().map(line).collect::<String>()
}

fn system(cell: &Cell) -> String {
    let written = |key: &str| {
        cell.values
            .find(key)
            .filter(|node| !node.is_empty_text())
            .map(|node| node.get("image").unwrap_or(node).display())
    };
    let arch = cell
        .resolution()
        .as_ref()
        .ok()
        .and_then(|platform| platform.fact(Context::Target, "arch").ok());
    let arch = written("arch").map(|spelling| arch.map_or(spelling, |resolved| resolved.display()));
    let parts = [
        written("os").or(written("host")),
        written("container"),
        written("msystem"),
        written("sdk"),
        arch,
    ];
    Some(parts.into_iter().flatten().collect::<Vec<_>>().join(" "))
        .filter(|text| !text.is_empty())
        .unwrap_or("any".to_owned())
}

fn compiler(cell: &Cell) -> String {
    let written = ["compiler", "cxx", "cc"]
        .iter()
        .find_map(|key| cell.values.find(key).filter(|node| !node.is_empty_text()));
    written.map_or("default".to_owned(), |node| node.display())
}

fn grid(matrix: &Matrix) -> String {
    let (mut systems, mut compilers) = (IndexSet::default(), IndexSet::default());
    let places: Vec<(usize, usize)> = matrix
        .cells
        .iter()
        .map(|cell| {
            (
                systems.insert_full(system(cell)).0,
                compilers.insert_full(compiler(cell)).0,
            )
        })
        .collect();
    let mut counts = vec![vec![(0, 0); compilers.len()]; systems.len()];
    for (cell, (row, column)) in matrix.cells.iter().zip(places) {
        let (sampled, all) = &mut counts[row][column];
        (*sampled, *all) = (*sampled + usize::from(cell.is_sampled), *all + 1);
    }
    let shows_both = matrix.sample.is_some() && matrix.cells.len() == matrix.full_size;
    let count = |&(sampled, all): &(usize, usize)| match all {
        0 => "·".to_owned(),
        _ if shows_both => format!("{sampled} of {all}"),
        _ => all.to_string(),
    };
    let mut rows = vec![
        ["System".to_owned()]
            .into_iter()
            .chain(compilers)
            .collect::<Vec<_>>(),
    ];
    rows.extend(
        systems
            .into_iter()
            .zip(&counts)
            .map(|(name, row)| [name].into_iter().chain(row.iter().map(count)).collect()),
    );
    let legend = if shows_both {
        "Cells in the sample, of all"
    } else {
        "Cells"
    };
    format!(
        "### {} ({})\n\n{}\n{legend}; · marks a hole.\n\n",
        markdown(&matrix.name),
        counted(matrix.full_size, "cell"),
        table(&rows, ":-:")
    )
}
