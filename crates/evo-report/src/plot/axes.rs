//! What surrounds a panel's marks: grid lines, ticks and titles, or the triangle of a simplex.

use maud::{Markup, html};

use super::pen::{Area, FAINT, MUTED, Path, tenths};
use super::ruler::{Plane, Ruler};
use super::text::{Anchor, LABEL, SMALL};
use super::ticks::{self, Tick};
use super::{Scale, ternary};

/// The height of the labels under an axis.
pub const TICKS_HEIGHT: f64 = 21.0;

/// The lines behind the marks, the x axis, and its ticks.
pub fn grid(plane: &Plane, across: &[Tick], up: &[Tick]) -> Markup {
    let Plane { area, x, y } = plane;
    let upright =
        |tick: &Tick, ends: [f64; 2]| Path::line(ends.map(|y| [x.place_straight(tick.0), y]));
    let level = |y: f64| Path::line([[area.x, y], [area.right(), y]]);
    let is_ruled = !matches!(x.scale, Scale::Categories(_));
    let uprights =
        across.iter().filter(|_| is_ruled).map(|tick| upright(tick, [area.y, area.bottom()]));
    let lines: Path =
        uprights.chain(up.iter().map(|tick| level(y.place_straight(tick.0)))).collect();
    let marks = across.iter().map(|tick| upright(tick, [area.bottom(), area.bottom() + 4.0]));
    let axis: Path = marks.chain([level(area.bottom())]).collect();
    html! { (lines.stroke(FAINT, 1.0)) (axis.stroke(MUTED, 1.0)) }
}

/// The labels under the x axis, none of which passes the ends of `within`.
pub fn labels_across(plane: &Plane, ticks: &[Tick], within: [f64; 2]) -> Markup {
    html! {
        @for (value, label) in ticks {
            @let half = SMALL.width(label) / 2.0;
            @let x = plane.x.place_straight(*value);
            @let kept = x.max(within[0] + half).min(within[1] - half);
            @if (kept - x).abs() < 9.0 || ticks.len() < 3 {
                (SMALL.write(label, [kept, plane.area.bottom() + 13.0], Anchor::Middle))
            }
        }
    }
}

/// The y axis's ticks and title, for a panel of a given height.
pub struct Side {
    pub ticks: Vec<Tick>,
    title: Vec<String>,
}

impl Side {
    pub fn new(ruler: &Ruler, title: &str, room: f64) -> Self {
        Self { ticks: ticks::up(ruler, room), title: LABEL.wrap(title, ruler.length() + 12.0, 3) }
    }

    pub fn width(&self) -> f64 {
        let widest = self.ticks.iter().map(|tick| SMALL.width(&tick.1)).fold(0.0, f64::max);
        LABEL.height(&self.title) + widest + 12.0
    }

    pub fn draw(&self, plane: &Plane, left: f64) -> Markup {
        let middle = plane.area.centre()[1];
        html! {
            @for (value, label) in &self.ticks {
                (SMALL.write(label, [plane.area.x - 7.0, plane.y.place_straight(*value)], Anchor::End))
            }
            g transform={"translate("(tenths(left))" "(tenths(middle))") rotate(-90)"} {
                (LABEL.write_lines(&self.title, [0.0, 0.0], Anchor::Middle))
            }
        }
    }
}

/// The largest simplex that fits with the names of its corners, ruled at every fifth.
pub fn simplex(names: &[String; 3], room: Area) -> (Plane<'static>, Markup) {
    let rise = ternary([0.0, 0.0, 1.0])[1];
    let width = (room.width - 24.0).min((room.height - 44.0) / rise);
    let area =
        Area { x: room.centre()[0] - width / 2.0, y: room.y + 22.0, width, height: width * rise };
    let x = Ruler::across(&Scale::Linear, [0.0, 1.0], area);
    let plane = Plane { area, x, y: Ruler::up(&Scale::Linear, [0.0, rise], area) };
    let level = |share: f64| {
        let plane = &plane;
        (0..3).map(move |corner| {
            Path::line([[share, 1.0 - share, 0.0], [share, 0.0, 1.0 - share]].map(|mut shares| {
                shares.rotate_right(corner);
                plane.place(ternary(shares))
            }))
        })
    };
    let rules: Path = [0.2, 0.4, 0.6, 0.8].into_iter().flat_map(level).collect();
    let [left, right, top] = names.each_ref().map(|name| LABEL.fit(name, width / 2.0));
    let below = area.bottom() + 15.0;
    let frame = html! {
        (rules.stroke(FAINT, 1.0))
        (level(0.0).collect::<Path>().stroke(MUTED, 1.2))
        (LABEL.write(&left, [area.x - 10.0, below], Anchor::Start))
        (LABEL.write(&right, [area.right() + 10.0, below], Anchor::End))
        (LABEL.write(&top, [area.centre()[0], area.y - 14.0], Anchor::Middle))
    };
    (plane, frame)
}
