use std::cell::RefCell;
use std::ffi::OsString;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle, WeakProgressBar};
use seqcask::io::Printable;
use seqcask::remote::{as_url, public_name};

use crate::Status;

/// Standard error: messages, with control characters escaped, and a progress bar if it is a terminal.
pub(crate) struct Console {
    quiet: bool,
    verbose: bool,
    bar: RefCell<WeakProgressBar>,
    /// The URLs among the arguments, each with what messages show instead. Even a verb that takes none may name one.
    urls: Vec<(String, String)>,
}

impl Console {
    pub(crate) fn new(quiet: bool, verbose: bool, arguments: &[OsString]) -> Self {
        let words = arguments.iter().filter_map(|argument| argument.to_str());
        let values = words.map(|word| {
            word.strip_prefix("--").and_then(|option| option.split_once('=')).map_or(word, |pair| pair.1)
        });
        let urls =
            values.filter_map(|value| as_url(Path::new(value))).map(|url| (url.into(), public_name(url)));
        Self { quiet, verbose, bar: RefCell::default(), urls: urls.collect() }
    }

    /// Says why the verb, or its work on one file, failed.
    pub(crate) fn fail(&self, cause: impl Display) -> Status {
        self.print("error: ", cause);
        Status::Failed
    }

    /// Says why the arguments make no sense.
    pub(crate) fn usage(&self, cause: impl Display) -> Status {
        self.print("error: ", cause);
        Status::Usage
    }

    /// Says what was lost or looks wrong, even under `--quiet`.
    pub(crate) fn warn(&self, message: impl Display) {
        self.print("warning: ", message);
    }

    /// Says what was done, unless `--quiet`.
    pub(crate) fn note(&self, message: impl Display) {
        if !self.quiet {
            self.print("", message);
        }
    }

    /// Says more, under `--verbose`.
    pub(crate) fn detail(&self, message: impl Display) {
        if self.verbose {
            self.note(message);
        }
    }

    /// A bar over `total` units, or a counter if that is unknown. It vanishes when it is dropped.
    pub(crate) fn progress(&self, total: Option<u64>, unit: &str) -> ProgressBar {
        let (bar, template) = match total {
            _ if self.quiet => return ProgressBar::hidden(),
            Some(total) => (
                ProgressBar::new(total),
                format!("{{wide_bar}} {{human_pos}}/{{human_len}} {unit}, {{eta}} left"),
            ),
            None => (ProgressBar::no_length(), format!("{{spinner}} {{human_pos}} {unit}")),
        };
        let style = ProgressStyle::with_template(&template).unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = bar.with_style(style).with_finish(ProgressFinish::AndClear);
        self.bar.replace(bar.downgrade());
        bar
    }

    /// Runs `print` with the bar out of the way.
    pub(crate) fn aside<T>(&self, print: impl FnOnce() -> T) -> T {
        match self.bar.borrow().upgrade() {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }

    fn print(&self, label: &str, message: impl Display) {
        let hide = |text: String, (url, public): &(String, String)| text.replace(url, public);
        let line = format!("{label}{}\n", Printable(self.urls.iter().fold(message.to_string(), hide)));
        // A closed standard error is no reason to stop.
        let _ = self.aside(|| io::stderr().write_all(line.as_bytes()));
    }
}
