//! Credentials in a dotenv file.

use std::{fs, io, path::Path};

use crate::{Error, Result, error::require};

const LARGEST_FILE: u64 = 16 << 20;

#[derive(Default)]
pub struct Credentials {
    pub username: Option<String>,
    pub password: Option<String>,
    pub session_id: Option<String>,
}

impl Credentials {
    pub fn from_env_file(path: &Path) -> Result<Self> {
        let text =
            read_text(path).map_err(|error| Error::Invalid(format!("Cannot read {}: {error}.", path.display())))?;
        let [username, password, session_id] =
            ["SCRATCH_USERNAME", "SCRATCH_PASSWORD", "SCRATCH_SESSION_ID"].map(|name| value_of(name, &text));
        require!(
            (username.is_some() && password.is_some()) || session_id.is_some(),
            "{} must set SCRATCH_USERNAME and SCRATCH_PASSWORD, or SCRATCH_SESSION_ID.",
            path.display()
        );
        Ok(Self { username, password, session_id })
    }
}

/// UTF-8, or what the byte order mark says.
pub(super) fn read_text(path: &Path) -> io::Result<String> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() || metadata.len() > LARGEST_FILE {
        return Err(io::Error::other(format!("it is not a file of up to {} MB", LARGEST_FILE >> 20)));
    }
    Ok(encoding_rs::UTF_8.decode(&fs::read(path)?).0.into_owned())
}

/// Values are literal. Dotenv libraries expand the `$` in a password, and repeat a bad line in their errors.
fn value_of(name: &str, text: &str) -> Option<String> {
    let value = text.lines().rev().find_map(|line| {
        let (key, value) = line.split_once('=')?;
        (key.trim().trim_start_matches("export ").trim_start() == name).then_some(value.trim())
    })?;
    let value = match value.chars().next()? {
        quote @ ('"' | '\'') => {
            let ends_here = |&(end, _): &(usize, &str)| {
                let rest = &value[end + 1..];
                end > 0 && (rest.is_empty() || (rest.starts_with([' ', '\t']) && rest.trim_start().starts_with('#')))
            };
            let inside = value.match_indices(quote).find(ends_here).map_or(value, |(end, _)| &value[1..end]);
            inside.replace(&format!("\\{quote}"), &quote.to_string())
        }
        _ => value.split(" #").next()?.trim_end().to_owned(),
    };
    Some(value).filter(|value| !value.is_empty())
}

#[cfg(test)]
mod tests {
    #[test]
    fn values_are_read_as_typed() {
        for (text, value) in [
            ("P=pa$$ w#rd\\1", "pa$$ w#rd\\1"),
            ("# P=no\r\nPP=no\r\nexport P = yes # why\r\n", "yes"),
            ("P=old\nP='a #b' # it's this", "a #b"),
            (r#"P="say \"hi\"""#, "say \"hi\""),
            ("P=\"open", "\"open"),
        ] {
            assert_eq!(super::value_of("P", text).as_deref(), Some(value), "{text}");
        }
        assert_eq!(super::value_of("P", "P=\nQ=1"), None);
    }
}
