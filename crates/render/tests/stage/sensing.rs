use greenflag_render::{Effect, Pen, Rect};

use super::*;

#[test]
fn sprites_touch_by_their_pixels_not_their_rectangles() {
    let (mut scene, [a, b]) = stage([disc(40, "red"), disc(40, "blue")]);
    scene.set_position(b, 32.0, 32.0);
    assert!(!scene.touching_drawables(a, &[a, b]));
    scene.set_position(b, 26.0, 26.0);
    assert!(scene.touching_drawables(a, &[a, b]));
}

#[test]
fn a_ghost_touches_but_is_clicked_through() {
    let (mut scene, [back, ghost]) = stage([disc(40, "red"), disc(40, "blue")]);
    assert_eq!(scene.pick(0.0, 0.0), Some(ghost));
    scene.set_effect(ghost, Effect::Ghost, 100.0);
    assert!(scene.touching_drawables(back, &[ghost]));
    assert_eq!([scene.pick(0.0, 0.0), scene.pick(19.0, 19.0)], [Some(back), None]);
}

#[test]
fn a_hidden_sprite_touches_colours_and_the_mouse_but_no_sprite() {
    let (mut scene, [shown, hidden]) = stage([disc(40, "red"), disc(40, "blue")]);
    scene.set_visible(hidden, false);
    assert!(!scene.touching_drawables(hidden, &[shown]) && !scene.touching_drawables(shown, &[hidden]));
    assert!(scene.touching_color(hidden, [255, 0, 0], None) && scene.touching_point(hidden, 0.0, 0.0));
    assert!(!scene.touching_color(shown, [0, 0, 255], None));
}

#[test]
fn nothing_touches_off_the_stage() {
    let (mut scene, [a, b]) = stage([disc(40, "red"), disc(40, "blue")]);
    scene.set_position(a, 300.0, 0.0);
    scene.set_position(b, 300.0, 0.0);
    assert!(!scene.touching_drawables(a, &[b]));
}

#[test]
fn bounds_follow_pixels_and_fencing_follows_the_rectangle() {
    let (mut scene, [sprite]) = stage([svg(100, r#"<rect x="40" y="40" width="20" height="20"/>"#)]);
    let Rect { left, right, bottom, top } = scene.bounds(sprite);
    assert_eq!([left, right, bottom, top].map(|edge| (edge * 2.0).round() / 2.0), [-9.5, 10.5, -10.5, 9.5]);
    assert_eq!(scene.fenced_position(sprite, 999.0, -999.0), (275.0, -215.0));
    assert_eq!(scene.fenced_position(sprite, 274.5, 0.25), (274.5, 0.25));
    scene.set_position(sprite, 229.0, 0.0);
    assert!(!scene.touching_edge(sprite));
    scene.set_position(sprite, 229.5, 0.0);
    assert!(scene.touching_edge(sprite), "the position is rounded up");
}

#[test]
fn the_finest_mask_drawn_so_far_stays_in_use() {
    let (mut scene, [sprite]) = stage([svg(64, r#"<path d="M0 0h31v64h-31M33 0h31v64h-31"/>"#)]);
    scene.set_direction_scale(sprite, 90.0, [12.0; 2]);
    let mut unseen = scene.clone();
    for (scene, is_frame_ended) in [(&mut scene, true), (&mut unseen, false)] {
        scene.set_direction_scale(sprite, 90.0, [800.0; 2]);
        scene.render();
        if is_frame_ended {
            scene.end_frame();
        }
        scene.set_direction_scale(sprite, 90.0, [12.0; 2]);
        assert_eq!(scene.touching_point(sprite, 0.0, 0.0), !is_frame_ended, "only a fine mask has the slit");
    }
}

#[test]
fn colours_match_on_their_top_bits() {
    let (mut scene, [_, sprite]) = stage([square(40, "#808080"), square(10, "red")]);
    assert!(scene.touching_color(sprite, [0x87, 0x87, 0x8f], None));
    assert!(!scene.touching_color(sprite, [0x88, 0x80, 0x80], None));
    assert!(!scene.touching_color(sprite, [0x80, 0x80, 0x7f], None));
}

#[test]
fn a_mask_colour_narrows_the_test_to_part_of_the_sprite() {
    let halves = r#"<rect width="20" height="40" fill="red"/><rect x="20" width="20" height="40" fill="blue"/>"#;
    let (mut scene, [dot, sprite]) = stage([square(4, "lime"), svg(40, halves)]);
    scene.set_position(dot, 10.0, 0.0);
    assert!(scene.touching_color(sprite, [0, 255, 0], Some([0, 0, 255])));
    assert!(!scene.touching_color(sprite, [0, 255, 0], Some([255, 0, 0])));
}

#[test]
fn colour_tests_see_blends_the_pen_and_the_white_behind_everything() {
    let (mut scene, [veil, sprite]) = stage([square(40, "red"), square(400, "black")]);
    scene.set_effect(veil, Effect::Ghost, 60.0);
    assert!(scene.touching_color(sprite, [255, 153, 153], None) && scene.touching_color(sprite, [255; 3], None));
    assert!(!scene.touching_color(sprite, [255, 0, 0], None));
    // Scratch tests the bottom of a large sprite on the CPU, and its top on the GPU.
    for y in [-170.0, 170.0] {
        scene.pen_clear();
        assert!(!scene.touching_color(sprite, [0, 0, 255], None));
        scene.pen_point(Pen { color: [0.0, 0.0, 1.0, 1.0], diameter: 4.0 }, 0.0, y);
        assert!(scene.touching_color(sprite, [0, 0, 255], None));
    }
}
