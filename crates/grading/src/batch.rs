//! Many projects: finding them, sharing them out, and working on all cores with results in order.

use std::{
    collections::HashSet,
    fs::{self, File},
    io::Read,
    num::NonZeroUsize,
    path::{Path, PathBuf},
    str::FromStr,
    sync::{Mutex, mpsc},
    thread,
};

use crate::Error;

/// How far each thread may get ahead of a slow project. It bounds the results that wait for their turn.
const LEAD: usize = 64;

/// The files among `paths` and the projects anywhere in its folders, in the order of every report.
pub fn find_projects(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Error> {
    let (mut found, mut visited) = (Vec::new(), HashSet::new());
    for path in paths {
        if fs::metadata(path).map_err(Error::reading(path))?.is_dir() {
            search(path, &mut found, &mut visited)?;
        } else {
            found.push(path.clone());
        }
    }
    let mut seen = HashSet::new();
    found.retain(|path| std::path::absolute(path).is_ok_and(|path| seen.insert(path)));
    found.sort_by_cached_key(|path| sort_key(&project_name(path)));
    Ok(found)
}

/// The path as text. Bytes that are not UTF-8 are spelt like `%E9`, so that no two projects share a name.
pub(crate) fn project_name(path: &Path) -> String {
    let mut name = String::new();
    for chunk in path.as_os_str().as_encoded_bytes().utf8_chunks() {
        name += chunk.valid();
        name.extend(chunk.invalid().iter().map(|byte| format!("%{byte:02X}")));
    }
    name
}

/// Downloads get names such as `game.sb3 (1)` and `game.sb3.zip`. A zip that is no project is reported, not passed over.
fn is_submission(path: &Path, name: &str) -> bool {
    let is_archive = || {
        let mut start = [0; 2];
        path.is_file() && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == *b"PK"
    };
    name == "project.json"
        || [".sb3", ".sb2", ".sb", ".zip"].iter().any(|ending| name.ends_with(ending))
        || [".sb3", ".sb2"].iter().any(|part| name.contains(part)) && is_archive()
}

pub(crate) fn sort_key(project: &str) -> (String, String) {
    (project.to_lowercase(), project.to_owned())
}

/// `visited` keeps a link to a folder from leading round in a circle.
fn search(folder: &Path, found: &mut Vec<PathBuf>, visited: &mut HashSet<PathBuf>) -> Result<(), Error> {
    if !visited.insert(fs::canonicalize(folder).map_err(Error::reading(folder))?) {
        return Ok(());
    }
    let entries = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = entries.map_err(Error::reading(folder))?;
    paths.sort();
    for path in paths {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        // macOS leaves a `._NAME` beside each file that it zips or copies to a stick.
        if name.starts_with("._") || name == "__macosx" || name == ".git" {
            continue;
        }
        if path.is_dir() {
            search(&path, found, visited)?;
        } else if is_submission(&path, &name) {
            found.push(path);
        }
    }
    Ok(())
}

/// One of several equal parts of a list of projects.
#[derive(Clone, Copy, Debug)]
pub struct Shard {
    /// From 1.
    number: usize,
    count: usize,
}

impl Shard {
    pub fn select<T>(self, all: Vec<T>) -> Vec<T> {
        all.into_iter().skip(self.number - 1).step_by(self.count).collect()
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parts = text.split_once('/').and_then(|(number, count)| number.parse().ok().zip(count.parse().ok()));
        let parts = parts.filter(|&(number, count)| (1..=count).contains(&number));
        parts.map(|(number, count)| Self { number, count }).ok_or("write I/N, with I from 1 to N, such as 1/4")
    }
}

/// Does `work` on `jobs` threads, and passes the results to `take` in the order of `items`. Stops at its first error.
pub fn in_order<T: Sync, R: Send, E>(
    items: &[T],
    jobs: NonZeroUsize,
    work: impl Fn(&T) -> R + Sync,
    take: impl FnMut(R) -> Result<(), E>,
) -> Result<(), E> {
    let (jobs, waiting) = (jobs.get().min(items.len()), Mutex::new(items.iter()));
    let (queue, turns) = mpsc::sync_channel(LEAD * jobs);
    thread::scope(|scope| {
        for queue in vec![queue; jobs] {
            // An item and its place in the queue are taken under one lock, which is what keeps the order.
            let (waiting, work) = (&waiting, &work);
            let next = move || {
                let mut waiting = waiting.lock().ok()?;
                let (item, (result, turn)) = (waiting.next()?, mpsc::sync_channel(1));
                queue.send(turn).ok().map(|()| (item, result))
            };
            let worker = move || std::iter::from_fn(next).try_for_each(|(item, result)| result.send(work(item)).ok());
            let builder = thread::Builder::new().stack_size(greenflag_sb3::STACK_SIZE);
            builder.spawn_scoped(scope, worker).expect("the system can start a thread for each job");
        }
        turns.into_iter().map_while(|turn| turn.recv().ok()).try_for_each(take)
    })
}
