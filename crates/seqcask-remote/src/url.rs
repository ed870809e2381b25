use std::path::Path;

/// The text of `path`, if it starts with a scheme such as `https://`.
pub fn as_url(path: &Path) -> Option<&str> {
    let text = path.to_str()?;
    let (scheme, _) = text.split_once("://")?;
    (scheme.len() > 1 && scheme.bytes().all(|byte| byte.is_ascii_alphanumeric())).then_some(text)
}

/// What messages and outputs call an input: a path as it is, and a URL without its credentials and query.
///
/// ```
/// let name = seqcask_remote::public_name("https://me:password@example.org/run.pod5?signature=secret");
/// assert_eq!(name, "https://example.org/run.pod5");
/// ```
pub fn public_name(path: impl AsRef<Path>) -> String {
    let Some((scheme, rest)) = as_url(path.as_ref()).and_then(|url| url.split_once("://")) else {
        return path.as_ref().display().to_string();
    };
    let authority = &rest[..rest.find(['/', '?', '#']).unwrap_or(rest.len())];
    // A password with an unescaped `/`, `?` or `#` seems to end early, and to leave a port that is no number.
    let is_cut = !authority.contains('@')
        && !authority.ends_with(']')
        && authority.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_err());
    let host = if is_cut { rest.find('@') } else { authority.rfind('@') }.map_or(0, |at| at + 1);
    format!("{scheme}://{}", rest[host..].split(['?', '#']).next().unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_secret_parts_of_urls_are_left_out() {
        for (given, shown) in [
            ("runs/what?.pod5", "runs/what?.pod5"),
            ("HTTP://host:81/a@b.pod5#part", "HTTP://host:81/a@b.pod5"),
            ("http://[::1]/a@b?to=c@d", "http://[::1]/a@b"),
            ("https://me:p@ss@host?key=1", "https://host"),
            ("s3://key:se/cr?et@bucket/a?x", "s3://bucket/a"),
        ] {
            assert_eq!(public_name(given), shown);
        }
    }
}
