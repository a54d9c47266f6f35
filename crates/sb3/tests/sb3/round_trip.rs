//! Seeded properties: what is written is what is read.

use greenflag_sb3::tree::{Block, Field, Input, LiteralKind, Operand, Reference, Scalar, Script};
use greenflag_sb3::{Project, text};
use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use crate::stage;

fn units() -> impl Strategy<Value = Vec<u16>> {
    let awkward = prop::sample::select(vec![0, 0x22, 0x5c, 0x62, 0x75, 0xd83d, 0xdbff, 0xde00, 0xdfff]);
    vec(prop_oneof![awkward, 0x20..=u16::MAX], 0..6)
}

fn words() -> impl Strategy<Value = String> {
    units().prop_map(|units| text::from_utf16(&units))
}

fn scalar() -> impl Strategy<Value = Scalar> {
    prop_oneof![
        words().prop_map(Scalar::Text),
        any::<f64>().prop_map(Scalar::Number),
        any::<bool>().prop_map(Scalar::Bool)
    ]
}

fn block(operand: BoxedStrategy<Operand>) -> impl Strategy<Value = Block> {
    // Few ids, so that they collide with each other and with fresh ones.
    let id = option::of(prop::sample::select(vec!["1", "2", "b1", "b2", "x"]).prop_map(str::to_owned));
    let inputs = vec((option::of(operand.clone()), option::of(operand)), 0..3);
    let fields = vec((scalar(), option::of(words())), 0..2);
    (id, inputs, fields, option::of(words())).prop_map(|(id, inputs, fields, comment)| {
        let input = |((value, covered), name): (_, &str)| Input { name: name.to_owned(), value, covered };
        let fields = fields.into_iter().map(|(value, id)| Field { name: "F".to_owned(), value, id }).collect();
        Block {
            id,
            inputs: inputs.into_iter().zip(["B", "A"]).map(input).collect(),
            fields,
            comment,
            ..Block::new("op")
        }
    })
}

fn script() -> impl Strategy<Value = Script> {
    let reference = || (words(), option::of(words())).prop_map(|(name, id)| Reference { name, id });
    let leaf = prop_oneof![
        (prop::sample::select(&LiteralKind::ALL[..]), scalar()).prop_map(|(kind, value)| Operand::Literal(kind, value)),
        reference().prop_map(Operand::Broadcast),
        reference().prop_map(Operand::Variable),
        reference().prop_map(Operand::List),
    ];
    let operand = leaf.prop_recursive(3, 16, 3, |inner| vec(block(inner), 1..3).prop_map(Operand::Blocks));
    (option::of((-1e4..1e4, -1e4..1e4)), vec(block(operand.boxed()), 1..4))
        .prop_map(|(position, blocks)| Script { position, blocks })
}

fn forget_ids(blocks: &mut [Block]) {
    for block in blocks {
        block.id = None;
        for operand in block.inputs.iter_mut().flat_map(|input| [&mut input.value, &mut input.covered]) {
            if let Some(Operand::Blocks(inner)) = operand {
                forget_ids(inner);
            }
        }
    }
}

fn without_ids(mut scripts: Vec<Script>) -> Vec<Script> {
    scripts.iter_mut().for_each(|script| forget_ids(&mut script.blocks));
    scripts
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn text_holds_any_units(units in units()) {
        prop_assert_eq!(text::to_utf16(&text::from_utf16(&units)), units);
    }

    #[test]
    fn scripts_survive_a_save(first in vec(script(), 0..3), added in vec(script(), 0..3)) {
        let mut project = stage(json!({}));
        project.set_scripts(0, &first).unwrap();
        project.add_scripts(0, &added).unwrap();
        let mut reopened = Project::from_bytes(project.to_bytes(0).unwrap()).unwrap();
        let read = reopened.stage().scripts();
        prop_assert_eq!(without_ids(read.clone()), without_ids([first, added].concat()));

        reopened.set_scripts(0, &read).unwrap();
        prop_assert_eq!(reopened.stage().scripts(), read);
    }
}
