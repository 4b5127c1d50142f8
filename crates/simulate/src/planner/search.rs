//! Finds a threshold with few questions, since each one is a simulation.

use std::ops::RangeInclusive;

/// It stops within one part in so many.
const PRECISION: i64 = 30;

/// The least positive value that is enough. It strides away from the guess, by a ratio that it squares each
/// time, until it has passed the threshold, and then bisects.
pub(super) fn least(
    guess: i64,
    range: RangeInclusive<i64>,
    mut stride: f64,
    mut is_enough: impl FnMut(i64) -> bool,
) -> Option<i64> {
    let (lowest, highest) = range.into_inner();
    let (mut value, mut lacking, mut enough) = (guess.max(lowest).min(highest), None, None);
    loop {
        *(if is_enough(value) { &mut enough } else { &mut lacking }) = Some(value);
        value = match (lacking, enough) {
            (Some(low), Some(high)) if high - low <= (high / PRECISION).max(1) => return enough,
            (Some(low), Some(high)) => ((low as f64 * high as f64).sqrt() as i64).clamp(low + 1, high - 1),
            (None, _) if value <= lowest => return enough,
            (None, _) => ((value as f64 / stride) as i64).max(lowest),
            (_, None) if value >= highest => return None,
            (_, None) => ((value as f64 * stride).ceil() as i64).min(highest),
        };
        stride *= stride;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_threshold_from_either_side() {
        for guess in [-5, 1, 16, 17, 18, 999, i64::MAX] {
            assert_eq!(least(guess, 1..=1_000, 1.3, |value| value >= 17), Some(17));
            assert_eq!(least(guess, 1..=1_000, 1.3, |_| true), Some(1));
            assert_eq!(least(guess, 1..=1_000, 1.3, |_| false), None);
        }
    }
}
