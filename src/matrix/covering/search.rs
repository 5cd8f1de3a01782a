//! The local search. A tuple's weight rises while it stays uncovered, which pushes the search out of dead ends.

use super::tuples::{Membership, NO_ROW, Tuples};
use super::{ABSENT, Problem};

/// Work is counted in tuples looked at. These bound a search to a fraction of a second.
const SHRINK_WORK: u64 = 20_000_000;
const CHEAPEN_WORK: u64 = 6_000_000;
/// Small problems are given up on sooner.
const WORK_PER_TUPLE: u64 = 60_000;
const TABU_STEPS: u64 = 2;

struct Row {
    position: usize,
    choices: Vec<usize>,
    levels: Vec<usize>,
    /// One for each group.
    tuples: Vec<usize>,
    /// For each dimension, the step until which it may not change again.
    frozen_until: Vec<u64>,
}

/// SplitMix64. A library's generator could change with its next release, and the samples with it.
struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mut mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        ((((mixed ^ (mixed >> 31)) >> 32) * bound as u64) >> 32) as usize
    }
}

/// A way to rewrite one row.
#[derive(Clone, Copy)]
struct Move {
    row: usize,
    position: usize,
    gain: i64,
}

pub struct Search<'a> {
    problem: &'a Problem,
    tuples: &'a Tuples,
    rows: Vec<Row>,
    /// How many rows hold each tuple. One that needs no cover starts at 2, so it never counts as lost.
    holders: Vec<u32>,
    weights: Vec<i64>,
    uncovered: Vec<usize>,
    place_in_uncovered: Vec<usize>,
    price: u64,
    price_limit: u64,
    best: Vec<usize>,
    /// Reused for every move that is weighed.
    levels_in_hand: Vec<usize>,
    random: Random,
    step: u64,
    work: u64,
}

impl<'a> Search<'a> {
    pub fn new(problem: &'a Problem, tuples: &'a Tuples) -> Self {
        let count = tuples.witness.len();
        let mut search = Self {
            problem,
            tuples,
            rows: Vec::new(),
            holders: vec![2; count],
            weights: vec![1; count],
            uncovered: Vec::new(),
            place_in_uncovered: vec![0; count],
            price: 0,
            price_limit: u64::MAX,
            best: Vec::new(),
            levels_in_hand: Vec::new(),
            random: Random(0),
            step: 0,
            work: 0,
        };
        for tuple in (0..count).filter(|&tuple| tuples.witness[tuple] != NO_ROW) {
            search.holders[tuple] = 1;
            search.release(tuple);
        }
        search
    }

    pub fn into_rows(self) -> Vec<usize> {
        self.best
    }

    /// Adds a row for an uncovered tuple and improves it one dimension at a time, until all are covered.
    pub fn cover_greedily(&mut self) {
        while !self.uncovered.is_empty() {
            let tuple = self.uncovered[self.random.below(self.uncovered.len())];
            self.add_row(self.tuples.witness[tuple] as usize);
            let row = self.rows.len() - 1;
            for dimension in 0..self.problem.dimensions.len() {
                let mut best = None;
                for position in self.neighbours(self.rows[row].position, dimension) {
                    self.consider(row, position, &mut best);
                }
                if let Some((chosen, _)) = best.filter(|(chosen, _)| chosen.gain > 0) {
                    self.apply(chosen);
                }
            }
        }
        self.remember();
    }

    pub fn shrink(&mut self) {
        let least = self
            .tuples
            .groups
            .iter()
            .map(|group| self.tuples.witnesses(group).count())
            .max()
            .unwrap_or(0);
        let limit = self.work_limit(SHRINK_WORK);
        while self.rows.len() > least {
            let lone_tuples = |row: &Row| {
                row.tuples
                    .iter()
                    .filter(|&&tuple| self.holders[tuple] == 1)
                    .count()
            };
            let weakest = (0..self.rows.len())
                .min_by_key(|&row| lone_tuples(&self.rows[row]))
                .unwrap_or(0);
            self.work += (self.rows.len() * self.tuples.groups.len()) as u64;
            self.remove_row(weakest);
            if !self.repair(limit) {
                return self.restore();
            }
            self.remember();
            if self.work > limit {
                return;
            }
        }
    }

    /// Makes a dear row cheaper, and repairs without letting the price rise to what it was.
    pub fn cheapen(&mut self) {
        const ATTEMPTS: u64 = 12;
        let least = self.least_price();
        let limit = self.work_limit(CHEAPEN_WORK);
        let attempt_work = (limit - self.work) / ATTEMPTS;
        while self.price > least && self.work < limit {
            self.work += (self.rows.len() + self.tuples.groups.len()) as u64;
            let mut ticket = (self.random.below(1 << 20) as u64 * self.price) >> 20;
            let is_drawn = |row: &Row| {
                ticket
                    .checked_sub(self.price_of(row.position))
                    .map(|rest| ticket = rest)
                    .is_none()
            };
            let row = self.rows.iter().position(is_drawn).unwrap_or(0);
            let (position, dimension) = (
                self.rows[row].position,
                self.random.below(self.problem.dimensions.len()),
            );
            let other_row = self.rows[self.random.below(self.rows.len())].position;
            let mut cheaper: Vec<usize> = self
                .neighbours(position, dimension)
                .chain([other_row])
                .collect();
            cheaper.retain(|&other| self.price_of(other) < self.price_of(position));
            if cheaper.is_empty() {
                continue;
            }
            self.price_limit = self.price - 1;
            let position = cheaper[self.random.below(cheaper.len())];
            self.apply(Move {
                row,
                position,
                gain: 0,
            });
            if self.repair(limit.min(self.work + attempt_work)) {
                self.remember()
            } else {
                self.restore()
            }
        }
    }

    fn work_limit(&self, most: u64) -> u64 {
        self.work + most.min(most / (SHRINK_WORK / WORK_PER_TUPLE) * self.holders.len() as u64)
    }

    /// No cover of this many rows costs less.
    fn least_price(&self) -> u64 {
        let cheapest = self
            .problem
            .prices
            .iter()
            .filter(|&&price| price != ABSENT)
            .min()
            .map_or(0, |&price| u64::from(price));
        let surcharge = |group| {
            self.tuples
                .witnesses(group)
                .map(|row| self.price_of(row) - cheapest)
                .sum::<u64>()
        };
        cheapest * self.rows.len() as u64
            + self.tuples.groups.iter().map(surcharge).max().unwrap_or(0)
    }

    fn price_of(&self, position: usize) -> u64 {
        u64::from(self.problem.prices[position])
    }

    /// The allowed rows that differ from this one in that dimension alone.
    fn neighbours(
        &self,
        position: usize,
        dimension: usize,
    ) -> impl Iterator<Item = usize> + use<'a> {
        let (problem, stride) = (self.problem, self.tuples.strides[dimension]);
        let first = position - self.tuples.choice(problem, position, dimension) * stride;
        let all = (0..problem.dimensions[dimension]).map(move |choice| first + choice * stride);
        all.filter(move |&other| other != position && problem.prices[other] != ABSENT)
    }

    fn repair(&mut self, work_limit: u64) -> bool {
        self.weights.fill(1);
        self.work += self.weights.len() as u64 / 16;
        let mut wanted = Vec::new();
        while !self.uncovered.is_empty() && self.work < work_limit {
            self.step += 1;
            let tuple = self.uncovered[self.random.below(self.uncovered.len())];
            let group = &self.tuples.groups[self
                .tuples
                .groups
                .partition_point(|group| group.first <= tuple)
                - 1];
            let level = |&Membership { factor, stride, .. }| {
                (
                    factor,
                    (tuple - group.first) / stride % self.problem.factors[factor].levels,
                )
            };
            wanted.clear();
            wanted.extend(group.members.iter().map(level));
            let chosen = self
                .best_move(tuple, &wanted, 1)
                .or_else(|| self.best_move(tuple, &wanted, usize::MAX));
            if let Some(chosen) = chosen {
                self.apply(chosen);
            }
            if chosen.is_none_or(|chosen| chosen.gain <= 0) {
                self.work += self.uncovered.len() as u64;
                self.uncovered
                    .iter()
                    .for_each(|&tuple| self.weights[tuple] += 1);
            }
        }
        self.uncovered.is_empty()
    }

    /// The best way to cover a tuple, among the rows that lack at most `reach` of its levels.
    fn best_move(&mut self, tuple: usize, wanted: &[(usize, usize)], reach: usize) -> Option<Move> {
        let mut best = None;
        self.work += 8 + self.rows.len() as u64;
        for row in 0..self.rows.len() {
            let Row {
                levels,
                frozen_until,
                ..
            } = &self.rows[row];
            let mut lacking = wanted
                .iter()
                .filter(|&&(factor, level)| levels[factor] != level);
            if lacking.clone().count() > reach
                || lacking.any(|&(factor, _)| {
                    frozen_until[self.problem.factors[factor].dimension] > self.step
                })
            {
                continue;
            }
            let position = self.nearest_holder(row, wanted);
            if self.problem.prices[position] != ABSENT {
                self.consider(row, position, &mut best);
                continue;
            }
            // That row is excluded. One more change often allows it, and the witness always will do.
            let dimension = self.random.below(self.problem.dimensions.len());
            if wanted
                .iter()
                .all(|&(factor, _)| self.problem.factors[factor].dimension != dimension)
            {
                self.neighbours(position, dimension)
                    .for_each(|other| self.consider(row, other, &mut best));
            } else if reach > 1 {
                self.consider(row, self.tuples.witness[tuple] as usize, &mut best);
            }
        }
        best.map(|(chosen, _)| chosen)
    }

    /// The row with the wanted levels put in. Where several choices have them, one is drawn.
    fn nearest_holder(&mut self, row: usize, wanted: &[(usize, usize)]) -> usize {
        let (factors, current) = (&self.problem.factors, &self.rows[row]);
        let (mut position, mut done) = (current.position, usize::MAX);
        for &(factor, level) in wanted {
            let dimension = factors[factor].dimension;
            if current.levels[factor] == level || dimension == done {
                continue;
            }
            done = dimension;
            let count = self.problem.dimensions[dimension];
            let fits = |&choice: &usize| {
                wanted.iter().all(|&(other, level)| {
                    factors[other].dimension != dimension
                        || factors[other].level_of[choice] == level
                })
            };
            // Levels are numbered as they first occur, so where all differ the level is the choice.
            let choice = if factors[factor].levels == count {
                level
            } else {
                let start = self.random.below(count);
                self.work += count as u64 / 2;
                (start..count)
                    .chain(0..start)
                    .find(fits)
                    .unwrap_or(current.choices[dimension])
            };
            position = position - current.choices[dimension] * self.tuples.strides[dimension]
                + choice * self.tuples.strides[dimension];
        }
        position
    }

    /// Keeps the move with the highest gain, and draws among equals.
    fn consider(&mut self, row: usize, position: usize, best: &mut Option<(Move, usize)>) {
        if self.price - self.price_of(self.rows[row].position) + self.price_of(position)
            > self.price_limit
        {
            return;
        }
        let candidate = Move {
            row,
            position,
            gain: self.gain(row, position),
        };
        match best {
            Some((earlier, _)) if earlier.gain > candidate.gain => {}
            Some((earlier, ties)) if earlier.gain == candidate.gain => {
                *ties += 1;
                if self.random.below(*ties) == 0 {
                    *earlier = candidate;
                }
            }
            _ => *best = Some((candidate, 1)),
        }
    }

    /// The weight that a move covers, less the weight that it uncovers.
    fn gain(&mut self, row: usize, position: usize) -> i64 {
        let current = &self.rows[row];
        let balance = |old: usize, new: usize| {
            self.weights[new] * i64::from(self.holders[new] == 0)
                - self.weights[old] * i64::from(self.holders[old] == 1 && old != new)
        };
        let levels = &mut self.levels_in_hand;
        levels.clear();
        levels.extend(self.tuples.levels(self.problem, position));
        let mut changed =
            (0..levels.len()).filter(|&factor| levels[factor] != current.levels[factor]);
        let (gain, looked_at) = match (changed.next(), changed.next()) {
            (Some(factor), None) => {
                let groups = &self.tuples.groups_of[factor];
                let of_group = |&Membership { group, stride, .. }| {
                    balance(
                        current.tuples[group],
                        current.tuples[group] - current.levels[factor] * stride
                            + levels[factor] * stride,
                    )
                };
                (groups.iter().map(of_group).sum(), groups.len())
            }
            _ => {
                let groups = self.tuples.groups.iter().zip(&current.tuples);
                (
                    groups
                        .map(|(group, &old)| balance(old, group.tuple(|factor| levels[factor])))
                        .sum(),
                    2 * current.tuples.len(),
                )
            }
        };
        self.work += (looked_at + levels.len()) as u64;
        gain
    }

    fn apply(&mut self, Move { row, position, .. }: Move) {
        let old = self.remove_row(row);
        self.add_row(position);
        let last = self.rows.len() - 1;
        let new = &mut self.rows[last];
        new.frozen_until = old.frozen_until;
        for dimension in (0..old.choices.len())
            .filter(|&dimension| old.choices[dimension] != new.choices[dimension])
        {
            new.frozen_until[dimension] = self.step + 1 + TABU_STEPS;
        }
    }

    fn add_row(&mut self, position: usize) {
        let levels: Vec<usize> = self.tuples.levels(self.problem, position).collect();
        let tuples: Vec<usize> = self
            .tuples
            .groups
            .iter()
            .map(|group| group.tuple(|factor| levels[factor]))
            .collect();
        tuples.iter().for_each(|&tuple| self.hold(tuple));
        let count = self.problem.dimensions.len();
        let choices = (0..count)
            .map(|dimension| self.tuples.choice(self.problem, position, dimension))
            .collect();
        self.price += self.price_of(position);
        self.work += 2 * tuples.len() as u64;
        self.rows.push(Row {
            position,
            choices,
            levels,
            tuples,
            frozen_until: vec![0; count],
        });
    }

    fn remove_row(&mut self, row: usize) -> Row {
        let row = self.rows.swap_remove(row);
        row.tuples.iter().for_each(|&tuple| self.release(tuple));
        self.price -= self.price_of(row.position);
        row
    }

    fn hold(&mut self, tuple: usize) {
        self.holders[tuple] += 1;
        if self.holders[tuple] == 1 {
            let place = self.place_in_uncovered[tuple];
            self.uncovered.swap_remove(place);
            if let Some(&moved) = self.uncovered.get(place) {
                self.place_in_uncovered[moved] = place;
            }
        }
    }

    fn release(&mut self, tuple: usize) {
        self.holders[tuple] -= 1;
        if self.holders[tuple] == 0 {
            self.place_in_uncovered[tuple] = self.uncovered.len();
            self.uncovered.push(tuple);
        }
    }

    fn remember(&mut self) {
        self.best = self.rows.iter().map(|row| row.position).collect();
    }

    fn restore(&mut self) {
        while !self.rows.is_empty() {
            self.remove_row(0);
        }
        self.best
            .clone()
            .into_iter()
            .for_each(|position| self.add_row(position));
    }
}
