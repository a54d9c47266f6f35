//! What the HTML page shows of a project beyond its results.

use base64::{Engine, engine::general_purpose::STANDARD};
use greenflag_playtest::{CoverageReport, counted, shortened};
use greenflag_render::Image;
use greenflag_review::Finding;
use greenflag_sb3::Project;
use greenflag_vm::inspect::Coverage;
use serde::{Deserialize, Serialize};

const MOST_LISTED: usize = 30;
const THUMBNAIL_QUALITY: u8 = 65;

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Details {
    /// Hats and commands, over all the tests.
    pub blocks_run: usize,
    pub blocks: usize,
    /// The scripts in which some blocks never ran.
    pub unrun: Vec<String>,
    /// What `greenflag check` says.
    pub findings: Vec<String>,
    /// A small JPEG, in base64.
    pub thumbnail: Option<String>,
}

impl Details {
    pub(crate) fn new(project: &Project, coverage: &Coverage, thumbnail: Option<String>) -> Self {
        let report = CoverageReport::new(project, coverage);
        let never = report.never_ran.iter().map(|script| (&script.name, script.blocks, "never started"));
        let partly =
            report.partly_ran.iter().map(|it| (&it.name, it.missed.iter().map(|it| it.blocks).sum(), "not reached"));
        let unrun = never.chain(partly).map(|(name, blocks, how)| {
            let blocks = counted(blocks, "block");
            format!("{}, {}: {blocks} {how}", shortened(&name.target), shortened(&name.script))
        });
        Self {
            blocks_run: report.blocks.ran,
            blocks: report.blocks.total,
            unrun: first_few(unrun),
            findings: first_few(findings(project)),
            thumbnail,
        }
    }
}

fn findings(project: &Project) -> impl Iterator<Item = String> {
    let line = |finding: Finding| format!("{}: {}", finding.target.as_deref().unwrap_or("Project"), finding.message);
    greenflag_review::findings(project).into_iter().map(line)
}

fn first_few(mut lines: impl Iterator<Item = String>) -> Vec<String> {
    let mut shown: Vec<_> = lines.by_ref().take(MOST_LISTED).collect();
    shown.extend(Some(lines.count()).filter(|&more| more > 0).map(|more| format!("and {more} more")));
    shown
}

/// The picture at half its size, as a JPEG in base64.
pub(crate) fn thumbnail(image: &Image) -> String {
    let (width, height, stride) = (image.width / 2, image.height / 2, image.width as usize * 4);
    let mut rgba = Vec::with_capacity(image.rgba.len() / 4);
    for rows in image.rgba.chunks_exact(2 * stride) {
        let (upper, lower) = rows.split_at(stride);
        for (upper, lower) in upper.as_chunks::<8>().0.iter().zip(lower.as_chunks::<8>().0) {
            let sum =
                |at: usize| [upper[at], upper[at + 4], lower[at], lower[at + 4]].map(u16::from).iter().sum::<u16>();
            rgba.extend([0, 1, 2, 3].map(|channel| (sum(channel) / 4) as u8));
        }
    }
    STANDARD.encode(Image { width, height, rgba }.to_jpeg(THUMBNAIL_QUALITY))
}
