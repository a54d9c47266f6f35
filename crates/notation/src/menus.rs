//! From what is written in a dropdown to what the project stores.

use greenflag_sb3::catalogue::{Choice, Menu};

use crate::forms::key_of_labels;
use crate::scope::Scope;

/// What people write for a label.
const OTHER_LABELS: [(&str, &str); 7] = [
    ("spacebar", "space"),
    ("back", "backward"),
    ("backwards", "backward"),
    ("forwards", "forward"),
    ("#", "number"),
    ("costumenumber", "costume #"),
    ("backdropnumber", "backdrop #"),
];

pub enum Pick<'a> {
    Offered(&'a str),
    /// A name that the project lacks so far.
    Missing,
    Invalid,
}

impl Scope<'_> {
    pub(crate) fn pick<'a>(&'a self, menu: &Menu, written: &'a str) -> Pick<'a> {
        let names = menu.names.map(|names| self.offered(names));
        let choice = |test: &dyn Fn(&Choice) -> bool| menu.choices.iter().find(|it| test(it)).map(|it| it.value);
        let found = (names.is_some_and(|names| names.has(written)).then_some(written))
            .or_else(|| choice(&|choice| choice.label == written))
            .or_else(|| choice(&|choice| choice.value == written))
            .or_else(|| names?.like(written))
            .or_else(|| loose_choice(menu, written))
            .or_else(|| unlisted_key(menu, written));
        match found {
            Some(value) => Pick::Offered(value),
            None if names.is_some() => Pick::Missing,
            None => Pick::Invalid,
        }
    }

    /// What to write for a stored value, unless every spelling would be read as another.
    pub(crate) fn spell<'a>(&self, menu: &Menu, value: &'a str) -> Option<&'a str> {
        [menu.label(value), value].into_iter().find(|written| match self.pick(menu, written) {
            Pick::Offered(picked) => picked == value,
            Pick::Missing => *written == value,
            Pick::Invalid => false,
        })
    }

    /// Everything that a menu shows.
    pub(crate) fn labels<'a>(&'a self, menu: &'a Menu) -> impl Iterator<Item = &'a str> {
        let names = menu.names.into_iter().flat_map(|names| &self.offered(names).names);
        names.map(String::as_str).chain(menu.choices.iter().map(|choice| choice.label))
    }
}

fn loosely(label: &str) -> String {
    key_of_labels(&[label]).replace(['-', '\'', '’'], "")
}

fn loose_choice(menu: &Menu, written: &str) -> Option<&'static str> {
    let written = Some(loosely(written)).filter(|written| !written.is_empty())?;
    let find = |spelling: &dyn Fn(&Choice) -> Option<&'static str>| {
        menu.choices.iter().find(|choice| spelling(choice).is_some_and(|it| loosely(it) == written)).map(|it| it.value)
    };
    let other = OTHER_LABELS.iter().find(|(other, _)| *other == written);
    find(&|choice| Some(choice.label))
        .or_else(|| find(&|choice| Some(choice.value)))
        // `(1) Piano`
        .or_else(|| find(&|choice| Some(choice.label.split_once(") ")?.1)))
        .or_else(|| menu.value(other?.1))
        // `left` or `other scripts`. Among a project's names, `mouse` could be a sprite that is yet to be added.
        .or_else(|| find(&|choice| choice.label.split(' ').next().filter(|_| menu.names.is_none())))
        .or_else(|| find(&|choice| Some(choice.label.split_once(" in ")?.0)))
}

/// Scratch also senses `enter` and any symbol, though its menu of keys leaves them out.
fn unlisted_key<'a>(menu: &Menu, written: &'a str) -> Option<&'a str> {
    let key = if written.eq_ignore_ascii_case("enter") { "enter" } else { written };
    Some(key).filter(|key| {
        (*key == "enter" || key.chars().count() == 1) && menu.value("0").and(menu.value("space")).is_some()
    })
}
