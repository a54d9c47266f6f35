//! `rewrite IN OUT` saves a copy of a project whose scripts have all been printed, erased and written again.
//!
//! It fails if the copy prints differently, or has a fault that the original lacks.

use std::error::Error;
use std::path::Path;

use greenflag_notation::{Mode, print, write};
use greenflag_sb3::{Project, STACK_SIZE, validate_edit};

fn rewrite(from: &Path, to: &Path) -> Result<(), Box<dyn Error + Send + Sync>> {
    let original = Project::open(from)?;
    let mut copy = original.clone();
    for target in original.targets() {
        let text = print(target);
        copy.set_scripts(target.index(), &[])?;
        let written = write(&mut copy, target.index(), &text, Mode::Append)
            .map_err(|error| format!("{}: {error}", target.name()))?;
        let again = print(copy.target_at(target.index()));
        // A name that had to be created needs no mark any more.
        if again != text && written.created.is_empty() {
            let lines = text.lines().zip(again.lines()).find(|(before, after)| before != after);
            return Err(format!("{} prints differently: {lines:?}", target.name()).into());
        }
    }
    match validate_edit(&original, &copy).first() {
        Some(problem) => Err(problem.to_string().into()),
        None => Ok(std::fs::write(to, copy.to_bytes(1)?)?),
    }
}

fn main() -> Result<(), Box<dyn Error + Send + Sync>> {
    let [_, from, to] =
        <[_; 3]>::try_from(std::env::args_os().collect::<Vec<_>>()).map_err(|_| "usage: rewrite IN OUT")?;
    let worker =
        std::thread::Builder::new().stack_size(STACK_SIZE).spawn(move || rewrite(from.as_ref(), to.as_ref()))?;
    worker.join().map_err(|_| "it panicked")?
}
