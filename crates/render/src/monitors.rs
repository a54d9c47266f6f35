//! Monitors and the answer box. Scratch's player lays them over the stage, so nothing can touch them.

use crate::Image;
use crate::canvas::{Canvas, Rgb, fitted, text_width};

const INK: Rgb = 0x575E75;
const PANEL: Rgb = 0xE5F0FF;
const BORDER: Rgb = 0xC3CCD9;
const WHITE: Rgb = 0xFFFFFF;
const ACCENT: Rgb = 0x855CD6;
const SMALL: f32 = 12.0;
const LARGE: f32 = 16.0;
const ROW: f32 = 24.0;

pub struct Monitor {
    /// Its top left corner, from the top left of the stage.
    pub position: [f32; 2],
    pub label: String,
    /// That of its block's category, as `0xRRGGBB`.
    pub color: u32,
    pub content: MonitorContent,
}

pub enum MonitorContent {
    Value(String),
    /// Without its label.
    Large(String),
    /// With how far along its slider is, from 0 to 1.
    Slider(String, f32),
    /// `items` need only be the first of the list, as many as could show.
    List {
        items: Vec<String>,
        length: usize,
        size: [f32; 2],
    },
}

impl Image {
    pub fn draw_monitor(&mut self, monitor: &Monitor) {
        let (stage_width, Monitor { position: [x, y], label, color, content }) = (self.width as f32, monitor);
        let Some(mut canvas) = Canvas::on(self) else { return };
        let (x, y, widest) = (x.round(), y.round(), stage_width / 2.0);
        let width_of = |text: &str, size| text_width(&fitted(text, size, widest), size).ceil() + 2.0;
        match content {
            MonitorContent::Large(value) => {
                let frame = [x, y, (width_of(value, LARGE) + 8.0).max(48.0), ROW];
                canvas.outlined(frame, 4.0, *color, BORDER);
                canvas.centred_text(frame, value, LARGE, WHITE);
            }
            MonitorContent::Value(value) | MonitorContent::Slider(value, _) => {
                let (label_width, value_width) = (width_of(label, SMALL), (width_of(value, SMALL) + 4.0).max(40.0));
                let slider = if let MonitorContent::Slider(_, along) = content { Some(along) } else { None };
                let width = label_width + value_width + 26.0;
                canvas.outlined([x, y, width, if slider.is_some() { ROW + 16.0 } else { ROW }], 4.0, PANEL, BORDER);
                canvas.text([x + 9.0, y, label_width, ROW], label, SMALL, INK);
                let frame = [x + label_width + 17.0, y + 4.0, value_width, ROW - 8.0];
                canvas.rounded(frame, 4.0, *color);
                canvas.centred_text(frame, value, SMALL, WHITE);
                if let Some(along) = slider {
                    canvas.rounded([x + 8.0, y + ROW + 4.0, width - 16.0, 4.0], 2.0, BORDER);
                    canvas.rounded([x + 8.0 + along * (width - 28.0), y + ROW, 12.0, 12.0], 6.0, ACCENT);
                }
            }
            MonitorContent::List { items, length, size: [width, height] } => {
                canvas.outlined([x, y, *width, *height], 4.0, PANEL, BORDER);
                for (top, text) in [(y, label), (y + height - ROW, &format!("length {length}"))] {
                    canvas.outlined([x, top, *width, ROW], 4.0, WHITE, BORDER);
                    canvas.centred_text([x + 4.0, top, width - 8.0, ROW], text, SMALL, INK);
                }
                if items.is_empty() {
                    canvas.centred_text([x, y, *width, *height], "(empty)", SMALL, INK);
                }
                for (row, item) in (1..(height / ROW) as usize - 1).zip(items) {
                    let top = y + row as f32 * ROW + 2.0;
                    canvas.centred_text([x + 2.0, top, 20.0, ROW - 2.0], &row.to_string(), SMALL, INK);
                    canvas.rounded([x + 23.0, top, width - 28.0, ROW - 2.0], 4.0, *color);
                    canvas.text([x + 28.0, top, width - 38.0, ROW - 2.0], item, SMALL, WHITE);
                }
            }
        }
    }

    /// `question` is empty if a sprite is asking it in a bubble.
    pub fn draw_answer_box(&mut self, question: &str) {
        let (width, bottom) = (self.width as f32 - 16.0, self.height as f32 - 8.0);
        let Some(mut canvas) = Canvas::on(self) else { return };
        let height = if question.is_empty() { 60.0 } else { 80.0 };
        canvas.outlined([8.0, bottom - height, width, height], 8.0, WHITE, BORDER);
        canvas.text([24.0, bottom - height + 8.0, width - 32.0, 20.0], question, SMALL, INK);
        canvas.outlined([24.0, bottom - 46.0, width - 32.0, 32.0], 16.0, WHITE, ACCENT);
        canvas.rounded([width - 36.0, bottom - 42.0, 24.0, 24.0], 12.0, ACCENT);
    }
}
