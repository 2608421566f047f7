//! Summing samples up, and writing numbers for people.

use std::fmt;

/// The median of some samples and their quartiles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spread {
    pub low: f64,
    pub median: f64,
    pub high: f64,
}

impl Spread {
    pub fn of(samples: &[f64]) -> Option<Self> {
        let mut sorted = samples.to_vec();
        sorted.sort_by(f64::total_cmp);
        let last = sorted.len().checked_sub(1)?;
        let quantile = |share: f64| {
            let place = share * last as f64;
            let (below, above) = (sorted[place.floor() as usize], sorted[place.ceil() as usize]);
            below + (above - below) * place.fract()
        };
        Some(Self { low: quantile(0.25), median: quantile(0.5), high: quantile(0.75) })
    }

    pub fn scaled(self, factor: f64) -> Self {
        Self { low: self.low * factor, median: self.median * factor, high: self.high * factor }
    }

    /// The ratio of the medians, between the least and the most that the quartiles allow.
    pub fn over(self, other: Self) -> Self {
        Self { low: self.low / other.high, median: self.median / other.median, high: self.high / other.low }
    }
}

/// As a ratio: "2.71× (2.6 to 2.83)".
impl fmt::Display for Spread {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}× ({} to {})", short(self.median), short(self.low), short(self.high))
    }
}

/// Three significant digits, or all of a whole number's, with thousands set apart.
pub fn short(number: f64) -> String {
    let rounded: f64 = format!("{number:.2e}").parse().unwrap_or(number);
    let plain = 1e-3..if number.fract() == 0.0 { 1e10 } else { 1e5 };
    if number != 0.0 && !plain.contains(&number) {
        return format!("{rounded:e}");
    }
    if rounded < 1000.0 {
        return rounded.to_string();
    }
    let mut digits = format!("{number:.0}");
    for at in (1..=digits.len() - 1).rev().skip(2).step_by(3) {
        digits.insert(at, ',');
    }
    digits
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_short() {
        let numbers = [0.0, 2.6149, 0.012345, 1.234e-7, 999.0, 1600.0, 1048576.0, 123456.0, 3.4e38];
        let texts = ["0", "2.61", "0.0123", "1.23e-7", "999", "1,600", "1,048,576", "123,456", "3.4e38"];
        assert_eq!(numbers.map(short), texts);
    }

    #[test]
    fn an_outlier_does_not_move_the_quartiles() {
        assert_eq!(Spread::of(&[900.0, 3.0, 1.0, 2.0, 4.0]), Some(Spread { low: 2.0, median: 3.0, high: 4.0 }));
        assert_eq!(Spread::of(&[]), None);
    }
}
