//! Scratch 2 read SVG in its own way. This rewrites a costume so that it looks the same in Scratch 3.

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

/// Each font of Scratch 2, its successor, its line spacing, and how far to raise text of size 22.
const FONTS: [(&str, &str, f64, f64); 6] = [
    ("Helvetica", "Sans Serif", 1.13, 3.0),
    ("Donegal", "Serif", 1.25, 4.0),
    ("Gloria", "Handwriting", 2.0, 11.0),
    ("Marker", "Marker", 1.45, 6.0),
    ("Mystery", "Curly", 1.38, 6.0),
    ("Scratch", "Scratch", 0.89, 3.0),
];

/// `None` if the text is not XML.
pub(super) fn upgrade(source: &str) -> Option<String> {
    let mut reader = Reader::from_str(source);
    let config = reader.config_mut();
    (config.allow_dangling_amp, config.allow_unmatched_ends, config.check_end_names) = (true, true, false);
    let mut svg = String::with_capacity(source.len());
    let mut is_root = true;
    // The line spacing of the `text` element that has just opened.
    let mut spacing = None;
    let mut copied = 0;
    loop {
        let start = reader.buffer_position() as usize;
        let event = reader.read_event().ok()?;
        match &event {
            Event::Start(start_tag) | Event::Empty(start_tag) => {
                let (mut tag, is_empty) = (Tag::new(start_tag), matches!(event, Event::Empty(_)));
                spacing = (tag.name == "text").then(|| tag.place_text()).filter(|_| !is_empty);
                tag.mend_gradients();
                // Scratch 2 drew past the view box. Without one, Scratch 3 measures the drawing.
                if std::mem::take(&mut is_root) {
                    tag.take("viewBox");
                }
                svg.push_str(&source[copied..start]);
                tag.write(&mut svg, is_empty);
                copied = reader.buffer_position() as usize;
            }
            Event::End(_) => {
                if let Some(spacing) = spacing.take().filter(|_| copied < start) {
                    write_lines(&mut svg, &source[copied..start], spacing);
                    copied = start;
                }
            }
            Event::Eof => return Some(svg + &source[copied..]),
            _ => {}
        }
    }
}

/// SVG has no line breaks, so each line becomes an element.
fn write_lines(svg: &mut String, text: &str, spacing: f64) {
    for line in text.replace("\r\n", "\n").replace('\r', "\n").replace("&#10;", "\n").split('\n') {
        let line = if line.is_empty() { " " } else { line };
        svg.push_str(&format!(r#"<tspan x="0" style="white-space: pre" dy="{spacing}em">{line}</tspan>"#));
    }
}

/// A start tag whose values stay escaped.
struct Tag {
    name: String,
    attributes: Vec<(String, String)>,
}

impl Tag {
    fn new(tag: &BytesStart) -> Tag {
        let attributes = tag.html_attributes().flatten().map(|it| (it.key.0.to_owned(), it.value.into_owned()));
        Tag { name: tag.name().0.to_owned(), attributes: attributes.collect() }
    }

    fn get(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(key, value)| key == name && !value.is_empty()).map(|(_, value)| value.as_str())
    }

    fn take(&mut self, name: &str) -> Option<String> {
        let at = self.attributes.iter().position(|(key, _)| key == name)?;
        Some(self.attributes.remove(at).1).filter(|value| !value.is_empty())
    }

    fn set(&mut self, name: &str, value: impl Into<String>) {
        self.take(name);
        self.attributes.push((name.to_owned(), value.into()));
    }

    /// Scratch 2 hung text from its top left corner, wherever `x` and `y` said. Returns the line spacing.
    fn place_text(&mut self) -> f64 {
        let family = self.take("font-family").unwrap_or_else(|| FONTS[0].0.to_owned());
        let font = FONTS.iter().find(|(old, new, ..)| [*old, *new].contains(&family.as_str()));
        let (family, spacing, rise) =
            font.map_or((&*family, 1.2, 0.0), |&(_, new, spacing, rise)| (new, spacing, rise));
        let size = self.take("font-size").unwrap_or_else(|| "18".to_owned());
        let points: f64 = size.trim_end_matches(char::is_alphabetic).parse().unwrap_or(18.0);
        let transform = self.take("transform").unwrap_or_default();
        self.take("x");
        self.take("y");
        self.set("font-family", family);
        self.set("font-size", size);
        self.set("xml:space", "preserve");
        self.set("transform", format!("{transform} translate(2, {})", -rise * points / 22.0).trim_start());
        spacing
    }

    fn mend_gradients(&mut self) {
        if self.name == "linearGradient" && self.get("x2").is_none() {
            self.set("x2", "0");
        }
        if self.get("stroke").is_some_and(|stroke| stroke.starts_with("url(#")) {
            self.set("stroke-linejoin", "round");
            self.set("stroke-linecap", "round");
        }
    }

    fn write(&self, svg: &mut String, is_empty: bool) {
        svg.extend(["<", &self.name]);
        for (name, value) in &self.attributes {
            svg.extend([" ", name, "=\"", &value.replace('"', "&quot;"), "\""]);
        }
        svg.push_str(if is_empty { "/>" } else { ">" });
    }
}
