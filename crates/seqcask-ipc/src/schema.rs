mod read;
mod write;

pub(crate) use read::read_schema;
pub(crate) use write::write_schema;

type StoredVector<'a, T> = flatbuffers::Vector<'a, flatbuffers::ForwardsUOffset<T>>;

/// Keys and values attached to a schema or field.
pub type Metadata = Vec<(String, String)>;

/// The columns of a table.
#[derive(Clone, Debug, PartialEq)]
pub struct Schema {
    /// The columns, in order.
    pub fields: Vec<Field>,
    /// What the writer says of the table.
    pub metadata: Metadata,
}

/// A column, or a child of one.
#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    /// The name.
    pub name: String,
    /// The type of the values.
    pub data_type: DataType,
    /// Whether nulls are declared possible.
    pub nullable: bool,
    /// What the writer says of the column, such as its extension type.
    pub metadata: Metadata,
}

/// The width and sign of an integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IntType {
    /// 1, 2, 4 or 8.
    pub bytes: u8,
    /// Whether it is two's complement.
    pub signed: bool,
}

/// What a timestamp counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimeUnit {
    /// Seconds.
    Second,
    /// Thousandths of a second.
    Millisecond,
    /// Millionths of a second.
    Microsecond,
    /// Billionths of a second.
    Nanosecond,
}

/// The supported Arrow types.
#[derive(Clone, Debug, PartialEq)]
pub enum DataType {
    /// An integer.
    Int(IntType),
    /// A float of 32 bits.
    Float32,
    /// A float of 64 bits.
    Float64,
    /// One bit.
    Bool,
    /// A 64-bit count since 1970.
    Timestamp {
        /// What it counts.
        unit: TimeUnit,
        /// The time zone in which to show it.
        zone: Option<String>,
    },
    /// So many bytes.
    FixedBinary(u32),
    /// Any number of bytes.
    Binary {
        /// Whether the offsets have 64 bits.
        large: bool,
    },
    /// UTF-8.
    Text {
        /// Whether the offsets have 64 bits.
        large: bool,
    },
    /// Any number of items.
    List {
        /// Whether the offsets have 64 bits.
        large: bool,
        /// What an item is.
        item: Box<Field>,
    },
    /// Any number of keys with values.
    Map {
        /// A struct of a key and a value.
        entries: Box<Field>,
    },
    /// One value of each field.
    Struct(Vec<Field>),
    /// A key into values that dictionary batches give.
    Dictionary {
        /// Which dictionary.
        id: i64,
        /// The type of the keys.
        keys: IntType,
        /// The type of the values.
        values: Box<DataType>,
    },
}

impl DataType {
    /// An unsigned integer of so many bytes.
    pub const fn uint(bytes: u8) -> Self {
        Self::Int(IntType { bytes, signed: false })
    }

    /// The bytes per value, for types whose values all take the same whole number of bytes.
    #[inline]
    pub(crate) fn value_width(&self) -> Option<usize> {
        match self {
            Self::Int(int) | Self::Dictionary { keys: int, .. } => Some(int.bytes.into()),
            Self::Float32 => Some(4),
            Self::Float64 | Self::Timestamp { .. } => Some(8),
            Self::FixedBinary(width) => Some(*width as usize),
            _ => None,
        }
    }

    /// The bytes per offset, for types that have offsets.
    #[inline]
    pub fn offset_width(&self) -> Option<usize> {
        match self {
            Self::Binary { large } | Self::Text { large } | Self::List { large, .. } => {
                Some(4 << u8::from(*large))
            }
            Self::Map { .. } => Some(4),
            _ => None,
        }
    }

    /// The fields inside a list, map or struct.
    #[inline]
    pub fn children(&self) -> &[Field] {
        match self {
            Self::List { item: child, .. } | Self::Map { entries: child } => std::slice::from_ref(child),
            Self::Struct(fields) => fields,
            _ => &[],
        }
    }

    /// Whether the values have a buffer of their own, rather than living in children.
    pub(crate) fn has_values(&self) -> bool {
        !matches!(self, Self::List { .. } | Self::Map { .. } | Self::Struct(_))
    }

    /// The type of the values of dictionary `wanted`, if this type uses it at any depth.
    pub(crate) fn dictionary(&self, wanted: i64) -> Option<&Self> {
        match self {
            Self::Dictionary { id, values, .. } if *id == wanted => Some(values),
            Self::Dictionary { values, .. } => values.dictionary(wanted),
            _ => self.children().iter().find_map(|child| child.data_type.dictionary(wanted)),
        }
    }
}

impl Field {
    /// A nullable field with no metadata.
    pub fn new(name: impl Into<String>, data_type: DataType) -> Self {
        Self { name: name.into(), data_type, nullable: true, metadata: Vec::new() }
    }
}
