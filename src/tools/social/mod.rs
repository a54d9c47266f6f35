//! The `social_*` tools: the Scratch community.

mod account;
mod browse;
mod comments;
mod reactions;
mod sessions;

use super::{SOCIAL, Tool};

pub fn tools() -> Vec<Tool> {
    let online = [account::tools(), browse::tools(), comments::tools(), reactions::tools()];
    let online = online.into_iter().flatten().map(Tool::open_world);
    sessions::tools().into_iter().chain(online).map(|tool| tool.sets(&[SOCIAL])).collect()
}

/// Models send blank text for a parameter that they mean to leave out.
fn given(text: Option<String>) -> Option<String> {
    text.filter(|text| !text.trim().is_empty())
}
