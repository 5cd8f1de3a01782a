//! Comparing text as GitHub does: without regard to letter case. See `EvaluationResult.cs` in actions/runner.

/// Upper case as .NET's ordinal comparison sees it: one character for one.
pub fn fold_case(text: &str) -> impl Iterator<Item = char> {
    text.chars().map(|char| {
        let mut upper = char.to_uppercase();
        if upper.len() == 1 {
            upper.next().unwrap_or(char)
        } else {
            char
        }
    })
}

/// Equal for all text that is [`same_text`].
pub fn caseless(text: &str) -> String {
    if text.is_ascii() {
        text.to_ascii_uppercase()
    } else {
        fold_case(text).collect()
    }
}

/// Equality as GitHub has it for keys and text: ignoring case.
pub fn same_text(left: &str, right: &str) -> bool {
    left.eq_ignore_ascii_case(right)
        || (!left.is_ascii() && !right.is_ascii() && fold_case(left).eq(fold_case(right)))
}
