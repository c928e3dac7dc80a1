//! At which step of the chain each sample is taken.

/// Where a sample comes from.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Origin {
    /// `None` for the founders of all groups.
    pub group: Option<usize>,
    /// The generations since the group's start.
    pub age: f64,
}

/// How steps map to generations.
#[derive(Clone, Copy)]
pub(super) struct Clock {
    /// The generations in a step.
    pub stride: f64,
    /// The generations in the first step.
    pub first_stride: f64,
    /// Past this many distinct lags, they are rounded to as many parts of a step.
    pub most_lags: usize,
}

impl Clock {
    /// The step that a sample sees, and the generations of selection from there to the sample.
    fn place(self, age: f64) -> (usize, f64) {
        let step = (age / self.stride).round();
        let reached =
            if step == 0.0 { 0.0 } else { self.first_stride + (step - 1.0) * self.stride };
        (step as usize, age - reached)
    }
}

/// The steps from one stop to the next.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Leg {
    pub steps: usize,
    pub has_short_first_step: bool,
}

/// A sample, with its place in the list of lags.
#[derive(Clone, Copy)]
pub(super) struct Look {
    pub sample: usize,
    pub lag: usize,
}

/// A step at which samples are taken.
pub(super) struct Stop {
    step: usize,
    /// The place in the list of legs of the one that ends here.
    pub leg: usize,
    pub looks: Vec<Look>,
}

/// Groups that descend from one population. Without shared founders, each group is a family of its own.
#[derive(Default)]
pub(super) struct Family {
    pub founders: Vec<Look>,
    pub lineages: Vec<Vec<Stop>>,
}

pub(super) struct Schedule {
    pub families: Vec<Family>,
    pub legs: Vec<Leg>,
    pub lags: Vec<f64>,
}

impl Schedule {
    pub fn new(origins: &[Origin], clock: Clock) -> Self {
        let mut places: Vec<_> = origins.iter().map(|origin| clock.place(origin.age)).collect();
        if distinct_lags(&places).len() > clock.most_lags {
            let span = origins.iter().map(|origin| origin.age).fold(0.0, f64::max);
            let part = clock.stride.min(span) / clock.most_lags as f64;
            places.iter_mut().for_each(|(_, lag)| *lag = (*lag / part).round() * part);
        }
        let mut schedule =
            Self { families: Vec::new(), legs: Vec::new(), lags: distinct_lags(&places) };
        let mut order: Vec<usize> = (0..origins.len()).collect();
        order.sort_by_key(|&sample| (origins[sample].group, places[sample].0));
        let mut all = Family::default();
        for samples in order.chunk_by(|&a, &b| origins[a].group == origins[b].group) {
            let stops = schedule.stops(samples, &places, clock);
            match origins[samples[0]].group {
                Some(_) => all.lineages.push(stops),
                None => all.founders = stops.into_iter().flat_map(|stop| stop.looks).collect(),
            }
        }
        let alone = |stops| Family { founders: Vec::new(), lineages: vec![stops] };
        schedule.families = if all.founders.is_empty() {
            all.lineages.into_iter().map(alone).collect()
        } else {
            vec![all]
        };
        schedule
    }

    fn stops(&mut self, samples: &[usize], places: &[(usize, f64)], clock: Clock) -> Vec<Stop> {
        let mut stops: Vec<Stop> = Vec::new();
        for samples in samples.chunk_by(|&a, &b| places[a].0 == places[b].0) {
            let step = places[samples[0]].0;
            let before = stops.last().map_or(0, |stop| stop.step);
            let has_short_first_step = before == 0 && clock.first_stride < clock.stride;
            let leg = Leg { steps: step - before, has_short_first_step };
            let leg = self.legs.iter().position(|&known| known == leg).unwrap_or_else(|| {
                self.legs.push(leg);
                self.legs.len() - 1
            });
            let look = |&sample: &usize| Look {
                sample,
                lag: self.lags.partition_point(|&lag| lag < places[sample].1),
            };
            stops.push(Stop { step, leg, looks: samples.iter().map(look).collect() });
        }
        stops
    }
}

fn distinct_lags(places: &[(usize, f64)]) -> Vec<f64> {
    let mut lags: Vec<f64> = places.iter().map(|&(_, lag)| lag).collect();
    lags.sort_unstable_by(f64::total_cmp);
    lags.dedup();
    lags
}
