//! The search's policy: the tuned numbers of the driver and the starts. Gains are in log likelihood.

// When a run stops.

/// The default tolerance for each observation. It rises with the rows, as the rounding of their sum does.
pub const TOLERANCE: f64 = 1e-11;
pub const TOLERANCE_PER_ROW: f64 = 1e-13;
/// The total tolerance on large data, which no comparison of models can feel.
pub const LOOSEST_THRESHOLD: f64 = 1e-3;
/// Starts need only be ranked, so they stop at this total gain, or at this gain for each observation if that is less.
pub const SCREENING_THRESHOLD: f64 = 1e-2;
pub const SCREENING_TOLERANCE: f64 = 2e-6;
/// A gain is rounding below this share of the threshold, or below this much for each observation.
pub const ROUNDING_SHARE: f64 = 1e-5;
pub const ROUNDING: f64 = 1e-15;
/// A run gives up if this many rounds at its present pace would not catch its rival.
pub const HOPELESS_ROUNDS: f64 = 200.0;

// Acceleration.

/// The limit on a SQUAREM jump, in EM steps, starts at this factor and grows by it. A miss shrinks it, down to the least.
pub const JUMP_FACTOR: f64 = 4.0;
pub const LEAST_JUMP_LIMIT: f64 = 2.0;
/// A shorter jump does not repay the E step that tests it.
pub const SHORTEST_JUMP: f64 = 1.1;
/// How far a jump may move a log. EM would need many steps to bring back a probability thrown near 0.
pub const LONGEST_LOG_JUMP: f64 = 2.0;
/// Anderson's mixing assumes that a maximum is near, so it waits. It blends the latest steps, a few times in a row.
pub const STEPS_BEFORE_MIXING: usize = 12;
pub const REMEMBERED_STEPS: usize = 10;
pub const MIXING_STEPS: usize = 8;
/// After a miss, mixing rests for one step in this many of those so far, up to the longest rest.
pub const STEPS_PER_REST: usize = 8;
pub const LONGEST_MIXING_REST: usize = 20;

// The race.

/// The steps that every start gets before any is dropped: three accelerated rounds.
pub const FIRST_STEPS: usize = 9;
/// The runs that are climbed to the top, since an early lead does not always hold.
pub const FINALISTS: usize = 3;
/// Converged runs this close have found the same maximum, and so have those within this many thresholds.
pub const SAME_MAXIMUM: f64 = 2e-3;
pub const THRESHOLDS_APART: f64 = 20.0;
/// The rough cycles of an EM step: for each row and type, to set up, and for each parameter in the M step.
pub const CYCLES_PER_TYPE: usize = 10;
pub const SETUP_CYCLES: u64 = 20_000;
pub const CYCLES_PER_PARAMETER: u64 = 100;
/// The cycles for all starts: a fraction of a second or, on a subsample, some steps on all the data.
pub const START_BUDGET: u64 = 1_000_000_000;
pub const SUBSAMPLE_BUDGET: u64 = 200_000_000;
pub const SUBSAMPLE_BUDGET_IN_STEPS: u64 = 15;
/// What a start costs on average, since most are dropped early.
pub const STEPS_PER_START: u64 = 50;
/// Each kind of start gets a turn, and more types have more maxima.
pub const FEWEST_STARTS: usize = 8;
pub const MOST_STARTS_PER_TYPE: usize = 50;
/// If this many of the first starts reach the best maximum and none makes a spike, no more are drawn.
pub const FIRST_STARTS: usize = 12;
pub const AGREEING_STARTS: usize = 10;
/// The share of each simplex that a start spreads evenly, so that no probability begins at 0.
pub const SOFTENING: f64 = 0.05;
/// The rows' worth that is spread evenly when a fit climbs again, up to a share that leaves it near its maximum.
pub const SOFTENING_ROWS: f64 = 0.1;
pub const MOST_LATE_SOFTENING: f64 = 1e-3;
/// EM may be stuck at a probability below both this share and this many rows' worth.
pub const EDGE_SHARE: f64 = 1e-6;
pub const EDGE_ROWS: f64 = 1e-3;
/// The thresholds by which a second climb from inside must win, or it has found the same maximum.
pub const THRESHOLDS_TO_REPLACE: f64 = 10.0;

// Subsamples.

/// The first subsample has enough rows to place each type, and no fewer than cost next to nothing.
pub const ROWS_PER_TYPE: usize = 200;
pub const ROWS_PER_TYPE_AND_COLUMN: usize = 20;
pub const FEWEST_SUBSAMPLE_ROWS: usize = 4096;
/// A doubt makes it this many times larger, while the data are still several times larger than that.
pub const SUBSAMPLE_GROWTH: usize = 8;
pub const DATA_PER_SUBSAMPLE: usize = 6;
/// Where a step takes fewer cycles, all the data settle a doubt. Modest data need none: a part can miss a narrow type.
pub const CHEAP_STEP: u64 = 5_000_000;
pub const MODEST_ROWS: usize = 100_000;
/// The rows of a piece of a sequence: enough to show how long states last.
pub const PIECE: usize = 256;
/// For this many pieces at random, one that stands out is added, up to the most that leave the subsample typical.
pub const PIECES_PER_OUTLIER: usize = 8;
pub const MOST_OUTLYING_PIECES: usize = 16;
/// On a subsample, a gain of less than this is its noise.
pub const SUBSAMPLE_NOISE: f64 = 5.0;

// Starts and invasions.

/// The steps of Newton's method for a regression of one type: enough to settle from no effect at all.
pub const POOLED_REGRESSION_STEPS: usize = 6;
/// EM finishes what k-means begins, so a few steps do.
pub const LLOYD_STEPS: usize = 4;
/// The weight of the thinnest slice against the thickest, so that types of unequal size get a start.
pub const THINNEST_SLICE: f64 = 0.15;
/// The most times that the leader is invaded. It ends sooner when invasions stop paying.
pub const INVASION_ROUNDS: u64 = 32;
/// A round has a mutant for each type, within these limits on its chance and its cost.
pub const FEWEST_INVADERS: usize = 5;
pub const MOST_INVADERS: usize = 12;
/// Small data with this many types have many maxima, and a round costs little there, so this many may fail.
pub const TYPES_WITH_MANY_MAXIMA: usize = 3;
pub const INVASION_PATIENCE: u8 = 2;
/// The niches that are tried for a mutant. The more hit and miss their kind, the more of them.
pub const BALLS: usize = 4;
pub const HALVES: usize = 8;
pub const HANDFULS: usize = 16;
/// A niche is judged at no less than this many rows' abundance, or one row could decide.
pub const FEWEST_MUTANT_ROWS: f64 = 4.0;
/// A neglected row is the worst served of one row in this many, so that it is not always the same.
pub const ROWS_PER_DRAW: usize = 20;
/// The rows of a narrow line, and of a burst in a sequence. Each size finds those within a small factor of it.
pub const CROWD_SIZES: [usize; 5] = [8, 24, 72, 216, 648];
pub const BURST_LENGTHS: [usize; 4] = [8, 32, 128, 512];
/// A crowd is compared with this many times its rows on each side, to steady their density.
pub const FLANK: usize = 3;
/// A split takes one of these numbers of steps towards a type's longest axis, which is often but not always the best.
pub const POWER_ITERATIONS: [usize; 4] = [0, 2, 12, 12];

// Sizes.

/// Without a range, sizes grow until this many in a row have failed to improve, or to the most that people read.
pub const SIZE_PATIENCE: usize = 3;
pub const MOST_TYPES_BY_DEFAULT: usize = 20;
/// A larger fit that gains more than this has found a real type, which the smaller one may have missed.
pub const BEYOND_CHANCE: f64 = 10.0;
/// Weights that are lower for each effective row are shares, and no sample size.
pub const LEAST_MEAN_WEIGHT: f64 = 0.25;
/// A type with fewer rows is dead.
pub const DEAD_SIZE: f64 = 0.05;
/// Two types are twins if their log likelihoods are this close on this many rows from all over the data.
pub const TWIN_GAP: f64 = 0.01;
pub const TWIN_ROWS: usize = 256;

// The survey of sizes and families.

/// Its runs need only be ranked, so they stop at this gain in a round, or at this gain for each row if that is more.
pub const SURVEY_THRESHOLD: f64 = 0.02;
pub const SURVEY_TOLERANCE: f64 = 1e-5;
/// On a subsample they stop at this gain for each of its rows' worth, or after this many steps.
pub const SUBSAMPLE_THRESHOLD: f64 = 0.5;
pub const SUBSAMPLE_STEPS: usize = 24;
/// This many of them are scored on all the data, and the best climbs there.
pub const PROMOTED: usize = 2;
/// Starts near a good fit show their worth early: after two accelerated rounds.
pub const SURVEY_FIRST_STEPS: usize = 6;
/// A run pauses when its lead or its lag is worth more than this many rounds at its present pace.
pub const DECISIVE_ROUNDS: f64 = 20.0;
/// What a start spreads evenly of the transitions that it inherits. It is small, since they are mostly right.
pub const INHERITED_SOFTENING: f64 = 0.01;
/// A family grows for as long as this many more types, at its latest gain, would bring it level with the leader.
pub const CATCHING_UP_SIZES: f64 = 4.0;
/// The first types may gain little, before one finds what matters.
pub const SIZES_BEFORE_PACE: usize = 2;
/// A better maximum could make up this much BIC, and the more parameters, the more.
pub const DOUBT: f64 = 10.0;
pub const DOUBT_PER_PARAMETER: f64 = 0.5;
/// The fits that are challenged, the starts of a challenge, and the challenges that the leader must survive.
pub const CONTENDERS: usize = 3;
pub const CHALLENGE_INVASIONS: usize = 8;
pub const CHALLENGE_DRAWS: usize = 4;
pub const LEADER_DEFENCES: usize = 2;
/// The most rounds of challenges, and the same where the sizes were cut short.
pub const MOST_CHALLENGES: usize = 8;
pub const CHALLENGES_WITHOUT_END: usize = 2;
/// A fit this close to the winner in BIC is climbed to its top too.
pub const CLOSE_BIC: f64 = 0.5;
/// Sizes go past this one only while each new type adds this share to all that the others have gained.
pub const USUAL_TYPES: usize = 10;
pub const SMALL_GAIN: f64 = 0.02;
/// A series wanders if its median change grows by this ratio from each lag to the next. A random walk's doubles.
pub const TREND_LAGS: [usize; 3] = [1, 4, 16];
pub const TREND_RATIO: f64 = 1.5;
pub const TREND_PAIRS: usize = 2048;
