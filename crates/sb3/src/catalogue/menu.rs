use crate::Target;

/// What a dropdown offers: fixed choices, and perhaps names from the project.
///
/// Scratch also runs values that its menus do not offer, such as the key `enter` or an effect in lower case.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Menu {
    pub choices: Vec<Choice>,
    pub names: Option<Names>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Choice {
    /// As the project stores it.
    pub value: &'static str,
    /// As the editor shows it in English.
    pub label: &'static str,
}

/// The names that a menu takes from the project.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Names {
    Sprites,
    Costumes,
    Backdrops,
    Sounds,
    /// Of whichever target the block asks about.
    Variables,
}

impl Menu {
    /// How a stored value is shown. One that is no fixed choice is shown as it is.
    pub fn label<'a>(&self, value: &'a str) -> &'a str {
        self.choices.iter().find(|choice| choice.value == value).map_or(value, |choice| choice.label)
    }

    /// What is stored for a fixed choice, given its label in any case.
    pub fn value(&self, label: &str) -> Option<&'static str> {
        self.choices.iter().find(|choice| choice.label.eq_ignore_ascii_case(label)).map(|choice| choice.value)
    }

    /// Every value that it offers in a script of `target`, the project's names first.
    pub fn values(&self, target: Target) -> Vec<String> {
        let names = self.names.map(|names| names.list(target)).unwrap_or_default();
        names.into_iter().chain(self.choices.iter().map(|choice| choice.value.to_owned())).collect()
    }
}

impl Names {
    pub(super) const ALL: [Names; 5] = [Self::Sprites, Self::Costumes, Self::Backdrops, Self::Sounds, Self::Variables];

    pub fn as_str(self) -> &'static str {
        match self {
            Names::Sprites => "sprites",
            Names::Costumes => "costumes",
            Names::Backdrops => "backdrops",
            Names::Sounds => "sounds",
            Names::Variables => "variables",
        }
    }

    /// The names as a script of `target` sees them.
    pub fn list(self, target: Target) -> Vec<String> {
        let targets = target.project.targets();
        match self {
            Names::Sprites => {
                targets.filter(|other| !other.is_stage()).map(|sprite| sprite.name().to_owned()).collect()
            }
            Names::Costumes => target.costumes().into_iter().map(|costume| costume.name).collect(),
            Names::Backdrops => Names::Costumes.list(target.project.stage()),
            Names::Sounds => target.sounds().into_iter().map(|sound| sound.name).collect(),
            Names::Variables => {
                let mut names: Vec<_> = targets.flat_map(Target::variables).map(|variable| variable.name).collect();
                names.sort();
                names.dedup();
                names
            }
        }
    }
}
