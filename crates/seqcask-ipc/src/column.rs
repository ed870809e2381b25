use crate::DataType;

/// The values of one column of a batch that is being built. The caller pushes what the type calls for.
#[derive(Clone, Debug)]
pub struct Column {
    rows: usize,
    offset_width: Option<usize>,
    /// The end of each row.
    offsets: Vec<u8>,
    has_values: bool,
    values: Vec<u8>,
    children: Vec<Column>,
}

impl Column {
    /// An empty column.
    pub fn new(data_type: &DataType) -> Self {
        let offset_width = data_type.offset_width();
        Self {
            rows: 0,
            offset_width,
            offsets: vec![0; offset_width.unwrap_or(0)],
            has_values: data_type.has_values(),
            values: Vec::new(),
            children: data_type.children().iter().map(|child| Self::new(&child.data_type)).collect(),
        }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// Empties the column and keeps its memory.
    pub fn clear(&mut self) {
        self.rows = 0;
        self.offsets.truncate(self.offset_width.unwrap_or(0));
        self.values.clear();
        self.children.iter_mut().for_each(Self::clear);
    }

    /// Adds the little-endian bytes of a number, timestamp or dictionary key, or a fixed binary value.
    #[inline]
    pub fn push_fixed<const N: usize>(&mut self, bytes: [u8; N]) {
        self.values.extend_from_slice(&bytes);
        self.rows += 1;
    }

    /// Adds a boolean.
    #[inline]
    pub fn push_bool(&mut self, value: bool) {
        self.values.resize(self.rows / 8 + 1, 0);
        self.values[self.rows / 8] |= u8::from(value) << (self.rows % 8);
        self.rows += 1;
    }

    /// Adds a binary or text value.
    pub fn push_bytes(&mut self, bytes: &[u8]) {
        self.values.extend_from_slice(bytes);
        self.end_row(self.values.len());
    }

    /// Adds a list, map or struct, whose content `fill` pushes to the children.
    #[inline]
    pub fn push_nested(&mut self, fill: impl FnOnce(&mut [Self])) {
        fill(&mut self.children);
        self.end_row(self.children.first().map_or(0, Self::rows));
    }

    #[inline]
    fn end_row(&mut self, end: usize) {
        self.offsets.extend_from_slice(&(end as u64).to_le_bytes()[..self.offset_width.unwrap_or(0)]);
        self.rows += 1;
    }

    /// Visits this array and then its children, each with its row count and its buffers after the validity.
    pub(crate) fn walk<'a>(&'a self, visit: &mut impl FnMut(usize, [Option<&'a [u8]>; 2])) {
        visit(
            self.rows,
            [self.offset_width.map(|_| &*self.offsets), self.has_values.then_some(&*self.values)],
        );
        self.children.iter().for_each(|child| child.walk(visit));
    }
}
