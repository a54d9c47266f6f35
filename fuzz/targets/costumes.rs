//! An SVG costume, which is repaired as Scratch does and then measured and drawn.
#![no_main]

use std::sync::Arc;

use greenflag_render::{CostumeId, CostumeSource, Costumes, Scene};

// The renderer catches a panic of its rasteriser, so only one that gets past it counts.
libfuzzer_sys::fuzz_target!(init: drop(std::panic::take_hook()), |data: &[u8]| {
    let bytes: Arc<[u8]> = data.into();
    let bytes = Box::new(move || Some(bytes.clone()));
    let source = CostumeSource { format: "svg".into(), bytes, rotation_center: None, bitmap_resolution: 1.0 };
    let mut scene = Scene::new(Arc::new(Costumes::new(vec![source])), 48, 36);
    let sprite = scene.add_sprite();
    scene.set_costume(sprite, CostumeId(0));
    scene.render();
});
