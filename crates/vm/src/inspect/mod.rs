//! What a debugger reads and writes from outside a run.

mod coverage;
mod journal;
mod poke;
mod threads;

pub use coverage::{BlockWork, Coverage, ScriptWork};
pub use journal::{Journal, PenCall, SoundCall, SoundControls, SoundKind, SoundView};
pub use poke::Poke;
pub use threads::{ThreadStatus, ThreadView};

use crate::Vm;
use crate::events::Event;

impl Vm {
    /// About how much memory a clone of this VM keeps alive.
    pub fn snapshot_bytes(&self) -> usize {
        let logs = self.pen_calls.bytes() + self.sounds.calls.bytes() + 2 * size_of::<Event>() * self.events().len();
        size_of::<Vm>() + self.bytes_in_use() + self.scene.bytes_in_use() + logs
    }
}
