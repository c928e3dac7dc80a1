//! Fitness estimated from counts over time: which type is winning, how fast, and how sure that is.
//!
//! The model is the replicator, seen through sampling. Under a constant fitness it is multinomial logistic regression on
//! time, which gives each type's `rate`. Its interval allows for the noise that the residuals show, drift included.
//! Current rates and forecasts let fitness change, and let types and groups borrow from each other.
//!
//! ```
//! use evo_selection::counts::{Counts, FitnessModel, Options};
//!
//! let rows = [[900.0, 100.0], [800.0, 200.0], [640.0, 360.0]];
//! let counts = Counts::from_rows(&["old", "new"], &[0.0, 14.0, 28.0], &rows)?;
//! let model = FitnessModel::fit(&counts, &Options::default())?;
//! let rate = model.types()[1].rate.unwrap();
//! assert!((rate - 2.25f64.ln() / 14.0).abs() < 1e-9);
//! let in_two_weeks = model.forecast(&[42.0])?[0].bands[1];
//! assert!(in_two_weeks.lower < 0.559 && 0.559 < in_two_weeks.upper);
//! # Ok::<(), evo_core::Error>(())
//! ```

mod backtest;
mod bands;
mod bound;
mod components;
mod constant;
mod coupling;
mod course;
mod current;
mod design;
mod drift;
mod drift_state;
mod estimate;
mod fit;
mod fitted;
mod forecast;
mod frequencies;
mod information;
mod low_rank;
mod model;
mod newton;
mod noise;
mod options;
mod outliers;
mod pooling;
mod rates;
mod released;
mod separation;
mod sets;
mod significance;
mod simulate;
mod start;
mod subset;
mod summary;
mod table;
mod trajectory;
mod variance;
mod zero;

pub use backtest::{Accuracy, Backtest};
pub use bands::{Band, Forecast};
pub use coupling::MAX_COUPLINGS;
pub use drift::MAX_GENERATIONS;
pub use drift_state::MAX_POPULATION_SIZE;
pub(crate) use drift_state::check_population_size;
pub use estimate::Estimate;
pub use fit::Stage;
pub use fitted::Fitted;
pub use forecast::{MAX_BANDS, MAX_TIMES};
pub use model::{FitnessModel, Group};
pub use noise::{BlindSpot, Bottleneck, Growth};
pub use options::{Dispersion, Options};
pub use outliers::Outlier;
pub use simulate::Sweep;
pub use summary::Summary;
pub use table::{Counts, GroupCounts, MAX_CELLS, MAX_COUNT, Record};
pub use zero::Zero;
