//! Where requests may go.

use url::{Host, Position, Url};

use crate::{Error, Result};

pub const VARIABLE: &str = "GREENFLAG_SITE_ORIGIN";

pub enum Route {
    Direct,
    /// The origin of a stand-in, with no final slash.
    Loopback(String),
}

impl Route {
    /// A bad origin is an error, so that a mistyped test never reaches the real website.
    pub fn new(origin: Option<&str>) -> Result<Route> {
        let Some(origin) = origin else { return Ok(Route::Direct) };
        let url = Url::parse(origin).ok().filter(|url| url.scheme() == "http" && is_loopback(url));
        let bare = url.filter(|url| &url[Position::BeforePath..] == "/").map(|url| url.origin().ascii_serialization());
        bare.map(Route::Loopback).ok_or_else(|| {
            Error::Invalid(format!("{VARIABLE} must be a loopback origin, such as http://127.0.0.1:8000, or be unset."))
        })
    }

    pub fn to(&self, url: &Url) -> String {
        match self {
            Route::Direct => url.to_string(),
            Route::Loopback(origin) => format!("{origin}/{}", &url[Position::BeforeHost..]),
        }
    }
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        name => name == Some(Host::Domain("localhost")),
    }
}

/// The target of a redirect, if it is Scratch's own.
pub fn follow(from: &Url, location: &str) -> Result<Url> {
    let is_scratch = |url: &Url| {
        let host = url.domain().unwrap_or_default();
        url.scheme() == "https" && (host == "scratch.mit.edu" || host.ends_with(".scratch.mit.edu"))
    };
    from.join(location).ok().filter(is_scratch).ok_or(Error::Unexpected("it redirects away from Scratch"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_bare_loopback_origin_is_taken() {
        let url = Url::parse("https://api.scratch.mit.edu/users/a?b=c").unwrap();
        for origin in ["http://127.0.0.1:81", "http://[::1]:81", "http://localhost:81"] {
            let route = Route::new(Some(&format!("{origin}/"))).unwrap();
            assert_eq!(route.to(&url), format!("{origin}/api.scratch.mit.edu/users/a?b=c"));
        }
        for origin in
            ["", "127.0.0.1:81", "http://127.0.0.1.invalid", "http://127.0.0.1@a.invalid", "http://localhost/a"]
        {
            assert!(Route::new(Some(origin)).is_err(), "{origin}");
        }
    }

    #[test]
    fn redirects_stay_with_scratch_and_with_tls() {
        let from = Url::parse("https://scratch.mit.edu/users/a").unwrap();
        assert_eq!(follow(&from, "/users/A/").unwrap().as_str(), "https://scratch.mit.edu/users/A/");
        assert!(follow(&from, "//cdn.assets.scratch.mit.edu/a").is_ok());
        for location in ["http://scratch.mit.edu/", "//scratch.mit.edu.invalid/", "https://scratch.mit.edu@a.invalid/"]
        {
            assert!(follow(&from, location).is_err(), "{location}");
        }
    }
}
