//! Measures how wrong a buffer or a picture is.

use crate::job::Aggregate;

/// The `N` items with the largest errors, worst first. Among equals, the first to be added comes first.
pub(super) struct Worst<T, const N: usize>(pub Vec<(f64, T)>);

impl<T, const N: usize> Worst<T, N> {
    pub fn new() -> Self {
        Self(Vec::new())
    }

    /// A NaN counts as an infinite error.
    pub fn add(&mut self, error: f64, item: T) {
        let error = if error.is_nan() { f64::INFINITY } else { error };
        if self.0.len() < N || error > self.0[N - 1].0 {
            self.0.insert(self.0.partition_point(|(worse, _)| *worse >= error), (error, item));
            self.0.truncate(N);
        }
    }
}

/// What an [`Aggregate`] is worked out from.
#[derive(Default)]
pub(super) struct Squares {
    errors: f64,
    expected: f64,
    count: usize,
}

impl Squares {
    /// A NaN or an infinity is left out, since no tolerance of one element lets a wrong one pass.
    pub fn add(&mut self, expected: f64, actual: f64) {
        if expected.is_finite() && actual.is_finite() {
            self.errors += (actual - expected).powi(2);
            self.expected += expected * expected;
            self.count += 1;
        }
    }

    /// Whether all of `aggregates` hold, and each in words, after a semicolon.
    pub fn judge(&self, aggregates: &[Aggregate]) -> (bool, String) {
        let (mut all_hold, mut words) = (true, String::new());
        for aggregate in aggregates {
            let (name, error, limit) = match *aggregate {
                Aggregate::Nmse(limit) => ("normalised mean squared error", self.errors / self.expected, limit),
                Aggregate::Rmse(limit) => ("root mean square error", (self.errors / self.count as f64).sqrt(), limit),
            };
            let error = if self.errors == 0.0 { 0.0 } else { error };
            all_hold &= error <= limit;
            words += &format!("; the {name} is {}, and may be {limit:?}", brief(error));
        }
        (all_hold, words)
    }
}

/// A number in at most four significant digits.
pub(super) fn brief(number: f64) -> String {
    let scientific = format!("{number:.3e}");
    match scientific.parse::<f64>() {
        Ok(rounded) if rounded == 0.0 || (1e-3..1e4).contains(&rounded.abs()) => rounded.to_string(),
        Ok(rounded) if rounded.is_finite() => format!("{rounded:e}"),
        _ => scientific,
    }
}
