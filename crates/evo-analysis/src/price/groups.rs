//! The columns that sort individuals into groups, and those that are held constant.

use std::collections::HashMap;

use evo_adapt::Variable;
use evo_core::parallel;
use evo_core::sorting::SortByNumber;
use evo_table::{Column, Kind, Table};
use evo_text::Result;

/// Each row's group, as an index into the names.
pub struct Groups {
    pub variable: Variable,
    pub names: Vec<String>,
}

impl Groups {
    /// Only an empty cell has no group: `NA` is a name here, though it is a missing symbol.
    pub fn of(column: &Column) -> Self {
        let symbols = column.symbols();
        let (mut names, mut values) = (symbols.labels, symbols.codes);
        let mut others = HashMap::new();
        for (row, code) in values.iter_mut().enumerate().filter(|(_, code)| code.is_nan()) {
            let name = column.cell(row);
            if !name.is_empty() {
                *code = *others.entry(name).or_insert_with_key(|name| {
                    names.push(name.to_string());
                    (names.len() - 1) as f64
                });
            }
        }
        Self { variable: Variable { name: column.name().into(), values }, names }
    }

    /// Puts names that are all numbers in their order. Others keep that of the file.
    pub fn sorted(mut self) -> Self {
        let numbers: Option<Vec<f64>> = self.names.iter().map(|name| name.parse().ok()).collect();
        let Some(numbers) = numbers else { return self };
        let mut order: Vec<usize> = (0..numbers.len()).collect();
        order.sort_by_number(|&place| numbers[place]);
        let mut ranks = vec![0.0; order.len()];
        order.iter().enumerate().for_each(|(rank, &old)| ranks[old] = rank as f64);
        let codes = self.variable.values.iter_mut().filter(|code| !code.is_nan());
        codes.for_each(|code| *code = ranks[*code as usize]);
        Self { names: order.iter().map(|&old| self.names[old].clone()).collect(), ..self }
    }
}

/// Those that are numbers, and those that are categories.
pub fn covariates(table: &Table, given: &[String]) -> Result<[Vec<Variable>; 2]> {
    let read = |given: &String| -> Result<(bool, Variable)> {
        let factor = given.strip_prefix("factor(").and_then(|rest| rest.strip_suffix(')'));
        let factor = factor.filter(|_| table.find(&[given]).is_none());
        let column = table.column(factor.unwrap_or(given))?;
        let is_category = factor.is_some() || matches!(column.kind(), Kind::Text | Kind::Dates);
        let values = if is_category { column.symbols().codes } else { column.numbers()? };
        Ok((is_category, Variable { name: column.name().into(), values }))
    };
    let mut kinds = [Vec::new(), Vec::new()];
    for read in parallel::map(given, read) {
        let (is_category, variable) = read?;
        kinds[usize::from(is_category)].push(variable);
    }
    Ok(kinds)
}
