//! The page keeps its settings as the text of a `copperwave.toml`. This reads and edits that text, and spares its comments.

use copperwave_pipeline::Options;
use serde::Deserialize;
use toml_edit::{DocumentMut, Item, Table, TableLike, Value};

use crate::error::Error;

/// Sets one key, or without a value takes it out.
#[derive(Debug, Deserialize)]
pub struct Change {
    /// Such as `["net", "VBAT", "current"]`.
    key: Vec<String>,
    value: Option<Setting>,
}

#[derive(Debug, Deserialize)]
#[serde(untagged)]
enum Setting {
    Switch(bool),
    Number(i64),
    Text(String),
    List(Vec<String>),
}

/// `given`, with the gaps filled from the text.
pub fn options(given: &Options, text: &str) -> Result<Options, Error> {
    Ok(given.with_file("copperwave.toml".as_ref(), text)?)
}

/// What the text says, for the page's fields.
pub fn values(text: &str) -> Result<serde_json::Value, Error> {
    toml::from_str(text).map_err(|error| Error::Settings(error.message().to_owned()))
}

pub fn changed(text: &str, change: &Change) -> Result<String, Error> {
    let mut document = text.parse::<DocumentMut>().map_err(|error| Error::Settings(error.message().to_owned()))?;
    let value = change.value.as_ref().map(|setting| match setting {
        Setting::Switch(on) => Value::from(*on),
        Setting::Number(number) => Value::from(*number),
        Setting::Text(text) => Value::from(text),
        Setting::List(texts) => texts.iter().collect(),
    });
    set(document.as_table_mut(), &change.key, value).ok_or_else(|| Error::Settings("no such key".to_owned()))?;
    Ok(document.to_string())
}

fn set(table: &mut dyn TableLike, key: &[String], value: Option<Value>) -> Option<()> {
    let (name, rest) = key.split_first()?;
    if rest.is_empty() {
        match (value, table.get_mut(name).and_then(Item::as_value_mut)) {
            (Some(mut value), Some(old)) => {
                *value.decor_mut() = old.decor().clone();
                *old = value;
            }
            (Some(value), None) => _ = table.insert(name, Item::Value(value)),
            (None, _) => _ = table.remove(name),
        }
        return Some(());
    }
    if !table.contains_key(name) {
        let mut inner = Table::new();
        inner.set_implicit(true);
        table.insert(name, Item::Table(inner));
    }
    let inner = table.get_mut(name)?.as_table_like_mut()?;
    set(inner, rest, value)?;
    if inner.is_empty() {
        table.remove(name);
    }
    Some(())
}
