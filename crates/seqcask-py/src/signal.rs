//! POD5 and FAST5.

pub(crate) mod batch;
pub(crate) mod cursor;
mod fields;
pub(crate) mod files;
pub(crate) mod ids;
pub(crate) mod page;
mod read_ahead;
pub(crate) mod record;
pub(crate) mod vbz;
pub(crate) mod writer;
