//! The settings, from the environment or a `.env` file.

use std::{env, fs, path::Path};

use anyhow::{Context, Result};

/// Not `Debug`, since it holds the key.
pub struct Settings {
    pub base: Option<String>,
    pub spec: Option<String>,
    pub key: Option<String>,
}

impl Settings {
    /// The environment wins over `file`, which is by default `.env` if there is one. An empty value is no value.
    pub fn load(file: Option<&Path>) -> Result<Self> {
        let file = file.or(Some(Path::new(".env")).filter(|path| path.is_file()));
        let read = |path: &Path| fs::read(path).with_context(|| format!("Cannot read {}", path.display()));
        let bytes = file.map(read).transpose()?.unwrap_or_default();
        let text = encoding_rs::UTF_8.decode(&bytes).0;
        let get = |name: &str| {
            let is_set = |value: &String| !value.is_empty();
            let inherited = env::var(name).ok().map(|value| value.trim().to_owned());
            inherited.filter(is_set).or_else(|| assigned(&text, name).map(str::to_owned).filter(is_set))
        };
        Ok(Self { base: get("ASSIM_BASE"), spec: get("ASSIM_SPEC"), key: get("ASSIM_KEY") })
    }
}

/// The last value given to `name`. Nothing is expanded, so Windows paths and keys with `$` stay as typed.
fn assigned<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let mut assignments = text.rsplit(['\n', '\r']).filter_map(|line| line.split_once('='));
    let (_, value) = assignments.find(|(left, _)| left.trim().trim_start_matches("export ").trim() == name)?;
    let quoted = ['"', '\''].into_iter().find_map(|quote| value.trim().strip_prefix(quote)?.split_once(quote));
    let comment = value.match_indices('#').find(|&(at, _)| value[..at].ends_with(char::is_whitespace));
    Some(quoted.map_or(value[..comment.map_or(value.len(), |(at, _)| at)].trim(), |(inside, _)| inside))
}

#[cfg(test)]
mod tests {
    #[test]
    fn values_stay_as_typed() {
        for (text, expected) in [
            ("A=1\r\nB=2\r\n", Some("1")),
            ("export A = \"x # y\" # note", Some("x # y")),
            (r"A=C:\new folder\api.yaml # note", Some(r"C:\new folder\api.yaml")),
            ("A=p$ss#w=rd", Some("p$ss#w=rd")),
            ("A=1\nnonsense\nA='2'", Some("2")),
            ("# A=1\nAB=2", None),
        ] {
            assert_eq!(super::assigned(text, "A"), expected, "{text}");
        }
    }
}
