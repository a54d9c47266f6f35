//! Rewrites an SVG file into well-formed XML that looks as the file does in Scratch.
//!
//! Scratch reads it with a forgiving HTML parser, removes what its sanitiser does not allow, and moves transforms
//! into the coordinates of paths so that strokes have an even width.

mod gradients;

use std::borrow::Cow;
use std::fmt::Write;
use std::rc::Rc;

use kurbo::{Affine, BezPath, Shape};
use quick_xml::Reader;
use quick_xml::escape::{escape, resolve_predefined_entity, unescape};
use quick_xml::events::{BytesStart, Event};
use svgtypes::{Length, LengthUnit, NumberListParser, PathParser, PathSegment};

use self::gradients::Gradients;
use crate::geometry::single;

/// Elements nested deeper than this are left out.
const DEEPEST: usize = 256;
/// Paths with a larger arc are left out.
const LARGEST_RADIUS: f64 = 1e12;
const PAINTS: [&str; 2] = ["fill", "stroke"];

/// An SVG file after repair.
pub(super) struct Document {
    /// The root's attributes, other than those of its size and namespaces.
    root: String,
    content: String,
    /// The stated width and height, if both are absolute.
    pub size: Option<[f64; 2]>,
    pub widest_stroke: f64,
    gradients: Gradients,
}

/// The view box that the root element states. Reads no further than that.
pub(super) fn declared_view_box(text: &str) -> Option<[f64; 4]> {
    let root = find_root(&mut reader(text))?.0;
    let stated = root.get("viewBox").or_else(|| root.get("viewbox")).filter(|value| !value.is_empty())?;
    let numbers: Vec<f64> = NumberListParser::from(stated).map_while(Result::ok).map(single).collect();
    let is_valid = |view_box: &[f64; 4]| view_box.iter().all(|n| n.is_finite()) && view_box[2].min(view_box[3]) >= 0.0;
    Some(numbers.try_into().ok().filter(is_valid).unwrap_or_default())
}

fn reader(text: &str) -> Reader<&[u8]> {
    let mut reader = Reader::from_str(text);
    let config = reader.config_mut();
    (config.allow_dangling_amp, config.allow_unmatched_ends, config.check_end_names) = (true, true, false);
    reader
}

/// The first `svg` element, and whether it has content.
fn find_root(reader: &mut Reader<&[u8]>) -> Option<(Element, bool)> {
    loop {
        match reader.read_event().ok()? {
            Event::Start(tag) if unprefixed(tag.name().0) == "svg" => return Some((Element::new(&tag), true)),
            Event::Empty(tag) if unprefixed(tag.name().0) == "svg" => return Some((Element::new(&tag), false)),
            Event::Eof => return None,
            _ => {}
        }
    }
}

fn unprefixed(name: &str) -> &str {
    name.strip_prefix("svg:").unwrap_or(name)
}

fn is_plain_name(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.chars().all(|character| character.is_ascii_alphanumeric() || character == '-')
}

/// Escapes text, and drops the characters that XML does not allow.
fn push_text(xml: &mut String, text: &str) {
    let is_forbidden = |character: char| matches!(character, '\0'..='\x08' | '\x0b' | '\x0c' | '\x0e'..='\x1f');
    xml.extend(escape(text).split(is_forbidden));
}

#[derive(Clone)]
struct Element {
    name: String,
    attributes: Vec<(String, String)>,
}

impl Element {
    /// Keeps the attributes that need no namespace but XML's own.
    fn new(tag: &BytesStart) -> Element {
        let mut element = Element { name: unprefixed(tag.name().0).to_owned(), attributes: Vec::new() };
        for attribute in tag.html_attributes().flatten() {
            let name = if attribute.key.0 == "xlink:href" { "href" } else { attribute.key.0 };
            if name == "xml:space" || is_plain_name(name) && name != "xmlns" {
                element.set(name, unescape(&attribute.value).unwrap_or(Cow::Borrowed(&attribute.value)));
            }
        }
        element
    }

    fn get(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    fn take(&mut self, name: &str) -> Option<String> {
        let index = self.attributes.iter().position(|(key, _)| key == name)?;
        Some(self.attributes.swap_remove(index).1)
    }

    fn set(&mut self, name: &str, value: impl Into<String>) {
        self.take(name);
        self.attributes.push((name.to_owned(), value.into()));
    }

    /// Whether the element and its content are left out. Scratch allows no `use` and no filter primitives.
    fn is_removed(&self) -> bool {
        !is_plain_name(&self.name)
            || self.has_endless_arc()
            || self.name.starts_with("fe")
            || matches!(self.name.as_str(), "use" | "script" | "metadata" | "foreignObject")
    }

    /// An arc is cut into more pieces the larger it is, which for absurd sizes never ends.
    fn has_endless_arc(&self) -> bool {
        let is_endless = |segment| match segment {
            // Radii that cannot span the arc are scaled up until they do.
            Ok(PathSegment::EllipticalArc { rx, ry, x, y, .. }) => {
                [rx, ry, x, y, rx / ry, ry / rx].iter().any(|size| size.is_finite() && size.abs() > LARGEST_RADIUS)
            }
            _ => false,
        };
        self.get("d").is_some_and(|data| data.contains(['a', 'A']) && PathParser::from(data).any(is_endless))
    }

    fn is_shape(&self) -> bool {
        ["circle", "ellipse", "image", "line", "path", "polygon", "polyline", "rect", "text"].contains(&&*self.name)
    }

    fn write_attributes(&self, xml: &mut String) {
        for (name, value) in &self.attributes {
            xml.extend([" ", name, "=\""]);
            push_text(xml, value);
            xml.push('"');
        }
    }

    fn write_start(&self, xml: &mut String) {
        xml.extend(["<", &self.name]);
        self.write_attributes(xml);
        xml.push('>');
    }
}

/// What an element passes on to its children.
#[derive(Clone)]
struct Inherited {
    transform: Affine,
    stroke_width: String,
    is_stroked: bool,
    /// Even `stroke="none"` makes Scratch allow for a stroke when it measures.
    mentions_stroke: bool,
    /// The fill and the stroke, where they name a gradient or a pattern.
    paints: [Option<Rc<str>>; 2],
    /// False inside masks and clip paths, whose strokes Scratch leaves alone.
    evens_strokes: bool,
}

impl Inherited {
    fn through(&self, element: &Element) -> Inherited {
        let own = element.get("transform").and_then(|text| text.parse::<svgtypes::Transform>().ok());
        let own = own.map_or(Affine::IDENTITY, |t| Affine::new([t.a, t.b, t.c, t.d, t.e, t.f]));
        Inherited {
            transform: self.transform * own,
            stroke_width: element.get("stroke-width").unwrap_or(&self.stroke_width).to_owned(),
            is_stroked: element.get("style").is_some_and(|style| style.contains("stroke"))
                || element.get("stroke").map_or(self.is_stroked, |stroke| stroke != "none"),
            mentions_stroke: self.mentions_stroke || element.get("stroke").is_some(),
            paints: [0, 1].map(|at| match element.get(PAINTS[at]) {
                Some(paint) => paint.starts_with("url").then(|| paint.into()),
                None => self.paints[at].clone(),
            }),
            evens_strokes: self.evens_strokes && !matches!(element.name.as_str(), "mask" | "clipPath"),
        }
    }

    /// How much the transform stretches along the x axis, and across it.
    fn scales(&self) -> [f64; 2] {
        let [a, b, ..] = self.transform.as_coeffs();
        [a.hypot(b), self.transform.determinant().abs() / a.hypot(b)]
    }

    fn mean_scale(&self) -> f64 {
        let [along, across] = self.scales();
        along.hypot(across) / std::f64::consts::SQRT_2
    }

    /// Whether the transform stretches all directions alike.
    fn is_even(&self) -> bool {
        let ([a, b, c, d, ..], [along, across]) = (self.transform.as_coeffs(), self.scales());
        (along - across).abs() < 1e-4 && (a * c + b * d).abs() < 1e-4
    }

    /// The width that Scratch gives a path's stroke, if it moves the transform into the path's coordinates.
    fn evened_stroke_width(&self) -> Option<f64> {
        let width = self.stroke_width.trim().parse::<f64>().ok()? * self.mean_scale();
        (self.evens_strokes && width.is_normal()).then_some(width)
    }

    /// Whether that makes the stroke look otherwise than under the transform.
    fn reshapes_stroke(&self, path: &Element) -> bool {
        // Scratch scales the width in the attribute, but neither one in a style nor the lengths of dashes.
        let keeps_scale = (self.scales()[1] - 1.0).abs() < 1e-4
            || path.get("style").is_none_or(|style| !style.contains("stroke-width"))
                && path.get("stroke-dasharray").is_none_or(|dashes| dashes.is_empty() || dashes == "none");
        self.is_stroked && !(self.is_even() && keeps_scale)
    }
}

impl Document {
    /// `None` if the text has no `svg` element.
    pub fn repair(text: &str) -> Option<Document> {
        let mut reader = reader(text);
        let (mut root, has_content) = find_root(&mut reader)?;
        let [width, height] = ["width", "height"].map(|name| root.take(name).and_then(|text| absolute_length(&text)));
        root.take("viewBox");
        let mut document = Document {
            root: String::new(),
            content: String::with_capacity(text.len()),
            size: width.zip(height).map(Into::into),
            widest_stroke: 0.0,
            gradients: Gradients::default(),
        };
        let outside = Inherited {
            transform: Affine::IDENTITY,
            stroke_width: "1".to_owned(),
            is_stroked: false,
            mentions_stroke: false,
            paints: [None, None],
            evens_strokes: true,
        };
        root.write_attributes(&mut document.root);
        if has_content {
            document.copy_content(&mut reader, outside.through(&root));
        }
        Some(document)
    }

    /// Copies up to the root's end or the first syntax error, and closes whatever is then open.
    fn copy_content(&mut self, reader: &mut Reader<&[u8]>, root: Inherited) {
        // The name of each open element, with what it passes on unless it is left out.
        let mut open = vec![("svg".to_owned(), Some(root))];
        while let (Some((_, parent)), Ok(event)) = (open.last(), reader.read_event()) {
            match &event {
                Event::Start(tag) | Event::Empty(tag) => {
                    let element = Element::new(tag);
                    let name = element.name.clone();
                    let parent = parent.as_ref().filter(|_| open.len() < DEEPEST && !element.is_removed());
                    let inherited = parent.map(|parent| self.open_element(element, parent));
                    open.push((name, inherited));
                    if matches!(event, Event::Empty(_)) {
                        let depth = open.len() - 1;
                        self.close_down_to(depth, &mut open);
                    }
                }
                Event::End(tag) => {
                    let is_closed = |(name, _): &(String, _)| name == unprefixed(tag.name().0);
                    if let Some(inside) = open.iter().rev().take(DEEPEST).position(is_closed) {
                        let depth = open.len() - 1 - inside;
                        self.close_down_to(depth, &mut open);
                    }
                }
                Event::Eof => break,
                _ if parent.is_none() => {}
                Event::Text(text) => push_text(&mut self.content, text),
                Event::CData(text) => push_text(&mut self.content, text),
                Event::GeneralRef(name) => match name.resolve_char_ref() {
                    Ok(Some(character)) => push_text(&mut self.content, character.encode_utf8(&mut [0; 4])),
                    _ if &**name == "nbsp" => self.content.push('\u{a0}'),
                    _ => push_text(&mut self.content, resolve_predefined_entity(name).unwrap_or_default()),
                },
                _ => {}
            }
        }
        self.close_down_to(0, &mut open);
    }

    fn close_down_to(&mut self, depth: usize, open: &mut Vec<(String, Option<Inherited>)>) {
        for (name, _) in open.drain(depth..).rev().filter(|(_, inherited)| inherited.is_some()) {
            self.content.extend(["</", &name, ">"]);
        }
    }

    fn open_element(&mut self, mut element: Element, parent: &Inherited) -> Inherited {
        let inherited = parent.through(&element);
        if element.is_shape() && inherited.evens_strokes {
            element.set("stroke-width", &inherited.stroke_width);
            let scale = if element.name == "path" { inherited.mean_scale() } else { 1.0 };
            let width = inherited.stroke_width.trim().parse::<f64>().unwrap_or(0.0) * scale;
            self.widest_stroke = self.widest_stroke.max(width).max(f64::from(inherited.mentions_stroke));
        }
        self.gradients.note(&element);
        if element.name == "path"
            && (inherited.reshapes_stroke(&element)
                || inherited.paints.iter().any(|paint| self.gradients.is_reshaped(paint.as_deref(), &inherited)))
            && let Some(width) = inherited.evened_stroke_width()
            && let Some(Ok(path)) = element.get("d").map(BezPath::from_svg)
        {
            for (name, paint) in PAINTS.into_iter().zip(&inherited.paints) {
                let Some(paint) = paint else { continue };
                match self.gradients.write_moved(paint, path.bounding_box(), &inherited, &mut self.content) {
                    Some(moved) => element.set(name, moved),
                    // What is defined later is laid out in the old coordinates, so the fill stays behind in them.
                    None if name == "fill" => {
                        let mut fill = element.clone();
                        fill.set("stroke", "none");
                        fill.write_start(&mut self.content);
                        self.content.push_str("</path>");
                        element.set("fill", "none");
                    }
                    None => {}
                }
            }
            let [a, b, c, d, e, f] = parent.transform.inverse().as_coeffs();
            element.set("transform", format!("matrix({a} {b} {c} {d} {e} {f})"));
            element.set("d", (inherited.transform * path).to_svg());
            element.set("stroke-width", width.to_string());
        }
        match element.name.as_str() {
            // Scratch never smooths an embedded image.
            "image" => drop(element.take("image-rendering")),
            // Scratch 2 wrote this on all text. Chrome does not pass it on to the lines, but usvg would.
            "text" => drop(element.take("alignment-baseline")),
            _ => {}
        }
        element.write_start(&mut self.content);
        inherited
    }

    pub fn to_svg(&self, [x, y, width, height]: [f64; 4], size: [f64; 2]) -> String {
        let mut svg = String::with_capacity(self.content.len() + 256);
        let frame = format_args!(r#"viewBox="{x} {y} {width} {height}" width="{}" height="{}""#, size[0], size[1]);
        write!(svg, r#"<svg xmlns="http://www.w3.org/2000/svg" {frame}{}>"#, self.root).expect("strings can grow");
        svg + if self.content.is_empty() { "</svg>" } else { &self.content }
    }
}

fn absolute_length(text: &str) -> Option<f64> {
    let Length { number, unit } = text.trim().parse().ok()?;
    let pixels = match unit {
        LengthUnit::None | LengthUnit::Px => 1.0,
        LengthUnit::In => 96.0,
        LengthUnit::Cm => 96.0 / 2.54,
        LengthUnit::Mm => 96.0 / 25.4,
        LengthUnit::Pt => 96.0 / 72.0,
        LengthUnit::Pc | LengthUnit::Em => 16.0,
        _ => return None,
    };
    Some(number * pixels)
}
