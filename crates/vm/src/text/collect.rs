//! Frees unused text and closes the gaps. Text holds no references, so marking is one look at each root.

use super::{Entry, Texts};
use crate::value::Value;

impl Texts {
    /// `roots` may hold stale values, such as the dead part of a thread's stack: they only keep something alive.
    pub fn collect<'a>(&mut self, roots: impl Iterator<Item = &'a [Value]>) {
        let mut is_live = vec![false; self.entries.len()];
        for handle in roots.flatten().filter_map(|value| value.as_text()) {
            if let Some(live) = is_live.get_mut(handle as usize) {
                *live = true;
            }
        }

        self.free.clear();
        let mut by_start = Vec::new();
        for handle in (self.permanent_entries..self.entries.len()).rev() {
            let entry = &mut self.entries[handle];
            if is_live[handle] && entry.len > 0 {
                by_start.push((entry.start, handle as u32));
            } else if is_live[handle] {
                (entry.start, entry.room_before, entry.room_after) = (0, 0, 0);
            } else {
                entry.len = 0;
                self.free.push(handle as u32);
            }
        }
        by_start.sort_unstable();

        // Texts that overlap slide down together and go on sharing their units.
        let (mut copied_to, mut shift) = (self.permanent_units, 0);
        for (start, handle) in by_start {
            let entry = self.entries[handle as usize];
            let (start, end) = (start as usize, (start + entry.len) as usize);
            if start > copied_to {
                shift += start - copied_to;
                copied_to = start;
            }
            if end > copied_to {
                self.units.copy_within(copied_to..end, copied_to - shift);
                copied_to = end;
            }
            self.entries[handle as usize] =
                Entry { start: (start - shift) as u32, room_before: 0, room_after: 0, ..entry };
        }
        self.top = copied_to - shift;
        (self.allocated, self.last_spelled) = (0, None);
        if self.units.len() > 8 * self.top + (1 << 20) {
            self.units.truncate(2 * self.top);
            self.units.shrink_to_fit();
        }
    }
}
