//! Results from several runs, put back in the order of one.

use std::{
    collections::BTreeMap,
    fs::File,
    io::{self, BufRead, BufReader, BufWriter, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use crate::{Error, Row, Status, batch::sort_key, names::listed};

/// The lines wait in a temporary file, and only where they are is held in memory.
pub struct Results {
    spool: BufReader<File>,
    places: BTreeMap<(String, String), Place>,
    tests: Vec<String>,
}

/// Where a project's lines start in the spool, and what came of each.
struct Place {
    offset: u64,
    statuses: Vec<Status>,
}

struct Gatherer {
    spool: BufWriter<File>,
    length: u64,
    places: BTreeMap<(String, String), Place>,
    tests: Vec<String>,
    /// The project being read, and its tests so far.
    open: Option<(String, Vec<String>, Place)>,
}

impl Results {
    /// Reads files that `--json` wrote; `-` is standard input. A project may be there twice if its marks agree.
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
        places.into_values().map(move |place| rows_at(place.offset).map_err(cannot_spool))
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
            let Row { project, test, status, .. } = serde_json::from_str(line).map_err(|cause| {
                let place = format!("{}, line {number}", path.display());
                Error::Results(format!("{place} is not a whole result of `greenflag test --json`: {cause}"))
            })?;
            match &mut self.open {
                Some((open, tests, place)) if *open == project && tests[0] != test => {
                    tests.push(test);
                    place.statuses.push(status);
                }
                _ => {
                    self.close(path)?;
                    self.open = Some((project, vec![test], Place { offset: self.length, statuses: vec![status] }));
                }
            }
            writeln!(self.spool, "{line}").map_err(cannot_spool)?;
            self.length += line.len() as u64 + 1;
        }
        self.close(path)
    }

    fn close(&mut self, path: &Path) -> Result<(), Error> {
        let Some((project, tests, place)) = self.open.take() else { return Ok(()) };
        let refusal = |fault: String| Err(Error::Results(format!("in {}, {project} {fault}", path.display())));
        if self.tests.is_empty() {
            self.tests = tests;
        } else if tests != self.tests {
            return refusal(format!(
                "has the tests {}, but the first project has {}. A run was cut short or had another spec: run it again",
                listed(&tests),
                listed(&self.tests)
            ));
        }
        let key = sort_key(&project);
        if self.places.get(&key).is_some_and(|earlier| earlier.statuses != place.statuses) {
            let advice = "Leave the older result out, or grade from a folder in which the two have different paths";
            return refusal(format!("has other marks than in an earlier result of that name. {advice}"));
        }
        self.places.insert(key, place);
        Ok(())
    }
}

fn cannot_spool(cause: io::Error) -> Error {
    Error::Write { path: std::env::temp_dir(), cause }
}
