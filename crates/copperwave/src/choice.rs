//! Turns the names that a user typed into a board's nets and layers.

use copperwave_board::{Board, LayerId, LayerSet};
use wildmatch::WildMatch;

use crate::Error;

/// `None` if no layer is named.
pub fn layers_named(board: &Board, patterns: &[String]) -> Result<Option<LayerSet>, Error> {
    let layers = board.layers.iter().enumerate().map(|(index, layer)| (LayerId::from_index(index), layer));
    let names: Vec<_> = layers.flat_map(|(id, layer)| [(id, layer.name.as_str()), (id, &layer.label)]).collect();
    let layers = matching("copper layer", &names, patterns)?;
    Ok((!layers.is_empty()).then(|| layers.into_iter().collect()))
}

/// Sorted. Every pattern must match something.
fn matching<T: Copy + Ord>(what: &'static str, named: &[(T, &str)], patterns: &[String]) -> Result<Vec<T>, Error> {
    let mut found = Vec::new();
    for pattern in patterns {
        let (wildcard, before) = (WildMatch::new(pattern), found.len());
        found.extend(named.iter().filter(|(_, name)| wildcard.matches(name)).map(|&(item, _)| item));
        if found.len() == before {
            return Err(no_match(what, named, pattern));
        }
    }
    found.sort_unstable();
    found.dedup();
    Ok(found)
}

fn no_match<T>(what: &'static str, named: &[(T, &str)], typed: &str) -> Error {
    // People leave out the path of the sheet that KiCad puts before a label.
    let likeness = |name: &str| {
        let forms = [name, name.rsplit('/').next().unwrap_or(name)];
        let [whole, bare] = forms.map(|form| strsim::jaro(&form.to_lowercase(), &typed.to_lowercase()));
        whole.max(bare)
    };
    let nearest = named.iter().map(|&(_, name)| name).max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    Error::NoMatch { what, name: typed.to_owned(), nearest: nearest.map(str::to_owned) }
}
