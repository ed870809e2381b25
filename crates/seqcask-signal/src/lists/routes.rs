mod text;

use std::path::{Component, Path};

use foldhash::HashMap;
use seqcask_io::{Error, Result};
use seqcask_model::ReadId;

pub use self::text::TableColumns;

/// For each read id, the names of the files that it goes to. No name leads outside the output folder.
#[derive(Debug, Default)]
pub struct Routes {
    names: Vec<String>,
    /// Sorted, each once.
    pairs: Vec<([u8; 16], u32)>,
    /// Where the pairs of each stretch of ids start, and then their end. A search of all would miss the cache at every step.
    starts: Vec<usize>,
    /// Ids that are not UUIDs, which no POD5 file has.
    malformed: Vec<ReadId>,
}

/// Collects [`Routes`].
#[derive(Debug, Default)]
pub struct RoutesBuilder {
    routes: Routes,
    indices: HashMap<String, u32>,
}

impl RoutesBuilder {
    /// Sends a read to a file, whose name is relative to the output folder. It may go to others too.
    pub fn add(&mut self, id: &ReadId, name: &str) -> Result<()> {
        let index = match self.indices.get(name) {
            Some(&index) => index,
            None => {
                let (plain, next) = (confined(name)?, self.routes.names.len() as u32);
                let index = *self.indices.entry(plain.clone()).or_insert(next);
                self.routes.names.extend((index == next).then_some(plain));
                *self.indices.entry(name.into()).or_insert(index)
            }
        };
        match id.uuid() {
            Some(uuid) => self.routes.pairs.push((uuid, index)),
            None => self.routes.malformed.push(id.clone()),
        }
        Ok(())
    }

    /// The routes.
    pub fn finish(mut self) -> Routes {
        self.routes.pairs.sort_unstable_by_key(|pair| (u128::from_be_bytes(pair.0), pair.1));
        self.routes.pairs.dedup();
        let mut starts = vec![0; self.routes.stretch_of([0xFF; 16]) + 2];
        self.routes.pairs.iter().for_each(|pair| starts[self.routes.stretch_of(pair.0) + 1] += 1);
        (1..starts.len()).for_each(|index| starts[index] += starts[index - 1]);
        Routes { starts, ..self.routes }
    }
}

/// The name without `.` parts, unless it could lead outside its folder.
fn confined(name: &str) -> Result<String> {
    let parts = Path::new(name).components().filter(|part| *part != Component::CurDir);
    let parts = parts.map(|part| if let Component::Normal(part) = part { part.to_str() } else { None });
    match parts.collect::<Option<Vec<_>>>() {
        Some(parts) if !parts.is_empty() && !name.contains(char::is_control) => Ok(parts.join("/")),
        _ => Err(Error::invalid(format_args!("'{name}' is not the name of a file inside the output folder"))),
    }
}

/// A value as one part of a file name. Different values stay different.
pub fn escape_for_path(value: &str) -> String {
    let only_dots = value.bytes().all(|byte| byte == b'.');
    let escape = |c: char| match only_dots || c.is_control() || matches!(c, '/' | '\\' | '%') {
        true => format!("%{:02X}", u32::from(c)),
        false => c.into(),
    };
    value.chars().map(escape).collect()
}

impl Routes {
    /// Every id, perhaps more than once.
    pub fn ids(&self) -> impl Iterator<Item = ReadId> {
        self.pairs.iter().map(|pair| ReadId::Uuid(pair.0)).chain(self.malformed.iter().cloned())
    }

    /// Random ids fall about four to a stretch.
    fn stretch_of(&self, uuid: [u8; 16]) -> usize {
        (((u128::from_be_bytes(uuid) >> 64) * (self.pairs.len() as u128 / 4)) >> 64) as usize
    }

    pub(crate) fn outputs_of(&self, id: &ReadId) -> impl Iterator<Item = usize> {
        let (uuid, number) = (id.uuid(), id.uuid().map_or(0, u128::from_be_bytes));
        let stretch = self.stretch_of(number.to_be_bytes());
        let near =
            self.starts.get(stretch..stretch + 2).map_or(&[][..], |ends| &self.pairs[ends[0]..ends[1]]);
        let from = &near[near.partition_point(|pair| u128::from_be_bytes(pair.0) < number)..];
        from.iter().take_while(move |pair| Some(pair.0) == uuid).map(|pair| pair.1 as usize)
    }

    pub(crate) fn name(&self, output: usize) -> &str {
        &self.names[output]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_id_is_found_however_the_ids_are_spread() {
        for step in [1, u128::MAX / 999, 0x9E37_79B9_7F4A_7C15_F39C_C060_5CED_C835] {
            let id = |number: usize| ReadId::Uuid((!step.wrapping_mul(number as u128)).to_be_bytes());
            let mut builder = RoutesBuilder::default();
            (0..1000).for_each(|number| builder.add(&id(number), &(number % 7).to_string()).unwrap());
            let routes = builder.finish();
            (0..1000)
                .for_each(|number| assert_eq!(Vec::from_iter(routes.outputs_of(&id(number))), [number % 7]));
            assert_eq!(routes.outputs_of(&id(1000)).count(), 0);
        }
    }
}
