//! The quantiles behind an interval whose variance was estimated.

use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

/// The half-width, in standard errors, of the interval that misses with this probability.
///
/// This is the two-sided quantile of Student's distribution. Infinite degrees of freedom give the normal one. It is NaN
/// unless `miss` is from 0 to 1 and the degrees of freedom are above 0.
#[doc(alias("t quantile", "critical value"))]
pub fn student_quantile(miss: f64, degrees_of_freedom: f64) -> f64 {
    // Beyond this the library's quantile loses digits, and the first term of its expansion is exact enough.
    const NEARLY_NORMAL: f64 = 1e4;
    if !(0.0..=1.0).contains(&miss) {
        return f64::NAN;
    }
    if degrees_of_freedom > NEARLY_NORMAL {
        let normal = -Normal::standard().inverse_cdf(miss / 2.0);
        return normal * (1.0 + (normal * normal + 1.0) / (4.0 * degrees_of_freedom));
    }
    StudentsT::new(0.0, 1.0, degrees_of_freedom)
        .map_or(f64::NAN, |student| -student.inverse_cdf(miss / 2.0))
}

#[cfg(test)]
mod tests {
    use super::student_quantile;

    #[test]
    fn quantiles_match_the_tables() {
        for (freedom, expected) in
            [(1.0, 12.706205), (10.0, 2.228139), (2e4, 1.960083), (f64::INFINITY, 1.959964)]
        {
            assert!((student_quantile(0.05, freedom) - expected).abs() < 1e-6, "{freedom}");
        }
    }

    #[test]
    fn bad_input_gives_nan() {
        for (miss, freedom) in [(f64::NAN, 5.0), (2.0, 5.0), (0.05, 0.0), (0.05, f64::NAN)] {
            assert!(student_quantile(miss, freedom).is_nan());
        }
    }
}
