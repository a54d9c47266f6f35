//! The editor stores every literal as text, and so does the notation. Older files and other tools store numbers,
//! which are marked as such only where some block could tell.

use greenflag_sb3::Project;
use greenflag_sb3::catalogue::{InputKind, InputSpec};
use greenflag_sb3::tree::{LiteralKind, Operand, Scalar};
use rustc_hash::FxHashSet;

use super::Printer;

/// What in a project could tell a whole number from its text.
#[derive(Default)]
pub(super) struct Observers {
    /// A list of single letters is joined without spaces.
    joins_lists: bool,
    /// Some numbers are key codes.
    computes_keys: bool,
    /// Text is first tried as the name of a costume or sound.
    asset_names: FxHashSet<String>,
}

impl Observers {
    fn of(project: &Project) -> Observers {
        let mut observers = Observers::default();
        for target in project.targets() {
            observers.asset_names.extend(target.costumes().into_iter().map(|costume| costume.name));
            observers.asset_names.extend(target.sounds().into_iter().map(|sound| sound.name));
            for script in target.scripts() {
                script.visit(&mut |block| {
                    observers.joins_lists |= block.inputs.iter().any(|it| matches!(it.value, Some(Operand::List(_))));
                    observers.computes_keys |= block.input("KEY_OPTION").is_some_and(|key| !key.is_shadow());
                });
            }
        }
        observers
    }
}

impl Printer<'_> {
    /// Whether it could make a difference if that input held the value's text instead.
    pub(super) fn can_tell_from_text(&self, opcode: &str, input: &InputSpec, value: &Scalar) -> bool {
        let Scalar::Number(number) = *value else { return false };
        let text = value.to_string();
        let is_whole = text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-');
        if input.kind != InputKind::Literal(LiteralKind::Text) {
            // `pick random` looks for a point in text, and a colour may be given as a number.
            return (opcode == "operator_random" && text.contains('e'))
                || input.kind == InputKind::Literal(LiteralKind::Color);
        }
        let is_kept =
            matches!(opcode, "data_setvariableto" | "data_addtolist" | "data_insertatlist" | "data_replaceitemoflist")
                || opcode.starts_with("procedures_");
        if !is_whole {
            // A bubble rounds a number, but not text.
            return is_kept || input.name == "MESSAGE" || input.name == "QUESTION";
        }
        is_kept && {
            let observers = self.observers.get_or_init(|| Observers::of(self.target.project()));
            (observers.joins_lists && text.len() == 1)
                || (observers.computes_keys && (32.0..=90.0).contains(&number))
                || observers.asset_names.contains(&text)
        }
    }
}
