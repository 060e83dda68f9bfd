//! The places that custom rules are about.

use std::collections::HashMap;

use super::kind::{Identity, Kind};
use super::layer::AnyLayer;
use super::truth::Truth;
use crate::{FootprintId, LayerSet, PadId, Region, Serial, Shape, ZoneId};

/// The rule areas, zones or courtyards on some layers that one name stands for.
#[derive(Clone, Debug, PartialEq)]
pub struct Area {
    /// `None` for courtyards, which hold on every layer.
    pub layers: Option<LayerSet>,
    pub regions: Vec<Region>,
    pub bans_pours: bool,
}

/// What one `fromTo` is about: the copper on the way from certain pads to others.
#[derive(Clone, Debug, Default)]
pub struct Paths {
    /// Each first pad with the last pads of its net, each once for each of its names that fits. As in KiCad, there is
    /// a path only if tracks lead to just one of those entries.
    pub ends: Vec<(PadId, Vec<PadId>)>,
    /// Once the routing is known. Until then, any copper of those nets may be on a path.
    pub members: Option<HashMap<Identity, Truth>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum MarkingKind {
    /// A courtyard, or a drawing or text off the copper layers. A via's hole passes through these, so physical
    /// clearances hold to them.
    Body { kind: Kind, layer: AnyLayer },
    /// All that a zone may fill. KiCad's filler knows nothing of creepage, so other copper must stay away from it.
    Pour(ZoneId),
    /// A part of the board that lies in the rules' areas with these numbers and in no other, so that the same sizes
    /// and bans hold all over it.
    Province(Vec<usize>),
}

/// A shape that is no copper, but that custom rules keep tracks and vias away from.
#[derive(Clone, Debug, PartialEq)]
pub struct Marking {
    pub kind: MarkingKind,
    pub serial: Serial,
    pub footprint: Option<FootprintId>,
    /// Only copper on these layers need mind it.
    pub layers: LayerSet,
    pub shapes: Vec<Shape>,
}
