//! Pictures of a hierarchy, alone and against its data.

use evo_ecology::Mixture;
use evo_mls::{Hierarchy, JointPopulation, Level, Levels, Observations, Product};
use evo_report::plot::Figure;
use evo_text::Result;

use super::{COLLECTIVE, HierarchyModel, TYPE};
use crate::figures::{components, nested, residuals};

pub fn collectives(hierarchy: &Hierarchy<Product>) -> Result<Figure> {
    let prior = hierarchy.to_population()?;
    let named = |(noun, level): (&str, &Level)| {
        Level::new(noun, level.types.iter().map(|index| format!("{noun} {index}")))
    };
    let levels =
        Vec::from_iter([COLLECTIVE, TYPE].into_iter().zip(prior.levels().iter()).map(named));
    let population = JointPopulation::new(Levels::new(levels)?, &prior.joint()?)?;
    let caption = "Each frame is a type of collective, as large as its share of the groups, and divided by its composition.";
    Ok(nested("The collectives and their compositions", [(String::new(), &population)])?
        .caption(caption))
}

fn pooled(model: &HierarchyModel) -> Result<Mixture<Product>> {
    let shares = model.hierarchy.to_population()?.marginal(&[1])?;
    Ok(Mixture::new(shares, model.hierarchy.family().clone())?)
}

pub fn types(model: &HierarchyModel, data: &Observations) -> Result<Figure> {
    let mixture = pooled(model)?;
    let names = (0..mixture.weights().len()).map(|index| format!("{TYPE} {index}"));
    let figure =
        components::figure(&model.variables, &mixture, mixture.weights(), data)?.types(names);
    Ok(Figure { title: "The types of individual, with the groups pooled".into(), ..figure })
}

pub fn residuals(model: &HierarchyModel, data: &Observations) -> Result<Figure> {
    let mixture = pooled(model)?;
    residuals::figure(&model.variables, mixture.family(), data, |_| mixture.weights())
}
