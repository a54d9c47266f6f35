//! What a step can be, and how one is read.

use std::{fs, ops::RangeInclusive};

use greenflag_playtest::Key;
use greenflag_render::Image;
use serde::Deserialize;
use toml::Spanned;

use super::{Blocks, Step, blocks::Use, read::Reader, written};

const FRAME_RATE: f64 = 30.0;
/// An hour.
const MOST_FRAMES: u32 = 108_000;
/// For a question, bubble, message or sound, unless the step says.
const FRAMES_TO_AWAIT: u32 = 300;
const PERCENT_THAT_MAY_DIFFER: f64 = 0.1;

pub enum Action {
    Play(u32),
    /// With no `frames`, the keys stay down until they are released.
    Hold {
        keys: Vec<Key>,
        frames: Option<u32>,
        repeat: bool,
    },
    Release(Vec<Key>),
    Move(Spot),
    Click(Spot),
    Answer {
        text: String,
        within: u32,
    },
    Run {
        blocks: Blocks,
        clones: bool,
    },
    Remember {
        reporter: Blocks,
        name: String,
    },
    Screenshot(String),
    Check(Check, Timing),
}

pub enum Spot {
    Point(f64, f64),
    Sprite(String),
}

pub enum Check {
    Condition(Blocks, Option<Copies>),
    Says(String),
    Asks(String),
    Message(String),
    /// `None` is any sound.
    Sound(Option<String>),
    Clones(RangeInclusive<usize>),
    Picture {
        name: String,
        image: Image,
        tolerance: f64,
    },
}

/// Which clones a condition is about.
#[derive(Clone, Copy, PartialEq, Deserialize)]
pub enum Copies {
    #[serde(rename = "any clone")]
    Any,
    #[serde(rename = "every clone")]
    Every,
}

/// In frames from now.
#[derive(Clone, Copy)]
pub enum Timing {
    Within(u32),
    For(u32),
}

/// The keys that say what a step does, each with whether it is there and the keys that may go with it.
fn verbs(step: &written::Step) -> [(&'static str, bool, &'static [&'static str]); 16] {
    const TIMED: &[&str] = &["sprite", "within", "for"];
    [
        ("hold", step.hold.is_some(), &["frames", "seconds", "repeat"]),
        ("release", step.release.is_some(), &[]),
        ("tap", step.tap.is_some(), &[]),
        ("move", step.r#move.is_some(), &[]),
        ("click", step.click.is_some(), &[]),
        ("answer", step.answer.is_some(), &["within"]),
        ("run", step.run.is_some(), &["sprite", "on"]),
        ("remember", step.remember.is_some(), &["sprite", "as"]),
        ("screenshot", step.screenshot.is_some(), &[]),
        ("expect", step.expect.is_some(), &["sprite", "within", "for", "on"]),
        ("says", step.says.is_some(), TIMED),
        ("asks", step.asks.is_some(), &["within"]),
        ("message", step.message.is_some(), &["within"]),
        ("sound", step.sound.is_some(), &["within"]),
        ("clones", step.clones.is_some(), TIMED),
        ("picture", step.picture.is_some(), &["within", "for", "tolerance"]),
    ]
}

fn modifiers(step: &written::Step) -> impl Iterator<Item = &'static str> {
    let all = [
        ("frames", step.frames.is_some()),
        ("seconds", step.seconds.is_some()),
        ("sprite", step.sprite.is_some()),
        ("within", step.within.is_some()),
        ("for", step.r#for.is_some()),
        ("as", step.r#as.is_some()),
        ("on", step.on.is_some()),
        ("repeat", step.repeat.is_some()),
        ("tolerance", step.tolerance.is_some()),
    ];
    all.into_iter().filter_map(|(key, is_there)| is_there.then_some(key))
}

fn check_keys(step: &written::Step) -> Result<(), String> {
    let mut present = verbs(step).into_iter().filter(|&(_, is_there, _)| is_there);
    let (verb, allowed) = match (present.next(), present.next()) {
        (Some((one, ..)), Some((other, ..))) => return Err(format!("`{one}` and `{other}` need a step each")),
        (Some((verb, _, allowed)), None) => (verb, allowed),
        _ if step.frames.is_some() => ("frames", &["frames"][..]),
        _ if step.seconds.is_some() => ("seconds", &["seconds"][..]),
        _ => return Err(format!("a step needs one of: frames, seconds, {}", verbs(step).map(|it| it.0).join(", "))),
    };
    if let Some(stray) = modifiers(step).find(|key| !allowed.contains(key)) {
        let others: Vec<_> = allowed.iter().copied().filter(|&key| key != verb).collect();
        let takes = if others.is_empty() { "nothing else".to_owned() } else { others.join(", ") };
        return Err(format!("`{stray}` does not go with `{verb}`, which takes {takes}"));
    }
    let frames = [step.frames, step.within, step.r#for].into_iter().flatten().map(f64::from);
    if !frames.chain(step.seconds.map(|it| it * FRAME_RATE)).all(|it| (0.0..=f64::from(MOST_FRAMES)).contains(&it)) {
        return Err(format!("a step lasts from 0 to {MOST_FRAMES} frames, which is an hour"));
    }
    match step {
        written::Step { frames: Some(_), seconds: Some(_), .. } => Err("give `frames` or `seconds`, not both".into()),
        written::Step { within: Some(_), r#for: Some(_), .. } => Err("`within` and `for` need a step each".into()),
        _ => Ok(()),
    }
}

impl Reader<'_> {
    /// `sprite` is the test's.
    pub fn step(&mut self, step: Spanned<written::Step>, sprite: &[String]) -> Option<Step> {
        let (line, mut step) = (self.line(step.span()), step.into_inner());
        if let Err(message) = check_keys(&step) {
            return self.mistake(line, message);
        }
        let sprite = step.sprite.take().map_or_else(|| sprite.to_vec(), Into::into);
        self.require(step.on.is_none() || !sprite.is_empty(), line, "say whose clones, with sprite = \"its name\"")?;
        let action = self.action(step, line, &sprite)?;
        Some(Step { line, sprite, action })
    }

    fn action(&mut self, step: written::Step, line: usize, sprite: &[String]) -> Option<Action> {
        use written::Step as Written;
        let frames = step.frames.or(step.seconds.map(|seconds| (seconds * FRAME_RATE).round() as u32));
        Some(match (step, frames) {
            (Written { hold: Some(keys), repeat, .. }, _) => {
                let repeat = repeat.unwrap_or(false);
                self.require(frames.is_some() || !repeat, line, "`repeat` needs `frames` or `seconds`")?;
                Action::Hold { keys: self.keys(keys, line)?, frames, repeat }
            }
            (_, Some(frames)) => Action::Play(frames),
            (Written { tap: Some(keys), .. }, _) => {
                Action::Hold { keys: self.keys(keys, line)?, frames: Some(1), repeat: false }
            }
            (Written { release: Some(keys), .. }, _) => Action::Release(self.keys(keys, line)?),
            (Written { r#move: Some(spot), .. }, _) => Action::Move(self.spot(spot, line)?),
            (Written { click: Some(spot), .. }, _) => Action::Click(self.spot(spot, line)?),
            (Written { answer: Some(text), within, .. }, _) => {
                Action::Answer { text: text.into(), within: within.unwrap_or(FRAMES_TO_AWAIT) }
            }
            (Written { run: Some(text), on, .. }, _) => {
                self.require(on != Some(Copies::Any), line, "`run` takes on = \"every clone\"")?;
                Action::Run { blocks: self.blocks(&text, Use::Stack, sprite)?, clones: on.is_some() }
            }
            (Written { remember: Some(text), r#as, .. }, _) => {
                let reporter = self.blocks(&text, Use::Reporter, sprite)?;
                Action::Remember { reporter, name: self.memory_name(r#as, line)? }
            }
            (Written { screenshot: Some(name), .. }, _) => {
                let name = name.strip_suffix(".png").unwrap_or(&name);
                let is_plain = name.chars().all(|c| c.is_alphanumeric() || " -_".contains(c));
                let fits = is_plain && (1..=100).contains(&name.len());
                self.require(fits, line, "a screenshot's name is up to 100 letters, digits, spaces, - and _")?;
                Action::Screenshot(name.to_owned())
            }
            (step, None) => {
                let is_event =
                    step.says.is_some() || step.asks.is_some() || step.message.is_some() || step.sound.is_some();
                let within = step.within.unwrap_or(if is_event { FRAMES_TO_AWAIT } else { 0 });
                let timing = step.r#for.map_or(Timing::Within(within), Timing::For);
                Action::Check(self.check(step, line, sprite)?, timing)
            }
        })
    }

    fn check(&mut self, step: written::Step, line: usize, sprite: &[String]) -> Option<Check> {
        use written::{Count, Step as Written};
        Some(match step {
            Written { expect: Some(text), on, .. } => Check::Condition(self.blocks(&text, Use::Condition, sprite)?, on),
            Written { says: Some(text), .. } => Check::Says(text.into()),
            Written { asks: Some(text), .. } => Check::Asks(text.into()),
            Written { message: Some(name), .. } => Check::Message(name),
            Written { sound: Some(name), .. } => Check::Sound(Some(name).filter(|name| !name.is_empty())),
            Written { clones: Some(Count::Exactly(count)), .. } => Check::Clones(count..=count),
            Written { clones: Some(Count::Between { min, max }), .. } => {
                let range = min.unwrap_or(0)..=max.unwrap_or(usize::MAX);
                let is_sound = min.or(max).is_some() && !range.is_empty();
                self.require(is_sound, line, "give a `min`, a `max`, or both with the smaller as `min`")?;
                Check::Clones(range)
            }
            Written { picture, tolerance, .. } => {
                let tolerance = tolerance.unwrap_or(PERCENT_THAT_MAY_DIFFER);
                self.require((0.0..=100.0).contains(&tolerance), line, "`tolerance` is a percentage, from 0 to 100")?;
                let name = picture.expect("a step has one verb");
                Check::Picture { image: self.picture(&name, line)?, name, tolerance }
            }
        })
    }

    fn keys(&mut self, keys: written::Keys, line: usize) -> Option<Vec<Key>> {
        let names = match keys {
            written::Keys::One(name) => vec![name],
            written::Keys::Several(names) => names,
        };
        self.require(!names.is_empty(), line, "name at least one key")?;
        let keys: Result<_, _> = names.into_iter().map(|name| Key::try_from(String::from(name))).collect();
        keys.map_or_else(|error| self.mistake(line, error.to_string()), Some)
    }

    fn spot(&mut self, spot: written::Spot, line: usize) -> Option<Spot> {
        match spot {
            written::Spot::Sprite(name) => Some(Spot::Sprite(name)),
            written::Spot::Point(point) => match point[..] {
                [x, y] if x.abs() <= 240.0 && y.abs() <= 180.0 => Some(Spot::Point(x, y)),
                _ => self.mistake(line, "a point is [x, y], from [-240, -180] to [240, 180]"),
            },
        }
    }

    /// A name such as `size` or `timer` would be read back as a block.
    fn memory_name(&mut self, name: Option<String>, line: usize) -> Option<String> {
        let Some(name) = name else { return self.mistake(line, "`remember` needs a name, such as as = \"before\"") };
        let tree = greenflag_notation::parse_snippet(&format!("({name})"), None).unwrap_or_default();
        let is_free = matches!(&tree[..], [block] if block.opcode == "data_variable");
        self.require(
            is_free,
            line,
            format!("({name}) would not be read as a name. Choose another, such as \"before\""),
        )?;
        Some(name)
    }

    fn picture(&mut self, name: &str, line: usize) -> Option<Image> {
        let path = self.folder.join(name);
        let image = match path.is_file().then(|| fs::read(&path)) {
            Some(Ok(file)) => Image::decode(&file),
            Some(Err(cause)) => return self.mistake(line, format!("cannot read {}: {cause}", path.display())),
            None => {
                return self.mistake(line, format!("there is no {}. A `screenshot` step makes one", path.display()));
            }
        };
        let image = image.filter(|image| (image.width, image.height) == (480, 360));
        image.or_else(|| self.mistake(line, format!("{} is not a PNG or JPEG of 480 by 360 pixels", path.display())))
    }
}
