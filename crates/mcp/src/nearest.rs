//! What to say about a name that does not exist.

const MOST_LISTED: usize = 24;
const LONGEST_COMPARED: usize = 100;

/// A sentence that names the choice nearest to `wrong` if one is near, and all the choices if they are few.
pub fn suggest(wrong: &str, choices: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let choices: Vec<_> = choices.into_iter().collect();
    let choices: Vec<&str> = choices.iter().map(AsRef::as_ref).collect();
    let wrong = letters(wrong);
    let nearest = (choices.iter().rev().map(|choice| (likeness(&wrong, &letters(choice)), choice)))
        .filter(|&(likeness, _)| likeness >= 0.5)
        .max_by(|a, b| a.0.total_cmp(&b.0));
    let guess = nearest.map(|(_, choice)| format!("Did you mean `{choice}`?"));
    let list = match choices.len() {
        0 => Some("There are none.".to_owned()),
        1 if guess.is_some() => None,
        1..=MOST_LISTED => Some(format!("Choose from: {}.", choices.join(", "))),
        count => guess.is_none().then(|| format!("None of the {count} choices is like it.")),
    };
    guess.into_iter().chain(list).collect::<Vec<_>>().join(" ")
}

/// Case and separators are the commonest slips, so they count for nothing.
fn letters(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).take(LONGEST_COMPARED).flat_map(char::to_lowercase).collect()
}

fn likeness(a: &str, b: &str) -> f64 {
    let spelling = strsim::normalized_damerau_levenshtein(a, b);
    let is_part = a.len().min(b.len()) > 1 && (a.contains(b) || b.contains(a));
    if is_part { 0.5 + spelling / 2.0 } else { spelling }
}
