//! Keys to the colours and marks, in lines that wrap.

use maud::{Markup, html};

use super::marks::rings;
use super::palette::{OTHER, Palette};
use super::pen::{Area, INK, Path, faded};
use super::scene::Scene;
use super::text::{Anchor, LABEL};
use super::{Mark, Point};

const MOST_LABELS: usize = 12;
const LINE_HEIGHT: f64 = 19.0;

pub struct Key<'a> {
    pub label: String,
    colour: &'static str,
    /// A type has no one mark.
    mark: Option<&'a Mark>,
}

impl<'a> Key<'a> {
    pub fn of_types(names: &[String], palette: &Palette) -> Vec<Self> {
        let key = |label: String, colour| Self { label, colour, mark: None };
        let colours = names.iter().enumerate().map(|(index, name)| (name, palette.of_type(index)));
        let (leaders, others): (Vec<_>, Vec<_>) = colours.partition(|type_| type_.1 != OTHER);
        let rest = match others[..] {
            [] => None,
            [(name, _)] => Some(name.clone()),
            _ => Some(format!("{} others", others.len())),
        };
        let leaders = leaders.into_iter().map(|(name, colour)| key(name.clone(), colour));
        leaders.chain(rest.map(|label| key(label, OTHER))).collect()
    }

    pub fn of_layers(scene: &Scene<'a>) -> Vec<Self> {
        let mut keys: Vec<Self> = Vec::new();
        for shown in &scene.layers {
            let is_new = |label: &&String| keys.iter().all(|key| key.label != **label);
            if let Some(label) = shown.layer.label.as_ref().filter(is_new) {
                let mark = Some(&shown.layer.mark);
                keys.push(Self { label: label.clone(), colour: shown.colour, mark });
            }
        }
        keys.truncate(MOST_LABELS);
        keys
    }

    fn sample(&self, [x, y]: Point) -> Markup {
        let (line, dot) = (Path::line([[x, y], [x + 15.0, y]]), Path::dots([[x + 9.0, y]]));
        let patch = Area { x: x + 4.0, y: y - 5.5, width: 11.0, height: 11.0 }.outline();
        match self.mark {
            Some(Mark::Line(_) | Mark::Intervals(_)) => line.stroke(self.colour, 2.0),
            Some(Mark::Dashed(_) | Mark::Vertical(_) | Mark::Horizontal(_)) => {
                line.dash(self.colour, 1.4)
            }
            Some(Mark::Points(_) | Mark::TypedPoints { .. }) => dot.stroke(self.colour, 7.0),
            Some(Mark::Rings(_)) => rings(&dot, self.colour),
            Some(Mark::Arrows(_)) => {
                Path::arrow([x, y], [x + 15.0, y], 5.0).stroke(self.colour, 1.1)
            }
            Some(Mark::Histogram(_)) if self.colour != INK => faded(0.45, patch.fill(self.colour)),
            Some(Mark::Band(_) | Mark::Histogram(_)) => faded(0.22, patch.fill(self.colour)),
            _ => patch.fill(self.colour),
        }
    }
}

/// The legend from `left` at the top of the page, and its height.
pub fn draw(keys: &[Key], left: f64, width: f64) -> (Markup, f64) {
    let (mut x, mut lines) = (f64::INFINITY, 0.0);
    let mut place = |key: &Key| {
        let room = if key.mark.is_some() { width - 21.0 } else { (width - 21.0).min(220.0) };
        let label = LABEL.fit(&key.label, room);
        let length = 21.0 + LABEL.width(&label);
        if x + length > width {
            (x, lines) = (0.0, lines + 1.0);
        }
        let at = [left + x, (lines - 0.5) * LINE_HEIGHT];
        x += length + 12.0;
        html! { (key.sample(at)) (LABEL.write(&label, [at[0] + 21.0, at[1]], Anchor::Start)) }
    };
    let legend = html! { @for key in keys { (place(key)) } };
    (legend, lines * LINE_HEIGHT)
}
