//! Values as Python prints them, which is what scripts that read `pod5 inspect` expect.

use std::fmt::{self, Display};

use seqcask_io::Printable;
use seqcask_model::RunValue;

/// A float, in full or with the formatter's precision.
pub(super) struct Float(pub(super) f64);

impl Display for Float {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.is_nan() {
            return f.write_str("nan");
        }
        if f.precision().is_some() {
            return self.0.fmt(f);
        }
        if (1e-4..1e16).contains(&self.0.abs()) {
            // Of two equally short forms, Python and Ryu take the even one, and the standard library the larger.
            return f.write_str(ryu::Buffer::new().format(self.0));
        }
        let shortest = format!("{:?}", self.0);
        match shortest
            .split_once('e')
            .and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?)))
        {
            Some((digits, exponent)) => write!(f, "{digits}e{exponent:+03}"),
            None => f.write_str(&shortest),
        }
    }
}

pub(super) fn run_value(value: &RunValue) -> String {
    match value {
        RunValue::Text(text) => Printable(text).to_string(),
        RunValue::Signed(number) => number.to_string(),
        RunValue::Unsigned(number) => number.to_string(),
        RunValue::Time(time) => {
            time.to_string().replace('T', " ").replace(".000Z", "+00:00").replace('Z', "000+00:00")
        }
        RunValue::Tags(tags) => {
            let pairs = tags.iter().map(|(key, value)| format!("{}: {}", quoted(key), quoted(value)));
            format!("{{{}}}", Vec::from_iter(pairs).join(", "))
        }
    }
}

fn quoted(text: &str) -> String {
    let quote = if text.contains('\'') && !text.contains('"') { '"' } else { '\'' };
    let escaped = text.replace('\\', r"\\").replace(quote, &format!("\\{quote}"));
    format!("{quote}{}{quote}", Printable(escaped))
}

#[cfg(test)]
mod tests {
    use seqcask_model::Time;

    use super::*;

    #[test]
    fn values_look_as_in_python() {
        assert_eq!(
            [24.0, 1.5e-5, 1e16, f64::NAN].map(|value| Float(value).to_string()),
            ["24.0", "1.5e-05", "1e+16", "nan"]
        );
        assert_eq!(Float(984.6004f32.into()).to_string(), "984.6004028320312");
        assert_eq!(run_value(&RunValue::Time(Time(0))), "1970-01-01 00:00:00+00:00");
        assert_eq!(run_value(&RunValue::Time(Time(1593))), "1970-01-01 00:00:01.593000+00:00");
        assert_eq!(run_value(&RunValue::Tags(vec![("it's".into(), "a\\\n".into())])), r#"{"it's": 'a\\\n'}"#);
    }
}
