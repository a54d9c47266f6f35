//! What each mode lets through.

use std::{fmt, str::FromStr};

use anyhow::{Error, Result, anyhow, ensure};
use reqwest::Method;
use serde_json::{Map, Value};

use crate::spec::Operation;

/// How much a client may do. Each mode includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mode {
    /// Every GET.
    ReadOnly,
    /// Also the known edits that delete nothing and write no media.
    Safe,
    Full,
}

impl Mode {
    pub const ALL: [Self; 3] = [Self::ReadOnly, Self::Safe, Self::Full];

    pub fn name(self) -> &'static str {
        match self {
            Self::ReadOnly => "readonly",
            Self::Safe => "safe",
            Self::Full => "full",
        }
    }

    pub(crate) fn needed_for(operation: &Operation) -> Self {
        let safe = match operation.method {
            Method::GET => return Self::ReadOnly,
            Method::PUT => SAFE_PUT,
            Method::POST => SAFE_POST,
            Method::PATCH => SAFE_PATCH,
            _ => &[],
        };
        if safe.contains(&operation.name.as_str()) { Self::Safe } else { Self::Full }
    }

    /// What an argument would do to files, if this mode forbids it.
    pub(crate) fn forbids(self, operation: &Operation, argument: &str) -> Option<&'static str> {
        // Where a name clashes, it has a suffix that says where it goes.
        match (operation.name.as_str(), argument.split("__").next()?) {
            _ if self == Self::Full => None,
            (_, "delete_existing_media") => Some("deletes rendered files"),
            ("do_application_render_snapshot", "file") => Some("writes a file on the server"),
            _ => None,
        }
    }

    /// Refuses forbidden arguments, unless they are switched off.
    pub(crate) fn check_arguments(self, operation: &Operation, arguments: &mut Map<String, Value>) -> Result<()> {
        arguments.retain(|name, value| value != "" || self.forbids(operation, name).is_none());
        for (name, value) in arguments.iter() {
            if let Some(effect) = self.forbids(operation, name) {
                ensure!(
                    value == false,
                    "`{name}` {effect}, which needs `--mode full`. Nothing was sent. Leave it out."
                );
            }
        }
        Ok(())
    }

    /// Whether the operation may delete or overwrite something. The API has no undo.
    pub(crate) fn is_destructive(self, operation: &Operation) -> bool {
        match Self::needed_for(operation) {
            Self::ReadOnly => false,
            Self::Safe => {
                operation.method != Method::POST
                    // The spec does not say whether these save the project that they unload.
                    || operation.name.starts_with("do_application_project_")
                    || (self == Self::Full && operation.arguments().any(|name| Self::Safe.forbids(operation, name).is_some()))
            }
            Self::Full => true,
        }
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

impl FromStr for Mode {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL.into_iter().find(|mode| mode.name() == name).ok_or_else(|| anyhow!("There is no mode `{name}`."))
    }
}

// Named one by one, so that an operation which a newer spec adds is never taken for safe by its prefix.
const SAFE_PUT: &[&str] = &[
    "new_application_render_queue_item",
    "set_application_player_playmode",
    "set_construct",
    "set_construct_current_output",
    "set_construct_current_slot",
    "set_construct_current_slot_version",
    "set_construct_output",
    "set_construct_slot",
    "set_construct_slot_version",
    "set_constructs_current",
    "set_constructs_current_reference",
    "set_constructs_reference",
    "set_group",
    "set_shot",
    "set_shot_color",
    "set_shot_controls",
    "set_shot_input",
    "set_shot_layer",
    "set_shot_layer_canvas",
    "set_shot_layer_color",
    "set_shot_layer_fill",
    "set_shot_layer_matte",
    "set_system_users_current",
    "update_application_render_queue_item",
];
const SAFE_POST: &[&str] = &[
    "add_construct",
    "add_construct_current_output",
    "add_construct_current_slot",
    "add_construct_output",
    "add_construct_slot",
    "add_group",
    "add_project",
    "add_shot",
    "add_shot_layer",
    "add_shot_layer_group",
    "add_system_users",
    "do_application_player_enter_shot",
    "do_application_player_enter_slot",
    "do_application_player_enter_timeline",
    "do_application_player_enter_timeline_current",
    "do_application_player_exit",
    "do_application_project_enter",
    "do_application_project_exit",
    "do_application_render_snapshot",
    "do_application_render_stop",
    "do_application_render_stop_item",
    "select_construct",
    "select_group",
    "select_system_user",
];
const SAFE_PATCH: &[&str] = &[
    "move_construct",
    "move_construct_current_slot_version",
    "move_construct_slot_version",
    "move_constructs_current",
    "move_group",
    "move_group_current",
    "move_layer",
    "move_shot",
];
