//! Keeps decoded pixels within a budget.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::Raster;

/// The pixels that one project keeps decoded. Beyond this, the oldest are dropped and decoded again on demand.
const BUDGET_PIXELS: usize = 64 << 20;

/// Empty until it is first asked for, and after eviction. Otherwise it holds the raster, or that there is none.
pub(super) type Slot = Mutex<Option<Option<Arc<Raster>>>>;

#[derive(Default)]
pub(super) struct RasterCache(Mutex<Ledger>);

#[derive(Default)]
struct Ledger {
    /// Each full slot with its number of pixels, oldest first.
    entries: VecDeque<(Arc<Slot>, usize)>,
    pixels: usize,
}

/// A decoder that panics leaves its slot empty, so a poisoned lock still guards valid data.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl RasterCache {
    pub fn get_or_make(&self, slot: &Arc<Slot>, make: impl FnOnce() -> Option<Raster>) -> Option<Arc<Raster>> {
        let raster = match &mut *lock(slot) {
            Some(known) => return known.clone(),
            empty => empty.insert(make().map(Arc::new)).clone()?,
        };
        // No thread waits for the ledger while it holds a slot, so the two locks cannot deadlock.
        let mut ledger = lock(&self.0);
        let pixels = raster.texture.pixels().len();
        ledger.pixels += pixels;
        while ledger.pixels > BUDGET_PIXELS
            && let Some((oldest, freed)) = ledger.entries.pop_front()
        {
            *lock(&oldest) = None;
            ledger.pixels -= freed;
        }
        ledger.entries.push_back((slot.clone(), pixels));
        Some(raster)
    }
}
