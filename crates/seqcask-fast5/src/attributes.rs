//! Attributes of any width or kind of string.

use std::collections::HashMap;

use hdf5_pure::{AttrValue, Error as Hdf5Error, FormatError, Group};
use seqcask_io::Result;
use seqcask_model::Tags;

use crate::guard::damaged;

/// `None` if the thing is not there, and an error if it is damaged.
pub(crate) fn optional<T>(found: Result<T, Hdf5Error>) -> Result<Option<T>> {
    match found {
        Ok(thing) => Ok(Some(thing)),
        Err(Hdf5Error::Format(FormatError::PathNotFound(_))) => Ok(None),
        Err(error) => Err(damaged(error)),
    }
}

/// The groups in a group, by name.
pub(crate) fn children(group: &Group) -> Result<Vec<(String, Group)>> {
    let mut children = Vec::from_iter(group.iter_groups().map_err(damaged)?);
    children.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(children)
}

#[derive(Default)]
pub(crate) struct Attributes(HashMap<String, AttrValue>);

impl Attributes {
    /// A group that is not there has none.
    pub(crate) fn of(group: Option<&Group>) -> Result<Self> {
        Ok(Self(group.map(Group::attrs).transpose().map_err(damaged)?.unwrap_or_default()))
    }

    pub(crate) fn get(&self, name: &str) -> Option<&AttrValue> {
        self.0.get(name)
    }

    pub(crate) fn text(&self, name: &str) -> Option<&str> {
        self.get(name)?.as_str()
    }

    /// A float, an integer, or the text of either.
    pub(crate) fn number(&self, name: &str) -> Option<f64> {
        let value = self.get(name)?;
        value
            .as_f64()
            .or_else(|| Some(value.as_i64()? as f64))
            .or_else(|| value.as_str()?.trim().parse().ok())
    }

    /// The same, if it is whole and not negative.
    pub(crate) fn count(&self, name: &str) -> Option<u64> {
        let whole = || self.number(name).filter(|number| *number >= 0.0 && number.fract() == 0.0);
        self.get(name)?.as_u64().or_else(|| whole().map(|number| number as u64))
    }

    /// All of them as text, by name.
    pub(crate) fn into_tags(self) -> Tags {
        let mut tags = Vec::from_iter(self.0.into_iter().map(|(name, value)| (name, as_text(&value))));
        tags.sort();
        tags
    }
}

pub(crate) fn as_text(value: &AttrValue) -> String {
    fn join<T: std::fmt::Debug>(numbers: Vec<T>) -> String {
        Vec::from_iter(numbers.iter().map(|number| format!("{number:?}"))).join(",")
    }
    (value.as_str().map(str::to_owned))
        .or_else(|| Some(value.as_strings()?.join(",")))
        .or_else(|| value.to_i64s().map(join))
        .or_else(|| value.to_u64s().map(join))
        .or_else(|| value.to_f64s().map(join))
        .unwrap_or_default()
}
