use greenflag_render::{BubbleKind, Effect, Pen};

use super::*;

const BLUE_PEN: Pen = Pen { color: [0.0, 0.0, 1.0, 1.0], diameter: 1.0 };

#[test]
fn costumes_turn_and_mirror() {
    let (mut scene, [sprite]) = stage([png(2, 1, &[RED, BLUE])]);
    let mut colors_at = |direction, scale, points: [(i32, i32); 2]| {
        scene.set_direction_scale(sprite, direction, scale);
        let image = scene.render();
        points.map(|(x, y)| at(&image, x, y))
    };
    assert_eq!(colors_at(90.0, [1000.0, 1000.0], [(-5, 0), (5, 0)]), [RED, BLUE]);
    assert_eq!(colors_at(90.0, [-1000.0, 1000.0], [(-5, 0), (5, 0)]), [BLUE, RED]);
    assert_eq!(colors_at(0.0, [1000.0, 1000.0], [(0, -5), (0, 5)]), [RED, BLUE]);
}

#[test]
fn a_pixel_centred_on_an_edge_goes_to_one_side() {
    let (mut scene, [sprite]) = stage([png(5, 5, &[RED; 25])]);
    scene.pen_stamp(sprite);
    let stamp = scene.pen_layer();
    scene.pen_clear();
    let screen = scene.render();
    assert_eq!([(-3, 0), (2, 0), (0, 3), (0, -2)].map(|(x, y)| at(&screen, x, y) == RED), [true, false, false, true]);
    assert_eq!([(-3, 0), (2, 0), (0, 3), (0, -2)].map(|(x, y)| at(&stamp, x, y) == RED), [true, false, true, false]);
}

#[test]
fn color_brightness_and_ghost_recolour() {
    let with = |effect, value| {
        let (mut scene, [sprite]) = stage([square(10, "red")]);
        scene.set_effect(sprite, effect, value);
        at(&scene.render(), 0, 0)
    };
    assert_eq!(with(Effect::Color, 100.0), [0, 255, 255, 255]);
    assert_eq!(with(Effect::Brightness, -100.0), [0, 0, 0, 255]);
    assert_eq!(with(Effect::Ghost, 60.0), [255, 153, 153, 255]);
}

#[test]
fn distorting_effects_move_pixels_for_drawing_and_touching_alike() {
    for (effect, value, (x, y)) in [
        (Effect::Mosaic, 10.0, (-15, 15)),
        (Effect::Pixelate, 1000.0, (40, -40)),
        (Effect::Fisheye, 300.0, (25, 0)),
        (Effect::Whirl, 360.0, (0, 25)),
    ] {
        let (mut scene, [sprite]) = stage([svg(100, r#"<rect x="42" width="30" height="100" fill="red"/>"#)]);
        let mut look = |value| {
            scene.set_effect(sprite, effect, value);
            (at(&scene.render(), x, y) == RED, scene.touching_point(sprite, x.into(), y.into()))
        };
        let (plain, distorted) = (look(0.0), look(value));
        assert!(plain.0 == plain.1 && distorted == (!plain.0, !plain.0), "{effect:?}: {plain:?} {distorted:?}");
    }
}

#[test]
fn a_bubble_counts_as_a_layer_but_is_not_listed() {
    let (mut scene, [back, middle, front]) = stage([square(4, "red"), square(4, "red"), square(4, "red")]);
    scene.set_bubble(back, BubbleKind::Say, "Hi");
    scene.move_layers(back, f64::INFINITY);
    scene.move_layers(back, -1.0);
    assert!(scene.draw_order().eq([middle, front, back]));
    scene.move_behind(back, front);
    assert!(scene.draw_order().eq([middle, back, front]));
    scene.remove(back);
    assert_eq!(scene.add_sprite(), back);
}

#[test]
fn a_bubble_changes_sides_at_the_edge_and_stays_there() {
    let (mut scene, [wall, sprite]) = stage([square(480, "blue"), square(20, "red")]);
    scene.set_bubble(sprite, BubbleKind::Think, ".");
    assert_eq!((at(&scene.render(), 50, 40), scene.pick(50.0, 40.0)), (WHITE, None));
    scene.set_position(sprite, 220.0, 0.0);
    scene.set_position(sprite, 0.0, 0.0);
    assert_eq!((at(&scene.render(), -50, 40), scene.pick(50.0, 40.0)), (WHITE, Some(wall)));
    scene.clear_bubble(sprite);
    assert_eq!(at(&scene.render(), -50, 40), BLUE);
}

#[test]
fn a_thin_line_fills_one_row_of_pixels() {
    let (mut scene, []) = stage([]);
    scene.pen_line(BLUE_PEN, -10.0, 0.0, 10.0, 0.0);
    let layer = scene.pen_layer();
    assert_eq!([2, 1, 0].map(|y| at(&layer, 0, y)), [[0; 4], BLUE, [0; 4]]);
}

#[test]
fn a_thick_line_covers_what_is_within_its_radius() {
    for (x1, y1) in [(0.0, 0.0), (40.0, 0.0), (0.0, -40.0), (30.0, 17.0), (-9.0, 33.0), (-400.0, -3.0)] {
        let (mut scene, []) = stage([]);
        scene.pen_line(Pen { diameter: 21.0, ..BLUE_PEN }, 0.0, 0.0, x1, y1);
        let layer = scene.pen_layer();
        for (x, y) in (-60..60).flat_map(|x| (-60..60).map(move |y| (x, y))) {
            let (px, py) = (f64::from(x) + 0.5, f64::from(y) - 0.5);
            let along = ((px * x1 + py * y1) / f64::max(x1 * x1 + y1 * y1, 1.0)).clamp(0.0, 1.0);
            let cover = (11.0 - (px - along * x1).hypot(py - along * y1)).clamp(0.0, 1.0);
            assert!((f64::from(at(&layer, x, y)[3]) - 255.0 * cover).abs() < 0.6, "({x}, {y}) of ({x1}, {y1})");
        }
    }
}

#[test]
fn a_stamp_keeps_the_look_of_its_moment_and_lies_behind_sprites() {
    let (mut scene, [stamper, cover]) = stage([square(20, "red"), square(4, "blue")]);
    scene.set_visible(stamper, false);
    scene.pen_stamp(stamper);
    scene.set_effect(stamper, Effect::Ghost, 100.0);
    scene.set_position(cover, 5.0, 5.0);
    let image = scene.render();
    assert_eq!([at(&image, 0, 0), at(&image, 5, 5)], [RED, BLUE]);
    scene.pen_clear();
    assert_eq!(at(&scene.render(), 0, 0), WHITE);
}

#[test]
fn a_snapshot_keeps_its_own_pen_marks() {
    let (mut scene, []) = stage([]);
    scene.pen_point(BLUE_PEN, 0.0, 0.0);
    let before = scene.pen_layer();
    let mut snapshot = scene.clone();
    scene.pen_point(BLUE_PEN, 9.0, 9.0);
    assert_ne!(scene.pen_layer(), before);
    assert_eq!(snapshot.pen_layer(), before);
}

#[test]
fn extreme_numbers_draw_without_panicking() {
    let (mut scene, [sprite, other]) = stage([disc(20, "red"), disc(20, "blue")]);
    for value in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 1e300, -1e12, 1e-300, 0.0] {
        scene.pen_line(Pen { diameter: value, ..BLUE_PEN }, value, 0.0, 1.0, 2.0);
        scene.set_bubble(sprite, BubbleKind::Say, "Hi");
        for step in 0..4 {
            let pick = |now: i32, otherwise: f64| if step == now { value } else { otherwise };
            scene.set_position(sprite, pick(0, 0.0), 0.0);
            scene.set_direction_scale(sprite, pick(1, 45.0), [pick(2, 100.0); 2]);
            for effect in [Effect::Color, Effect::Fisheye, Effect::Whirl, Effect::Pixelate, Effect::Mosaic] {
                scene.set_effect(sprite, effect, pick(3, 0.0));
            }
            scene.pen_stamp(sprite);
            scene.touching_drawables(sprite, &[other]);
            scene.touching_color(other, [0, 255, 0], None);
            scene.touching_edge(sprite);
            assert_eq!(at(&scene.render(), 0, -5), BLUE);
        }
    }
}

#[test]
fn pictures_survive_encoding() {
    let image = stage([square(100, "red")]).0.render();
    assert_eq!(image::load_from_memory(&image.to_png()).unwrap().into_rgba8().into_raw(), image.rgba);
    let jpeg = image::load_from_memory(&image.to_jpeg(90)).unwrap().into_rgb8();
    assert!(jpeg.get_pixel(240, 180).0.iter().zip(RED).all(|(&got, want)| got.abs_diff(want) < 4));
}
