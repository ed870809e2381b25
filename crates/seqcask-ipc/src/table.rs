mod salvage;

use std::ops::Range;

use seqcask_io::{Context, Cursor, Error, Gather, Result, Source};

use crate::schema::read_schema;
use crate::{Batch, DataType, Field, Layout, MAGIC, Metadata, Schema, generated as fb, message};

/// Where a message lies in the source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    /// The offset of the message's header, which runs up to its body.
    pub start: u64,
    /// The body.
    pub body: Range<u64>,
}

/// An Arrow IPC file inside a source: its schema, and where its batches are.
#[derive(Clone, Debug)]
pub struct Table {
    /// A struct of the columns.
    row_type: DataType,
    metadata: Metadata,
    dictionaries: Vec<Block>,
    batches: Vec<Block>,
}

impl Table {
    /// Reads the footer of the file that fills `range`.
    pub fn open(source: &dyn Source, range: Range<u64>) -> Result<Self> {
        const TRAILER: u64 = 10;
        let damaged = || Error::corrupt("the Arrow footer is damaged");
        let before =
            |end: u64, size| end.checked_sub(size).filter(|&start| start >= range.start).ok_or_else(damaged);
        let mut buffer = Vec::new();
        let footer_end = before(range.end, TRAILER)?;
        let mut trailer = Cursor::new(source.fetch(footer_end..range.end, &mut buffer)?);
        let footer_start = before(footer_end, trailer.u32()?.into())?;
        if trailer.rest() != &MAGIC[..6] {
            return Err(damaged());
        }
        let footer = message::verified::<fb::Footer>(source.fetch(footer_start..footer_end, &mut buffer)?)?;
        let block = |stored: &fb::Block| {
            let start = range.start.checked_add(stored.offset().try_into().ok()?)?;
            let body = start.checked_add(stored.header_size().try_into().ok()?)?;
            let end = body.checked_add(stored.body_size().try_into().ok()?)?;
            (end <= footer_start).then_some(Block { start, body: body..end })
        };
        let [dictionaries, batches] = [footer.dictionaries(), footer.batches()]
            .map(|blocks| blocks.iter().flatten().map(block).collect::<Option<Vec<_>>>().ok_or_else(damaged));
        let (dictionaries, batches) = (dictionaries?, batches?);
        // Blocks that overlap would let a small file stand for any amount of work.
        let mut sizes = dictionaries.iter().chain(&batches).map(|block| block.body.end - block.start);
        sizes.try_fold(footer_start - range.start, u64::checked_sub).ok_or_else(damaged)?;
        Ok(Self { dictionaries, batches, ..Self::empty(footer.schema().ok_or_else(damaged)?)? })
    }

    fn empty(schema: fb::Schema) -> Result<Self> {
        let Schema { fields, metadata } = read_schema(schema)?;
        Ok(Self {
            row_type: DataType::Struct(fields),
            metadata,
            dictionaries: Vec::new(),
            batches: Vec::new(),
        })
    }

    /// The columns.
    pub fn fields(&self) -> &[Field] {
        self.row_type.children()
    }

    /// The schema's metadata under `key`.
    pub fn metadata(&self, key: &str) -> Option<&str> {
        self.metadata.iter().find(|pair| pair.0 == key).map(|pair| &*pair.1)
    }

    /// Where each record batch is.
    pub fn blocks(&self) -> &[Block] {
        &self.batches
    }

    /// Reads record batch `index`.
    ///
    /// # Panics
    /// If there is no such batch.
    pub fn batch<'a>(
        &'a self,
        source: &'a dyn Source,
        index: usize,
        buffer: &'a mut Vec<u8>,
    ) -> Result<Batch<'a>> {
        let block = &self.batches[index];
        let (header, body) = fetch(source, block, buffer)?;
        let layout = self.layout(header, block).at(format_args!("batch {index}"))?;
        Ok(Batch { name: "", data_type: &self.row_type, layout, body })
    }

    /// Reads only the header of each record batch, and gives `visit` its block and its layout as one struct.
    pub fn for_each_layout(
        &self,
        source: &dyn Source,
        mut visit: impl FnMut(&Block, Result<Layout>) -> Result<()>,
    ) -> Result<()> {
        let all = Vec::from_iter(0..self.batches.len());
        self.for_each_layout_of(source, &all, |index, layout| visit(&self.batches[index], layout))
    }

    /// Reads only the headers of these record batches, and gives `visit` the index and the layout of each.
    ///
    /// # Panics
    /// If there is no such batch.
    pub fn for_each_layout_of(
        &self,
        source: &dyn Source,
        indices: &[usize],
        mut visit: impl FnMut(usize, Result<Layout>) -> Result<()>,
    ) -> Result<()> {
        const HEADERS_AT_ONCE: usize = 512;
        let mut gather = Gather::default();
        for indices in indices.chunks(HEADERS_AT_ONCE) {
            let blocks = indices.iter().map(|&index| &self.batches[index]);
            let headers = gather.fetch(source, blocks.map(|block| block.start..block.body.start))?;
            for (header, &index) in headers.zip(indices) {
                visit(index, self.layout(header, &self.batches[index]).at(format_args!("batch {index}")))?;
            }
        }
        Ok(())
    }

    /// Gives `visit` each dictionary batch in turn, with its id. Its values follow the earlier ones of that id.
    pub fn for_each_dictionary(
        &self,
        source: &dyn Source,
        mut visit: impl FnMut(i64, &Batch) -> Result<()>,
    ) -> Result<()> {
        let (mut buffer, mut seen) = (Vec::new(), Vec::new());
        self.dictionaries.iter().enumerate().try_for_each(|(index, block)| {
            let mut read = || {
                let (header, body) = fetch(source, block, &mut buffer)?;
                let malformed = || Error::corrupt("this is not a dictionary of the table");
                let stored = message::parse(header)?.header_as_dictionary().ok_or_else(malformed)?;
                let id = stored.id();
                let (name, data_type) = (self.fields().iter())
                    .find_map(|field| Some((&*field.name, field.data_type.dictionary(id)?)))
                    .ok_or_else(malformed)?;
                match (seen.contains(&id), stored.delta()) {
                    (false, false) => seen.push(id),
                    (true, true) => {}
                    (false, true) => return Err(Error::corrupt("a delta comes before its dictionary")),
                    (true, false) => {
                        return Err(Error::corrupt("a dictionary is replaced, which files may not do"));
                    }
                }
                let values = stored.values().ok_or_else(malformed)?;
                let layout =
                    Layout::of_batch(values, [data_type].into_iter(), body.len() as u64)?.children.remove(0);
                visit(id, &Batch { name, data_type, layout, body })
            };
            read().at(format_args!("dictionary batch {index}"))
        })
    }

    fn layout(&self, header: &[u8], block: &Block) -> Result<Layout> {
        let batch = message::parse(header)?.header_as_batch();
        let batch = batch.ok_or_else(|| Error::corrupt("this is not a record batch"))?;
        Layout::of_batch(
            batch,
            self.fields().iter().map(|field| &field.data_type),
            block.body.end - block.body.start,
        )
    }
}

/// The header and the body of a message.
fn fetch<'a>(source: &'a dyn Source, block: &Block, buffer: &'a mut Vec<u8>) -> Result<(&'a [u8], &'a [u8])> {
    Ok(source.fetch(block.start..block.body.end, buffer)?.split_at((block.body.start - block.start) as usize))
}
