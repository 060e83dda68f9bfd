//! What pads and vias both can say of their holes and rings.

use copperwave_board::{Barrel, Bore, BoreExtent, LayerId, LayerSet, Nm, Side, maths};

use crate::layers::LayerTable;
use crate::syntax::List;
use crate::{Problem, limits};

/// Which rings a plated hole has where nothing joins it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum UnusedRings {
    Kept,
    Removed,
    KeptAtEnds,
    /// A skip via: it has none between its ends, even where something joins it.
    OnlyAtEnds,
}

impl UnusedRings {
    /// As in KiCad the last word decides, and a via's `no` says nothing.
    pub fn read(item: List) -> Self {
        let is_pad = item.name == "pad";
        item.children().fold(Self::Kept, |so_far, flag| match (flag.name, flag.is_set()) {
            ("remove_unused_layers", true) => Self::Removed,
            ("keep_end_layers", true) => Self::KeptAtEnds,
            ("start_end_only", true) => Self::OnlyAtEnds,
            ("remove_unused_layers", false) if is_pad => Self::Kept,
            ("keep_end_layers", false) if is_pad => Self::Removed,
            _ => so_far,
        })
    }

    /// Those of the layers that a hole passes whose rings are there only on demand.
    pub fn optional(self, passed: LayerSet) -> LayerSet {
        match self {
            Self::Kept | Self::OnlyAtEnds => LayerSet::NONE,
            Self::Removed => passed,
            Self::KeptAtEnds => passed.without(ends(passed)),
        }
    }
}

pub(super) fn ends(layers: LayerSet) -> LayerSet {
    layers.iter().take(1).chain(layers.iter().last()).collect()
}

/// The layers that a list names, and all between them.
pub(super) fn span(list: List, table: &LayerTable) -> LayerSet {
    let named = table.of(list).copper;
    named.iter().next().zip(named.iter().last()).into_iter().flat_map(|(a, b)| a.0..=b.0).map(LayerId).collect()
}

pub(super) fn read(item: List, table: &LayerTable) -> Result<Barrel, Problem> {
    let mut barrel = Barrel::default();
    for child in item.children() {
        let extent = match child.name {
            "zone_layer_connections" => {
                barrel.saved_zone_rings =
                    Some(child.texts().filter_map(|name| table.copper_layer(name.as_bytes())).collect());
                None
            }
            "backdrill" | "tertiary_drill" => Some(BoreExtent::Layers(span(child, table))),
            "front_post_machining" => depth(child)?.map(|depth| BoreExtent::Depth(Side::Front, depth)),
            "back_post_machining" => depth(child)?.map(|depth| BoreExtent::Depth(Side::Back, depth)),
            _ => None,
        };
        let Some(extent) = extent else { continue };
        let diameter = child.size_of("size")?.filter(|&size| size > Nm::ZERO);
        barrel.bores.extend(diameter.map(|diameter| Bore { diameter, extent }));
    }
    Ok(barrel)
}

/// A countersink ends at its stated depth, or where its cone closes.
fn depth(machining: List) -> Result<Option<Nm>, Problem> {
    let stated = machining.size_of("depth")?.filter(|&depth| depth > Nm::ZERO);
    let angle = machining.number_of("angle")?.filter(|&angle| angle > 0.0 && machining.has_word("countersink"));
    let radius = machining.size_of("size")?.unwrap_or_default().half().f64();
    let tip = angle.map(|angle| Nm::round(radius / maths::tan((angle / 2.0).to_radians()).abs()).min(limits::SIZE));
    Ok(stated.into_iter().chain(tip).min())
}
