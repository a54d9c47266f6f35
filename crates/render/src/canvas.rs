//! Boxes and short texts, drawn on top of a finished picture.

use resvg::tiny_skia::{FillRule, Paint, PathBuilder, PixmapMut, Transform};

use crate::Image;
use crate::fonts::{BUBBLE_FONT, BUBBLE_FONT_SIZE};

/// `0xRRGGBB`.
pub(crate) type Rgb = u32;

/// Left, top, width and height.
pub(crate) type Frame = [f32; 4];

pub(crate) struct Canvas<'a>(PixmapMut<'a>);

pub(crate) fn text_width(text: &str, size: f32) -> f32 {
    BUBBLE_FONT.measure(text) * size / BUBBLE_FONT_SIZE
}

/// As much of a text as fits, with an ellipsis if that is not all.
pub(crate) fn fitted(text: &str, size: f32, width: f32) -> String {
    let mut used = 0.0;
    let mut kept: String = (text.chars())
        .take_while(|letter| {
            used += text_width(letter.encode_utf8(&mut [0; 4]), size).max(1.0);
            used <= width + 1.0
        })
        .collect();
    if kept.len() < text.len() {
        kept.pop();
        kept.push('…');
    }
    kept
}

impl<'a> Canvas<'a> {
    /// The picture must be opaque.
    pub fn on(image: &'a mut Image) -> Option<Canvas<'a>> {
        PixmapMut::from_bytes(&mut image.rgba, image.width, image.height).map(Canvas)
    }

    fn fill(&mut self, path: PathBuilder, color: Rgb, transform: Transform) {
        let ([_, red, green, blue], mut paint) = (color.to_be_bytes(), Paint::default());
        paint.set_color_rgba8(red, green, blue, 255);
        if let Some(path) = path.finish() {
            self.0.fill_path(&path, &paint, FillRule::Winding, transform, None);
        }
    }

    pub fn rounded(&mut self, [left, top, width, height]: Frame, radius: f32, color: Rgb) {
        let (right, bottom, mut path) = (left + width, top + height, PathBuilder::new());
        path.move_to(left + radius, top);
        for ([x, y], [in_x, in_y]) in [
            ([right, top], [1.0, 0.0]),
            ([right, bottom], [0.0, 1.0]),
            ([left, bottom], [-1.0, 0.0]),
            ([left, top], [0.0, -1.0]),
        ] {
            path.line_to(x - in_x * radius, y - in_y * radius);
            path.quad_to(x, y, x - in_y * radius, y + in_x * radius);
        }
        self.fill(path, color, Transform::identity());
    }

    pub fn outlined(&mut self, frame @ [left, top, width, height]: Frame, radius: f32, color: Rgb, border: Rgb) {
        self.rounded(frame, radius, border);
        self.rounded([left + 1.0, top + 1.0, width - 2.0, height - 2.0], radius - 1.0, color);
    }

    /// One line, from the left of the frame and halfway down it.
    pub fn text(&mut self, [left, top, width, height]: Frame, text: &str, size: f32, color: Rgb) {
        let (mut path, scale) = (PathBuilder::new(), size / BUBBLE_FONT_SIZE);
        BUBBLE_FONT.trace(&fitted(text, size, width), [0.0, 0.0], &mut path);
        let baseline = (top + height / 2.0 + size * 0.36).round();
        self.fill(path, color, Transform::from_translate(left, baseline).pre_scale(scale, scale));
    }

    pub fn centred_text(&mut self, [left, top, width, height]: Frame, text: &str, size: f32, color: Rgb) {
        let margin = ((width - text_width(&fitted(text, size, width), size)) / 2.0).max(0.0);
        self.text([left + margin, top, width, height], text, size, color);
    }
}
