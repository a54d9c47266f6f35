//! Blocks that would reach the outside world, as they behave without one, and the legacy blocks that do nothing.

use super::Parameter::{Number, Telling, Text};
use super::sensing::LOUDNESS;
use super::{Parameter, Primitive, UNCHANGED, command, reporter};
use crate::lower::Tells;
use crate::text::word;
use crate::value::Value;

const fn ignored(opcode: &'static str, parameters: &'static [Parameter]) -> Primitive {
    command(opcode, parameters, |_, _, _, _| UNCHANGED)
}

const fn undefined(opcode: &'static str) -> Primitive {
    reporter(opcode, &[], |_, _, _, _| word::UNDEFINED)
}

pub(super) const BLOCKS: &[Primitive] = &[
    reporter("sensing_loudness", &[], |_, _, _, _| LOUDNESS.into()),
    reporter("sensing_loud", &[], |_, _, _, _| Value::FALSE),
    reporter("sensing_online", &[], |_, _, _, _| Value::FALSE),
    reporter("sensing_username", &[], |_, _, _, _| word::EMPTY),
    reporter("translate_getTranslate", &[Telling("WORDS", Tells::ALL), Text("LANGUAGE")], |vm, words, _, _| {
        vm.wait_for_next_frame();
        words
    }),
    reporter("translate_getViewerLanguage", &[], |_, _, _, _| word::ENGLISH),
    command("text2speech_speakAndWait", &[Text("WORDS")], |vm, _, _, _| vm.wait_for_next_frame()),
    ignored("text2speech_setVoice", &[Text("VOICE")]),
    ignored("text2speech_setLanguage", &[Text("LANGUAGE")]),
    ignored("motion_scroll_right", &[Number("DISTANCE")]),
    ignored("motion_scroll_up", &[Number("DISTANCE")]),
    ignored("motion_align_scene", &[]),
    ignored("looks_hideallsprites", &[]),
    ignored("looks_changestretchby", &[Number("CHANGE")]),
    ignored("looks_setstretchto", &[Number("STRETCH")]),
    undefined("motion_xscroll"),
    undefined("motion_yscroll"),
    undefined("sensing_userid"),
];
