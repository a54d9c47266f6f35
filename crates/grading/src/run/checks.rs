//! The steps that expect something.

use std::ops::RangeInclusive;

use greenflag_playtest::counted;
use greenflag_render::Image;
use greenflag_sb3::{Scalar, Target};
use greenflag_vm::{Snippet, TargetView, Vm};

use super::{Heard, Run, Stop, wording::contains};
use crate::names::{copies_of, listed, quoted};
use crate::row::Seen;
use crate::spec::{Blocks, Check, Copies, Timing};

/// Two pixels are alike if no channel differs by more than this, of 255.
const CHANNEL_TOLERANCE: u8 = 32;

/// A condition that is ready to be tested in one run.
#[derive(Clone)]
pub struct Condition<'a> {
    pub blocks: &'a Blocks,
    pub target: Target<'a>,
    id: u64,
    snippet: Snippet,
    copies: Option<Copies>,
}

impl Condition<'_> {
    pub fn holds(&self, vm: &mut Vm) -> Result<bool, String> {
        let Some(copies) = self.copies else { return self.holds_in(vm, self.id) };
        let clones = self.clones(vm);
        for &id in &clones {
            if self.holds_in(vm, id)? == (copies == Copies::Any) {
                return Ok(copies == Copies::Any);
            }
        }
        Ok(copies == Copies::Every && !clones.is_empty())
    }

    /// The id of the sprite or clone in which it does not hold.
    pub fn culprit(&self, vm: &mut Vm) -> Option<u64> {
        let ids = if self.copies.is_some() { self.clones(vm) } else { vec![self.id] };
        ids.into_iter().find(|&id| self.holds_in(vm, id) != Ok(true))
    }

    fn clones(&self, vm: &Vm) -> Vec<u64> {
        copies_of(vm, self.target).filter(TargetView::is_clone).map(|clone| clone.id()).collect()
    }

    fn holds_in(&self, vm: &mut Vm, id: u64) -> Result<bool, String> {
        Ok(vm.without_interrupt(|vm| vm.report(&self.snippet, id))? == Scalar::Bool(true))
    }
}

/// A check with the project's own names. Where a sprite is `None`, any will do.
enum Probe<'a> {
    Condition(Condition<'a>),
    Says(Option<Target<'a>>, &'a str),
    Asks(&'a str),
    Message(String),
    Sound(Option<String>),
    Clones(Option<Target<'a>>, &'a RangeInclusive<usize>),
    Picture { name: &'a str, image: &'a Image, tolerance: f64 },
}

impl<'a> Run<'a> {
    pub(super) fn condition<'c>(
        &mut self,
        blocks: &'c Blocks,
        sprite: &[String],
        copies: Option<Copies>,
    ) -> Result<Condition<'c>, Stop>
    where
        'a: 'c,
    {
        let target = self.alternatives.target(self.project, sprite)?;
        Ok(Condition { blocks, target, id: self.id_of(target), snippet: self.prepare(target, &blocks.tree)?, copies })
    }

    /// Plays frames until the check is decided.
    pub(super) fn check(&mut self, check: &Check, sprite: &[String], timing: Timing) -> Result<(), Stop> {
        let probe = self.probe(check, sprite)?;
        let (Timing::Within(frames) | Timing::For(frames)) = timing;
        for frame in 0..=frames {
            if frame > 0 {
                self.play_frame()?;
            }
            match (self.holds(&probe)?, timing) {
                (true, Timing::Within(_)) => return Ok(()),
                (true, Timing::For(_)) if frame == frames => return Ok(()),
                (false, Timing::For(_)) => break,
                _ => {}
            }
        }
        let when = match timing {
            _ if frames == 0 => String::new(),
            Timing::Within(_) => format!(" within {}", counted(frames as usize, "frame")),
            Timing::For(_) => format!(" for {}", counted(frames as usize, "frame")),
        };
        let picture = matches!(probe, Probe::Picture { .. }).then(|| self.player.vm.screenshot_with_monitors());
        Err(Stop { values: self.seen(&probe), picture, ..format!("expected {}{when}", probe.expectation()).into() })
    }

    fn probe<'c>(&mut self, check: &'c Check, sprite: &[String]) -> Result<Probe<'c>, Stop>
    where
        'a: 'c,
    {
        let (names, project) = (self.alternatives, self.project);
        let whose = || names.target(project, sprite).map(|target| Some(target).filter(|it| !it.is_stage()));
        Ok(match check {
            Check::Condition(blocks, copies) => Probe::Condition(self.condition(blocks, sprite, *copies)?),
            Check::Says(text) => Probe::Says(whose()?, text),
            Check::Asks(text) => Probe::Asks(text),
            Check::Message(name) => {
                Probe::Message(names.pick("message", name, &self.player.vm.messages().collect::<Vec<_>>())?)
            }
            Check::Sound(None) => Probe::Sound(None),
            Check::Sound(Some(name)) => {
                let mut sounds: Vec<_> = project.targets().flat_map(Target::sounds).map(|sound| sound.name).collect();
                sounds.sort();
                sounds.dedup();
                Probe::Sound(Some(names.pick("sound", name, &sounds)?))
            }
            Check::Clones(range) => Probe::Clones(whose()?, range),
            Check::Picture { name, image, tolerance } => Probe::Picture { name, image, tolerance: *tolerance },
        })
    }

    fn heard(&mut self) -> &mut Heard {
        self.heard.as_mut().expect("a test that expects a message or a sound listens")
    }

    /// A message or sound meets only one expectation.
    fn holds(&mut self, probe: &Probe) -> Result<bool, String> {
        let vm = &mut self.player.vm;
        Ok(match probe {
            Probe::Condition(condition) => condition.holds(vm)?,
            Probe::Says(sprite, text) => bubbles(vm, *sprite).any(|bubble| contains(bubble, text)),
            Probe::Asks(text) => vm.question().is_some_and(|question| contains(&question, text)),
            Probe::Message(name) => self.heard().messages.remove(name),
            Probe::Sound(Some(name)) => self.heard().sounds.remove(name),
            Probe::Sound(None) => self.heard().sounds.pop_first().is_some(),
            Probe::Clones(sprite, range) => range.contains(&clone_count(vm, *sprite)),
            Probe::Picture { image, tolerance, .. } => percent_different(vm, image) <= *tolerance,
        })
    }

    fn seen(&mut self, probe: &Probe) -> Vec<Seen> {
        let vm = &mut self.player.vm;
        let (name, value) = match probe {
            Probe::Condition(condition) => return self.values_in(condition),
            Probe::Says(sprite, _) => ("what is said", shown(bubbles(vm, *sprite))),
            Probe::Asks(_) => ("what is asked", shown(vm.question())),
            Probe::Message(_) => ("what was sent", shown(&self.heard().messages)),
            Probe::Sound(_) => ("what was played", shown(&self.heard().sounds)),
            Probe::Clones(sprite, _) => ("the number of clones", clone_count(vm, *sprite).to_string()),
            Probe::Picture { image, .. } => ("the difference", format!("{:.2}%", percent_different(vm, image))),
        };
        vec![Seen { name: name.to_owned(), value }]
    }
}

impl Probe<'_> {
    fn expectation(&self) -> String {
        let name = |sprite: &Option<Target>| sprite.map_or("any sprite".to_owned(), |sprite| quoted(sprite.name()));
        match self {
            Probe::Condition(Condition { blocks, copies, .. }) => match copies {
                None => blocks.text.clone(),
                Some(Copies::Any) => format!("{} in any clone", blocks.text),
                Some(Copies::Every) => format!("{} in every clone", blocks.text),
            },
            Probe::Says(sprite, "") => format!("{} to say something", name(sprite)),
            Probe::Says(sprite, text) => format!("{} to say {}", name(sprite), quoted(text)),
            Probe::Asks("") => "a question".to_owned(),
            Probe::Asks(text) => format!("the question {}", quoted(text)),
            Probe::Message(message) => format!("the message {}", quoted(message)),
            Probe::Sound(None) => "a sound".to_owned(),
            Probe::Sound(Some(sound)) => format!("the sound {}", quoted(sound)),
            Probe::Clones(sprite, range) => match (*range.start(), *range.end()) {
                (min, max) if min == max => format!("{} of {}", counted(min, "clone"), name(sprite)),
                (min, usize::MAX) => format!("at least {} of {}", counted(min, "clone"), name(sprite)),
                (min, max) => format!("{min} to {} of {}", counted(max, "clone"), name(sprite)),
            },
            Probe::Picture { name, tolerance, .. } => {
                format!("the stage to differ from {name} by {tolerance}% at most")
            }
        }
    }
}

fn shown(texts: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut texts = texts.into_iter().peekable();
    if texts.peek().is_some() { listed(texts) } else { "nothing".to_owned() }
}

/// The targets that a check is about.
fn among<'a>(vm: &'a Vm, sprite: Option<Target<'a>>) -> impl Iterator<Item = TargetView<'a>> {
    let name = sprite.map(Target::name);
    vm.targets().filter(move |view| name.is_none_or(|name| view.name() == name))
}

fn bubbles<'a>(vm: &'a Vm, sprite: Option<Target<'a>>) -> impl Iterator<Item = &'a str> {
    among(vm, sprite).filter(TargetView::visible).filter_map(|view| Some(view.bubble()?.1))
}

fn clone_count(vm: &Vm, sprite: Option<Target>) -> usize {
    among(vm, sprite).filter(TargetView::is_clone).count()
}

fn percent_different(vm: &mut Vm, wanted: &Image) -> f64 {
    let stage = vm.screenshot_with_monitors();
    let differ =
        |(a, b): &(&[u8; 4], &[u8; 4])| (0..3).any(|channel| a[channel].abs_diff(b[channel]) > CHANNEL_TOLERANCE);
    let different = stage.rgba.as_chunks().0.iter().zip(wanted.rgba.as_chunks().0).filter(differ).count();
    100.0 * different as f64 / f64::from(wanted.width * wanted.height)
}
