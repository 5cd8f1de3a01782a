//! Finds the `uses` of each job in a generated file, which a bot may have edited in place.
//!
//! It goes by lines and indents, as the bots do. That also works in a file with a merge conflict, and is ten times as fast as
//! parsing it.

/// What follows `uses:` on each such line, with its job's id, in order.
pub fn uses_lines(text: &str) -> Vec<(&str, &str)> {
    let mut found = Vec::new();
    // The keys that the current line is below, each with its indent.
    let mut parents: Vec<(usize, &str)> = Vec::new();
    for line in text.lines() {
        let code = line.trim_start_matches([' ', '-']);
        let indent = line.len() - code.len();
        let Some((key, value)) = code
            .split_once(':')
            .filter(|(key, _)| !key.starts_with(['#', '<', '|', '>']))
        else {
            continue;
        };
        let key = key.trim_matches(['\'', '"']);
        while parents
            .pop_if(|(parent_indent, _)| *parent_indent >= indent)
            .is_some()
        {}
        // Below any other key, `uses` is a line of a script, or the name of an input.
        if let ("uses", [(_, "jobs"), (_, id), holders @ ..]) = (key, &parents[..])
            && holders
                .iter()
                .all(|(_, holder)| matches!(*holder, "steps" | "parallel"))
        {
            found.push((*id, value.trim()));
        }
        parents.push((indent, key));
    }
    found
}

#[cfg(test)]
mod tests {
    #[test]
    fn finds_those_of_jobs_and_steps_and_no_other() {
        let text = "env:\n  uses: no\njobs:\n  a:\n    uses: one\n  'y':\n    steps:\n      - uses: two # v2\n        with:\n          uses: no\n<<<<<<< HEAD: x\n||||||| parent (ci: y)\n      \
            - run: |\n          uses: no\n          - uses: no\n      - name: n\n        \"uses\": three\n      - parallel:\n          - uses: four\n";
        assert_eq!(
            super::uses_lines(text),
            [
                ("a", "one"),
                ("y", "two # v2"),
                ("y", "three"),
                ("y", "four")
            ]
        );
    }
}
