//! What the targets share.

mod json;

use greenflag_playtest::{Engine, Limit, Player, Scenario, Stint};
use greenflag_sb3::Project;

pub use json::mutate_json;

/// Checks, prints, plays and saves a project. What was saved must open again.
pub fn exercise(project: &Project) {
    greenflag_review::findings(project);
    greenflag_notation::print_project(project);
    let mut player = Player::new(project, Engine { jit: false, turbowarp: true });
    player.vm.set_memory_limit(64 << 20);
    player.start(&Scenario::default()).expect("a scenario with no cues starts");
    let stint = Stint { frames: 3, until_idle: true, limit: Limit::new(0.0001) };
    player.run_within(stint, |_| Ok::<_, ()>(()), |_, _| Ok(false)).expect("nothing cancels it");
    Project::from_bytes(project.to_json_text().into_bytes()).expect("what was saved opens");
}
