//! A client for the Scratch website, and the store of logins that it acts with.
//!
//! Every method of [`Site`] that changes the website takes a [`Consent`](greenflag_mcp::Consent). It has no choice: the
//! private `http` module owns the connection, and sends anything but a plain read or a login only in exchange for one.
//!
//! Scratch publishes no API. The requests are those of its own front end and of other clients.

#![forbid(unsafe_code)]

mod account;
mod cloud;
mod comments;
mod community;
mod error;
mod html;
mod http;
pub mod limits;
mod logins;
mod names;
mod picture;
mod projects;
mod upload;

pub use account::{ProfileText, Standing};
pub use cloud::CloudSetting;
pub use comments::{Comment, Draft, Place, Thread};
pub use community::Reaction;
pub use error::{Error, Result};
pub use http::{Site, Window};
pub use logins::{Browser, Credentials, Held, Login, Logins, SessionFile};
pub use names::{Id, Username};
pub use picture::Picture;
pub use projects::{Details, Download, ProjectInfo, Stored, Version};
pub use upload::Upload;
