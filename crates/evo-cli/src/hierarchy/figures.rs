//! Pictures of a hierarchy, alone and against its data.

use anyhow::Result;
use evo_ecology::Mixture;
use evo_mls::{Hierarchy, JointPopulation, Level, Levels, Observations, Product};

use super::{COLLECTIVE, Model, TYPE};
use crate::latent::{components_figure, residuals};
use crate::multilevel::nested_figure;
use crate::output::Output;
use crate::plot::Figure;

pub fn collectives(hierarchy: &Hierarchy<Product>) -> Result<Figure> {
    let prior = hierarchy.to_population()?;
    let named = |(noun, level): (&str, &Level)| {
        Level::new(noun, level.types.iter().map(|index| format!("{noun} {index}")))
    };
    let levels =
        Vec::from_iter([COLLECTIVE, TYPE].into_iter().zip(prior.levels().iter()).map(named));
    let population = JointPopulation::new(Levels::new(levels)?, &prior.joint()?)?;
    let caption = "Each frame is a type of collective, as large as its share of the groups, and divided by its composition.";
    Ok(nested_figure("The collectives and their compositions", [(String::new(), &population)])?
        .caption(caption))
}

/// Adds the types of individual over the data, and the check of fit. Both pool the groups.
pub fn against_data<'a>(
    output: Output<'a>,
    model: &'a Model,
    data: &'a Observations,
) -> Output<'a> {
    let pooled = move || -> Result<_> {
        let shares = model.hierarchy.to_population()?.marginal(&[1])?;
        Ok(Mixture::new(shares, model.hierarchy.family().clone())?)
    };
    let types = move || {
        let mixture = pooled()?;
        let names = (0..mixture.weights().len()).map(|index| format!("{TYPE} {index}"));
        let figure = components_figure(&model.variables, &mixture, data)?.types(names);
        Ok(Figure { title: "The types of individual, with the groups pooled".into(), ..figure })
    };
    output.figure(types).figure(move || {
        let mixture = pooled()?;
        residuals::figure(&model.emissions(), data, |_| mixture.weights())
    })
}
