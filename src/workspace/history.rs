//! The versions of the open project. They share all that the edits between them did not touch.

use std::{collections::VecDeque, mem};

use greenflag_sb3::Project;

const MAX_STEPS: usize = 200;

/// What the past versions may hold that the present one does not, as [`Project::size_apart_from`] estimates it.
const MAX_BYTES: usize = 512 << 20;

pub struct Version {
    pub project: Project,
    pub revision: u64,
}

struct Step {
    label: String,
    /// The version on the far side of the edit.
    version: Version,
    bytes: usize,
}

pub struct History {
    pub present: Version,
    past: VecDeque<Step>,
    future: Vec<Step>,
}

impl History {
    pub fn new(present: Version) -> Self {
        Self { present, past: VecDeque::new(), future: Vec::new() }
    }

    pub fn push(&mut self, label: String, version: Version) {
        let bytes = self.present.project.size_apart_from(&version.project);
        self.past.push_back(Step { label, version: mem::replace(&mut self.present, version), bytes });
        self.future.clear();
        let too_heavy = |past: &VecDeque<Step>| past.iter().map(|step| step.bytes).sum::<usize>() > MAX_BYTES;
        while self.past.len() > MAX_STEPS || (self.past.len() > 1 && too_heavy(&self.past)) {
            self.past.pop_front();
        }
    }

    /// Takes back the last edit, and returns its label.
    pub fn undo(&mut self) -> Option<String> {
        let mut step = self.past.pop_back()?;
        mem::swap(&mut self.present, &mut step.version);
        Some(self.future.push_mut(step).label.clone())
    }

    pub fn redo(&mut self) -> Option<String> {
        let mut step = self.future.pop()?;
        mem::swap(&mut self.present, &mut step.version);
        Some(self.past.push_back_mut(step).label.clone())
    }

    /// How many edits can be undone, and how many redone.
    pub fn depths(&self) -> (usize, usize) {
        (self.past.len(), self.future.len())
    }
}
