//! Decodes Scratch sounds and mixes them offline.
