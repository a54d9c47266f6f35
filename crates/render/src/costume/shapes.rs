//! Draws a parsed SVG. Paths, which decide collisions, get Chrome's coverage. resvg draws all else.

use resvg::tiny_skia::{self, FillRule, IntRect, Pixmap, Rect, Shader, Transform};
use resvg::usvg::{self, Group, Node, Opacity, Paint, PaintOrder};

use super::coverage;
use crate::texture::{Pixel, over, premultiplied, scaled};

pub(super) fn draw(group: &Group, transform: Transform, target: &mut Pixmap) {
    let transform = transform.pre_concat(group.transform());
    for node in group.children() {
        draw_node(node, transform, target);
    }
}

fn draw_node(node: &Node, transform: Transform, target: &mut Pixmap) {
    match node {
        Node::Group(group) if !group.should_isolate() => draw(group, transform, target),
        Node::Group(group) if only_fades(group) => drop(draw_faded(group, transform, target)),
        Node::Text(text) => draw_text(text, transform, target),
        Node::Path(path) if is_plain(path) => draw_path(path, transform, target),
        // A double-resolution image is sampled exactly between its pixels, where Chrome takes the earlier one.
        Node::Image(_) => delegate(node, transform.pre_translate(1.0 / 256.0, 1.0 / 256.0), target),
        _ => delegate(node, transform, target),
    }
}

fn delegate(node: &Node, transform: Transform, target: &mut Pixmap) {
    if let Some(bounds) = node.abs_layer_bounding_box() {
        // resvg moves the node to the origin, which this undoes.
        resvg::render_node(node, transform.pre_translate(bounds.x(), bounds.y()), &mut target.as_mut());
    }
}

fn only_fades(group: &Group) -> bool {
    group.clip_path().is_none()
        && group.mask().is_none()
        && group.filters().is_empty()
        && group.blend_mode() == usvg::BlendMode::Normal
}

/// The pixels of the target that a shape with these bounds can reach.
fn reach(bounds: Rect, target: &Pixmap) -> Option<IntRect> {
    let canvas = Rect::from_xywh(0.0, 0.0, target.width() as f32, target.height() as f32)?;
    bounds.outset(2.0, 2.0)?.intersect(&canvas)?.round_out()
}

fn draw_faded(group: &Group, transform: Transform, target: &mut Pixmap) -> Option<()> {
    let bounds = group.layer_bounding_box()?.to_rect().transform(transform.pre_concat(group.transform()))?;
    let area = reach(bounds, target)?;
    let mut layer = Pixmap::new(area.width(), area.height())?;
    draw(group, transform.post_translate(-area.x() as f32, -area.y() as f32), &mut layer);
    let (width, opacity) = (target.width() as usize, group.opacity().to_u8());
    let rows = target.data_mut().as_chunks_mut().0.chunks_mut(width).skip(area.y() as usize);
    for (row, faded) in rows.zip(layer.data().as_chunks().0.chunks(area.width() as usize)) {
        for (pixel, &color) in row[area.x() as usize..].iter_mut().zip(faded).filter(|(_, color)| color[3] > 0) {
            *pixel = over(scaled(color, opacity), *pixel);
        }
    }
    Some(())
}

/// Chrome puts each line of level text on a whole pixel.
fn draw_text(text: &usvg::Text, transform: Transform, target: &mut Pixmap) {
    let (spans, paths) = (text.layouted(), text.flattened().children());
    if transform.ky != 0.0 || spans.len() != paths.len() {
        return draw(text.flattened(), transform, target);
    }
    for (span, node) in spans.iter().zip(paths) {
        let baseline = span.positioned_glyphs.first().map_or(0.0, |glyph| transform.pre_concat(glyph.transform()).ty);
        draw_node(node, transform.post_translate(0.0, baseline.round() - baseline), target);
    }
}

fn is_plain(path: &usvg::Path) -> bool {
    let paints = [path.fill().map(usvg::Fill::paint), path.stroke().map(usvg::Stroke::paint)];
    path.is_visible()
        && path.rendering_mode().use_shape_antialiasing()
        && !paints.iter().any(|paint| matches!(paint, Some(Paint::Pattern(_))))
}

fn draw_path(path: &usvg::Path, transform: Transform, target: &mut Pixmap) {
    if path.paint_order() == PaintOrder::StrokeAndFill {
        draw_stroke(path, transform, target);
    }
    if let Some(style) = path.fill() {
        let rule = if style.rule() == usvg::FillRule::EvenOdd { FillRule::EvenOdd } else { FillRule::Winding };
        fill(path.data().clone(), rule, shader(style.paint(), style.opacity()), transform, target);
    }
    if path.paint_order() == PaintOrder::FillAndStroke {
        draw_stroke(path, transform, target);
    }
}

fn draw_stroke(path: &usvg::Path, transform: Transform, target: &mut Pixmap) -> Option<()> {
    let style = path.stroke()?;
    let (stroke, shader) = (style.to_tiny_skia(), shader(style.paint(), style.opacity())?);
    let rough_length = |x: f32, y: f32| x.abs().max(y.abs()) + x.abs().min(y.abs()) / 2.0;
    let scale = rough_length(transform.sx, transform.ky).max(rough_length(transform.kx, transform.sy));
    if stroke.width * scale <= 1.0 {
        // Both Chrome and tiny-skia draw this as a faded hairline.
        target.stroke_path(path.data(), &tiny_skia::Paint { shader, ..Default::default() }, &stroke, transform, None);
        return Some(());
    }
    let precision = tiny_skia::PathStroker::compute_resolution_scale(&transform);
    let outline = match &stroke.dash {
        Some(dash) => path.data().dash(dash, precision)?.stroke(&stroke, precision)?,
        None => path.data().stroke(&stroke, precision)?,
    };
    fill(outline, FillRule::Winding, Some(shader), transform, target)
}

fn fill(
    path: tiny_skia::Path,
    rule: FillRule,
    shader: Option<Shader>,
    transform: Transform,
    target: &mut Pixmap,
) -> Option<()> {
    let (path, mut shader) = (path.transform(transform)?, shader?);
    let size @ [width, _] = [target.width() as usize, target.height() as usize];
    let area = reach(path.bounds(), target)?;
    let pixels: &mut [Pixel] = target.data_mut().as_chunks_mut().0;
    if let Shader::SolidColor(color) = shader {
        let color = color.to_color_u8();
        let color = premultiplied([color.red(), color.green(), color.blue(), color.alpha()]);
        coverage::scan(&path, rule, size, |y, columns, alpha| {
            let (run, color) = (&mut pixels[y * width..][columns], scaled(color, alpha));
            if color[3] == 255 {
                run.fill(color)
            } else {
                run.iter_mut().for_each(|pixel| *pixel = over(color, *pixel))
            }
        });
        return Some(());
    }
    let mut gradient = Pixmap::new(area.width(), area.height())?;
    shader.transform(transform.post_translate(-area.x() as f32, -area.y() as f32));
    let paint = tiny_skia::Paint { shader, blend_mode: tiny_skia::BlendMode::Source, ..Default::default() };
    gradient.fill_rect(area.translate_to(0, 0)?.to_rect(), &paint, Transform::identity(), None);
    let (left, right) = (area.left() as usize, area.right() as usize);
    let colors: &[Pixel] = gradient.data().as_chunks().0;
    coverage::scan(&path, rule, size, |y, columns, alpha| {
        // With coordinates in the billions, rounding can put an edge outside the path's bounds.
        let columns = columns.start.clamp(left, right)..columns.end.clamp(left, right);
        let start = (y - area.y() as usize) * area.width() as usize + columns.start - left;
        for (pixel, &color) in pixels[y * width..][columns].iter_mut().zip(&colors[start..]) {
            *pixel = over(if alpha == 255 { color } else { scaled(color, alpha) }, *pixel);
        }
    });
    Some(())
}

fn shader(paint: &Paint, opacity: Opacity) -> Option<Shader<'static>> {
    let color = |color: usvg::Color, opacity: Opacity| {
        tiny_skia::Color::from_rgba8(color.red, color.green, color.blue, opacity.to_u8())
    };
    let stops = |gradient: &usvg::BaseGradient| {
        let stop = |stop: &usvg::Stop| {
            tiny_skia::GradientStop::new(stop.offset().get(), color(stop.color(), stop.opacity() * opacity))
        };
        gradient.stops().iter().map(stop).collect()
    };
    let spread = |gradient: &usvg::BaseGradient| match gradient.spread_method() {
        usvg::SpreadMethod::Pad => tiny_skia::SpreadMode::Pad,
        usvg::SpreadMethod::Reflect => tiny_skia::SpreadMode::Reflect,
        usvg::SpreadMethod::Repeat => tiny_skia::SpreadMode::Repeat,
    };
    match paint {
        Paint::Color(solid) => Some(Shader::SolidColor(color(*solid, opacity))),
        Paint::LinearGradient(line) => {
            let (start, end) = ((line.x1(), line.y1()).into(), (line.x2(), line.y2()).into());
            tiny_skia::LinearGradient::new(start, end, stops(line), spread(line), line.transform())
        }
        Paint::RadialGradient(disc) => {
            let (focus, center) = ((disc.fx(), disc.fy()).into(), (disc.cx(), disc.cy()).into());
            let (inner, outer) = (disc.fr().get(), disc.r().get());
            tiny_skia::RadialGradient::new(focus, inner, center, outer, stops(disc), spread(disc), disc.transform())
        }
        Paint::Pattern(_) => None,
    }
}
