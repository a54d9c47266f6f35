//! The state that compiles one sprite, or the stage.

use std::collections::BTreeMap;
use std::rc::Rc;

use greenflag_sb3::RotationStyle;
use greenflag_sb3::catalogue::goboscript;
use greenflag_sb3::tree::{Block, Reference, Scalar, Script};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Map, Value, json};

use super::assets::{AssetKind, StoredFile};
use super::data::Scope;
use super::scripts::{Frame, Routine};
use crate::config::Config;
use crate::extras::{Extras, TargetExtras};
use crate::folder::Folder;
use crate::limits::MAX_GENERATED_ITEMS;
use crate::report::{Report, Severity, Span};
use crate::syntax::ast::{RoutineKind, Unit};

/// What all targets of a build have in common.
pub(super) struct Shared<'s> {
    pub folder: &'s Folder,
    pub config: &'s Config,
    pub extras: &'s Extras,
    /// It has a side file, and so may hold what Scratch puts up with but new code should not.
    pub is_decompiled: bool,
    /// Ids by name.
    pub messages: BTreeMap<String, String>,
    /// By path.
    pub files: BTreeMap<String, StoredFile>,
    pub backdrops: FxHashSet<String>,
    items_left: Option<usize>,
}

pub(super) struct Compiler<'a, 'c, 's> {
    /// The target's place in the project. The stage's is 0.
    pub index: usize,
    pub stage: Option<&'c Scope<'a>>,
    pub extras: &'c TargetExtras,
    pub shared: &'c mut Shared<'s>,
    pub report: &'c mut Report<'a>,
    pub scope: Scope<'a>,
    pub routines: FxHashMap<(RoutineKind, &'a str), Rc<Routine<'a>>>,
    pub costumes: FxHashSet<String>,
    /// The target's `variables` and `lists`.
    pub variables: Map<String, Value>,
    pub lists: Map<String, Value>,
    /// The script being compiled.
    pub frame: Frame<'a>,
    /// The stack being compiled. An expression adds the blocks that must run before its statement.
    pub stack: Vec<Block>,
    /// The temporary variables that the statement being compiled has set.
    pub temporaries: Vec<Reference>,
    /// The list on which those wait during a recursive call.
    pub saved_temporaries: Option<Reference>,
}

pub(super) struct Compiled<'a> {
    /// With no blocks yet.
    pub json: Map<String, Value>,
    pub scripts: Vec<Script>,
    pub scope: Scope<'a>,
}

impl<'s> Shared<'s> {
    pub fn new(folder: &'s Folder, config: &'s Config, extras: &'s Extras, is_decompiled: bool) -> Self {
        let (messages, files, backdrops) = Default::default();
        let items_left = Some(MAX_GENERATED_ITEMS);
        Shared { folder, config, extras, is_decompiled, messages, files, backdrops, items_left }
    }

    pub fn message(&mut self, name: String) -> Reference {
        let next = self.messages.len();
        let id = self.messages.entry(name.clone()).or_insert_with(|| format!("m{next}"));
        Reference::new(name, id.as_str())
    }

    /// How grave a fault is that Scratch puts up with.
    pub fn strictness(&self) -> Severity {
        if self.is_decompiled { Severity::Warning } else { Severity::Error }
    }
}

impl<'a, 'c, 's> Compiler<'a, 'c, 's> {
    pub fn new(
        index: usize,
        stage: Option<&'c Scope<'a>>,
        extras: &'c TargetExtras,
        shared: &'c mut Shared<'s>,
        report: &'c mut Report<'a>,
    ) -> Self {
        Compiler {
            index,
            stage,
            extras,
            shared,
            report,
            scope: Scope::default(),
            routines: FxHashMap::default(),
            costumes: FxHashSet::default(),
            variables: Map::new(),
            lists: Map::new(),
            frame: Frame::default(),
            stack: Vec::new(),
            temporaries: Vec::new(),
            saved_temporaries: None,
        }
    }

    pub fn compile(mut self, stem: &str, unit: &Unit<'a>) -> Compiled<'a> {
        let costumes = self.assets(AssetKind::Costume, &unit.costumes);
        let sounds = self.assets(AssetKind::Sound, &unit.sounds);
        if unit.costumes.is_empty() {
            let advice = self.report.add(self.shared.strictness(), None, format!("{stem}.gs has no costume"));
            advice.help("add `costumes \"assets/blank.svg\";`, or move it to a subfolder if it is only for `%include`");
        }
        self.costumes = costumes.iter().filter_map(|costume| Some(costume["name"].as_str()?.to_owned())).collect();
        if self.is_stage() {
            self.shared.backdrops = self.costumes.clone();
        }
        self.declare_all(unit);
        let scripts = self.scripts(unit);

        let mut json = self.properties(stem, unit);
        json.extend([
            ("isStage".into(), self.is_stage().into()),
            ("variables".into(), self.variables.into()),
            ("lists".into(), self.lists.into()),
            ("broadcasts".into(), json!({})),
            ("blocks".into(), json!({})),
            ("costumes".into(), costumes.into()),
            ("sounds".into(), sounds.into()),
        ]);
        Compiled { json, scripts, scope: self.scope }
    }

    pub fn is_stage(&self) -> bool {
        self.stage.is_none()
    }

    /// Counts what a few words of source stand for, and says whether that is within the limit.
    pub fn generate(&mut self, count: usize, span: Span) -> bool {
        let Some(left) = self.shared.items_left else { return false };
        self.shared.items_left = left.checked_sub(count);
        if self.shared.items_left.is_none() {
            let title = format!("structs and repeated values make more than {MAX_GENERATED_ITEMS} blocks and items");
            self.report.error(span, title).help("fill long lists when the project runs");
        }
        self.shared.items_left.is_some()
    }

    fn properties(&mut self, stem: &str, unit: &Unit<'a>) -> Map<String, Value> {
        let mut saved = match self.is_stage() {
            true => json!({"isStage": true, "name": "Stage", "tempo": 60}),
            false => json!({
                "isStage": false, "name": stem, "visible": true, "x": 0, "y": 0, "size": 100, "direction": 90,
                "draggable": false, "rotationStyle": RotationStyle::AllAround.as_str(),
            }),
        };
        (saved["currentCostume"], saved["volume"], saved["comments"]) = (0.into(), 100.into(), json!({}));
        self.extras.properties.iter().for_each(|(key, value)| saved[key] = value.clone());
        for (setting, value) in &unit.settings {
            let Some(value) = value else {
                match goboscript::named(setting.text).first().and_then(|spelling| spelling.fixed) {
                    Some((_, style)) => saved["rotationStyle"] = style.into(),
                    None => saved["visible"] = false.into(),
                }
                continue;
            };
            let key = setting.text.rsplit('_').next().unwrap_or_default();
            match self.constant(value).to_string().trim().parse::<f64>() {
                Ok(number) if number.is_finite() => saved[key] = (&Scalar::Number(number)).into(),
                _ => _ = self.report.error(value.span, format!("`{}` takes a number here", setting.text)),
            }
        }
        saved.as_object_mut().map(std::mem::take).unwrap_or_default()
    }
}
