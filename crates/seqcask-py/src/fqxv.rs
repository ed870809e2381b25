//! FQXV archives.

pub(crate) mod archive;
pub(crate) mod index;
mod origin;
pub(crate) mod reader;
pub(crate) mod record;
pub(crate) mod text;
