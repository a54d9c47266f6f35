//! A run's targets and values, to be read from outside.

use std::fmt;
use std::hash::BuildHasher;

use greenflag_render::BubbleKind;
use greenflag_sb3::tree::Scalar;
use rustc_hash::FxBuildHasher;

use crate::Vm;
use crate::program::{STAGE, Sprite};
use crate::target::{EFFECT_NAMES, Target};
use crate::text::Texts;
use crate::value::Value;

#[derive(Clone, Copy)]
pub struct TargetView<'a> {
    vm: &'a Vm,
    target: &'a Target,
}

#[derive(Clone, Copy)]
pub struct ListView<'a> {
    texts: &'a Texts,
    items: &'a [Value],
}

/// It displays as Scratch would show it.
#[derive(Clone, Copy)]
pub struct ValueView<'a> {
    texts: &'a Texts,
    value: Value,
}

impl Vm {
    /// The stage, the sprites, then the clones from the oldest.
    pub fn targets(&self) -> impl Iterator<Item = TargetView<'_>> {
        self.targets.iter().map(|target| TargetView { vm: self, target })
    }

    /// From back to front.
    pub fn targets_by_layer(&self) -> impl Iterator<Item = TargetView<'_>> {
        let mut by_drawable = Vec::new();
        for view in self.targets() {
            let index = view.target.drawable.0 as usize;
            by_drawable.resize(by_drawable.len().max(index + 1), None);
            by_drawable[index] = Some(view);
        }
        self.scene.draw_order().filter_map(move |drawable| *by_drawable.get(drawable.0 as usize)?)
    }
}

impl<'a> TargetView<'a> {
    fn sprite(&self) -> &'a Sprite {
        &self.vm.program.sprites[self.target.sprite as usize]
    }

    pub fn name(&self) -> &'a str {
        &self.sprite().name
    }

    /// Never used for another target of the same run.
    pub fn id(&self) -> u64 {
        self.target.id
    }

    pub fn is_stage(&self) -> bool {
        self.target.sprite == STAGE
    }

    pub fn is_clone(&self) -> bool {
        self.target.is_clone()
    }

    pub fn x(&self) -> f64 {
        self.target.pose.x
    }

    pub fn y(&self) -> f64 {
        self.target.pose.y
    }

    pub fn direction(&self) -> f64 {
        self.target.pose.direction
    }

    pub fn size(&self) -> f64 {
        self.target.pose.size
    }

    pub fn visible(&self) -> bool {
        self.target.pose.visible
    }

    /// From 0.
    pub fn costume_index(&self) -> usize {
        self.target.pose.costume
    }

    pub fn costume_name(&self) -> &'a str {
        &self.sprite().costumes[self.target.pose.costume].name
    }

    pub fn costume_names(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.sprite().costumes.iter().map(|costume| costume.name.as_str())
    }

    /// Those that are not 0.
    pub fn effects(&self) -> impl Iterator<Item = (&'static str, f64)> + use<> {
        EFFECT_NAMES.into_iter().zip(self.target.pose.effects).filter(|&(_, value)| value != 0.0)
    }

    /// What it says or thinks, even if it is hidden.
    pub fn bubble(&self) -> Option<(BubbleKind, &'a str)> {
        let bubble = &self.target.bubble;
        (!bubble.text.is_empty()).then_some((bubble.kind, &bubble.text))
    }

    pub fn variables(&self) -> impl Iterator<Item = (&'a str, ValueView<'a>)> + use<'a> {
        let (scope, texts) = (&self.vm.program.names.scopes[self.target.sprite as usize], &self.vm.texts);
        scope
            .variables
            .iter()
            .zip(&self.target.variables)
            .map(move |((name, _), &value)| (&**name, ValueView { texts, value }))
    }

    pub fn lists(&self) -> impl Iterator<Item = (&'a str, ListView<'a>)> + use<'a> {
        let (scope, texts) = (&self.vm.program.names.scopes[self.target.sprite as usize], &self.vm.texts);
        scope
            .lists
            .iter()
            .zip(&self.target.lists)
            .map(move |((name, _), list)| (&**name, ListView { texts, items: list.items() }))
    }
}

impl<'a> ListView<'a> {
    pub(crate) fn new(texts: &'a Texts, items: &'a [Value]) -> Self {
        ListView { texts, items }
    }

    pub fn len(&self) -> usize {
        self.items.len()
    }

    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = ValueView<'a>> + use<'a> {
        let texts = self.texts;
        self.items.iter().map(move |&value| ValueView { texts, value })
    }
}

impl ValueView<'_> {
    pub fn to_scalar(&self) -> Scalar {
        self.texts.scalar(self.value)
    }

    /// As [`ValueView::to_scalar`], with text cut to its first `most` UTF-16 units.
    pub fn to_short_scalar(&self, most: usize) -> Scalar {
        match self.value.as_text().map(|handle| self.texts.units(handle)) {
            Some(units) if units.len() > most => Scalar::Text(String::from_utf16_lossy(&units[..most])),
            _ => self.to_scalar(),
        }
    }

    /// The UTF-16 length of text, and 0 for a number or a boolean.
    pub fn text_len(&self) -> usize {
        self.value.as_text().map_or(0, |handle| self.texts.units(handle).len())
    }

    /// A hash that tells values apart strictly: `1` differs from `"1"`.
    pub fn fingerprint(&self) -> u64 {
        match self.value.as_text() {
            Some(handle) => FxBuildHasher.hash_one(self.texts.units(handle)),
            None => self.value.bits(),
        }
    }

    pub fn utf16_len(&self) -> usize {
        self.texts.length(self.value)
    }
}

impl fmt::Display for ValueView<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.texts.string(self.value))
    }
}
