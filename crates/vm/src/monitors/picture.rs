//! The stage as a player sees it, with monitors and the answer box.

use greenflag_render::{Image, MonitorContent};
use greenflag_sb3::MonitorMode;
use greenflag_sb3::tree::Scalar;

use super::{Data, Monitor};
use crate::Vm;
use crate::number::{number_to_string, parse_number};

/// More than the tallest list monitor has room for.
const MOST_ROWS: usize = 200;

fn category_color(opcode: &str) -> u32 {
    match opcode.split('_').next() {
        _ if opcode == "data_listcontents" => 0xFC662C,
        Some("data") => 0xFF8C1A,
        Some("motion") => 0x4C97FF,
        Some("looks") => 0x9966FF,
        Some("sound") => 0xCF63CF,
        Some("sensing") => 0x5CB1D6,
        _ => 0x0FBD8C,
    }
}

fn reporter_label(monitor: &Monitor) -> String {
    let choice = monitor.saved.params.first().map(|(_, value)| value.to_string().to_lowercase()).unwrap_or_default();
    match monitor.saved.opcode.split_once('_').map_or("", |(_, name)| name) {
        "xposition" => "x position".to_owned(),
        "yposition" => "y position".to_owned(),
        "costumenumbername" => format!("costume {choice}"),
        "backdropnumbername" => format!("backdrop {choice}"),
        "current" => choice.replace("dayofweek", "day of week"),
        "getTempo" => "tempo".to_owned(),
        name => name.to_owned(),
    }
}

impl Vm {
    /// As [`Vm::screenshot`], with the visible monitors, and the answer box if a question is open.
    pub fn screenshot_with_monitors(&mut self) -> Image {
        let mut image = self.screenshot();
        for (monitor, _) in self.program.monitors.iter().zip(&self.monitors_shown).filter(|&(_, &shown)| shown) {
            let saved = &monitor.saved;
            let name =
                monitor.data.map_or_else(|| reporter_label(monitor), |data| data.name(&self.program.names).to_owned());
            image.draw_monitor(&greenflag_render::Monitor {
                position: [saved.x as f32, saved.y as f32],
                label: saved.sprite_name.as_ref().map_or_else(|| name.clone(), |sprite| format!("{sprite}: {name}")),
                color: category_color(&saved.opcode),
                content: self.monitor_content(monitor),
            });
        }
        if let Some(question) = self.questions.text_above_box() {
            image.draw_answer_box(question);
        }
        image
    }

    fn monitor_content(&self, monitor: &Monitor) -> MonitorContent {
        let saved = &monitor.saved;
        let value = match monitor.data {
            Some(Data::List(owner, index)) => {
                let all = self.targets[owner].lists[index as usize].items();
                let items = all.iter().take(MOST_ROWS).map(|&item| self.shown_text(item)).collect();
                let side = |saved: f64, default| if saved > 0.0 { saved as f32 } else { default };
                let size = [side(saved.width, 100.0), side(saved.height, 200.0)];
                return MonitorContent::List { items, length: all.len(), size };
            }
            Some(Data::Variable(owner, index)) => self.texts.scalar(self.targets[owner].variables[index as usize]),
            None => self.reporter_value(monitor),
        };
        let text = match value {
            Scalar::Number(number) => number_to_string(parse_number(ryu_js::Buffer::new().format_to_fixed(number, 6))),
            other => other.to_string(),
        };
        match saved.mode {
            MonitorMode::Large => MonitorContent::Large(text),
            MonitorMode::Slider => {
                let along = (parse_number(&text) - saved.slider_min) / (saved.slider_max - saved.slider_min);
                MonitorContent::Slider(text, if along > 0.0 { along.min(1.0) as f32 } else { 0.0 })
            }
            _ => MonitorContent::Value(text),
        }
    }
}
