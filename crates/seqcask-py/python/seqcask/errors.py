"""What seqcask raises. Faults of the disk and the network are the usual subclasses of `OSError`."""


class Error(RuntimeError):
    """The base of the others. It is a `RuntimeError`, which is what pod5 raises."""


class FormatError(Error, ValueError):
    """A file is damaged, of another format, or beyond a limit."""


class RequestError(Error, ValueError):
    """What was asked for cannot be done."""


class MissingReadError(Error, LookupError):
    """A read that was asked for is not in the files."""
