use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyType};
use seqcask::fqxv::{self, Columns};

/// Whether names, sequences and qualities are wanted.
pub(super) type Streams = (bool, bool, bool);

pub(super) fn columns((names, bases, qualities): Streams) -> Columns {
    Columns { names, bases, qualities }
}

/// One read. Its length is that of its sequence, and a stream that was not asked for is empty.
#[pyclass(frozen, get_all, module = "seqcask.fqxv")]
pub(crate) struct Record {
    /// The header line without its `@`.
    name: Py<PyBytes>,
    /// The bases.
    sequence: Py<PyBytes>,
    /// The quality characters.
    quality: Py<PyBytes>,
}

type Parts = (Py<PyBytes>, Py<PyBytes>, Py<PyBytes>);

impl Record {
    pub(super) fn of(py: Python, record: fqxv::Record) -> Self {
        let bytes = |bytes| PyBytes::new(py, bytes).unbind();
        Self { name: bytes(record.name), sequence: bytes(record.bases), quality: bytes(record.qualities) }
    }

    fn parts(&self) -> [&Py<PyBytes>; 3] {
        [&self.name, &self.sequence, &self.quality]
    }
}

#[pymethods]
impl Record {
    #[new]
    fn new(name: Py<PyBytes>, sequence: Py<PyBytes>, quality: Py<PyBytes>) -> Self {
        Self { name, sequence, quality }
    }

    fn __len__(&self, py: Python) -> usize {
        self.sequence.as_bytes(py).len()
    }

    fn __eq__(&self, py: Python, other: &Self) -> bool {
        self.parts().map(|part| part.as_bytes(py)) == other.parts().map(|part| part.as_bytes(py))
    }

    fn __repr__(&self, py: Python) -> String {
        format!(
            "Record(name={:?}, len={})",
            String::from_utf8_lossy(self.name.as_bytes(py)),
            self.__len__(py)
        )
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, Parts) {
        (py.get_type::<Self>(), self.parts().map(|part| part.clone_ref(py)).into())
    }
}
