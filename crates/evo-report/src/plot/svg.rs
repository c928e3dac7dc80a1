//! A whole figure as SVG: its title, legend, model, panels and caption.

use maud::{Markup, html};

use super::grid::Grid;
use super::legend::{self, Key};
use super::palette::Palette;
use super::pen::{PAPER, lowered};
use super::scene::Scene;
use super::text::{Anchor, CAPTION, FAMILY, Font, TITLE};
use super::{Figure, graph};

const MOST_PANELS: usize = 36;
/// About how many points a figure, and all the figures of a page, are thinned to.
const POINTS_IN_A_FIGURE: usize = 40_000;
const POINTS_IN_A_PAGE: usize = 120_000;

impl Figure {
    /// The figure as a file of its own.
    pub fn svg(&self) -> String {
        const MARGIN: f64 = 18.0;
        let drawing = Drawing::new(self, Palette::new([self].into_iter()), POINTS_IN_A_FIGURE);
        let words = |font: Font, text: &str, most_lines| {
            let lines = font.wrap(text, Drawing::WIDE, most_lines);
            (font.write_lines(&lines, [0.0, 0.0], Anchor::Start), font.height(&lines))
        };
        let (title, caption) =
            (words(TITLE, &self.title, 2), words(CAPTION, &drawing.caption(), 8));
        let page = one_under_another([title, drawing.body(Drawing::WIDE), caption]);
        document(self, page, Drawing::WIDE, MARGIN).into_string() + "\n"
    }
}

/// A figure that is ready to be drawn at any width.
pub struct Drawing<'a> {
    pub figure: &'a Figure,
    palette: Palette,
    scenes: Vec<Scene<'a>>,
    /// The points that each panel may take at full width.
    budget: usize,
}

impl<'a> Drawing<'a> {
    /// The widths, in pixels, for a page and for a phone.
    pub const WIDE: f64 = 800.0;
    pub const NARROW: f64 = 340.0;

    /// The figures of one page, in which the same types have the same colours.
    pub fn all(figures: &'a [Figure]) -> Vec<Self> {
        let budget = POINTS_IN_A_FIGURE.min(POINTS_IN_A_PAGE / figures.len().max(1));
        let draw = |figure: &'a Figure| {
            let kin = figures.iter().filter(|other| other.types == figure.types);
            Self::new(figure, Palette::new(kin), budget)
        };
        figures.iter().map(draw).collect()
    }

    fn new(figure: &'a Figure, palette: Palette, budget: usize) -> Self {
        let panels = &figure.panels[..figure.panels.len().min(MOST_PANELS)];
        let budget = budget / panels.len().max(1);
        let scenes = Scene::all(panels, &palette, (budget / 80).clamp(36, 250));
        Self { figure, palette, scenes, budget }
    }

    /// The figure's caption, and what had to be left out.
    pub fn caption(&self) -> String {
        let mut caption = self.figure.caption.clone();
        let panels = self.figure.panels.len();
        if panels > self.scenes.len() {
            caption += &format!(" The first {} of {panels} panels are shown.", self.scenes.len());
        }
        let drawn: usize = self.scenes.iter().map(|scene| scene.layers.len()).sum();
        let given: usize = self.scenes.iter().map(|scene| scene.panel.layers.len()).sum();
        if drawn < given {
            caption +=
                &format!(" Of {given} marks, {drawn} are drawn, from the lowest to the highest.");
        }
        caption.trim().into()
    }

    /// The figure without its title and caption, for a page that sets those itself.
    pub fn inline(&self, width: f64) -> Markup {
        document(self.figure, self.body(width), width, 3.0)
    }

    fn body(&self, width: f64) -> (Markup, f64) {
        let is_beside = self.figure.model.is_some() && width >= Self::WIDE;
        let left = if is_beside { graph::WIDTH + 24.0 } else { 0.0 };
        let keys = self.keys();
        let grid = Grid {
            scenes: &self.scenes,
            palette: &self.palette,
            explained: &keys,
            columns: self.figure.columns,
            left,
            width: width - left,
            budget: (self.budget as f64 * width / Self::WIDE) as usize,
        };
        let panels = one_under_another([legend::draw(&keys, left, width - left), grid.draw()]);
        match self.figure.model {
            Some(model) if is_beside => {
                let (model, height) = model.draw(graph::WIDTH);
                (html! { (model) (panels.0) }, panels.1.max(height))
            }
            Some(model) => one_under_another([model.draw(width), panels]),
            None => panels,
        }
    }

    /// The types, and the labels that belong to more than one panel, or to the only one.
    fn keys(&self) -> Vec<Key<'a>> {
        let mut keys = Key::of_types(&self.figure.types, &self.palette);
        let mut labels: Vec<Key> = self.scenes.iter().flat_map(Key::of_layers).collect();
        while !labels.is_empty() {
            let key = labels.remove(0);
            let others = labels.extract_if(.., |other| other.label == key.label).count();
            let is_new = keys.iter().all(|known| known.label != key.label);
            if is_new && (others > 0 || self.scenes.len() == 1) {
                keys.push(key);
            }
        }
        keys
    }
}

fn one_under_another<const N: usize>(parts: [(Markup, f64); N]) -> (Markup, f64) {
    const SPACE: f64 = 6.0;
    let (mut placed, mut top) = (Vec::new(), 0.0);
    for (part, height) in parts.into_iter().filter(|part| part.1 > 0.0) {
        placed.push(lowered(top, part));
        top += height + SPACE;
    }
    (html! { @for part in placed { (part) } }, (top - SPACE).max(0.0))
}

fn document(figure: &Figure, (content, height): (Markup, f64), width: f64, margin: f64) -> Markup {
    let (width, height) = (width + 2.0 * margin, height.ceil() + 2.0 * margin);
    let name = TITLE.fit(&figure.title, 2.0 * Drawing::WIDE);
    html! {
        svg xmlns="http://www.w3.org/2000/svg" width=(width) height=(height)
            viewBox={"0 0 "(width)" "(height)} role="img" aria-label=(name)
            font-family=(FAMILY) stroke-linecap="round" stroke-linejoin="round" {
            rect width=(width) height=(height) fill=(PAPER) {}
            g transform={"translate("(margin)" "(margin)")"} { (content) }
        }
    }
}
