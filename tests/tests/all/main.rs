//! The tests that cross crates, in one program so that they link once.

mod calls;
mod export;
mod fqxv_verbs;
mod long_reads;
mod fast5;
mod pod5_read;
mod remote;
mod pod5_recover;
mod pod5_write;
mod signal_verbs;
mod simulated;
mod support;
