//! The `[transition]` section: free types, and the same types in collectives, in one population.

use evo_mls::fitness::Series;
use evo_mls::{Error as ModelError, Grouping, JointPopulation, MAX_CELLS, State, Structure};
use evo_table::Document;
use evo_text::{Locate, Result, percent, readable, unknown};
use serde::{Deserialize, Serialize};

use crate::sections::Form;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TransitionSection {
    groups: Option<Vec<Vec<String>>>,
    synergy: Option<f64>,
    share: Option<f64>,
}

#[derive(Serialize)]
pub struct Transition {
    /// The members of each collective.
    groups: Vec<Vec<String>>,
    /// How the groups were found, if they were not given.
    search: Option<&'static str>,
    pub synergy: f64,
    favoured: bool,
    pub log_bayes_factor: Vec<f64>,
    pub grouped_share: Vec<f64>,
    #[serde(skip)]
    pub fitness: Series,
}

impl TransitionSection {
    pub fn build(
        self,
        start: &State,
        fitness: &Form,
        generations: usize,
        document: &Document,
    ) -> Result<(Transition, JointPopulation)> {
        let keyed = |error: ModelError| document.error("transition", error);
        let types = &start.levels()[0];
        let values = generations.saturating_mul(types.types.len());
        ModelError::check_size("fitness values (generations × types)", values, MAX_CELLS / 8)
            .map_err(keyed)?;
        let rows: Vec<&[f64]> = match fitness {
            Form::Constant(constant) => vec![constant.logs(); generations],
            Form::Series(series) => series.logs().take(generations).collect(),
            Form::Game(_) | Form::Group(_) => {
                return Err(document.error("transition", "it takes any fitness but a `payoff`"));
            }
        };
        let free =
            Structure { initial: start.table()?.joint()?, fitness: Series::from_logs(&rows)? };
        let (synergy, share) = (self.synergy.unwrap_or(1.0), self.share.unwrap_or(0.5));
        let (grouping, search) = match &self.groups {
            Some(groups) => {
                let grouping = find_members(groups, &types.types);
                (grouping.at(document.key("transition.groups"))?, None)
            }
            None => {
                let best = free.best_grouping(synergy).map_err(keyed)?;
                (best.grouping, Some(if best.exhaustive { "exhaustive" } else { "greedy" }))
            }
        };
        let grouped = free.pooled(&grouping, synergy).map_err(keyed)?;
        let contest = grouped.compete(&free, share, generations).map_err(keyed)?;
        let (both, fitness) = grouped.beside(&free, share, types.clone()).map_err(keyed)?;
        let names =
            |members: &Vec<usize>| members.iter().map(|&own| types.types[own].clone()).collect();
        let transition = Transition {
            groups: grouping
                .groups()
                .iter()
                .filter(|members| members.len() > 1)
                .map(names)
                .collect(),
            search,
            synergy,
            favoured: contest.favours_grouping(),
            log_bayes_factor: contest.log_bayes_factor,
            grouped_share: contest.grouped_share,
            fitness,
        };
        Ok((transition, both))
    }
}

fn find_members(groups: &[Vec<String>], types: &[String]) -> Result<Grouping> {
    let places: std::collections::HashMap<&String, usize> = types.iter().zip(0..).collect();
    let find =
        |name: &String| places.get(name).copied().ok_or_else(|| unknown("type", name, types));
    let groups: Vec<Vec<usize>> =
        groups.iter().map(|names| names.iter().map(find).collect()).collect::<Result<_>>()?;
    Ok(Grouping::new(types.len(), &groups)?)
}

impl Transition {
    pub fn sentences(&self) -> Vec<String> {
        let groups = Vec::from_iter(self.groups.iter().map(|names| names.join(" + "))).join("; ");
        let grouping = match (self.search, groups.is_empty()) {
            (Some(search), true) => {
                return vec![format!("The {search} search found no grouping that pays.")];
            }
            (Some(search), false) => {
                format!("The {search} search found these collectives: {groups}.")
            }
            (None, true) => return vec!["There are no collectives: every type is free.".into()],
            (None, false) => format!("Collectives: {groups}."),
        };
        let end = self.grouped_share.len() - 1;
        let verdict = if self.favoured { "favoured" } else { "not favoured" };
        let [before, after] = [0, end].map(|generation| percent(self.grouped_share[generation]));
        let log_factor = readable(self.log_bayes_factor[end]);
        vec![
            grouping,
            format!(
                "The new level is {verdict}: its log Bayes factor against free types is {log_factor}."
            ),
            format!("The grouped structure goes from {before} to {after} of the population."),
        ]
    }
}
