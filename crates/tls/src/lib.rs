//! reqwest is built without cryptography, so every HTTP client starts here, where it gets some.

/// A builder whose client can speak TLS.
pub fn client_builder() -> reqwest::ClientBuilder {
    // This fails only if a provider is installed already.
    #[expect(deprecated, reason = "the other provider needs more than a C compiler to build")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    reqwest::Client::builder()
}
