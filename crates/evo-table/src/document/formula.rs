//! `[parameters]`, and formulas of them such as `"= b - c"` in the place of a number.

use std::collections::BTreeSet;

use evo_text::{Error, Result, ensure, shortened, unknown};
use toml::{Table, Value};

/// This also bounds how deep the parser goes.
const LONGEST_FORMULA: usize = 500;

const FUNCTIONS: [(&str, Function); 3] = [("exp", f64::exp), ("ln", f64::ln), ("sqrt", f64::sqrt)];

type Function = fn(f64) -> f64;

/// The keys without `parameters`, and with each formula's value. An error comes with its key.
pub fn evaluate(mut keys: Table) -> Result<Table, (String, Error)> {
    let Some(Value::Table(parameters)) = keys.remove("parameters") else {
        return Err(("parameters".into(), "it must be a table of numbers".into()));
    };
    let mut scope = Scope { parameters: &parameters, used: BTreeSet::new() };
    keys.iter_mut().try_for_each(|(key, value)| scope.replace(value, key))?;
    match parameters.keys().find(|name| !scope.used.contains(*name)) {
        Some(name) => Err((
            format!("parameters.{name}"),
            format!("no formula uses it, as \"= 2 * {name}\" would").into(),
        )),
        None => Ok(keys),
    }
}

struct Scope<'a> {
    parameters: &'a Table,
    used: BTreeSet<String>,
}

impl Scope<'_> {
    fn replace(&mut self, value: &mut Value, path: &str) -> Result<(), (String, Error)> {
        match value {
            Value::Table(table) => table
                .iter_mut()
                .try_for_each(|(key, value)| self.replace(value, &format!("{path}.{key}"))),
            Value::Array(list) => (list.iter_mut().enumerate())
                .filter(|(_, value)| !value.is_float() && !value.is_integer())
                .try_for_each(|(index, value)| self.replace(value, &format!("{path}[{index}]"))),
            Value::String(text) if text.starts_with('=') => {
                *value = self.formula(&text[1..]).map_err(|error| (path.into(), error))?.into();
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn formula(&mut self, mut text: &str) -> Result<f64> {
        ensure!(
            text.len() <= LONGEST_FORMULA,
            Limit,
            "a formula may have {LONGEST_FORMULA} characters"
        );
        let value = self.sum(&mut text)?;
        ensure!(
            text.trim().is_empty(),
            Invalid,
            "the formula needs +, -, *, / or ^ before `{}`",
            shortened(text.trim())
        );
        ensure!(value.is_finite(), Unsuitable, "the formula comes to {value}");
        Ok(value)
    }

    fn sum(&mut self, text: &mut &str) -> Result<f64> {
        let mut total = self.product(text)?;
        while let Some(sign) = take(text, &['+', '-']) {
            total += self.product(text)? * if sign == '-' { -1.0 } else { 1.0 };
        }
        Ok(total)
    }

    fn product(&mut self, text: &mut &str) -> Result<f64> {
        let mut total = self.power(text)?;
        while let Some(sign) = take(text, &['*', '/']) {
            total =
                if sign == '*' { total * self.power(text)? } else { total / self.power(text)? };
        }
        Ok(total)
    }

    /// As in mathematics, -s^2 is negative.
    fn power(&mut self, text: &mut &str) -> Result<f64> {
        if take(text, &['-']).is_some() {
            return Ok(-self.power(text)?);
        }
        let base = self.atom(text)?;
        Ok(if take(text, &['^']).is_some() { base.powf(self.power(text)?) } else { base })
    }

    fn atom(&mut self, text: &mut &str) -> Result<f64> {
        if take(text, &['(']).is_some() {
            let inside = self.sum(text)?;
            return Ok(take(text, &[')']).map(|_| inside).ok_or("the formula lacks a `)`")?);
        }
        if text.starts_with(|first: char| first.is_ascii_digit() || first == '.') {
            let (number, length) =
                fast_float2::parse_partial(*text).map_err(|_| "the formula has a stray `.`")?;
            *text = &text[length..];
            return Ok(number);
        }
        let name;
        (name, *text) = text
            .split_at(text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len()));
        ensure!(
            !name.is_empty(),
            Invalid,
            "the formula lacks a number or a name before `{}`",
            shortened(text)
        );
        if text.starts_with('(') {
            let found = FUNCTIONS.iter().find(|(known, _)| *known == name);
            let (_, function) =
                found.ok_or_else(|| unknown("function", name, FUNCTIONS.map(|(name, _)| name)))?;
            return Ok(function(self.atom(text)?));
        }
        let value = self
            .parameters
            .get(name)
            .ok_or_else(|| unknown("parameter", name, self.parameters.keys()))?;
        self.used.insert(name.into());
        let number = value.as_float().or(value.as_integer().map(|whole| whole as f64));
        Ok(number.ok_or_else(|| format!("the parameter `{name}` must be a number"))?)
    }
}

/// Passes any spaces, and then the next character if it is one of these.
fn take(text: &mut &str, signs: &[char]) -> Option<char> {
    *text = text.trim_start();
    let sign = text.chars().next().filter(|next| signs.contains(next))?;
    *text = &text[1..];
    Some(sign)
}
