//! Runs every test of a spec on one project.

use std::{
    panic::{self, AssertUnwindSafe},
    path::Path,
    time::Duration,
};

use greenflag_playtest::{Engine, Limit, Player};
use greenflag_render::Image;
use greenflag_sb3::Project;
use greenflag_vm::inspect::Coverage;

use crate::batch::project_name;
use crate::details::{Details, thumbnail};
use crate::row::{Failure, Row, Status};
use crate::run::Run;
use crate::spec::{Spec, Test};

/// Real time only backs up the limit on work. It is generous, so that a busy machine gives the same grades.
const GRACE: Duration = Duration::from_secs(20);
/// A class has many runs to get through, so each gets this share of what a single run does.
const SHARE_OF_PATIENCE: f64 = 0.25;

pub struct Options {
    /// Multiplies the work and time that each run may take.
    pub patience: f64,
    /// The bytes of text, lists and calls that each run may hold.
    pub memory: usize,
    /// Keep the picture of each failure.
    pub pictures: bool,
    /// Add what the HTML page shows: thumbnails, coverage and findings.
    pub details: bool,
    /// Once it gives true, every test ends with an error.
    pub cancellation: Option<Box<dyn Fn() -> bool + Send + Sync>>,
}

impl Default for Options {
    fn default() -> Self {
        Self { patience: 1.0, memory: 256 << 20, pictures: true, details: false, cancellation: None }
    }
}

impl Options {
    pub(crate) fn limit(&self) -> Limit {
        Limit { patience: self.patience * SHARE_OF_PATIENCE, grace: GRACE }
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.cancellation.as_ref().is_some_and(|is_cancelled| is_cancelled())
    }
}

/// A row, with the pictures that it has no room for.
pub struct Graded {
    pub row: Row,
    /// The stage at the failure.
    pub picture: Option<Image>,
    /// Whether that picture was to match another, and so is worth keeping exactly.
    pub is_mismatch: bool,
    /// From the `screenshot` steps with the first seed, with their names.
    pub screenshots: Vec<(String, Image)>,
}

pub struct Grader {
    pub spec: Spec,
    pub options: Options,
}

/// What is learnt about a project over all its tests.
#[derive(Default)]
struct Survey {
    coverage: Option<Coverage>,
    /// The last screenshot, or else the end of the first test.
    portrait: Option<String>,
}

impl Grader {
    /// Passes each test's result to `keep` as it ends. A project that cannot be read is an error in every row.
    pub fn grade_file<E>(&self, path: &Path, keep: impl Fn(usize, Graded) -> Result<Row, E>) -> Result<Vec<Row>, E> {
        let name = project_name(path);
        let grade = || match Project::open(path) {
            Ok(project) => self.grade(&project, &name, &keep),
            Err(error) => Ok(self.all_errors(&name, &error.to_string())),
        };
        panic::catch_unwind(AssertUnwindSafe(grade))
            .unwrap_or_else(|_| Ok(self.all_errors(&name, "greenflag failed on this project. Please report it")))
    }

    /// As [`Self::grade_file`]. It recurses as deep as blocks nest: see [`greenflag_sb3::STACK_SIZE`].
    pub fn grade<E>(
        &self,
        project: &Project,
        name: &str,
        mut keep: impl FnMut(usize, Graded) -> Result<Row, E>,
    ) -> Result<Vec<Row>, E> {
        let loaded = Player::new(project, Engine::default());
        let mut survey = Survey::default();
        let grade = |(index, test)| keep(index, self.grade_test(project, name, &loaded, test, &mut survey));
        let mut rows = self.spec.tests.iter().enumerate().map(grade).collect::<Result<Vec<_>, E>>()?;
        rows[0].details = survey.coverage.map(|coverage| Details::new(project, &coverage, survey.portrait));
        Ok(rows)
    }

    fn grade_test(&self, project: &Project, name: &str, loaded: &Player, test: &Test, survey: &mut Survey) -> Graded {
        let Options { pictures, details, .. } = self.options;
        let mut graded = Graded { row: passed(name, test), picture: None, is_mismatch: false, screenshots: Vec::new() };
        for (index, &seed) in test.seeds.iter().enumerate() {
            let mut player = loaded.clone();
            if details {
                player.vm.start_coverage();
            }
            let mut run = Run::new(player, project, &self.spec.alternatives, test, seed, &self.options);
            let outcome = run.play();
            graded.row.frames += run.player.vm.frame();
            if details {
                survey.add(&mut run, index == 0);
            }
            if index == 0 {
                graded.screenshots = run.screenshots.drain(..).map(|(name, image)| (name.to_owned(), image)).collect();
            }
            if let Err(mut stop) = outcome {
                (graded.row.status, graded.row.points, graded.is_mismatch) = (stop.status, 0.0, stop.picture.is_some());
                let draw = || (pictures || details).then(|| run.player.vm.screenshot_with_monitors());
                graded.picture = stop.picture.take().or_else(draw);
                let thumbnail = graded.picture.as_ref().filter(|_| details).map(thumbnail);
                graded.row.failure = Some(Failure { thumbnail, ..run.failure(stop) });
                break;
            }
        }
        graded
    }

    fn all_errors(&self, name: &str, message: &str) -> Vec<Row> {
        let failure = Some(Failure { message: message.to_owned(), ..Failure::default() });
        let row = |test| Row { status: Status::Error, points: 0.0, failure: failure.clone(), ..passed(name, test) };
        self.spec.tests.iter().map(row).collect()
    }
}

impl Survey {
    fn add(&mut self, run: &mut Run, is_first_seed: bool) {
        let vm = &mut run.player.vm;
        if let Some(counts) = vm.take_coverage() {
            self.coverage.get_or_insert_with(|| Coverage::new(vm.program())).add(&counts);
        }
        match run.screenshots.last() {
            Some((_, image)) if is_first_seed => self.portrait = Some(thumbnail(image)),
            _ if self.portrait.is_none() => self.portrait = Some(thumbnail(&vm.screenshot_with_monitors())),
            _ => {}
        }
    }
}

fn passed(project: &str, test: &Test) -> Row {
    Row {
        project: project.to_owned(),
        test: test.name.clone(),
        status: Status::Pass,
        points: test.points,
        max_points: test.points,
        frames: 0,
        failure: None,
        screenshots: Vec::new(),
        details: None,
    }
}
