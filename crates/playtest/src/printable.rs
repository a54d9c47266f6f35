//! Text made fit to show.

const LONGEST: usize = 100;

/// The start of a text that may be very long.
pub fn shortened(text: &str) -> String {
    text.chars().take(LONGEST).chain(text.chars().nth(LONGEST).map(|_| '…')).collect()
}

/// With control characters escaped, so that it cannot steer a terminal.
pub fn without_controls(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    text.chars().for_each(|c| if c.is_control() { shown.extend(c.escape_debug()) } else { shown.push(c) });
    shown
}

/// Such as `1 frame` or `2 frames`.
pub fn counted(count: usize, thing: &str) -> String {
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}
