//! Reads the text of a `copperwave.toml`.

use std::path::Path;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::error::Error;
use crate::names::{is_slip_for, nearest};
use crate::options::Options;

impl Options {
    /// These options, with the gaps filled from the text of a `copperwave.toml`.
    pub fn with_file(&self, path: &Path, text: &str) -> Result<Self, Error> {
        let line_starts: Vec<_> = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        let line_of = |offset: usize| line_starts.partition_point(|&start| start <= offset);
        let placed = |error: toml::de::Error| {
            let line = line_of(error.span().map_or(0, |span| span.start));
            Error::Config { path: path.to_owned(), line, message: with_suggestion(error.message()) }
        };
        let mut file: Self = toml::from_str(text).map_err(placed)?;
        let root = DeTable::parse(text).map_err(placed)?.into_inner();
        if let Some(DeValue::Table(nets)) = root.get("net").map(|nets| nets.get_ref()) {
            for name in nets.keys() {
                let origin = Some((path.to_owned(), line_of(name.span().start)));
                file.net.entry(name.get_ref().to_string()).and_modify(|settings| settings.origin = origin);
            }
        }
        Ok(self.clone().or(file))
    }
}

/// The keys that a valid settings file has, and how it writes their tables.
pub(crate) struct Keys<'a> {
    text: &'a str,
    root: DeTable<'a>,
}

impl<'a> Keys<'a> {
    pub fn of(text: &'a str) -> Self {
        Self { text, root: DeTable::parse(text).map(Spanned::into_inner).unwrap_or_default() }
    }

    /// Whether this dotted key may be added above the file's first table. TOML lets none add to a table that has a
    /// header or braces.
    pub fn has_room_for(&self, key: &[&str]) -> bool {
        let mut table = &self.root;
        for &part in key {
            let Some(value) = table.get(part) else { return true };
            let is_closed = self.text.get(value.span()).is_some_and(|written| written.starts_with(['[', '{']));
            match value.get_ref() {
                DeValue::Table(inner) if !is_closed => table = inner,
                _ => break,
            }
        }
        false
    }
}

/// For an unknown key or word, serde lists all the right ones. After a slip, the nearest is of more help.
fn with_suggestion(message: &str) -> String {
    if message.starts_with("invalid unquoted key") {
        return format!("{message}; put a net's name in quotes, as in net.\"+5V\".current");
    }
    let suggested = message.strip_prefix("unknown ").and_then(|_| message.rsplit_once(", expected ")).and_then(
        |(complaint, listed)| {
            let typed = complaint.split('`').nth(1)?;
            let near = nearest(listed.split('`').skip(1).step_by(2), typed)?;
            is_slip_for(near, typed).then(|| format!("{complaint}; did you mean `{near}`?"))
        },
    );
    suggested.unwrap_or_else(|| message.to_owned())
}
