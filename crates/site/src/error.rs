pub type Result<T, E = Error> = std::result::Result<T, E>;

/// No variant holds a secret, a URL or a reply's body.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The input is wrong, or something on this computer is.
    #[error("{0}")]
    Invalid(String),
    #[error("Scratch has no {0}.")]
    NotFound(String),
    #[error("Scratch did not allow that. The account may lack the right, or its login may have expired: log in again.")]
    Denied,
    #[error("Scratch is limiting requests from this network. Wait a few minutes.")]
    RateLimited,
    #[error("Scratch rejected it: {0}")]
    Rejected(String),
    #[error("Scratch answered with HTTP status {0}.")]
    Status(u16),
    #[error("Scratch could not be reached: {0}.")]
    Unreachable(String),
    #[error("The request to Scratch broke off: {0}.")]
    Interrupted(String),
    #[error("Scratch's reply was not understood: {0}. The website may have changed.")]
    Unexpected(&'static str),
    #[error("{0} The change may have been made all the same, so check before trying again.")]
    Uncertain(Box<Error>),
    #[error("The asset {0} failed. {1}")]
    Asset(String, Box<Error>),
    #[error(transparent)]
    Project(#[from] greenflag_sb3::Error),
}

impl Error {
    /// For a failure that may have come after the website acted on a write.
    pub(crate) fn uncertain(self) -> Self {
        Self::Uncertain(Box::new(self))
    }
}

pub(crate) trait Missing<T> {
    /// Says what it was that the website does not have.
    fn missing(self, what: impl FnOnce() -> String) -> Result<T>;
    /// `None` if the website does not have it.
    fn optional(self) -> Result<Option<T>>;
}

impl<T> Missing<T> for Result<T> {
    fn missing(self, what: impl FnOnce() -> String) -> Result<T> {
        self.optional()?.ok_or_else(|| Error::NotFound(what()))
    }

    fn optional(self) -> Result<Option<T>> {
        match self {
            Err(Error::NotFound(_)) => Ok(None),
            other => other.map(Some),
        }
    }
}

/// Returns [`Error::Invalid`] with this message unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err($crate::Error::Invalid(format!($($message)+)));
        }
    };
}
pub(crate) use require;

pub(crate) fn check_length(what: &str, text: &str, most: usize) -> Result<()> {
    let length = text.chars().count();
    require!(length <= most, "The {what} has {length} characters, and Scratch takes {most}. Shorten it.");
    Ok(())
}
