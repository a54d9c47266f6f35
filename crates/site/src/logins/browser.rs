//! Borrowing the login of a browser on this computer.

use cookie_scoop::{BrowserName, CookieMode, GetCookiesOptions};
use greenflag_mcp::Consent;

use crate::{Error, Login, Result, error::require, http::SESSION_COOKIE};

const READABLE: [BrowserName; 4] = [BrowserName::Firefox, BrowserName::Chrome, BrowserName::Edge, BrowserName::Safari];

/// The browsers to look in, in order.
pub struct Browser(Vec<BrowserName>);

impl Browser {
    /// One browser's name, or `autodetect` for all.
    pub fn parse(name: &str) -> Result<Self> {
        let chosen = READABLE.into_iter().filter(|browser| name == "autodetect" || name == browser.to_string());
        let browser = Self(chosen.collect());
        require!(
            !browser.0.is_empty(),
            "The cookies of {name} cannot be read, only those of {}. Copy its {SESSION_COOKIE} cookie into \
             `scratch_session_id` instead.",
            Self(READABLE.into()).names()
        );
        Ok(browser)
    }

    pub fn names(&self) -> String {
        self.0.iter().map(BrowserName::to_string).collect::<Vec<_>>().join(", ")
    }

    pub async fn login(&self, _: &Consent) -> Result<Login> {
        let options = (GetCookiesOptions::new("https://scratch.mit.edu/"))
            .names(vec![SESSION_COOKIE.into()])
            .browsers(self.0.clone())
            .mode(CookieMode::First);
        let found = cookie_scoop::get_cookies(options).await;
        found.cookies.iter().find_map(|cookie| Login::from_session_id(&cookie.value).ok()).ok_or_else(|| {
            let message = format!("No Scratch login was found in {}. Log in there first.", self.names());
            Error::Invalid([message].into_iter().chain(found.warnings).collect::<Vec<_>>().join(" "))
        })
    }
}
