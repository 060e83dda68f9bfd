//! One zone on one layer, and the gaps that the rules give it there.

use std::cmp::Reverse;

use copperwave_board::rules::{Check, Constraint, Item, Limit, Severity};
use copperwave_board::{Board, LayerId, Nm, Pad, PadCopper, PadId, Zone, ZoneId};
use copperwave_layout::{Layout, Owner};

/// KiCad adds this to every clearance in a fill.
pub(crate) const EXTRA_CLEARANCE: Nm = Nm(500);

/// Zones that sort first fill first.
pub(crate) fn rank(board: &Board, id: ZoneId) -> impl Ord + use<'_> {
    let zone = board.zone(id);
    (Reverse((zone.teardrop, zone.priority, &zone.uuid)), id)
}

/// What a fill is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Aim {
    /// To be written, and relied on: where in doubt, it has less copper than KiCad's.
    Written,
    /// To show the faults of KiCad's own.
    Refill,
}

#[derive(Clone, Copy)]
pub(crate) struct Place<'b> {
    pub board: &'b Board,
    pub zone: &'b Zone,
    pub layer: LayerId,
    pub aim: Aim,
}

impl<'b> Place<'b> {
    pub fn error(&self) -> Nm {
        self.board.rules.max_error
    }

    pub fn owns(&self, item: Item) -> bool {
        self.zone.net.is_some() && item.net() == self.zone.net
    }

    /// Whether the zone fills up to an item, or to its thermal gap. It keeps clear of all others.
    pub fn joins(&self, layout: &Layout, owner: Owner) -> bool {
        self.owns(layout.item(owner)) && (self.zone.teardrop || layout.takes_pour(owner, self.layer))
    }

    /// A pad that the zone joins, with its copper on the layer.
    pub fn joined_pad(&self, layout: &Layout, id: PadId) -> Option<(&'b Pad, &'b PadCopper)> {
        let pad = self.board.pad(id);
        self.joins(layout, Owner::Pad(id)).then(|| Some((pad, pad.copper_on(self.layer)?)))?
    }

    /// The least width of a connection, if there is one and the check for it is on. KiCad's filler knows of none.
    pub fn connection_width(&self) -> Option<Nm> {
        let (board, zone) = (self.board, self.zone);
        let Limit { value: width, source, .. } = board.connection_width(Item::Zone(zone), None, self.layer);
        let is_checked = board.severity(Check::ConnectionWidth, source) != Severity::Ignore;
        // Without its lines a hatch would be nothing.
        let can_be_met = !zone.teardrop && zone.hatch.as_ref().is_none_or(|hatch| hatch.thickness >= width);
        (width > self.error() * 2 && is_checked && can_be_met && self.aim == Aim::Written).then_some(width)
    }

    pub fn clearance(&self, item: Item) -> Nm {
        self.board.clearance(Item::Zone(self.zone), item, self.layer).value + EXTRA_CLEARANCE
    }

    pub fn hole_clearance(&self, item: Item) -> Nm {
        self.board.hole_clearance(item, Item::Zone(self.zone), self.layer).value + EXTRA_CLEARANCE
    }

    pub fn edge_clearance(&self, item: Item) -> Nm {
        let gap = self.board.edge_clearance(Item::Zone(self.zone), item, self.layer).value + EXTRA_CLEARANCE;
        self.physical(Constraint::PhysicalClearance, item).map_or(gap, |physical| gap.max(physical))
    }

    /// A gap that a custom rule asks for whatever the nets.
    pub fn physical(&self, constraint: Constraint, item: Item) -> Option<Nm> {
        let limit = self.board.extra_clearance(constraint, Item::Zone(self.zone), item, self.layer, self.owns(item))?;
        (limit.value > Nm::ZERO).then_some(limit.value + EXTRA_CLEARANCE)
    }
}
