//! A hidden Markov model, by writing out every path.

pub struct Paths {
    states: usize,
    /// Each path, with its joint probability with the data.
    all: Vec<(Vec<usize>, f64)>,
}

impl Paths {
    /// `likelihoods` has a row for each time.
    pub fn new(initial: &[f64], transitions: &[Vec<f64>], likelihoods: &[Vec<f64>]) -> Self {
        Self::varying(initial, |_| transitions.to_vec(), likelihoods)
    }

    /// `into(time)` gives the transitions into each time but the first.
    pub fn varying(
        initial: &[f64],
        into: impl Fn(usize) -> Vec<Vec<f64>>,
        likelihoods: &[Vec<f64>],
    ) -> Self {
        let matrices: Vec<_> = (1..likelihoods.len()).map(into).collect();
        let (states, length) = (initial.len(), likelihoods.len() as u32);
        let weighed = |number: usize| {
            let path: Vec<usize> =
                (0..length).map(|time| number / states.pow(time) % states).collect();
            let moves: f64 = path
                .windows(2)
                .zip(&matrices)
                .map(|(pair, matrix)| matrix[pair[0]][pair[1]])
                .product();
            let fits: f64 = path.iter().zip(likelihoods).map(|(&state, row)| row[state]).product();
            let weight = initial[path[0]] * moves * fits;
            (path, weight)
        };
        Self { states, all: (0..states.pow(length)).map(weighed).collect() }
    }

    /// The joint probability of the data and of an event.
    pub fn weight(&self, event: impl Fn(&[usize]) -> bool) -> f64 {
        self.all.iter().filter(|(path, _)| event(path)).map(|(_, weight)| weight).sum()
    }

    pub fn evidence(&self) -> f64 {
        self.weight(|_| true)
    }

    /// The posterior of the state at one time.
    pub fn marginal(&self, time: usize) -> Vec<f64> {
        (0..self.states)
            .map(|state| self.weight(|path| path[time] == state) / self.evidence())
            .collect()
    }

    pub fn best(&self) -> (Vec<usize>, f64) {
        self.all.iter().max_by(|a, b| a.1.total_cmp(&b.1)).cloned().unwrap_or_default()
    }

    /// Where the moves out of one state go, in expectation.
    pub fn destinations(&self, from: usize) -> Vec<f64> {
        let count = |to: usize| {
            let times =
                |path: &[usize]| path.windows(2).filter(|pair| **pair == [from, to]).count() as f64;
            self.all.iter().map(|(path, weight)| weight * times(path)).sum::<f64>()
        };
        let total: f64 = (0..self.states).map(count).sum();
        (0..self.states).map(|to| count(to) / total).collect()
    }
}
