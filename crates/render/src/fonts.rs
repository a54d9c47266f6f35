//! The built-in fonts. The host's are never read, because the shapes of letters decide collisions.

use std::sync::LazyLock;

use resvg::tiny_skia::PathBuilder;
use resvg::usvg::{Font, FontData, FontFamily, FontKey, FontResolver};
use skrifa::charmap::Charmap;
use skrifa::instance::{LocationRef, Size};
use skrifa::metrics::GlyphMetrics;
use skrifa::outline::{DrawSettings, OutlinePen};
use skrifa::raw::TableProvider;
use skrifa::raw::tables::kern::{Subtable0, SubtableKind};
use skrifa::{FontRef, GlyphId, MetadataProvider, OutlineGlyphCollection};

struct Face {
    /// The family names that select it, whatever their case.
    names: &'static [&'static str],
    file: &'static [u8],
}

const SANS: usize = 0;
const SERIF: usize = 1;
const HELVETICA: usize = 2;

static FACES: [Face; 7] = [
    Face { names: &["Sans Serif"], file: include_bytes!("../fonts/NotoSans-Medium.ttf") },
    Face { names: &["Serif"], file: include_bytes!("../fonts/SourceSerifPro-Regular.otf") },
    Face { names: &["Helvetica", "Arial"], file: include_bytes!("../fonts/LiberationSans-Regular.ttf") },
    Face { names: &["Handwriting"], file: include_bytes!("../fonts/handlee-regular.ttf") },
    // The font named "Scratch" may not be redistributed.
    Face { names: &["Marker", "Scratch"], file: include_bytes!("../fonts/Knewave.ttf") },
    Face { names: &["Curly"], file: include_bytes!("../fonts/Griffy-Regular.ttf") },
    Face { names: &["Pixel"], file: include_bytes!("../fonts/Grand9K-Pixel.ttf") },
];

fn parse(face: usize) -> FontRef<'static> {
    FontRef::new(FACES[face].file).expect("the built-in fonts are valid")
}

fn fallbacks(character: char) -> impl Iterator<Item = usize> {
    [HELVETICA, SANS].into_iter().filter(move |&face| parse(face).charmap().map(character).is_some())
}

/// Whether text in a costume shows this character, rather than a box.
pub fn has_glyph(character: char) -> bool {
    character.is_ascii() || fallbacks(character).next().is_some()
}

/// Gives the text in vector costumes its fonts.
pub(crate) struct CostumeFonts;

impl FontResolver for CostumeFonts {
    fn select_font(&self, font: &Font) -> Option<FontKey> {
        let face = font.families().iter().find_map(|family| match family {
            FontFamily::Named(name) => {
                FACES.iter().position(|face| face.names.iter().any(|known| known.eq_ignore_ascii_case(name)))
            }
            FontFamily::Serif => Some(SERIF),
            _ => Some(HELVETICA),
        });
        Some(FontKey(face.unwrap_or(SERIF) as u64))
    }

    fn select_fallback(&self, character: char, _: &Font, used: &[FontKey]) -> Option<FontKey> {
        let is_untried = |face: usize| used.iter().all(|key| key.0 != face as u64);
        fallbacks(character).find(|&face| is_untried(face)).map(|face| FontKey(face as u64))
    }

    fn load(&self, key: FontKey) -> Option<FontData> {
        FACES.get(key.0 as usize).map(|face| FontData::new(face.file, 0))
    }
}

pub(crate) const BUBBLE_FONT_SIZE: f32 = 14.0;

pub(crate) static BUBBLE_FONT: LazyLock<BubbleFont> = LazyLock::new(|| {
    let font = parse(HELVETICA);
    let metrics = font.glyph_metrics(Size::new(BUBBLE_FONT_SIZE), LocationRef::default());
    let kerning = font.kern().ok().and_then(|table| match table.subtables().next()?.ok()?.kind().ok()? {
        SubtableKind::Format0(pairs) => Some(pairs),
        _ => None,
    });
    let unit = BUBBLE_FONT_SIZE / f32::from(font.metrics(Size::unscaled(), LocationRef::default()).units_per_em);
    BubbleFont { charmap: font.charmap(), metrics, kerning, unit, outlines: font.outline_glyphs() }
});

pub(crate) struct BubbleFont {
    charmap: Charmap<'static>,
    metrics: GlyphMetrics<'static>,
    outlines: OutlineGlyphCollection<'static>,
    kerning: Option<Subtable0<'static>>,
    /// The size of the font's unit of length.
    unit: f32,
}

impl BubbleFont {
    /// Each glyph with its width. A character that the font lacks is most likely ideographic, and so square.
    fn glyphs(&self, text: &str) -> impl Iterator<Item = (GlyphId, f32)> {
        let glyph = |character: char| self.charmap.map(if character.is_control() { ' ' } else { character });
        let mut glyphs = text.chars().map(glyph).peekable();
        std::iter::from_fn(move || {
            let Some(glyph) = glyphs.next()? else { return Some((GlyphId::NOTDEF, BUBBLE_FONT_SIZE)) };
            let kerning = glyphs.peek().and_then(|&next| self.kerning.as_ref()?.kerning(glyph, next?)).unwrap_or(0);
            Some((glyph, self.metrics.advance_width(glyph).unwrap_or(0.0) + kerning as f32 * self.unit))
        })
    }

    pub fn measure(&self, text: &str) -> f32 {
        self.glyphs(text).map(|(_, width)| width).sum()
    }

    /// Adds the outlines of `text` to `path`, from a point on the baseline.
    pub fn trace(&self, text: &str, [x, y]: [f32; 2], path: &mut PathBuilder) {
        let mut tracer = Tracer { path, x, y };
        for (glyph, width) in self.glyphs(text) {
            if let Some(outline) = self.outlines.get(glyph) {
                let settings = DrawSettings::unhinted(Size::new(BUBBLE_FONT_SIZE), LocationRef::default());
                outline.draw(settings, &mut tracer).expect("the built-in fonts are valid");
            }
            tracer.x += width;
        }
    }
}

/// Copies a glyph, whose y grows upwards, to a position in a picture.
struct Tracer<'a> {
    path: &'a mut PathBuilder,
    x: f32,
    y: f32,
}

impl OutlinePen for Tracer<'_> {
    fn move_to(&mut self, x: f32, y: f32) {
        self.path.move_to(self.x + x, self.y - y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.path.line_to(self.x + x, self.y - y);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.path.quad_to(self.x + x1, self.y - y1, self.x + x, self.y - y);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.path.cubic_to(self.x + x1, self.y - y1, self.x + x2, self.y - y2, self.x + x, self.y - y);
    }

    fn close(&mut self) {
        self.path.close();
    }
}
