//! The tests that cross crates, in one program so that they link once.

mod calls;
mod export;
mod fast5;
mod fast_profile;
mod fqxv_verbs;
mod long_reads;
mod manual;
mod pod5_read;
mod pod5_recover;
mod pod5_write;
mod process;
mod remote;
mod signal_verbs;
mod simulated;
mod support;
