//! A VM, and the person at its keyboard.

use std::collections::VecDeque;
use std::sync::Arc;

use greenflag_sb3::Project;
use greenflag_vm::{Options, Program, Vm, is_same_key};

use crate::cue::Cues;
use crate::{Error, Input, Key, Limit, Meter, Mouse, Runaway, Scenario};

/// Frames that do little work never pause, so the limit is also checked this often.
const FRAMES_BETWEEN_CHECKS: u64 = 16;

/// How a project is run.
#[derive(Clone, Copy, Debug)]
pub struct Engine {
    /// Compile hot scripts to machine code. Results are the same either way.
    pub jit: bool,
    /// Honour the settings that TurboWarp stores in a project.
    pub turbowarp: bool,
}

impl Default for Engine {
    fn default() -> Self {
        Self { jit: true, turbowarp: false }
    }
}

/// How far to run.
#[derive(Clone, Copy, Debug)]
pub struct Stint {
    pub frames: u64,
    /// Stop when no script is running and no input is to come.
    pub until_idle: bool,
    pub limit: Limit,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    /// How many frames ended.
    pub frames: u64,
    pub runaway: Option<Runaway>,
}

/// Steps a VM and feeds it input on time. Step through the player, or that input is skipped. A clone is a snapshot.
#[derive(Clone)]
pub struct Player {
    pub vm: Vm,
    /// What the project uses and the VM lacks.
    pub warnings: Vec<String>,
    /// Inputs still to come, by the VM's own frame number.
    timeline: VecDeque<Input>,
    answers: VecDeque<String>,
    repeats_answers: bool,
    cues: Cues,
    /// Keys to release when the next frame ends.
    tapped: Vec<Key>,
}

impl Player {
    /// Loads the project, and does not press the green flag.
    pub fn new(project: &Project, engine: Engine) -> Self {
        let program = Program::new(project, Options { turbowarp: engine.turbowarp });
        let warnings = program.warnings().to_vec();
        let mut vm = Vm::new(program);
        if engine.jit {
            vm.set_compiler(greenflag_jit::compiler());
        }
        Self {
            vm,
            warnings,
            timeline: VecDeque::new(),
            answers: VecDeque::new(),
            repeats_answers: false,
            cues: Cues::default(),
            tapped: Vec::new(),
        }
    }

    /// Takes the scenario's settings, answers, inputs and cues, and presses the green flag.
    pub fn start(&mut self, scenario: &Scenario) -> Result<(), Error> {
        self.cues = Cues::prepare(&scenario.cues, &mut self.vm)?;
        self.vm.seed(scenario.seed);
        self.vm.set_passes_per_frame(scenario.passes_per_frame.get());
        (self.answers, self.repeats_answers) = (scenario.answers.clone().into(), true);
        self.schedule(scenario.inputs.iter().cloned());
        self.vm.green_flag();
        self.cues.give_due(&mut self.vm);
        Ok(())
    }

    /// Replaces the inputs still to come. Frame 1 is the next frame, and inputs of one frame keep their order.
    pub fn schedule(&mut self, inputs: impl IntoIterator<Item = Input>) {
        let now = self.vm.frame();
        self.timeline =
            inputs.into_iter().map(|input| Input { frame: now.saturating_add(input.frame), ..input }).collect();
        self.timeline.make_contiguous().sort_by_key(|input| input.frame);
    }

    pub fn inputs_to_come(&self) -> usize {
        self.timeline.len()
    }

    /// Each question gets the next of these at the start of the next frame. Unlike a scenario's, they run out.
    pub fn set_answers(&mut self, answers: Vec<String>) {
        (self.answers, self.repeats_answers) = (answers.into(), false);
    }

    /// Holds or releases a key. With `None` it is down for the next frame only.
    pub fn press(&mut self, key: &Key, down: Option<bool>) {
        self.vm.set_key(key.name(), down.unwrap_or(true));
        self.tapped.retain(|tapped| !is_same_key(tapped.name(), key.name()));
        if down.is_none() {
            self.tapped.push(key.clone());
        }
    }

    pub fn point(&mut self, mouse: Mouse) {
        let (x, y, down) = self.vm.mouse();
        self.vm.set_mouse(mouse.x.unwrap_or(x), mouse.y.unwrap_or(y), mouse.down.unwrap_or(down));
    }

    /// Runs one frame, or the rest of one. Returns false if the VM's interrupt pauses it.
    pub fn step(&mut self) -> bool {
        if !self.vm.is_mid_frame() {
            self.vm.begin_frame();
            self.apply_input();
        }
        let is_finished = self.vm.finish_frame();
        while let Some(key) = self.tapped.pop_if(|_| is_finished) {
            self.vm.set_key(key.name(), false);
        }
        if is_finished {
            self.cues.give_due(&mut self.vm);
        }
        is_finished
    }

    fn apply_input(&mut self) {
        let given = self.answers.pop_front_if(|answer| self.vm.answer(answer));
        self.answers.extend(given.filter(|_| self.repeats_answers));
        let now = self.vm.frame();
        while let Some(input) = self.timeline.pop_front_if(|input| input.frame <= now) {
            if let Some(key) = &input.key {
                self.press(key, input.down);
            }
            if let Some(mouse) = input.mouse {
                self.point(mouse);
            }
        }
    }

    /// Runs up to `frames` frames, and returns how many ran. After each it calls `watch` with the count so far, and
    /// stops if that gives true or fails. It also stops if the VM is interrupted.
    ///
    /// `until_idle` stops when no script is running and no input is to come. A hat that watches the timer or a sensor
    /// needs a frame to start, so that is first tested after the second frame.
    pub fn run<E>(
        &mut self,
        frames: u64,
        until_idle: bool,
        mut watch: impl FnMut(&mut Vm, u64) -> Result<bool, E>,
    ) -> Result<u64, E> {
        for count in 1..=frames {
            if !self.step() {
                return Ok(count - 1);
            }
            if watch(&mut self.vm, count)? || (until_idle && self.has_gone_idle(count)) {
                return Ok(count);
            }
        }
        Ok(frames)
    }

    /// As [`Player::run`], for a project that may never end a frame. A run that meets its limit is paused, and the next
    /// goes on from there. `heartbeat` is called every few milliseconds of work with the count so far, even in the
    /// middle of a frame, and its error pauses the run too.
    pub fn run_within<E>(
        &mut self,
        stint: Stint,
        mut heartbeat: impl FnMut(u64) -> Result<(), E>,
        mut watch: impl FnMut(&mut Vm, u64) -> Result<bool, E>,
    ) -> Result<Outcome, E> {
        let (meter, mut frames, mut exceeded) = (Meter::start(stint.limit, &self.vm), 0, None);
        self.pause_often();
        let mut play = || {
            while frames < stint.frames && exceeded.is_none() {
                let is_finished = self.step();
                frames += u64::from(is_finished);
                if is_finished && (watch(&mut self.vm, frames)? || (stint.until_idle && self.has_gone_idle(frames))) {
                    break;
                }
                if !is_finished || (frames.is_multiple_of(FRAMES_BETWEEN_CHECKS) && frames < stint.frames) {
                    heartbeat(frames)?;
                    exceeded = meter.check(&self.vm, frames);
                }
            }
            Ok(())
        };
        let result = play();
        self.vm.set_interrupt(None);
        result.map(|()| Outcome { frames, runaway: Runaway::find(&self.vm, exceeded) })
    }

    /// Makes [`Player::step`] come back after each slice of work.
    pub fn pause_often(&mut self) {
        self.vm.set_interrupt(Some(Arc::new(|_| true)));
    }

    fn has_gone_idle(&self, frames_run: u64) -> bool {
        frames_run >= 2 && self.timeline.is_empty() && self.cues.is_empty() && self.vm.is_idle()
    }
}
