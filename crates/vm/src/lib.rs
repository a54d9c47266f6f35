//! A deterministic Scratch virtual machine.
//!
//! A [`Program`] is a project lowered to [`bytecode`]. A [`Vm`] is one run of it, as plain data: cloning it is a
//! snapshot. It has no disk, network or real clock; time is counted in frames, and work in fuel.

mod blocks;
pub mod bytecode;
mod clock;
mod clones;
mod color;
mod events;
mod exec;
mod input;
pub mod inspect;
pub mod limits;
mod list;
mod lower;
mod monitors;
pub mod native;
mod number;
mod program;
mod random;
mod resources;
mod scheduler;
mod snippets;
mod target;
mod text;
mod threads;
mod value;
mod view;
mod vm;

pub use events::{Event, EventKind};
pub use greenflag_render::BubbleKind;
pub use input::{is_key_name, is_same_key};
pub use monitors::{MonitorValue, MonitorView};
pub use number::{number_to_string, parse_number};
pub use program::{Options, Program, Settings};
pub use resources::Interrupt;
pub use snippets::Snippet;
pub use view::{ListView, TargetView, ValueView};
pub use vm::Vm;
