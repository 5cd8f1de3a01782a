//! Numbers as GitHub reads and prints them: doubles, with .NET's `G15` format.
//! See `ExpressionUtility.cs` and `YamlObjectReader.cs` in actions/runner.

use std::borrow::Cow;

/// Nearly every number in a matrix is a standard or a compiler's release, and is printed once or more for each job.
const SMALL: &str = "0001020304050607080910111213141516171819202122232425262728293031";

pub fn to_text(number: f64) -> Cow<'static, str> {
    if number.fract() != 0.0 || number.abs() >= 1e15 {
        return inexact_text(number).into();
    }
    match number as i64 {
        small @ 0..32 => {
            SMALL[small as usize * 2 + usize::from(small < 10)..small as usize * 2 + 2].into()
        }
        whole => whole.to_string().into(),
    }
}

fn inexact_text(number: f64) -> String {
    if !number.is_finite() {
        return to_literal(number);
    }
    let scientific = format!("{number:.14e}");
    let (mantissa, exponent) = scientific.split_once('e').unwrap_or((&scientific, "0"));
    let exponent: i32 = exponent.parse().unwrap_or(0);
    if (-4..15).contains(&exponent) {
        return scientific.parse::<f64>().unwrap_or(number).to_string();
    }
    format!(
        "{}E{exponent:+03}",
        mantissa.trim_end_matches('0').trim_end_matches('.')
    )
}

/// The spelling in an expression, which loses no digit.
pub fn to_literal(number: f64) -> String {
    match number {
        f64::INFINITY => "Infinity".to_owned(),
        f64::NEG_INFINITY => "-Infinity".to_owned(),
        _ => number.to_string(),
    }
}

/// Decimal, `0x` and `0o` forms, which YAML and expressions share.
pub fn parse(text: &str) -> Option<f64> {
    for (prefix, radix) in [("0x", 16), ("0o", 8)] {
        if let Some(digits) = text.strip_prefix(prefix) {
            let bits = u32::from_str_radix(digits, radix)
                .ok()
                .filter(|_| !digits.starts_with('+'))?;
            return Some(f64::from(bits.cast_signed()));
        }
    }
    // Rust would also take `inf` and `nan`.
    let is_decimal = text
        .bytes()
        .all(|byte| byte.is_ascii_digit() || b"+-.eE".contains(&byte));
    is_decimal.then(|| text.parse().ok())?
}

/// The number that text stands for in a comparison.
pub fn from_text(text: &str) -> f64 {
    match text.trim() {
        "" => 0.0,
        "Infinity" => f64::INFINITY,
        "-Infinity" => f64::NEG_INFINITY,
        text => parse(text).unwrap_or(f64::NAN),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prints_fifteen_significant_digits() {
        let cases = [
            (3.10, "3.1"),
            (-0.0, "0"),
            (0.1 + 0.2, "0.3"),
            (0.0001, "0.0001"),
            (0.00001, "1E-05"),
            (999_999_999_999_999.0, "999999999999999"),
            (1e15, "1E+15"),
            (1.234e59, "1.234E+59"),
        ];
        for (number, text) in cases {
            assert_eq!(to_text(number), text);
        }
        for whole in -2..40 {
            assert_eq!(to_text(f64::from(whole)), whole.to_string());
        }
    }

    #[test]
    fn reads_only_githubs_forms() {
        for (text, number) in [
            ("0x1F", 31.0),
            ("0o17", 15.0),
            ("017", 17.0),
            ("1.", 1.0),
            ("+.5", 0.5),
            ("1e3", 1e3),
        ] {
            assert_eq!(parse(text), Some(number), "{text}");
        }
        for text in [
            "", "inf", "1_000", "0b1", "1.2.3", "0X1F", "-0x1", "e", ".", "0x+1",
        ] {
            assert_eq!(parse(text), None, "{text}");
        }
    }
}
