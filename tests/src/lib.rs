//! The examples of the manual's Rust page, as doctests. The page is not part of a package, so only they may need it.
#![cfg_attr(doctest, doc = include_str!("../../docs/rust.md"))]
