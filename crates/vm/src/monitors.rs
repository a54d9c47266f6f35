//! The boxes on the stage that show a variable, a list or a reporter. Their values are worked out only when asked for.

mod picture;

use greenflag_sb3::tree::Scalar;
use greenflag_sb3::{MonitorMode, Project};
use rustc_hash::FxHashSet;

use crate::blocks::{DATE_PARTS, tidy_coordinate};
use crate::bytecode::Space;
use crate::number::round;
use crate::program::{Names, STAGE, Sprite};
use crate::{ListView, Vm};

/// A variable or list: its owner, and its place among the owner's.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Data {
    Variable(u32, u32),
    List(u32, u32),
}

pub(crate) struct Monitor {
    saved: greenflag_sb3::Monitor,
    sprite: u32,
    data: Option<Data>,
}

#[derive(Clone)]
pub enum MonitorValue<'a> {
    Scalar(Scalar),
    List(ListView<'a>),
}

#[derive(Clone)]
pub struct MonitorView<'a> {
    pub id: String,
    /// The name of a variable or list, and otherwise the id.
    pub label: String,
    pub opcode: String,
    pub mode: String,
    pub visible: bool,
    pub sprite_name: Option<String>,
    pub value: MonitorValue<'a>,
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

impl Monitor {
    /// Those that the project has, and a hidden one for each other variable and list that a block shows.
    pub fn all(project: &Project, names: &Names, sprites: &[Sprite], shown: &[Data]) -> Vec<Monitor> {
        let resolve = |saved: greenflag_sb3::Monitor| {
            let named = |name: &str| (1..sprites.len()).find(|&sprite| &*sprites[sprite].name == name);
            let sprite = saved.sprite_name.as_deref().map_or(Some(0), named)? as u32;
            let owner = |is_local| if is_local { sprite } else { STAGE };
            let name = |param| saved.param(param).map(Scalar::to_string).unwrap_or_default();
            let data = match saved.opcode.as_str() {
                "data_variable" => {
                    let place = names.variable(sprite, Some(&saved.id), &name("VARIABLE"))?;
                    Some(Data::Variable(owner(place.space == Space::Local), place.index))
                }
                "data_listcontents" => {
                    let list = names.list(sprite, Some(&saved.id), &name("LIST"))?;
                    Some(Data::List(owner(list.is_local), list.index))
                }
                _ => None,
            };
            Some(Monitor { saved, sprite, data })
        };
        let mut monitors: Vec<Monitor> = project.monitors().into_iter().filter_map(resolve).collect();
        let mut known: FxHashSet<Data> = monitors.iter().filter_map(|monitor| monitor.data).collect();
        for (row, &data) in shown.iter().filter(|&&data| known.insert(data)).enumerate() {
            let (sprite, opcode, mode) = match data {
                Data::Variable(sprite, _) => (sprite, "data_variable", MonitorMode::Default),
                Data::List(sprite, _) => (sprite, "data_listcontents", MonitorMode::List),
            };
            let saved = greenflag_sb3::Monitor {
                id: data.name(names).to_owned(),
                mode,
                opcode: opcode.to_owned(),
                params: Vec::new(),
                sprite_name: (sprite != STAGE).then(|| sprites[sprite as usize].name.to_string()),
                x: 5.0,
                y: 5.0 + 27.0 * row as f64,
                width: 0.0,
                height: 0.0,
                visible: false,
                slider_min: 0.0,
                slider_max: 100.0,
                is_discrete: true,
            };
            monitors.push(Monitor { saved, sprite, data: Some(data) });
        }
        monitors
    }

    pub fn starts_visible(&self) -> bool {
        self.saved.visible
    }
}

impl Data {
    fn name(self, names: &Names) -> &str {
        match self {
            Data::Variable(owner, index) => &names.scopes[owner as usize].variables[index as usize].0,
            Data::List(owner, index) => &names.scopes[owner as usize].lists[index as usize].0,
        }
    }
}

impl Vm {
    /// Hidden ones included.
    pub fn monitors(&self) -> Vec<MonitorView<'_>> {
        let view = |(monitor, &visible): (&Monitor, &bool)| {
            let saved = &monitor.saved;
            MonitorView {
                id: saved.id.clone(),
                label: monitor.data.map_or(saved.id.as_str(), |data| data.name(&self.program.names)).to_owned(),
                opcode: saved.opcode.clone(),
                mode: saved.mode.as_str().to_owned(),
                visible,
                sprite_name: saved.sprite_name.clone(),
                value: self.monitor_value(monitor),
                x: saved.x,
                y: saved.y,
                width: saved.width,
                height: saved.height,
            }
        };
        self.program.monitors.iter().zip(&self.monitors_shown).map(view).collect()
    }

    pub(crate) fn show_monitor(&mut self, data: Data, visible: bool) {
        if let Some(index) = self.program.monitors.iter().position(|monitor| monitor.data == Some(data)) {
            self.monitors_shown[index] = visible;
        }
    }

    fn monitor_value(&self, monitor: &Monitor) -> MonitorValue<'_> {
        match monitor.data {
            Some(Data::Variable(owner, index)) => {
                MonitorValue::Scalar(self.texts.scalar(self.targets[owner].variables[index as usize]))
            }
            Some(Data::List(owner, index)) => {
                let items = self.targets[owner].lists[index as usize].items();
                MonitorValue::List(ListView::new(&self.texts, items))
            }
            None => MonitorValue::Scalar(self.reporter_value(monitor)),
        }
    }

    fn reporter_value(&self, Monitor { saved, sprite, .. }: &Monitor) -> Scalar {
        let choice = saved.params.first().map(|(_, value)| value.to_string().to_lowercase()).unwrap_or_default();
        let target = &self.targets[*sprite];
        Scalar::Number(match saved.opcode.as_str() {
            "motion_xposition" => tidy_coordinate(target.pose.x),
            "motion_yposition" => tidy_coordinate(target.pose.y),
            "motion_direction" => target.pose.direction,
            "looks_size" => round(target.pose.size),
            "looks_costumenumbername" | "looks_backdropnumbername" => {
                let wearer = if saved.opcode == "looks_costumenumbername" { *sprite } else { STAGE };
                return self.texts.scalar(self.costume_of(wearer, choice == "number"));
            }
            "sound_volume" => target.volume,
            "sensing_answer" => return self.texts.scalar(self.questions.answer),
            "sensing_loudness" => -1.0,
            "sensing_online" => return Scalar::Bool(false),
            "sensing_timer" => self.clock.timer(),
            "sensing_current" => {
                DATE_PARTS.iter().position(|part| *part == choice).map_or(0, |it| self.clock.date()[it]) as f64
            }
            "sensing_dayssince2000" => self.clock.days_since_2000(),
            "music_getTempo" => self.tempo,
            _ => return Scalar::Text(String::new()),
        })
    }
}
