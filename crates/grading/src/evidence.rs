//! The files that a test leaves: its screenshots, and the picture and scenario of its failure.

use std::{
    fs,
    path::{Component, Path, PathBuf},
};

use crate::{Error, Graded, Row};

const JPEG_QUALITY: u8 = 85;
const LONGEST_SLUG: usize = 40;

impl Graded {
    /// Writes the files under `folder`, and names them in the row. `index` is the test's place in the spec.
    pub fn save(self, index: usize, folder: &Path) -> Result<Row, Error> {
        let Self { mut row, picture, is_mismatch, screenshots } = self;
        let folder = folder.join(mirrored(row.project.as_ref()));
        let write = |name: String, bytes: &[u8]| {
            let path = folder.join(name);
            match fs::create_dir_all(&folder).and_then(|()| fs::write(&path, bytes)) {
                Ok(()) => Ok(path.to_string_lossy().into_owned()),
                Err(cause) => Err(Error::Write { path, cause }),
            }
        };
        for (name, image) in screenshots {
            row.screenshots.push(write(format!("{name}.png"), &image.to_png())?);
        }
        if let Some(failure) = &mut row.failure {
            // No screenshot's name has a dot, so the two kinds never meet.
            let stem = format!("{}.{}", index + 1, slug(&row.test));
            let save_picture = |image: greenflag_render::Image| match is_mismatch {
                true => write(format!("{stem}.png"), &image.to_png()),
                false => write(format!("{stem}.jpg"), &image.to_jpeg(JPEG_QUALITY)),
            };
            failure.screenshot = picture.map(save_picture).transpose()?;
            let json = failure.scenario.as_ref().map(|it| serde_json::to_vec(it).expect("a scenario is plain data"));
            failure.scenario_file = json.map(|json| write(format!("{stem}.json"), &json)).transpose()?;
        }
        Ok(row)
    }
}

/// A path that stays inside whatever folder it is joined to, and differs for different projects.
fn mirrored(project: &Path) -> PathBuf {
    let part = |component| match component {
        Component::Normal(name) => Some(name.to_owned()),
        Component::ParentDir => Some("_up".into()),
        Component::RootDir => Some("_root".into()),
        Component::Prefix(drive) => Some(slug(&drive.as_os_str().to_string_lossy()).into()),
        Component::CurDir => None,
    };
    project.components().filter_map(part).collect()
}

fn slug(name: &str) -> String {
    let words: Vec<_> = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    words.join("-").to_lowercase().chars().take(LONGEST_SLUG).collect()
}
