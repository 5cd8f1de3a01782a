//! `matrix.lock` and `sample.cover`.

use std::collections::BTreeSet;

use fastrand::Rng;

use crate::project::*;

fn config(axes: &[Vec<u32>], rest: &str) -> String {
    let lines: String = axes
        .iter()
        .enumerate()
        .map(|(axis, values)| format!("axes.a{axis} = {values:?}\n"))
        .collect();
    format!("[matrix.m]\n{lines}{rest}\n")
}

fn project(config: &str) -> Project {
    Project::new(config, &job("runs-on: own\nsteps: [run: x]"))
}

/// After generating, the values of each job.
fn cells(project: &Project) -> BTreeSet<Vec<String>> {
    project.succeeds("generate");
    let values = |name: &String| {
        name[3..name.len() - 1]
            .split(", ")
            .map(String::from)
            .collect()
    };
    project.check_names().iter().map(values).collect()
}

fn pairs(cells: &BTreeSet<Vec<String>>) -> BTreeSet<[(usize, &str); 2]> {
    let mut pairs = BTreeSet::new();
    for cell in cells {
        for second in 0..cell.len() {
            pairs.extend(
                (0..second).map(|first| [(first, &*cell[first]), (second, &*cell[second])]),
            );
        }
    }
    pairs
}

#[test]
fn a_kept_sample_covers_after_any_edit() {
    let mut rng = Rng::with_seed(13);
    for _ in 0..4 {
        let mut axes = vec![vec![0, 1, 2]; 3];
        let sampled = project(&config(&axes, "sample = {}"));
        let mut before = cells(&sampled);
        for edit in 3..9 {
            let axis = rng.usize(..axes.len());
            let mut exclude = String::new();
            match rng.usize(..5) {
                0 if axes.len() < 5 => axes.push(vec![0, 1]),
                1 if axes[axis].len() > 2 => _ = axes[axis].remove(0),
                2 => {
                    exclude = format!("exclude = [{{ a0 = {}, a1 = {} }}]", axes[0][0], axes[1][1])
                }
                3 => axes[axis].reverse(),
                _ => axes[axis].insert(0, edit),
            }
            sampled.write(
                "matrix.toml",
                &config(&axes, &format!("{exclude}\nsample = {{}}")),
            );
            let (after, all) = (cells(&sampled), cells(&project(&config(&axes, &exclude))));
            assert_eq!(pairs(&after), pairs(&all), "{axes:?} {exclude}");
            assert!(
                before.intersection(&all).all(|cell| after.contains(cell)),
                "{axes:?} {exclude}"
            );
            sampled.succeeds("check");
            before = after;
        }
    }
}

#[test]
fn resampling_or_a_conflict_gives_the_fresh_sample() {
    let (small, large) = (vec![vec![0, 1, 2]; 4], vec![vec![0, 1, 2, 3]; 4]);
    let fresh = cells(&project(&config(&large, "sample = {}")));
    let grown = project(&config(&small, "sample = {}"));
    grown.succeeds("generate");
    grown.write("matrix.toml", &config(&large, "sample = {}"));
    assert!(cells(&grown).len() > fresh.len());
    assert_has(&grown.succeeds("list"), "--resample");
    let kept = grown.read("matrix.lock");

    grown.succeeds("generate --resample");
    assert_eq!(cells(&grown), fresh);
    grown.write(
        "matrix.lock",
        &format!("<<<<<<< ours\n{kept}=======\n>>>>>>> theirs\n"),
    );
    assert_eq!(grown.run("check").code, 1);
    assert_eq!(cells(&grown), fresh);
}

#[test]
fn cover_names_what_counts() {
    let axes = vec![vec![0, 1, 2]; 4];
    assert_eq!(
        cells(&project(&config(&axes, "sample.cover = ['a0']"))).len(),
        3
    );
    assert_has(
        &project(&config(&axes, "sample.cover = ['b0']")).refuses("generate"),
        "b0",
    );
}
