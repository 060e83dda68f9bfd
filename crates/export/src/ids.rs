//! Ids that follow from what an item is, so that the same routing gives the same file.

use copperwave_import::Span;
use rustc_hash::FxHashSet;
use uuid::Uuid;

const NAMESPACE: Uuid = Uuid::from_bytes(*b"copperwave items");

pub(crate) struct Ids {
    taken: FxHashSet<Uuid>,
}

impl Ids {
    /// A track from an earlier run keeps its id when the user moves it, so that id is no longer free.
    pub fn besides(items: &[Span]) -> Self {
        let routed = items.iter().filter(|item| matches!(item.name(), b"segment" | b"arc" | b"via" | b"zone"));
        let id_lists =
            routed.filter_map(|item| item.children().find(|list| matches!(list.name(), b"uuid" | b"tstamp")));
        let ids = id_lists.filter_map(|list| Uuid::try_parse_ascii(&list.leading_atoms().next()?.0).ok());
        Self { taken: ids.collect() }
    }

    pub fn for_item(&mut self, fields: &[String]) -> Uuid {
        let mut id = Uuid::new_v5(&NAMESPACE, fields.concat().as_bytes());
        while !self.taken.insert(id) {
            id = Uuid::new_v5(&NAMESPACE, id.as_bytes());
        }
        id
    }
}
