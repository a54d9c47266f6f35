//! A client for the Scratch website.
