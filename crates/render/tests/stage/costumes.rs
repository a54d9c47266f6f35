use std::sync::atomic::{AtomicUsize, Ordering};

use super::*;

fn size_of(costume: CostumeSource) -> [f64; 2] {
    stage([costume]).0.costume_size(CostumeId(0))
}

fn picture(costume: CostumeSource) -> Image {
    stage([costume]).0.render()
}

#[test]
fn a_vector_is_as_large_as_its_view_box() {
    assert_eq!(size_of(svg_file(r#"<svg width="5" height="5" viewBox="3,4,20.5,10"/>"#)), [20.5, 10.0]);
}

#[test]
fn without_a_view_box_the_shapes_and_their_stroke_give_the_size() {
    let file =
        r#"<svg width="99" height="99"><rect x="5" width="20" height="10" stroke="red" stroke-width="4"/></svg>"#;
    assert_eq!(size_of(svg_file(file)), [24.0, 14.0]);
}

#[test]
fn an_empty_vector_has_no_size_and_touches_nothing() {
    let (mut scene, [empty, block]) = stage([svg_file(r#"<svg viewBox="0 0 0 0"></svg>"#), square(20, "red")]);
    assert_eq!(scene.costume_size(CostumeId(0)), [0.0, 0.0]);
    assert!(!scene.touching_drawables(empty, &[block]) && !scene.touching_drawables(block, &[empty]));
    assert_eq!(at(&scene.render(), 0, 0), RED);
}

#[test]
fn only_resolution_one_makes_a_bitmap_pixel_a_whole_unit() {
    let bitmap = |bitmap_resolution| CostumeSource { bitmap_resolution, ..png(4, 2, &[RED; 8]) };
    assert_eq!([1.0, 2.0, 4.0].map(|resolution| size_of(bitmap(resolution))), [[4.0, 2.0], [2.0, 1.0], [2.0, 1.0]]);
}

#[test]
fn missing_and_corrupt_files_become_a_question_mark() {
    assert_eq!(size_of(source("svg", None)), [129.0, 143.0]);
    assert_eq!(size_of(svg_file("not a picture")), [129.0, 143.0]);
    assert_eq!(size_of(source("png", Some(b"not a picture".into()))), [128.0, 128.0]);
    assert_eq!(at(&picture(source("png", None)), -60, 0), [204, 204, 204, 255]);
}

#[test]
fn sloppy_markup_still_draws() {
    let file = r#"<?xml version="1.0"?><svg:svg xmlns:i="&ns_ai;" viewBox="0 0 10 10" i:extra="1">
        <metadata><rdf:x></metadata><title>Tom & Jerry&copy;</title><g><svg:rect width=10 height="10" fill="red"/>"#;
    assert_eq!(at(&picture(svg_file(file)), 0, 0), RED);
}

#[test]
fn use_elements_are_dropped() {
    let content = r##"<defs><rect id="a" width="10" height="10" fill="red"/></defs><use href="#a"/>"##;
    assert_eq!(at(&picture(svg(10, content)), 0, 0), WHITE);
}

#[test]
fn a_stretched_stroke_gets_an_even_width() {
    // Stretched 7 times by 1, a stroke of 2 becomes 10 wide in every direction.
    let image = picture(svg(40, r#"<g transform="scale(7 1)"><path d="M0 20H5" stroke="red" stroke-width="2"/></g>"#));
    assert_eq!([at(&image, 0, 5), at(&image, 0, 6)], [RED, WHITE]);
}

#[test]
fn a_sliver_of_a_pixel_is_drawn() {
    let image = picture(svg(40, r#"<path d="M9.95 0H40V40H9.95Z"/>"#));
    assert_eq!([-12, -11, -10].map(|x| at(&image, x, 0)[0]), [255, 243, 0]);
}

#[test]
fn overlapping_outlines_follow_the_fill_rule() {
    let middle = |rule| {
        let content = format!(r#"<path d="M-9 -9H50V50H-9ZM10 10H30V30H10Z" fill="red" fill-rule="{rule}"/>"#);
        at(&picture(svg(40, &content)), 0, 0)
    };
    assert_eq!(["nonzero", "evenodd"].map(middle), [RED, WHITE]);
}

#[test]
fn a_gradient_follows_its_shape() {
    let content = r#"<linearGradient id="a"><stop offset=".4" stop-color="red"/><stop offset=".6" stop-color="blue"/>
        </linearGradient><rect x="10" y="5" width="10" height="10" fill="url(#a)" transform="scale(2)"/>"#;
    let image = picture(svg(40, content));
    assert_eq!([-1, 5, 15].map(|x| at(&image, x, 0)), [WHITE, RED, BLUE]);
}

#[test]
fn a_costume_cannot_read_files() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("red.png");
    std::fs::write(&path, Image { width: 1, height: 1, rgba: RED.into() }.to_png()).unwrap();
    let image = picture(svg(10, &format!(r#"<image width="10" height="10" href="{}"/>"#, path.display())));
    assert_eq!(at(&image, 0, 0), WHITE);
}

#[test]
fn each_of_scratchs_fonts_has_its_own_letters() {
    let pictures = ["Sans Serif", "Serif", "Handwriting", "Marker", "Curly", "Pixel"]
        .map(|font| picture(svg(60, &format!(r#"<text y="40" font-size="30" font-family="{font}">Hi</text>"#))));
    for (index, image) in pictures.iter().enumerate() {
        assert!(image.rgba.contains(&0) && !pictures[..index].contains(image), "font {index}");
    }
}

#[test]
fn an_enormous_vector_keeps_its_size_and_is_drawn_coarsely() {
    let (mut scene, [sprite]) =
        stage([svg_file(r#"<svg viewBox="0 0 1000000 64"><rect width="100%" height="64"/></svg>"#)]);
    assert_eq!(scene.costume_size(CostumeId(0)), [1e6, 64.0]);
    assert!(scene.touching_point(sprite, 0.0, 0.0));
}

#[test]
fn an_absurd_arc_costs_only_its_own_path() {
    let content = r#"<rect width="10" height="10" fill="red"/><path d="M5 5a1.99 3e38 0 0 1-1.989 1.988"/>"#;
    assert_eq!(at(&picture(svg(10, content)), -4, 4), RED);
}

#[test]
fn a_file_is_read_only_when_it_is_needed() {
    let reads = Arc::new(AtomicUsize::new(0));
    let (counter, plain) = (reads.clone(), square(10, "red"));
    let bytes = Box::new(move || {
        counter.fetch_add(1, Ordering::Relaxed);
        (plain.bytes)()
    });
    let (mut scene, [sprite]) = stage([CostumeSource { bytes, ..source("svg", None) }]);
    scene.set_position(sprite, 5.0, 5.0);
    scene.end_frame();
    assert_eq!(reads.load(Ordering::Relaxed), 0);
    assert!(!scene.touching_edge(sprite));
    assert_eq!(reads.load(Ordering::Relaxed), 1, "for the size, but not for the pixels");
}

#[test]
fn gradients_move_with_a_transformed_path() {
    let stops = r#"<stop offset="0.5" stop-color="red"/><stop offset="0.5" stop-color="blue"/>"#;
    let defs =
        format!(r#"<radialGradient id="r">{stops}</radialGradient><linearGradient id="l">{stops}</linearGradient>"#);
    let draw = |paint: &str, transform: &str| {
        picture(svg(100, &format!(r#"{defs}<path d="M0 0H100V20H0Z" {paint} transform="{transform}"/>"#)))
    };
    // Red within 18 of the middle. Stretched to the bounds, it would reach 25 across and 5 up.
    let round = draw(r#"fill="url(#r)""#, "translate(0 40)");
    assert_eq!([at(&round, 0, 8), at(&round, 15, 0), at(&round, 21, 0)], [RED, RED, BLUE]);
    let mirrored = draw(r#"fill="none" stroke="url(#l)" stroke-width="6""#, "matrix(-1 0 0 2 100 30)");
    assert_eq!([at(&mirrored, -20, 20), at(&mirrored, 20, 20)], [BLUE, RED]);
}
