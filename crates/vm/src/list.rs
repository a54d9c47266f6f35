//! A Scratch list, laid out so that machine code can read, replace and append items itself.

use crate::limits::LIST_LENGTH;
use crate::value::Value;

#[repr(C)]
pub struct List {
    /// Points at `buffer[start]`.
    pub first: *mut Value,
    pub len: usize,
    /// How long the list may get without a call to [`List::push`].
    pub room: usize,
    /// Deleting from the front moves the start, so a list used as a queue is fast.
    start: usize,
    buffer: Vec<Value>,
}

// SAFETY: `first` only points into the list's own buffer.
unsafe impl Send for List {}
// SAFETY: as above, and nothing writes through `first` without exclusive access to the VM.
unsafe impl Sync for List {}

impl From<Vec<Value>> for List {
    fn from(buffer: Vec<Value>) -> List {
        let mut list = List { first: std::ptr::null_mut(), len: buffer.len(), room: 0, start: 0, buffer };
        list.start_at(0);
        list
    }
}

impl Clone for List {
    /// The spare room comes along, so that a snapshot's memory goes on growing exactly as the original's would.
    fn clone(&self) -> List {
        let mut list = List { buffer: self.buffer.clone(), ..*self };
        list.start_at(self.start);
        list
    }
}

impl List {
    #[inline]
    pub(crate) fn items(&self) -> &[Value] {
        &self.buffer[self.start..][..self.len]
    }

    #[inline]
    pub(crate) fn items_mut(&mut self) -> &mut [Value] {
        &mut self.buffer[self.start..][..self.len]
    }

    pub(crate) fn bytes_in_use(&self) -> usize {
        self.buffer.len() * size_of::<Value>()
    }

    fn start_at(&mut self, start: usize) {
        self.start = start;
        self.first = self.buffer.as_mut_ptr().wrapping_add(start);
        self.room = (self.buffer.len() - start).min(LIST_LENGTH);
    }

    /// Returns the bytes that the list grew by.
    #[inline]
    pub(crate) fn push(&mut self, item: Value) -> usize {
        if self.len >= LIST_LENGTH {
            return 0;
        }
        let grown = if self.len == self.room { self.make_room() } else { 0 };
        self.buffer[self.start + self.len] = item;
        self.len += 1;
        grown
    }

    #[cold]
    fn make_room(&mut self) -> usize {
        let before = self.bytes_in_use();
        self.buffer.copy_within(self.start..self.start + self.len, 0);
        self.buffer.resize(self.buffer.len().max(self.len * 2 + 8), Value::ZERO);
        self.start_at(0);
        self.bytes_in_use() - before
    }

    /// A full list loses its last item. Returns the bytes that the list grew by.
    pub(crate) fn insert(&mut self, index: usize, item: Value) -> usize {
        if index >= LIST_LENGTH {
            return 0;
        }
        let grown = self.push(item);
        let items = self.items_mut();
        items.copy_within(index..items.len() - 1, index + 1);
        items[index] = item;
        grown
    }

    pub(crate) fn remove(&mut self, index: usize) {
        if index < self.len / 2 {
            self.items_mut().copy_within(..index, 1);
            self.start_at(self.start + 1);
        } else {
            self.items_mut().copy_within(index + 1.., index);
        }
        self.len -= 1;
    }

    pub(crate) fn clear(&mut self) {
        self.len = 0;
        self.start_at(0);
    }
}

#[test]
fn a_list_behaves_as_a_vector_does() {
    let mut random = crate::random::Random::new(3);
    let (mut list, mut expected) = (List::from(Vec::new()), Vec::new());
    for step in 0..20_000usize {
        let (choice, index) = (random.next(), (random.next().powi(3) * expected.len() as f64) as usize);
        if choice < 0.3 {
            list.push(step.into());
            expected.push(step.into());
        } else if choice < 0.52 {
            list.insert(index, step.into());
            expected.insert(index, step.into());
        } else if choice > 0.999 {
            list.clear();
            expected.clear();
        } else if !expected.is_empty() {
            list.remove(index);
            expected.remove(index);
        }
        assert_eq!(list.items(), expected);
        assert_eq!(list.first.cast_const(), list.items().as_ptr());
    }
}
