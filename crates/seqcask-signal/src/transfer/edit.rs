use std::str::FromStr;

use seqcask_io::{Error, Result};
use seqcask_model::{RunInfo, RunValue};

/// A change to run info, written `FIELD=VALUE`, or `tracking_id.KEY=VALUE` for one tag.
#[derive(Clone, Debug)]
pub struct RunEdit {
    field: &'static str,
    /// For tags, just the one to set.
    value: RunValue,
}

impl FromStr for RunEdit {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (name, value) = text.split_once('=').ok_or_else(|| Error::invalid("expected FIELD=VALUE"))?;
        let (name, key) = name.split_once('.').map_or((name, None), |(name, key)| (name, Some(key)));
        let fields = RunInfo::default().fields();
        let Some((field, kind)) = fields.iter().find(|(field, _)| field.eq_ignore_ascii_case(name.trim()))
        else {
            let names = Vec::from_iter(fields.iter().map(|field| field.0)).join(", ");
            return Err(Error::invalid(format_args!("run info has no field '{name}'; it has {names}")));
        };
        let bad_number = |error| Error::invalid(format_args!("'{value}' is no value for {field}: {error}"));
        let value = match (kind, key) {
            (RunValue::Tags(_), Some(key)) => RunValue::Tags(vec![(key.into(), value.into())]),
            (RunValue::Tags(_), None) => {
                return Err(Error::invalid(format_args!("set one tag at a time: {field}.KEY=VALUE")));
            }
            (_, Some(_)) => return Err(Error::invalid(format_args!("{field} has no keys"))),
            (RunValue::Text(_), None) => RunValue::Text(value.into()),
            (RunValue::Time(_), None) => RunValue::Time(value.parse()?),
            (RunValue::Signed(_), None) => RunValue::Signed(value.parse().map_err(bad_number)?),
            (RunValue::Unsigned(_), None) => RunValue::Unsigned(value.parse().map_err(bad_number)?),
        };
        Ok(Self { field, value })
    }
}

impl RunEdit {
    /// Makes the change. Where the run's tags repeat the field under its own name, they change with it.
    pub fn apply(&self, run: &mut RunInfo) {
        if let RunValue::Tags(changes) = &self.value {
            let tags = if self.field == "tracking_id" { &mut run.tracking_id } else { &mut run.context_tags };
            for (key, value) in changes {
                match tags.iter_mut().find(|tag| tag.0 == *key) {
                    Some(tag) => tag.1.clone_from(value),
                    None => tags.push((key.clone(), value.clone())),
                }
            }
            return;
        }
        run.set(self.field, self.value.clone()).expect("the value was parsed as its field's kind");
        if let RunValue::Text(text) = &self.value {
            let tags = run.tracking_id.iter_mut().chain(&mut run.context_tags);
            tags.filter(|tag| tag.0 == self.field).for_each(|tag| tag.1.clone_from(text));
        }
    }
}
