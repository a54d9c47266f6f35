//! The VM that a client has loaded, its snapshots, and the runs behind its coverage.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use greenflag_playtest::{Engine, Player, Replays};
use greenflag_sb3::Project;
use serde_json::Value;

const NO_VM: &str = "No project is loaded in the VM. Call sb3_vm_green_flag to start it, or sb3_vm_load.";
const MOST_SNAPSHOTS: usize = 100;
const MOST_SNAPSHOT_BYTES: usize = 1 << 30;

#[derive(Default)]
pub struct Playtest {
    pub loaded: Option<Loaded>,
    /// The runs of the loaded version of the project.
    pub replays: Replays,
    /// From the oldest.
    snapshots: Vec<Snapshot>,
}

/// A VM, which runs its own version of the project.
#[derive(Clone)]
pub struct Loaded {
    pub player: Player,
    pub project: Project,
    /// See [`super::Workspace::revision`].
    pub revision: u64,
    pub engine: Engine,
    pub seed: u32,
    /// What `sb3_vm_watch` last saw, by target id and variable name: the value's fingerprint, and what was shown.
    pub watched: HashMap<(u64, String), (u64, Value)>,
}

struct Snapshot {
    name: String,
    loaded: Loaded,
    bytes: usize,
}

impl Playtest {
    pub fn load(&mut self, project: Project, revision: u64, engine: Engine, seed: u32) {
        let mut player = Player::new(&project, engine);
        player.vm.seed(seed);
        self.loaded = Some(Loaded { player, project, revision, engine, seed, watched: HashMap::new() });
        self.replays = Replays::default();
    }

    pub fn loaded(&mut self) -> Result<&mut Loaded> {
        Ok(self.with_replays()?.0)
    }

    pub fn with_replays(&mut self) -> Result<(&mut Loaded, &mut Replays)> {
        Ok((self.loaded.as_mut().context(NO_VM)?, &mut self.replays))
    }

    /// Replaces any snapshot of that name. It refuses rather than drop another.
    pub fn snapshot(&mut self, name: &str) -> Result<()> {
        let loaded = self.loaded.as_ref().context(NO_VM)?;
        let bytes = loaded.player.vm.snapshot_bytes();
        let others = || self.snapshots.iter().filter(|snapshot| snapshot.name != name);
        let advice = "Use a name again to replace its snapshot, or free some with `forget`";
        ensure!(others().count() < MOST_SNAPSHOTS, "There are already {MOST_SNAPSHOTS} snapshots. {advice}.");
        let total = bytes + others().map(|snapshot| snapshot.bytes).sum::<usize>();
        ensure!(total <= MOST_SNAPSHOT_BYTES, "Snapshots would take over {} MB. {advice}.", MOST_SNAPSHOT_BYTES >> 20);
        let snapshot = Snapshot { name: name.to_owned(), loaded: loaded.clone(), bytes };
        self.forget(name);
        self.snapshots.push(snapshot);
        Ok(())
    }

    pub fn forget(&mut self, name: &str) {
        self.snapshots.retain(|snapshot| snapshot.name != name);
    }

    pub fn restore(&mut self, name: &str) -> Result<()> {
        let snapshot = self.snapshots.iter().find(|snapshot| snapshot.name == name).with_context(|| {
            let names = self.snapshots().map(|(name, _)| name);
            format!("There is no snapshot named {name:?}. {}", greenflag_mcp::suggest(name, names))
        })?;
        let replaced = self.loaded.replace(snapshot.loaded.clone());
        if replaced.is_none_or(|replaced| replaced.revision != snapshot.loaded.revision) {
            self.replays = Replays::default();
        }
        Ok(())
    }

    /// Each one's name and frame.
    pub fn snapshots(&self) -> impl Iterator<Item = (&str, u64)> {
        self.snapshots.iter().map(|snapshot| (snapshot.name.as_str(), snapshot.loaded.player.vm.frame()))
    }
}
