//! The attribute macros of rhls.
