//! The newest pen and sound operations of a run.

use std::collections::VecDeque;
use std::sync::Arc;

use greenflag_sb3::Asset;

use crate::Vm;

/// Entries are frozen in batches of this many, which snapshots share.
const BATCH: usize = 128;

/// A log that keeps at least its newest `LENGTH` entries.
#[derive(Clone)]
pub struct Journal<T, const LENGTH: usize> {
    batches: VecDeque<Arc<Vec<T>>>,
    newest: Vec<T>,
    dropped: u64,
}

impl<T, const LENGTH: usize> Default for Journal<T, LENGTH> {
    fn default() -> Self {
        Journal { batches: VecDeque::new(), newest: Vec::new(), dropped: 0 }
    }
}

impl<T, const LENGTH: usize> Journal<T, LENGTH> {
    #[inline]
    pub(crate) fn push(&mut self, entry: T) {
        self.newest.push(entry);
        if self.newest.len() == BATCH {
            self.freeze();
        }
    }

    #[cold]
    fn freeze(&mut self) {
        let is_full = self.batches.len() * BATCH >= LENGTH;
        let oldest = self.batches.pop_front_if(|_| is_full);
        self.dropped += oldest.as_ref().map_or(0, |batch| batch.len() as u64);
        let mut spare = oldest.and_then(Arc::into_inner).unwrap_or_default();
        spare.clear();
        self.batches.push_back(Arc::new(std::mem::replace(&mut self.newest, spare)));
    }

    /// From the oldest that is kept.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &T> {
        self.batches.iter().flat_map(|batch| batch.iter()).chain(&self.newest)
    }

    /// The last `count` entries, from the oldest of them.
    pub fn newest(&self, count: usize) -> impl Iterator<Item = &T> {
        self.iter().skip(self.kept().saturating_sub(count))
    }

    /// How many entries are no longer kept.
    pub fn dropped(&self) -> u64 {
        self.dropped
    }

    /// How many there have been.
    pub fn total(&self) -> u64 {
        self.dropped + self.kept() as u64
    }

    fn kept(&self) -> usize {
        self.batches.len() * BATCH + self.newest.len()
    }

    pub(super) fn bytes(&self) -> usize {
        self.kept() * size_of::<T>()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PenCall {
    Clear,
    Point([f64; 2]),
    Line([f64; 2], [f64; 2]),
    /// With the id of the sprite or clone.
    Stamp(u64),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SoundCall {
    /// Since the project was loaded.
    pub seconds: f64,
    /// The id of the sprite or the stage. A clone's calls are its sprite's.
    pub sprite: u32,
    pub kind: SoundKind,
}

/// A `sound` counts the sprite's sounds from 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SoundKind {
    /// Starts the sound over if it is playing.
    Play {
        sound: u32,
        controls: SoundControls,
    },
    /// Changes a sound that is playing.
    Adjust {
        sound: u32,
        controls: SoundControls,
    },
    Stop {
        sound: u32,
    },
    /// Leaves notes and drums to ring.
    StopAll,
    /// The instrument counts from 0.
    Note {
        instrument: u8,
        note: f32,
        seconds: f32,
        volume: f32,
    },
    /// The drum counts from 0.
    Drum {
        drum: u8,
        volume: f32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SoundControls {
    pub volume: f32,
    pub pitch: f32,
    pub pan: f32,
}

pub struct SoundView<'a> {
    pub name: &'a str,
    pub file_name: &'a str,
    pub asset: Option<&'a Asset>,
}

impl Vm {
    pub fn pen_calls(&self) -> &Journal<PenCall, { crate::limits::PEN_CALLS }> {
        &self.pen_calls
    }

    pub fn sound_calls(&self) -> &Journal<SoundCall, { crate::limits::SOUND_CALLS }> {
        &self.sounds.calls
    }

    /// The name of the sprite that a [`SoundCall`] gives.
    pub fn sprite_name(&self, sprite: u32) -> &str {
        &self.program.sprites[sprite as usize].name
    }

    /// The sound that a [`SoundCall`] gives.
    pub fn sound(&self, sprite: u32, sound: u32) -> SoundView<'_> {
        let sound = &self.program.sprites[sprite as usize].sounds[sound as usize];
        SoundView { name: &sound.name, file_name: &sound.file_name, asset: sound.asset.as_ref() }
    }
}

#[test]
fn a_journal_keeps_its_newest_entries_and_counts_the_rest() {
    let mut journal = Journal::<u64, 200>::default();
    (0..500).for_each(|entry| journal.push(entry));
    let snapshot = journal.clone();
    (500..1000).for_each(|entry| journal.push(entry));
    assert!(journal.iter().copied().eq(journal.dropped()..1000) && (200..=200 + 2 * BATCH).contains(&journal.kept()));
    assert!(snapshot.iter().copied().eq(snapshot.dropped()..snapshot.total()) && snapshot.total() == 500);
}
