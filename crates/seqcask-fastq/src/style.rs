/// How a FASTQ file lays out its lines. The default is a bare `+` and LF after every line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Style {
    /// The `+` line repeats the name.
    pub repeats_name: bool,
    /// Lines end in CR LF.
    pub crlf: bool,
    /// The last line has no line end.
    pub unterminated: bool,
}

/// Everything that a file's lines have shown so far.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Seen {
    pub(crate) lf: bool,
    pub(crate) crlf: bool,
    pub(crate) bare_plus: bool,
    pub(crate) named_plus: bool,
    pub(crate) unterminated: bool,
    /// Something that no style describes: wrapped or blank lines, a byte order mark, half a name after `+`.
    pub(crate) irregular: bool,
}

impl Seen {
    /// The one style that gives the same text back, if there is one.
    pub(crate) fn style(self) -> Option<Style> {
        let is_mixed = (self.lf && self.crlf) || (self.bare_plus && self.named_plus);
        let style = Style { repeats_name: self.named_plus, crlf: self.crlf, unterminated: self.unterminated };
        (!self.irregular && !is_mixed).then_some(style)
    }
}
