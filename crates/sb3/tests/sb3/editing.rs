use greenflag_sb3::edit::{CommentChange, EditError, Kind, NewCostume, NewSound};
use greenflag_sb3::tree::{Block, Operand, Reference, Script};
use greenflag_sb3::{Project, Scalar, catalogue, validate, validate_edit};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use crate::outline;

const KINDS: [Kind; 6] = [Kind::Sprite, Kind::Variable, Kind::List, Kind::Broadcast, Kind::Costume, Kind::Sound];

fn block(opcode: &str) -> Block {
    catalogue::get(opcode).unwrap().block()
}

fn with_menu(opcode: &str, choice: &str) -> Block {
    let input = &catalogue::get(opcode).unwrap().inputs[0];
    block(opcode).with_input(input.name, input.shadow(choice).unwrap())
}

fn property_of(property: &str, object: &str) -> Block {
    with_menu("sensing_of", object).with_field("PROPERTY", property)
}

fn say(operand: impl Into<Operand>) -> Block {
    block("looks_say").with_input("MESSAGE", operand)
}

/// The stage and Cat each have a shown variable `n`. Cat reads both, and Dog asks about both.
fn two_variables() -> Project {
    let mut project = Project::starter("Cat").unwrap();
    project.add_sprite("Dog", None).unwrap();
    let [global, local] = [0, 1].map(|target| {
        let item = project.set_variable(target, "n", &Scalar::Number(0.0)).unwrap();
        project.set_monitor_visible(&item, true);
        Reference::new("n", item.key)
    });
    let cat = [
        say(Operand::Variable(global)),
        say(Operand::Variable(local.clone())),
        block("data_setvariableto").with_reference("VARIABLE", local),
        block("data_changevariableby").with_field("VARIABLE", "n"),
        block("looks_show"),
    ];
    let dog =
        [say(property_of("n", "_stage_")), say(property_of("n", "Cat")), with_menu("motion_goto", "Cat"), say("Cat")];
    project.set_scripts(1, &[Script::new(cat)]).unwrap();
    project.set_scripts(2, &[Script::new(dog)]).unwrap();
    project
}

fn count(project: &Project, name: &str) -> usize {
    project.to_json_text().matches(&format!("\"{name}\"")).count()
}

#[test]
fn a_rename_follows_what_each_name_resolves_to() {
    let mut project = two_variables();
    project.rename(&project.find(Kind::Variable, 1, "n").unwrap(), "mine").unwrap();
    // Each has its entry, a monitor, a reporter and an `of` block. Cat's own also has two fields.
    assert_eq!((count(&project, "n"), count(&project, "mine")), (4, 6));
    assert!(matches!(
        project.rename(&project.find(Kind::Variable, 0, "n").unwrap(), "mine"),
        Err(EditError::NameTaken(..))
    ));
    project.rename(&project.find(Kind::Sprite, 0, "Cat").unwrap(), "Lion").unwrap();
    // Only what Dog says is left.
    assert_eq!((count(&project, "Cat"), count(&project, "Lion")), (1, 4));
    assert!(matches!(&project.literal_uses("Cat")[..], [only] if only.opcode == "looks_say"));
}

#[test]
fn a_forced_removal_closes_the_gaps() {
    let mut project = two_variables();
    let local = project.find(Kind::Variable, 1, "n").unwrap();
    assert!(matches!(project.remove(&local, false), Err(EditError::InUse { uses, .. }) if uses.len() == 4));
    project.remove(&local, true).unwrap();
    let scripts = project.target_at(1).scripts();
    assert_eq!(outline(&scripts), ["looks_say looks_say looks_show"]);
    assert_eq!(scripts[0].blocks[1].input("MESSAGE"), Some(&Operand::text("Hello!")));
    assert_eq!((count(&project, "n"), validate(&project)), (4, vec![]));
}

#[test]
fn an_edit_shares_the_blocks_that_it_leaves_alone() {
    let before = two_variables();
    let mut after = before.clone();
    after.set_property(1, "x", json!(5));
    after.set_variable(1, "other", &"".into()).unwrap();
    after.patch_target(1, serde_json::from_value(json!([{"op": "add", "path": "/y", "value": 1}])).unwrap()).unwrap();
    assert_eq!(before.size_apart_from(&after), 0);
    after.add_scripts(1, &[Script::new([block("looks_hide")])]).unwrap();
    assert!(before.size_apart_from(&after) > 0);
}

#[test]
fn a_patch_cannot_make_a_file_that_is_too_deep_to_reopen() {
    let nested = |depth| {
        let value = (0..depth).fold(json!(0), |inner, _| json!([inner]));
        let mut project = Project::starter("Cat").unwrap();
        let patch = serde_json::from_value(json!([{"op": "add", "path": "/deep", "value": value}])).unwrap();
        project.patch_target(1, patch).map(|()| Project::from_bytes(project.to_bytes(0).unwrap()).unwrap())
    };
    assert!(nested(124).is_ok());
    assert!(matches!(nested(125), Err(EditError::PatchTooLarge)));
}

/// One edit of any sort. `pick` chooses among whatever that sort needs.
fn edit(project: &mut Project, (sort, target, name, pick): (u8, usize, &str, usize)) -> Result<(), EditError> {
    let (target, kind) = (target % project.targets().len(), KINDS[pick % KINDS.len()]);
    let items = project.items(kind, target);
    let item = items.get(pick / KINDS.len() % items.len().max(1));
    let blocks: Vec<_> = project.target_at(target).json()["blocks"].as_object().unwrap().keys().cloned().collect();
    let some_block = blocks.get(pick % blocks.len().max(1)).cloned();
    let (bytes, replace) = (pick.to_le_bytes().to_vec(), pick % 2 == 0);
    match (sort, item) {
        (0, _) => _ = project.add_sprite(name, None)?,
        (1, _) => {
            let costume =
                NewCostume { name: name.into(), format: "png", bytes, rotation_center: [0.5; 2], bitmap_resolution: 2 };
            project.add_costume(target, costume, replace)?;
        }
        (2, _) => {
            _ = project.add_sound(
                target,
                NewSound { name: name.into(), format: "wav", bytes, rate: 8000, sample_count: 1 },
                replace,
            )?
        }
        (3, _) => {
            _ = project.add_comment(target, CommentChange { block_id: Some(some_block), ..Default::default() })?
        }
        (4, _) => {
            let variable = project.set_variable(target, name, &Scalar::Number(pick as f64))?;
            let [list, message] = [project.set_list(0, name, &[name.into()])?, project.add_broadcast(name)?];
            project.set_monitor_visible(&variable, true);
            let [variable, list, message] = [variable, list, message].map(|it| Reference::new(it.name, it.key));
            let inside = [
                say(Operand::Variable(variable)),
                block("data_addtolist").with_reference("LIST", list).with_input("ITEM", property_of(name, "a")),
                block("event_broadcast").with_input("BROADCAST_INPUT", Operand::Broadcast(message)),
            ];
            let menus = ["motion_goto", "looks_switchcostumeto", "sound_play"].map(|opcode| with_menu(opcode, name));
            project.add_scripts(
                target,
                &[Script::new(menus.into_iter().chain([block("control_if").with_stack("SUBSTACK", inside)]))],
            )?;
        }
        (5, Some(item)) => {
            let uses = project.uses(item).len();
            project.rename(item, name)?;
            assert!(project.uses(&project.find(kind, target, name).unwrap()).len() >= uses);
        }
        (6, Some(item)) => _ = project.remove(item, replace)?,
        (5 | 6, None) => {}
        _ => {
            let path =
                some_block.map_or("/layerOrder".into(), |id| format!("/blocks/{id}{}", ["", "/next", "/x"][pick % 3]));
            let operation = json!({"op": if replace { "add" } else { "remove" }, "path": path, "value": name});
            project.patch_target(target, serde_json::from_value(json!([operation])).unwrap())?;
        }
    }
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Default::default() })]

    #[test]
    fn every_version_stays_exact_and_saves_valid(
        edits in prop::collection::vec((0..8u8, 0..4usize, prop::sample::select(&["a", "b", "A", "n", "Cat", "", "_stage_", "☁ \"/~"][..]), 0..600usize), 1..30),
    ) {
        let mut project = two_variables();
        let mut versions = Vec::new();
        for step in edits {
            let mut edited = project.clone();
            if edit(&mut edited, step).is_err() {
                continue;
            }
            let refused = !validate_edit(&project, &edited).is_empty();
            prop_assert_eq!(refused, !validate(&edited).is_empty());
            prop_assert!(!refused || step.0 == 7, "only a patch can do damage");
            if !refused {
                versions.push((project.to_bytes(0).unwrap(), std::mem::replace(&mut project, edited)));
            }
        }
        versions.push((project.to_bytes(0).unwrap(), project));
        // Undoing is going back to a kept version, which later edits must not have reached through what they share.
        for (bytes, version) in versions {
            prop_assert!(version.to_bytes(0).unwrap() == bytes);
            let reopened = Project::from_bytes(bytes).unwrap();
            prop_assert_eq!(validate(&reopened), vec![]);
            prop_assert_eq!(reopened.asset_count(), version.asset_count());
            for target in reopened.targets() {
                prop_assert!(target.costumes().iter().all(|costume| reopened.asset(&costume.file_name).is_some()));
            }
        }
    }
}
