//! The size and look of a speech or thought bubble.

use resvg::tiny_skia::{Color, FillRule, Paint, Path, PathBuilder, Pixmap, Stroke, Transform};
use unicode_linebreak::{BreakOpportunity, linebreaks};
use unicode_segmentation::UnicodeSegmentation;

use crate::fonts::{BUBBLE_FONT, BUBBLE_FONT_SIZE};
use crate::texture::Texture;

const NARROWEST_TEXT: f32 = 50.0;
const WIDEST_TEXT: f32 = 170.0;
const LINE_HEIGHT: f32 = 16.0;
const PADDING: f32 = 10.0;
const BORDER: f32 = 4.0;
const CORNER: f32 = 16.0;
const TAIL: f32 = 12.0;
/// How far along its tangents the handles of a quarter circle lie.
const HANDLE: f32 = 0.552_284_8;

#[derive(Copy, Clone, PartialEq, Eq, Debug)]
pub enum BubbleKind {
    Say,
    Think,
}

#[derive(Clone)]
pub(crate) struct Bubble {
    kind: BubbleKind,
    text: String,
    /// The width and height inside the border, once they have been needed.
    body: Option<[f32; 2]>,
}

impl Bubble {
    pub fn new(kind: BubbleKind, text: &str) -> Bubble {
        Bubble { kind, text: text.to_owned(), body: None }
    }

    pub fn set(&mut self, kind: BubbleKind, text: &str) {
        self.kind = kind;
        if self.text != text {
            text.clone_into(&mut self.text);
            self.body = None;
        }
    }

    /// A bound on the width that needs no font.
    pub fn width_at_most(&self) -> f64 {
        let text = (self.text.len() as f32 * (BUBBLE_FONT_SIZE + 1.0)).clamp(NARROWEST_TEXT, WIDEST_TEXT);
        f64::from(self.body.map_or(text + 2.0 * PADDING, |[width, _]| width) + BORDER)
    }

    fn body(&mut self) -> [f32; 2] {
        *self.body.get_or_insert_with(|| {
            let lines = wrap(&self.text);
            let width = lines.iter().map(|line| line.width).fold(NARROWEST_TEXT, f32::max);
            [width, LINE_HEIGHT * lines.len() as f32].map(|side| side + 2.0 * PADDING)
        })
    }

    pub fn size(&mut self) -> [f64; 2] {
        let [width, height] = self.body();
        [width + BORDER, height + BORDER + TAIL].map(f64::from)
    }

    pub fn paint(&mut self, tail_on_left: bool) -> Option<Texture> {
        let ([width, height], body) = (self.size().map(|side| side.ceil() as u32), self.body());
        let mut pixmap = Pixmap::new(width, height)?;
        let inside = Transform::from_translate(BORDER / 2.0, BORDER / 2.0);
        let facing = if tail_on_left { inside.pre_translate(body[0], 0.0).pre_scale(-1.0, 1.0) } else { inside };
        let ink = |color: Color| {
            let mut paint = Paint::default();
            paint.set_color(color);
            paint
        };
        let (outline, border) = (outline(self.kind, body)?, Stroke { width: BORDER, ..Stroke::default() });
        pixmap.stroke_path(&outline, &ink(Color::from_rgba8(0, 0, 0, 38)), &border, facing, None);
        pixmap.fill_path(&outline, &ink(Color::WHITE), FillRule::Winding, facing, None);

        let mut letters = PathBuilder::new();
        for (index, line) in wrap(&self.text).iter().enumerate() {
            let baseline = PADDING + LINE_HEIGHT * index as f32 + 0.9 * BUBBLE_FONT_SIZE;
            BUBBLE_FONT.trace(&line.text, [PADDING, baseline.round()], &mut letters);
        }
        if let Some(letters) = letters.finish() {
            pixmap.fill_path(&letters, &ink(Color::from_rgba8(0x57, 0x5e, 0x75, 255)), FillRule::Winding, inside, None);
        }
        Some(Texture::from_pixmap(pixmap))
    }
}

/// A rounded box with its tail at the bottom right.
fn outline(kind: BubbleKind, [width, height]: [f32; 2]) -> Option<Path> {
    let mut path = PathBuilder::new();
    let round_off = |path: &mut PathBuilder, from: [f32; 2], corner: [f32; 2], to: [f32; 2]| {
        let handle = |end: [f32; 2]| [0, 1].map(|axis| end[axis] + (corner[axis] - end[axis]) * HANDLE);
        let (first, second) = (handle(from), handle(to));
        path.line_to(from[0], from[1]);
        path.cubic_to(first[0], first[1], second[0], second[1], to[0], to[1]);
    };
    let (x, y) = (width - CORNER, height);
    path.move_to(CORNER, y);
    round_off(&mut path, [CORNER, y], [0.0, y], [0.0, y - CORNER]);
    round_off(&mut path, [0.0, CORNER], [0.0, 0.0], [CORNER, 0.0]);
    round_off(&mut path, [x, 0.0], [width, 0.0], [width, CORNER]);
    round_off(&mut path, [width, y - CORNER], [width, y], [x, y]);
    match kind {
        BubbleKind::Say => {
            path.cubic_to(x, y + 4.0, x + 4.0, y + 8.0, x + 4.0, y + 10.0);
            round_off(&mut path, [x + 4.0, y + 10.0], [x + 4.0, y + TAIL], [x + 2.0, y + TAIL]);
            path.cubic_to(x - 1.0, y + TAIL, x - 11.0, y + 8.0, x - 16.0, y);
            path.close();
        }
        BubbleKind::Think => {
            round_off(&mut path, [x - 12.0, y], [x - 12.0, y + 4.0], [x - 16.0, y + 4.0]);
            round_off(&mut path, [x - 16.0, y + 4.0], [x - 20.0, y + 4.0], [x - 20.0, y]);
            path.close();
            path.push_circle(x - 9.25, y + 7.25, 2.25);
            path.push_circle(x - 1.5, y + 9.5, 1.5);
        }
    }
    path.finish()
}

#[derive(Default)]
struct Line {
    text: String,
    width: f32,
}

/// Breaks text between words, or inside a word that is too long for any line.
fn wrap(text: &str) -> Vec<Line> {
    let mut lines = Vec::new();
    let mut open: Option<Line> = None;
    let mut start = 0;
    for (end, opportunity) in linebreaks(text) {
        let word = text[start..end].trim_end_matches('\n');
        let is_too_long = BUBBLE_FONT.measure(word) > WIDEST_TEXT;
        let pieces = if is_too_long { word.graphemes(true).collect() } else { vec![word] };
        for piece in pieces {
            let width = BUBBLE_FONT.measure(piece);
            lines.extend(open.take_if(|line| line.width + width > WIDEST_TEXT));
            let line = open.get_or_insert_default();
            line.text.push_str(piece);
            line.width += width;
        }
        if opportunity == BreakOpportunity::Mandatory {
            lines.extend(open.take());
        }
        start = end;
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::wrap;

    fn lines(text: &str) -> Vec<String> {
        wrap(text).into_iter().map(|line| line.text).collect()
    }

    #[test]
    fn wraps_between_words_and_at_line_feeds() {
        assert_eq!(lines("The quick brown fox jumps over\n\nit"), ["The quick brown fox ", "jumps over", "", "it"]);
    }

    #[test]
    fn measures_with_kerning() {
        assert!((wrap("AVATAR")[0].width - 51.86).abs() < 0.01);
    }

    #[test]
    fn splits_a_word_that_fits_no_line() {
        assert_eq!(lines(&"m".repeat(20)), ["m".repeat(14), "m".repeat(6)]);
    }
}
