//! The results as tables, and as CSV.

use evo_report::{Listing, Row};

use super::results::{ByPeriod, Gradient, Selection};

const PRICE: [&str; 5] = ["trait", "mean", "selection", "transmission", "change"];
const GRADIENT: [&str; 4] = ["gradient", "standard_error", "low", "high"];

pub fn price(results: &Selection) -> Listing<'_> {
    let shown = if results.individuals.measurements().offspring.is_empty() { 2 } else { 4 };
    let listing =
        Listing::new(PRICE[..=shown].to_vec(), results.traits.len(), move |index, row| {
            let of = &results.traits[index];
            row.text(&of.name)
                .numbers(&[of.mean, of.selection, of.transmission, of.change][..shown]);
        });
    listing.in_full()
}

fn level_names(results: &Selection, between: &str) -> Vec<String> {
    let Some((within, groups)) = results.traits[0].levels.split_last() else { return Vec::new() };
    groups
        .iter()
        .map(|level| format!("{between}{}", level.name))
        .chain([within.name.clone()])
        .collect()
}

pub fn levels(results: &Selection) -> Listing<'_> {
    let header = [vec!["trait".into()], level_names(results, "between ")].concat();
    let listing = Listing::new(header, results.traits.len(), |index, row| {
        let of = &results.traits[index];
        of.levels.iter().fold(row.text(&of.name), |row, level| row.number(level.selection));
    });
    listing.in_full()
}

pub fn gradients<'a>(terms: impl Iterator<Item = (String, &'a Gradient)>) -> Listing<'a> {
    let terms: Vec<_> = terms.collect();
    let listing =
        Listing::new([&["trait"][..], &GRADIENT].concat(), terms.len(), move |index, row| {
            add_gradient(row.text(&terms[index].0), terms[index].1);
        });
    listing.in_full()
}

fn add_gradient(row: &mut Row, gradient: &Gradient) {
    row.number(gradient.value).number(gradient.standard_error).numbers(&gradient.interval);
}

pub fn contextual(results: &Selection) -> Listing<'_> {
    let header = [&["level", "units", "trait"][..], &GRADIENT].concat();
    let listing = Listing::new(header, results.contextual.len(), |index, row| {
        let of = &results.contextual[index];
        add_gradient(row.text(&of.level).integer(of.units).text(&of.name), &of.gradient);
    });
    listing.in_full()
}

pub fn canonical_axes(results: &Selection) -> Listing<'_> {
    let names = results.traits.iter().map(|of| &of.name[..]);
    let header = ["axis", "curvature", "gradient"].into_iter().chain(names);
    let listing = Listing::new(header, results.canonical_axes.len(), |index, row| {
        let axis = &results.canonical_axes[index];
        row.integer(index + 1).number(axis.curvature).number(axis.gradient);
        axis.loadings.iter().fold(row, |row, &loading| row.fixed(loading, 3));
    });
    listing.in_full()
}

pub fn periods(by: &ByPeriod) -> Listing<'_> {
    /// As many as a long study has. More are abridged.
    const MOST_SHOWN: usize = 200;
    let header = [&["trait", &by.column, "rows"][..], &GRADIENT].concat();
    let rows = by.groups.len() * by.fluctuation.len();
    let listing = Listing::new(header, rows, |index, row| {
        let (term, group) = (index / by.groups.len(), &by.groups[index % by.groups.len()]);
        row.text(&by.fluctuation[term].term).text(&group.name).integer(group.rows);
        add_gradient(row, &group.gradients[term]);
    });
    if rows <= MOST_SHOWN { listing.in_full() } else { listing }
}

pub fn fluctuation(by: &ByPeriod) -> Listing<'_> {
    let header = ["trait", "compared", "spread", "F", "p_value"];
    let listing = Listing::new(header, by.fluctuation.len(), |index, row| {
        let of = &by.fluctuation[index];
        let numbers = of.test.map(|test| [test.standard_deviation, test.statistic, test.p_value]);
        row.text(&of.term).integer(of.test.map_or(0, |test| test.periods));
        row.numbers(&numbers.unwrap_or([f64::NAN; 3]));
    });
    listing.in_full()
}

/// A row for each trait, then one for each pair, which has no Price terms; then the same for each period.
pub fn everything(results: &Selection) -> Listing<'_> {
    let levels = level_names(results, "between_");
    let blanks = vec![f64::NAN; 4 + levels.len()];
    let contexts: Vec<_> = results.contextual.chunks(results.traits.len()).collect();
    let mut header = [&PRICE.map(String::from)[..], &levels, &GRADIENT.map(String::from)].concat();
    for level in &contexts {
        header.extend(GRADIENT.map(|key| format!("contextual_{}_{key}", level[0].level)));
    }
    header
        .extend(results.by.iter().flat_map(|by| [by.column.clone(), "fluctuation_p_value".into()]));
    let terms: Vec<_> = results.terms().collect();
    let groups = results.by.as_ref().map_or(&[][..], |by| &by.groups);
    Listing::new(header, terms.len() * (1 + groups.len()), move |index, row| {
        let term = index % terms.len();
        let group = (index / terms.len()).checked_sub(1).map(|group| &groups[group]);
        let whole = results.traits.get(index);
        row.text(&terms[term].0);
        if let Some(of) = whole {
            row.numbers(&[of.mean, of.selection, of.transmission, of.change]);
            of.levels.iter().fold(&mut *row, |row, level| row.number(level.selection));
        } else {
            row.numbers(&blanks);
        }
        add_gradient(row, group.map_or(terms[term].1, |group| &group.gradients[term]));
        for level in &contexts {
            add_gradient(row, whole.map_or(&Gradient::UNKNOWN, |_| &level[term].gradient));
        }
        if let Some(by) = &results.by {
            let test = by.fluctuation[term].test.filter(|_| group.is_none());
            row.text(group.map_or("", |group| &group.name));
            row.number(test.map_or(f64::NAN, |test| test.p_value));
        }
    })
}
