//! Variables, lists, messages and their monitors.

use serde_json::{Value, json};

use super::references::monitor_mention;
use super::{EditError, Item, Kind, array, object};
use crate::{Project, Scalar};

/// The editor starts the name of every cloud variable with this.
const CLOUD_PREFIX: &str = "☁ ";

impl Project {
    /// Sets the target's own variable of that name, creating it if need be. A new one on the stage whose name starts
    /// with `☁ ` is a cloud variable.
    pub fn set_variable(&mut self, target: usize, name: &str, value: &Scalar) -> Result<Item, EditError> {
        self.set_data(Kind::Variable, target, name, value.into())
    }

    /// Sets the target's own list of that name, creating it if need be.
    pub fn set_list(&mut self, target: usize, name: &str, items: &[Scalar]) -> Result<Item, EditError> {
        self.set_data(Kind::List, target, name, items.iter().collect())
    }

    fn set_data(&mut self, kind: Kind, target: usize, name: &str, value: Value) -> Result<Item, EditError> {
        if let Some(item) = self.find(kind, target, name) {
            if self.target_at(target).json()[kind.member()][&item.key][1] != value {
                let entry = array(&mut self.members_mut(target).get_mut(kind.member())[&item.key]);
                entry.resize(entry.len().max(2), name.into());
                entry[1] = value;
            }
            return Ok(item);
        }
        self.check_name(kind, target, name)?;
        let id = self.fresh_id(kind.member(), &format!("{} {name}", self.target_at(target).name()));
        self.declare(kind, target, &id, name);
        self.members_mut(target).get_mut(kind.member())[&id][1] = value;
        Ok(Item { kind, owner: target, name: name.to_owned(), key: id })
    }

    /// Adds a variable at 0, an empty list or a message under an unused id, whether or not another has its name.
    pub fn declare(&mut self, kind: Kind, target: usize, id: &str, name: &str) {
        let entry = match kind {
            Kind::Variable if self.target_at(target).is_stage() && name.starts_with(CLOUD_PREFIX) => {
                json!([name, 0, true])
            }
            Kind::Variable => json!([name, 0]),
            Kind::List => json!([name, []]),
            Kind::Broadcast => name.into(),
            Kind::Sprite | Kind::Costume | Kind::Sound => unreachable!("a {kind} has no id"),
        };
        object(self.members_mut(target).get_mut(kind.member())).insert(id.to_owned(), entry);
    }

    /// Adds a message unless there is one of that name.
    pub fn add_broadcast(&mut self, name: &str) -> Result<Item, EditError> {
        let (kind, owner) = (Kind::Broadcast, self.stage().index());
        if let Some(item) = self.find(kind, owner, name) {
            return Ok(item);
        }
        self.check_name(kind, owner, name)?;
        let mut id = format!("broadcastMsgId-{name}");
        if self.stage().json()[kind.member()].get(&id).is_some() {
            id = self.fresh_id(kind.member(), name);
        }
        self.declare(kind, owner, &id, name);
        Ok(Item { kind, owner, name: name.to_owned(), key: id })
    }

    /// Sets the width and height of a list's readout, if it has one.
    pub fn set_monitor_size(&mut self, item: &Item, [width, height]: [u32; 2]) {
        if let Some(index) = self.monitors().iter().position(|monitor| monitor_mention(self, item, monitor).is_some()) {
            let monitor = &mut self.root_mut()["monitors"][index];
            (monitor["width"], monitor["height"]) = (width.into(), height.into());
        }
    }

    /// Shows or hides the readout of a variable or list. A new one goes below those that show at the left edge.
    pub fn set_monitor_visible(&mut self, item: &Item, visible: bool) {
        const MARGIN: f64 = 5.0;
        const ROW: f64 = 22.0;
        const LIST_HEIGHT: f64 = 200.0;
        let monitors = self.monitors();
        if let Some(index) = monitors.iter().position(|monitor| monitor_mention(self, item, monitor).is_some()) {
            if monitors[index].visible != visible {
                self.root_mut()["monitors"][index]["visible"] = visible.into();
            }
            return;
        }
        let bottoms = monitors.iter().filter(|it| it.visible && it.x < 100.0).map(|it| match it.mode {
            crate::MonitorMode::List => it.y + if it.height > 0.0 { it.height } else { LIST_HEIGHT },
            _ => it.y + ROW,
        });
        let y = (bottoms.fold(0.0, f64::max) + MARGIN).min(360.0 - ROW - MARGIN) as i64;
        let owner = self.target_at(item.owner);
        let (mode, opcode, field) = match item.kind {
            Kind::List => ("list", "data_listcontents", "LIST"),
            _ => ("default", "data_variable", "VARIABLE"),
        };
        let mut monitor = json!({
            "id": item.key, "mode": mode, "opcode": opcode, "params": {field: item.name},
            "spriteName": (!owner.is_stage()).then(|| owner.name()), "value": [],
            "width": 0, "height": 0, "x": MARGIN as i64, "y": y, "visible": visible,
        });
        if item.kind == Kind::Variable {
            let value = owner.json()["variables"][&item.key][1].clone();
            let own =
                [("value", value), ("sliderMin", 0.into()), ("sliderMax", 100.into()), ("isDiscrete", true.into())];
            object(&mut monitor).extend(own.map(|(key, value)| (key.to_owned(), value)));
        }
        array(&mut self.root_mut()["monitors"]).push(monitor);
    }
}
