use super::*;
use crate::random::Random;

fn empty_heap() -> Texts {
    let mut texts = Symbols::new().texts;
    texts.seal();
    texts
}

#[test]
fn joins_and_collections_never_change_a_text() {
    let mut random = Random::new(7);
    let mut pick = |count: usize| (random.next() * count as f64) as usize;
    let mut texts = empty_heap();
    let mut expected: Vec<String> =
        ["", "a", "é", "日本", "0123456789"].repeat(4).into_iter().map(String::from).collect();
    let mut values: Vec<Value> = expected.iter().map(|text| texts.add_str(text)).collect();
    for _ in 0..20_000 {
        // The first five stay short, so that texts grow from either end.
        let (to, other) = (5 + pick(15), if pick(8) == 0 { pick(20) } else { pick(5) });
        let from = if pick(4) == 0 { pick(20) } else { to };
        let (left, right) = if pick(2) == 0 { (from, other) } else { (other, from) };
        if expected[left].len() + expected[right].len() > 400 {
            (values[to], expected[to]) = (values[1], expected[1].clone());
        } else {
            values[to] = texts.join(values[left], values[right]).unwrap();
            expected[to] = format!("{}{}", expected[left], expected[right]);
        }
        if pick(200) == 0 {
            texts.collect([values.as_slice()].into_iter());
        }
        assert!(values.iter().zip(&expected).all(|(&value, text)| texts.string(value) == *text));
    }
}

#[test]
fn wrapping_a_text_from_both_ends_takes_linear_space() {
    let mut texts = empty_heap();
    let (mut text, bracket) = (word::EMPTY, Value::text(40));
    for _ in 0..50_000 {
        text = texts.join(text, bracket).unwrap();
        text = texts.join(bracket, text).unwrap();
    }
    assert_eq!(texts.length(text), 100_000);
    assert!(texts.top < 2_000_000, "{} units", texts.top);
}

#[test]
fn shortcuts_for_equality_agree_with_the_full_comparison() {
    let mut texts = empty_heap();
    let words = "|0|-0| |1|1.0|01|true|TRUE|false|NaN|nan|Infinity|infinity|-Infinity|abc|ABC|\u{212A}|k|É|é|a long text|A LONG TEXT|1e3|\0";
    let mut values: Vec<Value> = words.split('|').map(|word| texts.add_str(word)).collect();
    values.extend([0.0, -0.0, 1.0, 1000.0, f64::NAN, -f64::NAN, f64::INFINITY].map(Value::from));
    values.extend([Value::TRUE, Value::FALSE]);
    for &left in &values {
        for &right in &values {
            let equal = texts.compare(left, right).is_eq();
            assert_eq!(texts.equal(left, right), equal, "{:?} {:?}", texts.scalar(left), texts.scalar(right));
        }
        let first = values.iter().position(|&item| texts.compare(item, left).is_eq());
        assert_eq!(texts.position(&values, left), first);
    }
}

#[test]
fn comparisons_follow_scratch() {
    let mut texts = empty_heap();
    let [blank, infinity, apple, banana, no, ten] =
        [" ", "Infinity", "apple", "Banana", "FALSE", "10"].map(|word| texts.add_str(word));
    assert!(!texts.equal(blank, Value::ZERO));
    assert!(texts.equal(infinity, Value::from(f64::INFINITY)));
    assert!(texts.compare(apple, banana).is_lt() && texts.compare(Value::from(9.0), ten).is_lt());
    assert!(!texts.truth(no) && texts.truth(blank));
    let [text, part, empty] = ["Grüße AUS Köln", "aus kÖ", ""].map(|text| texts.add_str(text).as_text().unwrap());
    assert!(texts.contains(text, part) && !texts.contains(part, text) && texts.contains(text, empty));
}
