//! A spec: tests as their author wrote them, checked but not yet fitted to any project.

mod blocks;
mod read;
mod step;
mod written;

use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

pub(crate) use blocks::Blocks;
pub(crate) use step::{Action, Check, Copies, Spot, Timing};

use crate::{Error, names::Alternatives};

const MAX_BYTES: usize = 1 << 20;

pub struct Spec {
    pub(crate) tests: Vec<Test>,
    pub(crate) alternatives: Alternatives,
}

pub(crate) struct Test {
    pub name: String,
    pub points: f64,
    pub seeds: Vec<u32>,
    pub always: Vec<Always>,
    pub steps: Vec<Step>,
}

/// A condition that is checked after every frame.
pub(crate) struct Always {
    pub line: usize,
    pub sprite: Vec<String>,
    pub condition: Blocks,
}

pub(crate) struct Step {
    pub line: usize,
    /// Names for the one sprite that the step is about. With none, it is about the stage.
    pub sprite: Vec<String>,
    pub action: Action,
}

impl Spec {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let mut bytes = Vec::new();
        let read = File::open(path).and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes));
        read.map_err(Error::reading(path))?;
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        let name = path.display().to_string();
        if bytes.starts_with(b"PK") {
            return Err(Error::Spec(format!("{name} is an archive, not a spec. The spec comes before the projects")));
        }
        if bytes.len() > MAX_BYTES {
            return Err(too_long(&name));
        }
        if is_malformed {
            let line = text.lines().take_while(|line| !line.contains(char::REPLACEMENT_CHARACTER)).count() + 1;
            return Err(Error::Spec(format!("{name}, line {line}: this is not UTF-8. Save the spec as UTF-8")));
        }
        read::read(&text, &name, path.parent().map_or_else(PathBuf::new, Path::to_owned))
    }

    /// Reads a spec that has no file. The pictures that it names are looked for in the working folder.
    pub fn parse(text: &str) -> Result<Self, Error> {
        if text.len() > MAX_BYTES {
            return Err(too_long("The spec"));
        }
        read::read(text, "The spec", PathBuf::new())
    }

    pub fn test_names(&self) -> impl Iterator<Item = &str> {
        self.tests.iter().map(|test| test.name.as_str())
    }

    /// Leaves out the tests whose names lack `part`, in any case.
    pub fn keep_only(&mut self, part: &str) -> Result<(), Error> {
        let is_kept = |test: &Test| test.name.to_lowercase().contains(&part.to_lowercase());
        if !self.tests.iter().any(is_kept) {
            let names = crate::names::listed(self.test_names());
            return Err(Error::Spec(format!("no test has \"{part}\" in its name. The spec has {names}")));
        }
        self.tests.retain(is_kept);
        Ok(())
    }
}

fn too_long(name: &str) -> Error {
    Error::Spec(format!("{name} is longer than the limit of {} MB. Split it", MAX_BYTES >> 20))
}
