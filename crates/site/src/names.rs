//! The only text from outside that may enter a URL's path.

use std::fmt;

use serde::Serialize;
use serde_json::Value;

use crate::{Error, Result, error::require};

/// The number of a project, studio, comment or user.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Id(pub u64);

impl Id {
    /// Takes a number, `scratch:NUMBER` or the address of the project's page.
    pub fn project(text: &str) -> Result<Id> {
        let bare = text.trim().strip_prefix("scratch:");
        Id::parse("project", bare.unwrap_or_else(|| within_address("projects", text)))
    }

    /// Takes a number or the address of the studio's page.
    pub fn studio(text: &str) -> Result<Id> {
        Id::parse("studio", within_address("studios", text))
    }

    pub fn parse(kind: &str, text: &str) -> Result<Id> {
        let number = Some(text.trim()).filter(|text| text.bytes().all(|byte| byte.is_ascii_digit()));
        let id = number.and_then(|number| number.parse().ok()).filter(|&id| id > 0);
        id.map(Id).ok_or_else(|| Error::Invalid(format!("{} is not a {kind} id. Give its number.", shown(text))))
    }

    /// The website writes ids both as numbers and as text.
    pub fn from_json(value: &Value) -> Option<Id> {
        value.as_u64().or_else(|| value.as_str()?.parse().ok()).map(Id)
    }

    pub fn project_url(self) -> String {
        format!("https://scratch.mit.edu/projects/{self}/")
    }

    pub fn studio_url(self) -> String {
        format!("https://scratch.mit.edu/studios/{self}/")
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The name of an account. Case does not tell two apart.
#[derive(Clone, Debug, Eq, Serialize)]
pub struct Username(String);

impl Username {
    /// Takes a name, `@name` or the address of the profile.
    pub fn parse(text: &str) -> Result<Username> {
        let name = within_address("users", text).trim_start_matches('@');
        let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'));
        require!(
            is_plain && (1..=30).contains(&name.len()),
            "{} is not a Scratch username, which has up to 30 letters, digits, - and _.",
            shown(text)
        );
        Ok(Username(name.to_owned()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether a name in one of the website's replies is this one.
    pub fn is(&self, name: &Value) -> bool {
        name.as_str().is_some_and(|name| name.eq_ignore_ascii_case(&self.0))
    }

    pub fn url(&self) -> String {
        format!("https://scratch.mit.edu/users/{self}/")
    }
}

impl PartialEq for Username {
    fn eq(&self, other: &Self) -> bool {
        self.0.eq_ignore_ascii_case(&other.0)
    }
}

impl fmt::Display for Username {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The `X` of `https://scratch.mit.edu/SECTION/X/…`, or else all of the text.
fn within_address<'a>(section: &str, text: &'a str) -> &'a str {
    let text = text.trim();
    let address = text.trim_start_matches("https://").trim_start_matches("http://").trim_start_matches("www.");
    let rest = address.strip_prefix("scratch.mit.edu/").and_then(|path| path.strip_prefix(section)?.strip_prefix('/'));
    rest.and_then(|rest| rest.split(['/', '?', '#']).next()).unwrap_or(text)
}

/// Long text is not repeated, since it may be a session id in the wrong parameter.
fn shown(text: &str) -> String {
    if text.len() <= 60 { format!("{text:?}") } else { "That text".into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_and_names_are_taken_as_people_paste_them() {
        for text in
            ["12", " 12\n", "scratch:12", "https://scratch.mit.edu/projects/12/editor", "scratch.mit.edu/projects/12#x"]
        {
            assert_eq!(Id::project(text).unwrap(), Id(12), "{text}");
        }
        for text in ["gobo", "@Gobo", "https://scratch.mit.edu/users/gobo/"] {
            assert!(Username::parse(text).unwrap().is(&"GOBO".into()), "{text}");
        }
    }

    #[test]
    fn nothing_that_could_change_a_path_is_taken() {
        for text in ["", "..", "1/2", "1?x", "1#", "1%2f", "+1", "1 2", "١", "https://scratch.mit.edu/studios/1/"] {
            assert!(Id::project(text).is_err() && Username::parse(text).is_err(), "{text}");
        }
    }
}
