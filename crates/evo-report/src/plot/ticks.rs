//! Round values along an axis, as many as have room for their labels.

use super::ruler::Ruler;
use super::text::SMALL;
use super::{Scale, calendar};

/// A straightened value and its label.
pub type Tick = (f64, String);

/// The ticks of a horizontal axis.
pub fn across(ruler: &Ruler) -> Vec<Tick> {
    if let Scale::Categories(names) = ruler.scale {
        let widest = names.iter().map(|name| SMALL.width(name)).fold(0.0, f64::max);
        let most = ruler.length() / (widest.min(60.0) + 8.0);
        return categories(names, most, ruler.length() / most.min(names.len() as f64) - 6.0);
    }
    let have_room = |ticks: &Vec<Tick>| {
        ticks.windows(2).all(|pair| {
            let apart = ruler.place_straight(pair[1].0) - ruler.place_straight(pair[0].0);
            apart >= (SMALL.width(&pair[0].1) + SMALL.width(&pair[1].1)) / 2.0 + 10.0
        })
    };
    let most = (ruler.length() / 65.0).max(7.0) as usize;
    (1..=most).rev().map(|most| at_most(ruler, most as f64)).find(have_room).unwrap_or_default()
}

/// The ticks of a vertical axis, whose labels are no wider than `room`.
pub fn up(ruler: &Ruler, room: f64) -> Vec<Tick> {
    match ruler.scale {
        Scale::Categories(names) => categories(names, ruler.length() / 14.0, room),
        _ => at_most(ruler, (ruler.length() / 40.0).max(6.0)),
    }
}

fn at_most(ruler: &Ruler, intervals: f64) -> Vec<Tick> {
    let [low, high] = ruler.range;
    let least_step = high / intervals - low / intervals;
    match ruler.scale {
        Scale::Log => powers(ruler.range, intervals),
        Scale::Dates => calendar::ticks(ruler.range, least_step),
        Scale::Percent => numbers([100.0 * low, 100.0 * high], round_step(100.0 * least_step))
            .map(|(value, label)| (value / 100.0, label + "%"))
            .collect(),
        Scale::Whole => numbers(ruler.range, round_step(least_step.max(1.0))).collect(),
        _ => numbers(ruler.range, round_step(least_step)).collect(),
    }
}

fn categories(names: &[String], most: f64, room: f64) -> Vec<Tick> {
    let every = (names.len() as f64 / most.max(1.0)).ceil().max(1.0) as usize;
    let tick = |(index, name): (usize, &String)| (index as f64, SMALL.fit(name, room));
    names.iter().enumerate().step_by(every).map(tick).collect()
}

/// The least of 1, 2, 5, 10, 20 and so on that reaches `least`.
pub fn round_step(least: f64) -> f64 {
    let power = 10f64.powf(least.log10().floor());
    let mut steps = [1.0, 2.0, 5.0].into_iter().map(|digit| digit * power);
    steps.find(|&step| step >= least * (1.0 - 1e-9)).unwrap_or(10.0 * power)
}

pub fn multiples([low, high]: [f64; 2], step: f64) -> impl Iterator<Item = f64> {
    let (first, last) = ((low / step - 1e-9).ceil(), (high / step + 1e-9).floor());
    let count = if (last - first).is_finite() { (last - first + 1.0) as usize } else { 0 };
    (0..count).map(move |index| (first + index as f64) * step)
}

fn numbers(range: [f64; 2], step: f64) -> impl Iterator<Item = Tick> {
    let power = |value: f64| (value.log10() + 1e-9).floor();
    let largest = range[0].abs().max(range[1].abs());
    let decimals = (-power(step)).max(0.0) as usize;
    let is_plain = power(step) < 8.0 && (decimals <= 5 || largest >= 1e-3);
    multiples(range, step).map(move |value| {
        let label = match (is_plain, value == 0.0) {
            (_, true) => "0".into(),
            (true, _) if largest >= 1e4 && decimals == 0 => in_thousands(value.abs()),
            (true, _) => format!("{:.decimals$}", value.abs()),
            (false, _) => {
                let digits = (power(value.abs()) - power(step)).max(0.0) as usize;
                format!("{:.digits$e}", value.abs())
            }
        };
        (value, if value < 0.0 { format!("−{label}") } else { label })
    })
}

fn in_thousands(whole: f64) -> String {
    let mut digits = format!("{whole:.0}");
    for at in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(at, ',');
    }
    digits
}

fn powers(range: [f64; 2], intervals: f64) -> Vec<Tick> {
    let decades = range[1] - range[0];
    if decades < 1.0 {
        let [low, high] = range.map(|end| 10f64.powf(end));
        let ticks = numbers([low, high], round_step((high - low) / intervals));
        return ticks.map(|(value, label)| (value.log10(), label)).collect();
    }
    let digits: &[u8] = if 3.0 * decades <= intervals + 1.0 { &[1, 2, 5] } else { &[1] };
    let step = round_step((decades / intervals).max(1.0));
    let tick = |power: f64, digit: u8| {
        let value = f64::from(digit) * 10f64.powf(power);
        let label = match power as i32 {
            _ if range[0] < -4.5 || range[1] > 6.5 => format!("{digit}e{}", power as i32),
            power @ ..0 => format!("{value:.*}", -power as usize),
            _ => in_thousands(value),
        };
        (power + f64::from(digit).log10(), label)
    };
    multiples([range[0].floor(), range[1]], step)
        .flat_map(|power| digits.iter().map(move |&digit| tick(power, digit)))
        .filter(|tick| (range[0] - 1e-9..=range[1] + 1e-9).contains(&tick.0))
        .collect()
}
