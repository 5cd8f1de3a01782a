//! A runner release, and its renaming to its successor.

use std::ops::Range;
use std::rc::Rc;

use crate::catalogue::runner::Runner;

use crate::syntax::tree::{Node, Value};

/// A release's labels, on each of its architectures.
pub struct Release(pub Vec<Rc<Runner>>);

impl Release {
    pub fn has(&self, runner: &Runner) -> bool {
        self.0.iter().any(|member| member.label == runner.label)
    }

    fn successor_of(&self, value: &Value) -> Option<&'static str> {
        self.0
            .iter()
            .find(|runner| {
                value
                    .as_str()
                    .is_some_and(|text| runner.label.eq_ignore_ascii_case(text))
            })
            .map(|runner| runner.successor)
    }

    pub fn renamed(&self, node: &Node) -> Node {
        let rename = &mut |leaf: &Node| {
            Ok(self
                .successor_of(leaf)
                .map_or(leaf.value.clone(), Value::from))
        };
        node.map_leaves(rename).unwrap_or_else(|_| node.clone())
    }

    /// Where its labels are in some text, each with its successor.
    pub fn labels_in(&self, text: &str) -> Vec<(Range<usize>, &'static str)> {
        let text = text.to_ascii_lowercase();
        let is_whole = |range: &Range<usize>| {
            let goes_on = |char: char| char.is_ascii_alphanumeric() || char == '-';
            !text[..range.start].ends_with(char::is_alphanumeric)
                && !text[range.end..].starts_with(goes_on)
        };
        let ranges = |runner: &Rc<Runner>| {
            text.match_indices(&*runner.label)
                .map(|(at, label)| at..at + label.len())
                .collect::<Vec<_>>()
        };
        self.0
            .iter()
            .flat_map(|runner| {
                ranges(runner)
                    .into_iter()
                    .filter(is_whole)
                    .map(|range| (range, runner.successor))
            })
            .collect()
    }

    /// In lower case, for comparing.
    pub fn renamed_text(&self, text: &str) -> String {
        self.0
            .iter()
            .fold(text.to_ascii_lowercase(), |text, runner| {
                text.replace(&*runner.label, runner.successor)
            })
    }

    pub fn is_in(&self, node: &Node) -> bool {
        let mut is_found = false;
        node.each_leaf(&mut |leaf| is_found |= self.successor_of(leaf).is_some());
        is_found
    }
}
