//! The renderer through its public interface, on tiny costumes made here.

mod costumes;
mod drawing;
mod monitors;
mod sensing;

use std::sync::Arc;

use greenflag_render::{CostumeId, CostumeSource, Costumes, DrawableId, Image, Scene};

const RED: [u8; 4] = [255, 0, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];
const WHITE: [u8; 4] = [255; 4];

fn source(format: &str, bytes: Option<Vec<u8>>) -> CostumeSource {
    let bytes: Option<Arc<[u8]>> = bytes.map(Into::into);
    let bytes = Box::new(move || bytes.clone());
    CostumeSource { format: format.into(), bytes, rotation_center: None, bitmap_resolution: 1.0 }
}

fn svg_file(text: &str) -> CostumeSource {
    source("svg", Some(text.into()))
}

/// A square vector costume that turns about its middle.
fn svg(side: u32, content: &str) -> CostumeSource {
    let frame = format!(r#"width="{side}" height="{side}" viewBox="0 0 {side} {side}""#);
    svg_file(&format!(r#"<svg xmlns="http://www.w3.org/2000/svg" {frame}>{content}</svg>"#))
}

fn square(side: u32, color: &str) -> CostumeSource {
    svg(side, &format!(r#"<rect width="{side}" height="{side}" fill="{color}"/>"#))
}

fn disc(side: u32, color: &str) -> CostumeSource {
    svg(side, &format!(r#"<circle cx="50%" cy="50%" r="50%" fill="{color}"/>"#))
}

fn png(width: u32, height: u32, pixels: &[[u8; 4]]) -> CostumeSource {
    source("png", Some(Image { width, height, rgba: pixels.as_flattened().to_vec() }.to_png()))
}

/// A stage with one sprite for each costume, all in the middle, the last in front.
fn stage<const N: usize>(costumes: [CostumeSource; N]) -> (Scene, [DrawableId; N]) {
    let mut scene = Scene::new(Arc::new(Costumes::new(costumes.into())), 480, 360);
    let sprites = std::array::from_fn(|index| {
        let sprite = scene.add_sprite();
        scene.set_costume(sprite, CostumeId(index as u32));
        sprite
    });
    (scene, sprites)
}

/// The pixel to the right of and below a point of the stage.
fn at(image: &Image, x: i32, y: i32) -> [u8; 4] {
    image.pixel((240 + x) as u32, (180 - y) as u32)
}
