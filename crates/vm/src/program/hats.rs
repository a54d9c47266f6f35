//! Which scripts each event starts.

use greenflag_sb3::tree::Block;
use rustc_hash::FxHashMap;

use super::Names;

/// Names are in upper case, as hats ignore case.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Trigger {
    Flag,
    SpriteClicked,
    StageClicked,
    CloneStarted,
    Touching,
    GreaterThan,
    Key(String),
    Backdrop(String),
    Message(u32),
}

impl Trigger {
    pub fn of(hat: &Block, names: &Names, sprite: u32) -> Option<Trigger> {
        let upper = |field: &str| Some(hat.field(field)?.value.to_string().to_uppercase());
        Some(match hat.opcode.as_str() {
            "event_whenflagclicked" => Trigger::Flag,
            "event_whenthisspriteclicked" => Trigger::SpriteClicked,
            "event_whenstageclicked" => Trigger::StageClicked,
            "control_start_as_clone" => Trigger::CloneStarted,
            "event_whentouchingobject" => Trigger::Touching,
            "event_whengreaterthan" => Trigger::GreaterThan,
            "event_whenkeypressed" => Trigger::Key(upper("KEY_OPTION")?),
            "event_whenbackdropswitchesto" => Trigger::Backdrop(upper("BACKDROP")?),
            "event_whenbroadcastreceived" => {
                let field = hat.field("BROADCAST_OPTION")?;
                Trigger::Message(names.message(sprite, field.id.as_deref(), &field.value.to_string())?)
            }
            _ => return None,
        })
    }

    /// Whether the hat is tested every frame, and fires when its test turns true.
    pub fn is_edge(&self) -> bool {
        matches!(self, Trigger::Touching | Trigger::GreaterThan)
    }

    fn opcode(&self) -> &'static str {
        match self {
            Trigger::Flag => "event_whenflagclicked",
            Trigger::SpriteClicked => "event_whenthisspriteclicked",
            Trigger::StageClicked => "event_whenstageclicked",
            Trigger::CloneStarted => "control_start_as_clone",
            Trigger::Touching => "event_whentouchingobject",
            Trigger::GreaterThan => "event_whengreaterthan",
            Trigger::Key(_) => "event_whenkeypressed",
            Trigger::Backdrop(_) => "event_whenbackdropswitchesto",
            Trigger::Message(_) => "event_whenbroadcastreceived",
        }
    }
}

/// A file does not say which blocks are hats, but every extension's are named for it.
pub(super) fn is_unknown_hat(block: &Block) -> bool {
    !block.opcode.starts_with("event_") && block.opcode.to_lowercase().contains("when")
}

/// The scripts that one trigger starts.
pub(crate) struct Listeners {
    pub opcode: &'static str,
    /// Whether a script that is still running starts over, rather than missing the event.
    pub restarts: bool,
    scripts: Vec<u32>,
    /// Where each sprite's scripts end in `scripts`.
    ends: Vec<u32>,
}

impl Listeners {
    fn new(trigger: &Trigger) -> Listeners {
        let restarts = !trigger.is_edge() && !matches!(trigger, Trigger::Key(_) | Trigger::CloneStarted);
        Listeners { opcode: trigger.opcode(), restarts, scripts: Vec::new(), ends: Vec::new() }
    }

    #[inline]
    pub fn of(&self, sprite: u32) -> &[u32] {
        let Some(&end) = self.ends.get(sprite as usize) else { return &[] };
        let start = if sprite == 0 { 0 } else { self.ends[sprite as usize - 1] };
        &self.scripts[start as usize..end as usize]
    }
}

/// A message's number is also that of its listeners.
#[derive(Clone, Copy)]
pub(crate) struct ListenersId(pub u32);

pub(crate) struct Hats {
    listeners: Vec<Listeners>,
    ids: FxHashMap<Trigger, ListenersId>,
    pub has_edges: bool,
}

impl Hats {
    pub(super) fn new(names: &Names) -> Hats {
        let messages = 0..names.messages.len() as u32;
        Hats {
            listeners: messages.clone().map(|message| Listeners::new(&Trigger::Message(message))).collect(),
            ids: messages.map(|message| (Trigger::Message(message), ListenersId(message))).collect(),
            has_edges: false,
        }
    }

    /// Sprites must be added in order.
    pub(super) fn listen(&mut self, trigger: &Trigger, sprite: u32, script: u32) {
        let id = *self.ids.entry(trigger.clone()).or_insert_with(|| {
            self.listeners.push(Listeners::new(trigger));
            ListenersId(self.listeners.len() as u32 - 1)
        });
        let Listeners { scripts, ends, .. } = &mut self.listeners[id.0 as usize];
        ends.resize(sprite as usize + 1, scripts.len() as u32);
        scripts.push(script);
        ends[sprite as usize] += 1;
        self.has_edges |= trigger.is_edge();
    }

    pub fn find(&self, trigger: &Trigger) -> Option<ListenersId> {
        self.ids.get(trigger).copied()
    }

    #[inline]
    pub fn listeners(&self, id: ListenersId) -> &Listeners {
        &self.listeners[id.0 as usize]
    }
}
