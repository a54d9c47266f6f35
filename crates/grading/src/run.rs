//! Plays one test with one seed.

mod checks;
mod heard;
mod mouse;
mod values;
mod wording;

use std::collections::HashMap;

use greenflag_notation::Printer;
use greenflag_playtest::{Cue, Input, Key, Meter, Mouse, Player, Runaway, Scenario, start_blocks};
use greenflag_render::Image;
use greenflag_sb3::tree::{Block, Script};
use greenflag_sb3::{Project, Scalar, Target};
use greenflag_vm::Snippet;

use self::{checks::Condition, heard::Heard};
use crate::Options;
use crate::names::{Alternatives, Binder, loosely, original, quoted};
use crate::row::{Failure, Seen, Status};
use crate::spec::{Action, Blocks, Check, Step, Test, Timing};

/// Frames that do little work never pause, so the limits are also checked this often.
const FRAMES_BETWEEN_CHECKS: u64 = 64;

/// Why a test ended early.
pub struct Stop {
    pub status: Status,
    message: String,
    values: Vec<Seen>,
    /// In the spec, if it is not that of the step.
    line: Option<usize>,
    /// The picture that did not match.
    pub picture: Option<Image>,
}

impl Stop {
    fn error(message: String) -> Self {
        Self { status: Status::Error, ..message.into() }
    }
}

impl From<String> for Stop {
    fn from(message: String) -> Self {
        Self { status: Status::Fail, message, values: Vec::new(), line: None, picture: None }
    }
}

pub struct Run<'a> {
    pub player: Player,
    /// What the `screenshot` steps saw, with their names.
    pub screenshots: Vec<(&'a str, Image)>,
    project: &'a Project,
    alternatives: &'a Alternatives,
    test: &'a Test,
    options: &'a Options,
    meter: Meter,
    /// An index into the test's steps.
    step: usize,
    always: Vec<(usize, Condition<'a>)>,
    /// By loose name.
    memory: HashMap<String, Scalar>,
    heard: Option<Heard>,
    /// All that was done to the project. The inputs from `inputs_given` on are for the next frame.
    scenario: Scenario,
    inputs_given: usize,
    /// The blocks of the scenario's cues, by index. They are printed only if the test fails.
    unprinted: Vec<(usize, Target<'a>, Vec<Block>)>,
}

impl<'a> Run<'a> {
    /// `player` has loaded `project`, and has not started.
    pub fn new(
        mut player: Player,
        project: &'a Project,
        alternatives: &'a Alternatives,
        test: &'a Test,
        seed: u32,
        options: &'a Options,
    ) -> Self {
        let listens = |step: &Step| matches!(step.action, Action::Check(Check::Message(_) | Check::Sound(_), _));
        let heard = test.steps.iter().any(listens).then(Heard::default);
        player.vm.set_event_limit(if heard.is_some() { heard::EVENTS_PER_FRAME } else { 0 });
        player.vm.set_memory_limit(options.memory);
        player.pause_often();
        let scenario = Scenario { seed, ..Scenario::default() };
        player.start(&scenario).expect("a scenario with no cues can start");
        Self {
            meter: Meter::start(options.limit(), &player.vm),
            player,
            screenshots: Vec::new(),
            project,
            alternatives,
            test,
            options,
            step: 0,
            always: Vec::new(),
            memory: HashMap::new(),
            heard,
            scenario,
            inputs_given: 0,
            unprinted: Vec::new(),
        }
    }

    pub fn play(&mut self) -> Result<(), Stop> {
        for always in &self.test.always {
            let condition = self.condition(&always.condition, &always.sprite, None);
            self.always.push((always.line, condition.map_err(|stop| Stop { line: Some(always.line), ..stop })?));
        }
        for (index, step) in self.test.steps.iter().enumerate() {
            self.step = index;
            self.take(step)?;
        }
        Ok(())
    }

    /// Describes the stop that `play` gave.
    pub fn failure(&mut self, stop: Stop) -> Failure {
        let frame = self.player.vm.frame();
        let mut scenario = Scenario { frames: frame, ..self.scenario.clone() };
        for (index, target, blocks) in self.unprinted.drain(..) {
            scenario.cues[index].blocks = Some(Printer::new(target).script(&Script::new(blocks)));
        }
        Failure {
            message: stop.message,
            step: Some(self.step + 1),
            line: stop.line.or(Some(self.test.steps[self.step].line)),
            frame: Some(frame),
            seed: Some(scenario.seed),
            values: stop.values,
            scenario: Some(scenario),
            ..Failure::default()
        }
    }

    fn take(&mut self, step: &'a Step) -> Result<(), Stop> {
        match &step.action {
            &Action::Play(frames) => (0..frames).try_for_each(|_| self.play_frame())?,
            Action::Hold { keys, frames, repeat } => self.hold(keys, *frames, *repeat)?,
            Action::Release(keys) => {
                self.listen_afresh();
                self.set_keys(keys, false);
            }
            Action::Move(spot) => self.point(spot, &[None])?,
            Action::Click(spot) => self.point(spot, &[Some(true), Some(false)])?,
            Action::Answer { text, within } => {
                self.check(&Check::Asks(String::new()), &[], Timing::Within(*within))?;
                self.cue(Cue { answer: Some(text.clone()), ..Cue::default() });
                self.player.vm.answer(text);
                self.play_frame()?;
            }
            Action::Run { blocks, clones } => self.run_blocks(blocks, &step.sprite, *clones)?,
            Action::Remember { reporter, name } => {
                let target = self.alternatives.target(self.project, &step.sprite)?;
                let value = self.value(target, self.id_of(target), &reporter.tree)?;
                self.memory.insert(loosely(name), value);
            }
            Action::Screenshot(name) => self.screenshots.push((name, self.player.vm.screenshot_with_monitors())),
            Action::Check(check, timing) => self.check(check, &step.sprite, *timing)?,
        }
        Ok(())
    }

    fn hold(&mut self, keys: &[Key], frames: Option<u32>, repeat: bool) -> Result<(), Stop> {
        self.listen_afresh();
        self.set_keys(keys, true);
        let Some(frames) = frames else { return Ok(()) };
        for frame in 0..frames {
            if repeat && frame > 0 {
                self.set_keys(keys, true);
            }
            self.play_frame()?;
        }
        self.set_keys(keys, false);
        Ok(())
    }

    /// Plays one frame with the input that waits, and checks what must always hold.
    fn play_frame(&mut self) -> Result<(), Stop> {
        if self.inputs_given < self.scenario.inputs.len() {
            let waiting = &self.scenario.inputs[self.inputs_given..];
            self.player.schedule(waiting.iter().map(|input| Input { frame: 1, ..input.clone() }));
            self.inputs_given = self.scenario.inputs.len();
        }
        while !self.player.step() {
            self.check_limits()?;
        }
        if self.player.vm.frame().is_multiple_of(FRAMES_BETWEEN_CHECKS) {
            self.check_limits()?;
        }
        if let Some(error) = self.player.vm.errors().first() {
            return Err(Stop::error(error.clone()));
        }
        self.heard.iter_mut().for_each(|heard| heard.listen(&mut self.player.vm));
        for (line, condition) in &self.always {
            if !condition.holds(&mut self.player.vm)? {
                let (line, condition) = (Some(*line), condition.clone());
                let message = format!("expected {} always", condition.blocks.text);
                return Err(Stop { line, values: self.values_in(&condition), ..message.into() });
            }
        }
        Ok(())
    }

    fn check_limits(&self) -> Result<(), Stop> {
        if self.options.is_cancelled() {
            return Err(Stop::error("the test was cancelled".to_owned()));
        }
        let Some(exceeded) = self.meter.check(&self.player.vm, self.player.vm.frame()) else { return Ok(()) };
        let runaway = Runaway::find(&self.player.vm, Some(exceeded)).expect("a limit was met");
        Err(Stop::error(format!("{runaway} If the project is only slow, raise the patience")))
    }

    fn set_keys(&mut self, keys: &[Key], is_down: bool) {
        let frame = self.player.vm.frame() + 1;
        let input = |key: &Key| Input { frame, key: Some(key.clone()), down: Some(is_down), mouse: None };
        self.scenario.inputs.extend(keys.iter().map(input));
    }

    fn set_mouse(&mut self, mouse: Mouse) {
        self.scenario.inputs.push(Input { frame: self.player.vm.frame() + 1, mouse: Some(mouse), ..Input::default() });
    }

    fn cue(&mut self, cue: Cue) {
        self.listen_afresh();
        self.scenario.cues.push(Cue { after: self.player.vm.frame(), ..cue });
    }

    /// A message or sound from before the test acted is no reply to the act.
    fn listen_afresh(&mut self) {
        self.heard.iter_mut().for_each(Heard::forget);
    }

    fn run_blocks(&mut self, blocks: &Blocks, sprite: &[String], clones: bool) -> Result<(), Stop> {
        let target = self.alternatives.target(self.project, sprite)?;
        let (id, blocks) = (self.id_of(target), self.bind(target, &blocks.tree)?);
        let snippet = self.player.vm.prepare(id, &blocks)?;
        self.unprinted.push((self.scenario.cues.len(), target, blocks));
        self.cue(Cue { sprite: (!target.is_stage()).then(|| target.name().to_owned()), clones, ..Cue::default() });
        if start_blocks(&mut self.player.vm, &snippet, id, clones) == 0 {
            return Err(format!("{} has no clone to run the blocks", quoted(target.name())).into());
        }
        self.heard.iter_mut().for_each(|heard| heard.listen(&mut self.player.vm));
        self.check_limits()
    }

    fn id_of(&self, target: Target) -> u64 {
        original(&self.player.vm, target).id()
    }

    fn bind(&self, target: Target, blocks: &[Block]) -> Result<Vec<Block>, String> {
        Binder { alternatives: self.alternatives, vm: &self.player.vm, target, memory: &self.memory }.bind(blocks)
    }

    fn prepare(&mut self, target: Target, blocks: &[Block]) -> Result<Snippet, String> {
        let (id, blocks) = (self.id_of(target), self.bind(target, blocks)?);
        self.player.vm.prepare(id, &blocks)
    }

    /// What a reporter gives in `target`, or in the clone of it that has this id.
    fn value(&mut self, target: Target, id: u64, reporter: &[Block]) -> Result<Scalar, String> {
        let snippet = self.prepare(target, reporter)?;
        self.player.vm.without_interrupt(|vm| vm.report(&snippet, id))
    }
}
