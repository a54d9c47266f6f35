//! Results from several runs, put back in the order of one.

use std::{
    collections::BTreeMap,
    fs::File,
    io::{self, BufRead, BufReader, BufWriter, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use crate::{Error, Row, batch::sort_key, names::listed};

/// The lines wait in a temporary file, and only where they are is held in memory.
pub struct Results {
    spool: BufReader<File>,
    places: BTreeMap<(String, String), u64>,
    tests: Vec<String>,
}

struct Gatherer {
    spool: BufWriter<File>,
    length: u64,
    places: BTreeMap<(String, String), u64>,
    tests: Vec<String>,
    /// The project being read, and its tests so far.
    open: Option<(String, Vec<String>)>,
}

impl Results {
    /// Reads files that `--json` wrote; `-` is standard input. Of a project that is there twice, the last counts.
    pub fn read(paths: &[PathBuf]) -> Result<Self, Error> {
        let spool = BufWriter::new(tempfile::tempfile().map_err(cannot_spool)?);
        let mut gatherer = Gatherer { spool, length: 0, places: BTreeMap::new(), tests: Vec::new(), open: None };
        for path in paths {
            match path.to_str() {
                Some("-") => gatherer.add(path, io::stdin().lock())?,
                _ => gatherer.add(path, BufReader::new(File::open(path).map_err(Error::reading(path))?))?,
            }
        }
        let Gatherer { spool, places, tests, .. } = gatherer;
        let spool = spool.into_inner().map_err(|error| cannot_spool(error.into_error()))?;
        Ok(Self { spool: BufReader::new(spool), places, tests })
    }

    pub fn project_count(&self) -> usize {
        self.places.len()
    }

    /// The rows of each project.
    pub fn projects(self) -> impl Iterator<Item = Result<Vec<Row>, Error>> {
        let Self { mut spool, places, tests } = self;
        let mut rows_at = move |place| -> io::Result<Vec<Row>> {
            spool.seek(SeekFrom::Start(place))?;
            (&mut spool).lines().take(tests.len()).map(|line| Ok(serde_json::from_str(&line?)?)).collect()
        };
        places.into_values().map(move |place| rows_at(place).map_err(cannot_spool))
    }
}

impl Gatherer {
    fn add(&mut self, path: &Path, file: impl BufRead) -> Result<(), Error> {
        for (number, line) in (1..).zip(file.lines()) {
            let line = line.map_err(Error::reading(path))?;
            let line = line.trim_start_matches('\u{feff}').trim();
            if line.is_empty() {
                continue;
            }
            let Row { project, test, .. } = serde_json::from_str(line).map_err(|cause| {
                let place = format!("{}, line {number}", path.display());
                Error::Results(format!("{place} is not a whole result of `greenflag test --json`: {cause}"))
            })?;
            match &mut self.open {
                Some((open, tests)) if *open == project && tests[0] != test => tests.push(test),
                _ => {
                    self.close(path)?;
                    self.places.insert(sort_key(&project), self.length);
                    self.open = Some((project, vec![test]));
                }
            }
            writeln!(self.spool, "{line}").map_err(cannot_spool)?;
            self.length += line.len() as u64 + 1;
        }
        self.close(path)
    }

    fn close(&mut self, path: &Path) -> Result<(), Error> {
        match self.open.take() {
            Some((_, tests)) if self.tests.is_empty() => self.tests = tests,
            Some((project, tests)) if tests != self.tests => {
                return Err(Error::Results(format!(
                    "in {}, {project} has the tests {}, but the first project has {}. \
                     A run was cut short or had another spec: run it again",
                    path.display(),
                    listed(&tests),
                    listed(&self.tests)
                )));
            }
            _ => {}
        }
        Ok(())
    }
}

fn cannot_spool(cause: io::Error) -> Error {
    Error::Write { path: std::env::temp_dir(), cause }
}
