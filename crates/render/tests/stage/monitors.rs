use greenflag_render::{Image, Monitor, MonitorContent};

use crate::{BLUE, RED, WHITE};

fn blue_stage() -> Image {
    Image { width: 480, height: 360, rgba: BLUE.repeat(480 * 360) }
}

fn drawn(content: MonitorContent) -> Image {
    let mut image = blue_stage();
    image.draw_monitor(&Monitor { position: [10.0, 20.0], label: "score".into(), color: 0xFF0000, content });
    image
}

#[test]
fn a_monitor_grows_with_its_value_but_not_without_end() {
    let right_edge = |value: String| {
        let image = drawn(MonitorContent::Large(value));
        (0..480).rfind(|&x| image.pixel(x, 22) == RED).unwrap()
    };
    assert!((50..60).contains(&right_edge("7".into())));
    assert!((100..140).contains(&right_edge("1234567890".into())));
    assert!((240..270).contains(&right_edge("w".repeat(1 << 20))));
}

#[test]
fn a_list_shows_the_rows_that_fit() {
    let image = drawn(MonitorContent::List { items: vec![String::new(); 9], length: 9, size: [100.0, 100.0] });
    let rows = (1..360).filter(|&y| image.pixel(70, y) == RED && image.pixel(70, y - 1) != RED).count();
    assert_eq!(rows, 2);
}

#[test]
fn the_answer_box_is_taller_with_a_question() {
    let [bare, asking] = ["", "Name?"].map(|question| {
        let mut image = blue_stage();
        image.draw_answer_box(question);
        image.pixel(400, 280)
    });
    assert_eq!([bare, asking], [BLUE, WHITE]);
}
