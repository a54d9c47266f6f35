//! Whether a bubble or a question says what a test looks for.

/// A whole number with its sign and decimals, or one other character in lower case.
struct Piece {
    text: String,
    /// It follows a letter of the same word.
    is_within_word: bool,
}

/// Whatever the case and spaces, but from the start of a word and with numbers whole.
pub fn contains(text: &str, part: &str) -> bool {
    let (text, part) = (pieces(text), pieces(part));
    let fits = |found: &[Piece]| !found[0].is_within_word && found.iter().zip(&part).all(|(a, b)| a.text == b.text);
    part.is_empty() || text.windows(part.len()).any(fits)
}

fn pieces(text: &str) -> Vec<Piece> {
    // Scripts without case mostly have no spaces between words either.
    let has_case = |c: char| c.is_lowercase() || c.is_uppercase();
    let (mut pieces, mut rest, mut previous) = (Vec::new(), text, ' ');
    while let Some(first) = rest.chars().next() {
        let (piece, after) =
            rest.split_at(number_length(rest, !previous.is_alphanumeric()).unwrap_or(first.len_utf8()));
        if !first.is_whitespace() {
            pieces.push(Piece { text: piece.to_lowercase(), is_within_word: has_case(previous) && has_case(first) });
        }
        (rest, previous) = (after, piece.chars().next_back().unwrap_or(first));
    }
    pieces
}

/// Of the number that starts `text`. After a letter or a digit, `-` is a hyphen or a minus, and no sign.
fn number_length(text: &str, may_have_sign: bool) -> Option<usize> {
    let digits = |from: usize| Some(text[from..].bytes().take_while(u8::is_ascii_digit).count()).filter(|&n| n > 0);
    let sign = usize::from(may_have_sign && text.starts_with('-'));
    let whole = sign + digits(sign)?;
    let decimals = text[whole..].starts_with('.').then(|| digits(whole + 1)).flatten();
    Some(decimals.map_or(whole, |decimals| whole + 1 + decimals))
}

#[test]
fn words_match_from_their_start_and_numbers_whole() {
    for (text, part) in [
        ("GameOver!", "game over"),
        ("A winner", "win"),
        ("Score:5.", "5"),
        ("Score: -8", "-8"),
        ("5 - 3", "5-3"),
        ("ゲームオーバー", "オーバー"),
        ("x", ""),
    ] {
        assert!(contains(text, part), "{part} in {text}");
    }
    for (text, part) in [("Incorrect", "correct"), ("15", "5"), ("-8", "8"), ("2.5", "5"), ("2.5", "2"), ("1 2", "12")]
    {
        assert!(!contains(text, part), "{part} in {text}");
    }
}
