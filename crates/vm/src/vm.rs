//! One run of a program.

use std::sync::Arc;

use greenflag_render::{Image, Scene};

use crate::blocks::{Questions, Sounds, Speech};
use crate::clock::Clock;
use crate::events::{EventKind, Log};
use crate::exec::Tiering;
use crate::input::Input;
use crate::inspect::{Coverage, Journal, PenCall};
use crate::limits::PEN_CALLS;
use crate::native::Registers;
use crate::program::{Program, Trigger};
use crate::random::Random;
use crate::resources::Resources;
use crate::scheduler::Step;
use crate::target::Targets;
use crate::text::{Texts, word};
use crate::threads::Threads;
use crate::value::Value;

#[derive(Clone)]
pub struct Vm {
    pub(crate) registers: Registers,
    pub(crate) program: Arc<Program>,
    pub(crate) texts: Texts,
    pub(crate) targets: Targets,
    pub(crate) threads: Threads,
    pub(crate) step: Step,
    pub(crate) scene: Scene,
    pub(crate) clock: Clock,
    pub(crate) random: Random,
    pub(crate) input: Input,
    pub(crate) speech: Speech,
    pub(crate) questions: Questions,
    pub(crate) sounds: Sounds,
    pub(crate) tempo: f64,
    pub(crate) counter: f64,
    pub(crate) monitors_shown: Vec<bool>,
    pub(crate) log: Log,
    pub(crate) pen_calls: Journal<PenCall, PEN_CALLS>,
    pub(crate) coverage: Option<Box<Coverage>>,
    pub(crate) resources: Resources,
    pub(crate) tiering: Tiering,
}

impl Vm {
    /// The project as it was saved, at frame 0, with random seed 1.
    pub fn new(program: Arc<Program>) -> Vm {
        let settings = program.settings;
        let mut scene = Scene::new(Arc::clone(&program.costumes), settings.width, settings.height);
        let mut vm = Vm {
            registers: Registers::new(),
            texts: program.symbols.texts.clone(),
            targets: Targets::new(&program, &mut scene),
            threads: Threads::default(),
            step: Step::default(),
            scene,
            clock: Clock::new(settings.frame_rate),
            random: Random::new(1),
            input: Input::default(),
            speech: Speech::default(),
            questions: Questions::default(),
            sounds: Sounds::default(),
            tempo: program.tempo,
            counter: 0.0,
            monitors_shown: program.monitors.iter().map(|monitor| monitor.starts_visible()).collect(),
            log: Log::default(),
            pen_calls: Journal::default(),
            coverage: None,
            resources: Resources::default(),
            tiering: Tiering::default(),
            program,
        };
        let targets = vm.targets().map(|target| target.name().to_owned()).collect();
        vm.record(EventKind::Load { targets });
        vm
    }

    pub fn program(&self) -> &Arc<Program> {
        &self.program
    }

    pub fn seed(&mut self, seed: u32) {
        self.random = Random::new(seed);
    }

    /// Stops everything and starts the flag scripts. No frame runs.
    pub fn green_flag(&mut self) {
        self.abandon_frame();
        self.stop_everything();
        self.record(EventKind::GreenFlag);
        self.log.clear_errors();
        self.questions.answer = word::EMPTY;
        self.clock.reset_timer();
        self.targets.for_each_mut(|target| target.scripts.iter_mut().for_each(|script| script.was_true = false));
        self.fire(&Trigger::Flag, None);
    }

    /// The stop sign.
    pub fn stop_all(&mut self) {
        self.abandon_frame();
        self.stop_everything();
        self.record(EventKind::Stop);
    }

    pub(crate) fn stop_everything(&mut self) {
        self.clear_bubbles();
        self.questions.clear();
        self.stop_all_sounds();
        self.delete_all_clones();
        for target in 0..self.program.sprites.len() as u32 {
            self.targets[target].sound_effects = [0.0; 2];
            self.clear_effects(target);
        }
        self.drop_all_threads();
    }

    /// The stage as it is now, with pen and bubbles.
    pub fn screenshot(&mut self) -> Image {
        self.scene.render()
    }

    /// The pen's marks, on a transparent ground.
    pub fn pen_layer(&mut self) -> Image {
        self.scene.pen_layer()
    }

    #[inline]
    pub(crate) fn number(&mut self, value: Value) -> f64 {
        self.texts.number(value)
    }

    /// A value in the form that the program's tables of names, and [`word`], have it.
    #[inline]
    pub(crate) fn symbol(&self, value: Value) -> Value {
        self.program.symbols.canonical(&self.texts, value)
    }

    /// The original of the sprite that a symbol names.
    #[inline]
    pub(crate) fn sprite_named(&self, symbol: Value) -> Option<u32> {
        self.program.sprite_named.get(&symbol).copied()
    }

    #[inline]
    pub(crate) fn draw_random(&mut self) -> f64 {
        self.note_change();
        self.random.next()
    }

    /// Says that another pass over the threads might not go as this one did.
    #[inline]
    pub(crate) fn note_change(&mut self) {
        self.registers.changed = 1;
    }
}
