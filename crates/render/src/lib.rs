//! Scratch's stage without a GPU: costumes, effects, pen, collision and frames.
//!
//! [`Costumes`] holds a project's artwork, decoded on first use and shared between any number of scenes. A [`Scene`]
//! is everything that changes while a project runs. Its setters only store; pixels are made when a question or a
//! picture needs them.
//!
//! The answers follow scratch-render, accidents included, because games depend on them. `docs/rendering.md` explains
//! the rules and lists the known differences.

#![forbid(unsafe_code)]

mod bubble;
mod canvas;
mod costume;
mod drawable;
mod effects;
mod fonts;
mod geometry;
mod hull;
mod mask;
mod monitors;
mod output;
mod paint;
mod pen;
mod scene;
mod sheet;
mod texture;
mod tones;

pub use bubble::BubbleKind;
pub use costume::import::{ImportedImage, import_image};
pub use costume::{CostumeId, CostumeSource, Costumes};
pub use effects::Effect;
pub use fonts::has_glyph;
pub use geometry::Rect;
pub use monitors::{Monitor, MonitorContent};
pub use output::Image;
pub use pen::Pen;
pub use scene::{DrawableId, Scene};
