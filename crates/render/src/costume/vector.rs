//! Vector costumes.

use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{ImageHrefResolver, ImageKind, ImageRendering, Options, Resolvers, Tree};

use super::repair::{Document, declared_view_box};
use super::{MOST_PIXELS, bitmap, shapes};
use crate::fonts::CostumeFonts;
use crate::texture::Texture;

/// The side of the grey square that stands in for a broken costume.
pub(super) const BROKEN_SIDE: u32 = 128;
/// Scratch's vector square has a line of text in it that sticks out above and below.
pub(super) const BROKEN_VIEW_BOX: [f64; 4] = [-0.5, -7.5, 129.0, 143.0];

/// The x, y, width and height of the part that shows. `None` if the file is not SVG.
pub(super) fn view_box(bytes: &[u8]) -> Option<[f64; 4]> {
    let text = String::from_utf8_lossy(bytes);
    declared_view_box(&text).or_else(|| measure(&Document::repair(&text)?))
}

/// Without a view box, Scratch takes the bounds of the shapes, grown by the widest stroke.
fn measure(document: &Document) -> Option<[f64; 4]> {
    let bounds = parse(&document.to_svg([0.0, 0.0, 100.0, 100.0], [100.0; 2]))?.root().bounding_box();
    let [x, y, width, height] = bounds.map_or([0.0; 4], |b| [b.x(), b.y(), b.width(), b.height()].map(f64::from));
    let stroke = if width > 0.0 && height > 0.0 { document.widest_stroke } else { 0.0 };
    Some([x - stroke / 2.0, y - stroke / 2.0, width + stroke, height + stroke].map(crate::geometry::single))
}

pub(super) fn rasterize(bytes: &[u8], scale: f64) -> Option<Texture> {
    let text = String::from_utf8_lossy(bytes);
    let document = Document::repair(&text)?;
    let (view_box, stated_size) = match declared_view_box(&text) {
        Some(view_box) => (view_box, document.size),
        None => (measure(&document)?, None),
    };
    let size = [view_box[2], view_box[3]];
    // Scratch sizes the canvas by the view box, but draws the picture on it at its stated width and height.
    let stated_size = stated_size.unwrap_or(size);
    // Chrome lays it out in 64ths of a pixel and stretches the result, which moves edges by a sliver.
    let layout = stated_size.map(|side| (side * 64.0).floor() / 64.0);
    let stretch = [0, 1].map(|axis| stated_size[axis] / layout[axis]);
    draw(&document.to_svg(view_box, layout), size, stretch, scale)
}

/// A question mark on a grey square.
pub(super) fn broken([x, y, width, height]: [f64; 4], scale: f64) -> Option<Texture> {
    let svg = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="{x} {y} {width} {height}">
            <rect width="{BROKEN_SIDE}" height="{BROKEN_SIDE}" fill="#ccc"/>
            <text x="64" y="107" font-size="128" text-anchor="middle">?</text>
        </svg>"##
    );
    draw(&svg, [width, height], [1.0; 2], scale)
}

fn draw(svg: &str, size: [f64; 2], stretch: [f64; 2], scale: f64) -> Option<Texture> {
    let [width, height] = size.map(|side| (side * scale) as u32);
    if u64::from(width) * u64::from(height) > MOST_PIXELS {
        return None;
    }
    let [across, down] = stretch.map(|factor| (factor * scale) as f32);
    let draw = || {
        let mut pixmap = Pixmap::new(width, height)?;
        shapes::draw(parse(svg)?.root(), Transform::from_scale(across, down), &mut pixmap);
        Some(Texture::from_pixmap(pixmap))
    };
    // tiny-skia panics on some astronomical coordinates. That may cost a costume, but not the run.
    std::panic::catch_unwind(draw).ok()?
}

fn parse(svg: &str) -> Option<Tree> {
    let options = Options { font_size: 16.0, image_rendering: ImageRendering::OptimizeSpeed, ..Options::default() };
    let embedded = ImageHrefResolver::default_data_resolver();
    let image_href = ImageHrefResolver {
        resolve_data: Box::new(move |mime, data, options, resolvers| {
            // Browsers go by the content, and some editors state the wrong type.
            let mime = if mime == "image/svg+xml" { mime } else { "text/plain" };
            let image = embedded(mime, data.clone(), options, resolvers)?;
            (matches!(image, ImageKind::SVG(_)) || bitmap::dimensions(&data).is_some()).then_some(image)
        }),
        // A costume may not read files.
        resolve_string: Box::new(|_, _, _| None),
    };
    Tree::from_str(svg, &options, &Resolvers { image_href, font: &CostumeFonts }).ok()
}
