//! Changed bytes nearly always stop at the JSON parser, which is not ours. Changed values reach what is.

use fastrand::Rng;
use serde_json::{Value, json};

/// For `fuzz_mutator!`. Returns the new size.
pub fn mutate_json(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let mut rng = Rng::with_seed(seed.into());
    if let Some(mut root) = serde_json::from_slice::<Value>(&data[..size]).ok().filter(|_| rng.u8(..8) > 0) {
        let donor = if rng.bool() { odd_value(&mut rng) } else { somewhere(&mut root, &mut rng).0.clone() };
        let (place, key) = somewhere(&mut root, &mut rng);
        match (place, rng.u8(..4)) {
            (Value::Object(members), 0) => drop(rng.choice(members.keys().cloned()).map(|key| members.remove(&key))),
            (Value::Array(items), 0) => drop(items.pop()),
            (Value::Array(items), 1) => items.insert(rng.usize(..=items.len()), donor),
            // Ids are keys, so this makes blocks that link to themselves or to what holds them.
            (place, 2) => *place = key.into(),
            (place, _) => *place = donor,
        }
        let text = root.to_string();
        if text.len() <= max_size {
            data[..text.len()].copy_from_slice(text.as_bytes());
            return text.len();
        }
    }
    libfuzzer_sys::fuzzer_mutate(data, size, max_size)
}

fn odd_value(rng: &mut Rng) -> Value {
    let values = json!([null, true, 0, -1, 0.5, 1e308, -1e308, u64::MAX, "", "Infinity", "_stage_", "é🎉\n", [], {}]);
    rng.choice(values.as_array().into_iter().flatten().collect::<Vec<_>>()).cloned().unwrap_or_default()
}

/// Any value of the document, each as likely as the next, and one of the keys on the way there.
fn somewhere<'a>(root: &'a mut Value, rng: &mut Rng) -> (&'a mut Value, String) {
    let (mut pointers, mut unvisited) = (Vec::new(), vec![(String::new(), &*root)]);
    while let Some((pointer, value)) = unvisited.pop() {
        let inside = |key: &str| format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1"));
        match value {
            Value::Object(members) => unvisited.extend(members.iter().map(|(key, value)| (inside(key), value))),
            Value::Array(items) => unvisited.extend((0..).zip(items).map(|(at, it)| (inside(&at.to_string()), it))),
            _ => {}
        }
        pointers.push(pointer);
    }
    let pointer = &pointers[rng.usize(..pointers.len())];
    let key = rng.choice(pointer.split('/').collect::<Vec<_>>()).unwrap_or_default().to_owned();
    (root.pointer_mut(pointer).expect("the pointer came from this document"), key)
}
