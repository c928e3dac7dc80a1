//! Panels in rows and columns, with their axes in line.

use maud::{Markup, html};

use super::axes::{self, Side, TICKS_HEIGHT};
use super::legend::{self, Key};
use super::palette::Palette;
use super::pen::{Area, lowered};
use super::ruler::{Plane, Ruler};
use super::scene::Scene;
use super::text::{Anchor, HEADING, LABEL};
use super::{Frame, Mark, Scale, heat, marks, ticks};

const GUTTER: f64 = 14.0;

pub struct Grid<'a> {
    pub scenes: &'a [Scene<'a>],
    pub palette: &'a Palette,
    /// The labels that the figure's legend explains.
    pub explained: &'a [Key<'a>],
    pub columns: usize,
    pub left: f64,
    pub width: f64,
    /// The points that each panel may take.
    pub budget: usize,
}

/// A panel's place across the page.
#[derive(Clone, Copy)]
struct Column {
    left: f64,
    /// The width of the y axis's labels.
    margin: f64,
    /// The width of the marks.
    width: f64,
}

impl Grid<'_> {
    /// The panels from the top of the page, and their height.
    pub fn draw(mut self) -> (Markup, f64) {
        let least_width = if self.are_alike() || self.are_bare() { 140.0 } else { 230.0 };
        let fitting = (self.width / least_width) as usize;
        self.columns = self.columns.min(fitting).min(self.scenes.len()).max(1);
        let sides: Vec<Side> = self.scenes.iter().map(|scene| self.side(scene)).collect();
        let columns = self.place_columns(&sides);
        let (mut rows, mut top) = (Vec::new(), 0.0);
        for first in (0..self.scenes.len()).step_by(self.columns) {
            let row = || (first..self.scenes.len()).zip(&columns);
            let heads: Vec<_> =
                row().map(|(at, column)| self.head(&self.scenes[at], column)).collect();
            let head = heads.iter().map(|head| head.1).fold(0.0, f64::max) + 6.0;
            rows.extend(heads.into_iter().map(|(head, _)| lowered(top, head)));
            let bodies: Vec<_> =
                row().map(|(at, column)| self.body(at, &sides[at], column)).collect();
            let body = bodies.iter().map(|body| body.1).fold(0.0, f64::max);
            rows.extend(bodies.into_iter().map(|(body, _)| lowered(top + head, body)));
            top += head + body + 10.0;
        }
        (html! { @for part in rows { (part) } }, top)
    }

    /// Whether all panels have the same axes, which are then labelled only at the edge.
    fn are_alike(&self) -> bool {
        self.scenes.windows(2).all(|pair| {
            let shares = |axis| pair[0].panel.shares_axis(pair[1].panel, axis);
            shares(0) && shares(1) && pair[0].ranges == pair[1].ranges
        })
    }

    fn are_bare(&self) -> bool {
        self.scenes.iter().all(|scene| matches!(scene.panel.frame, Frame::Bare))
    }

    fn height(&self, scene: &Scene) -> f64 {
        let width = self.width / self.columns as f64;
        let is_map = scene.has(|mark| matches!(mark, Mark::Ellipse { .. } | Mark::Heat(_)));
        match (&scene.panel.frame, &scene.panel.axes()[1].scale) {
            (_, Scale::Categories(names)) => (22.0 * names.len() as f64).clamp(44.0, 720.0),
            (Frame::Ternary(_), _) => (0.87 * width + 24.0).min(430.0),
            (Frame::Bare, _) if self.columns > 1 => (0.6 * width).clamp(165.0, 220.0),
            _ if is_map => (0.82 * width).min(430.0),
            _ if self.columns > 1 => (0.62 * width).max(120.0),
            _ if self.scenes.len() > 1 => (0.5 * width).min(190.0),
            _ => (0.65 * width).min(330.0),
        }
    }

    fn side(&self, scene: &Scene) -> Side {
        let axis = scene.panel.axes()[1];
        let ruler =
            Ruler { scale: &axis.scale, range: scene.ranges[1], pixels: [0.0, self.height(scene)] };
        Side::new(&ruler, &axis.title, 0.35 * self.width / self.columns as f64)
    }

    fn place_columns(&self, sides: &[Side]) -> Vec<Column> {
        let margin = |column: usize| {
            let panels = self.scenes.iter().zip(sides).skip(column).step_by(self.columns);
            let labelled = panels.filter(|(scene, _)| {
                matches!(scene.panel.frame, Frame::Axes { .. })
                    && (column == 0 || !self.are_alike())
            });
            labelled.map(|(_, side)| side.width()).fold(0.0, f64::max)
        };
        let margins: Vec<f64> = (0..self.columns).map(margin).collect();
        let gutter = if self.are_bare() { 2.0 * GUTTER } else { GUTTER };
        let taken = margins.iter().sum::<f64>() + gutter * (self.columns - 1) as f64 + 6.0;
        let width = ((self.width - taken) / self.columns as f64).max(20.0);
        let place = |next: &mut f64, margin: f64| {
            let left = std::mem::replace(next, *next + margin + width + gutter);
            Some(Column { left, margin, width })
        };
        margins.into_iter().scan(self.left, place).collect()
    }

    /// A panel's title and its own legend, and their height.
    fn head(&self, scene: &Scene, column: &Column) -> (Markup, f64) {
        let left = column.left + column.margin;
        let title = HEADING.wrap(&scene.panel.title, column.width, 3);
        let mut keys = Key::of_layers(scene);
        keys.retain(|key| self.explained.iter().all(|known| known.label != key.label));
        let (legend, height) = legend::draw(&keys, left, column.width);
        let (shades, shades_height) = heat::key(scene, left, column.width);
        let head = html! {
            (HEADING.write_lines(&title, [left, 0.0], Anchor::Start))
            (lowered(HEADING.height(&title), legend))
            @if shades_height > 0.0 { (lowered(HEADING.height(&title) + height, shades)) }
        };
        (head, HEADING.height(&title) + height + shades_height)
    }

    /// A panel's frame and marks, and their height.
    fn body(&self, index: usize, side: &Side, column: &Column) -> (Markup, f64) {
        let scene = &self.scenes[index];
        let height = self.height(scene);
        let area = Area { x: column.left + column.margin, y: 0.0, width: column.width, height };
        let [x, y] = scene.panel.axes();
        let plane = Plane {
            area,
            x: Ruler::across(&x.scale, scene.ranges[0], area),
            y: Ruler::up(&y.scale, scene.ranges[1], area),
        };
        let (plane, frame, foot) = match &scene.panel.frame {
            Frame::Bare => (plane, html! {}, 0.0),
            Frame::Ternary(names) => {
                let (plane, frame) = axes::simplex(names, area);
                (plane, frame, 0.0)
            }
            Frame::Axes { .. } => {
                let (frame, foot) = self.axes(index, &plane, side, column);
                (plane, frame, foot)
            }
        };
        (html! { (frame) (marks::draw(scene, &plane, self.palette, self.budget)) }, height + foot)
    }

    /// A panel's axes, and the height of what stands under it.
    fn axes(&self, index: usize, plane: &Plane, side: &Side, column: &Column) -> (Markup, f64) {
        let (panel, area) = (self.scenes[index].panel, plane.area);
        let below =
            self.scenes.get(index + self.columns).filter(|_| self.columns == 1 || self.are_alike());
        let is_named_below = below.is_some_and(|below| below.panel.shares_axis(panel, 0));
        let is_labelled = !(is_named_below && self.columns > 1);
        let title =
            LABEL.wrap(if is_named_below { "" } else { &panel.axes()[0].title }, area.width, 3);
        let ticks = ticks::across(&plane.x);
        let frame = html! {
            (axes::grid(plane, &ticks, &side.ticks))
            @if column.margin > 0.0 { (side.draw(plane, column.left)) }
            @if is_labelled { (axes::labels_across(plane, &ticks, [column.left - 4.0, area.right() + 6.0])) }
            (LABEL.write_lines(&title, [area.centre()[0], area.bottom() + TICKS_HEIGHT], Anchor::Middle))
        };
        (frame, if is_labelled { TICKS_HEIGHT + LABEL.height(&title) } else { 0.0 })
    }
}
