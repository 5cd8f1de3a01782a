//! Numbers the tuples, and finds those that some row holds and no kept row does.

use super::{ABSENT, Problem};
use crate::limits;

pub const NO_ROW: u32 = u32::MAX;

/// A factor's part in a group.
#[derive(Clone, Copy)]
pub struct Membership {
    pub factor: usize,
    pub group: usize,
    /// What one level of the factor adds to a tuple's number.
    pub stride: usize,
}

/// The tuples over one choice of factors.
pub struct Group {
    pub members: Vec<Membership>,
    pub first: usize,
    pub size: usize,
}

impl Group {
    pub fn tuple(&self, level: impl Fn(usize) -> usize) -> usize {
        self.first
            + self
                .members
                .iter()
                .map(|member| level(member.factor) * member.stride)
                .sum::<usize>()
    }
}

pub struct Tuples {
    pub groups: Vec<Group>,
    /// For each factor.
    pub groups_of: Vec<Vec<Membership>>,
    /// For each dimension: what one choice adds to a row's position.
    pub strides: Vec<usize>,
    /// For each tuple that is left to cover, the cheapest row that holds it.
    pub witness: Vec<u32>,
}

impl Tuples {
    pub fn new(problem: &Problem) -> Option<Self> {
        let groups = groups(problem)?;
        let mut groups_of = vec![Vec::new(); problem.factors.len()];
        for &member in groups.iter().flat_map(|group| &group.members) {
            groups_of[member.factor].push(member);
        }
        let strides = (1..=problem.dimensions.len())
            .map(|next| problem.dimensions[next..].iter().product())
            .collect();
        let witness = vec![NO_ROW; groups.last().map_or(0, |last| last.first + last.size)];
        let mut tuples = Self {
            groups,
            groups_of,
            strides,
            witness,
        };
        tuples.find_witnesses(problem);
        let kept = problem
            .kept
            .iter()
            .map(|&row| tuples.levels(problem, row).map(Some).collect());
        for levels in kept
            .chain(problem.outside_rows.iter().cloned())
            .collect::<Vec<Vec<_>>>()
        {
            for group in tuples.groups.iter().filter(|group| {
                group
                    .members
                    .iter()
                    .all(|member| levels[member.factor].is_some())
            }) {
                tuples.witness[group.tuple(|factor| levels[factor].unwrap_or(0))] = NO_ROW;
            }
        }
        Some(tuples)
    }

    pub fn choice(&self, problem: &Problem, row: usize, dimension: usize) -> usize {
        row / self.strides[dimension] % problem.dimensions[dimension]
    }

    pub fn levels<'a>(
        &'a self,
        problem: &'a Problem,
        row: usize,
    ) -> impl Iterator<Item = usize> + 'a {
        problem
            .factors
            .iter()
            .map(move |factor| factor.level_of[self.choice(problem, row, factor.dimension)])
    }

    /// Goes through the rows from the cheapest, in blocks, and stops looking at a group once it is complete.
    fn find_witnesses(&mut self, problem: &Problem) {
        const BLOCK: usize = 1024;
        let mut rows: Vec<u32> = (0..problem.prices.len() as u32)
            .filter(|&row| problem.prices[row as usize] != ABSENT)
            .collect();
        // Scattering equally cheap rows completes most groups within the first blocks.
        rows.sort_unstable_by_key(|&row| {
            (problem.prices[row as usize], row.wrapping_mul(0x9E37_79B1))
        });
        let mut open: Vec<(&Group, usize)> = self
            .groups
            .iter()
            .map(|group| (group, group.size))
            .collect();
        let mut witness = std::mem::take(&mut self.witness);
        let width = problem.factors.len();
        for block in rows.chunks(BLOCK) {
            let levels: Vec<usize> = block
                .iter()
                .flat_map(|&row| self.levels(problem, row as usize))
                .collect();
            for (group, missing) in &mut open {
                for (at, &row) in block.iter().enumerate() {
                    let known = &mut witness[group.tuple(|factor| levels[at * width + factor])];
                    if *known == NO_ROW {
                        (*known, *missing) = (row, *missing - 1);
                    }
                }
            }
            open.retain(|(_, missing)| *missing > 0);
            if open.is_empty() {
                break;
            }
        }
        self.witness = witness;
    }

    /// The witnesses of a group's tuples. No row holds two tuples of one group, so these bound any cover.
    pub fn witnesses<'a>(&'a self, group: &Group) -> impl Iterator<Item = usize> + 'a {
        self.witness[group.first..group.first + group.size]
            .iter()
            .filter(|&&row| row != NO_ROW)
            .map(|&row| row as usize)
    }
}

fn groups(problem: &Problem) -> Option<Vec<Group>> {
    let count = problem.factors.len();
    let strength = problem.strength.min(count);
    let mut chosen: Vec<usize> = (0..strength).collect();
    let (mut groups, mut first) = (Vec::new(), 0);
    loop {
        let (group, mut size) = (groups.len(), 1_usize);
        let member = |&factor: &usize| {
            let stride = size;
            size = size.saturating_mul(problem.factors[factor].levels);
            Membership {
                factor,
                group,
                stride,
            }
        };
        groups.push(Group {
            members: chosen.iter().map(member).collect(),
            first,
            size,
        });
        first = first
            .checked_add(size)
            .filter(|&total| total <= limits::SAMPLE_TUPLES)?;
        let Some(moved) = (0..strength)
            .rev()
            .find(|&at| chosen[at] < count - strength + at)
        else {
            return Some(groups);
        };
        let start = chosen[moved] + 1;
        chosen[moved..]
            .iter_mut()
            .zip(start..)
            .for_each(|(factor, next)| *factor = next);
    }
}
