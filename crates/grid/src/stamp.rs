//! Routed copper as claims on the cells round it.

use std::hash::{Hash, Hasher};

use copperwave_board::{Copper, LayerId, Nm, Point, Rect};
use copperwave_layout::{Layout, Role};
use wide::f32x4;

use crate::cell::{LANES, Mark};
use crate::plane::Plane;
use crate::{Claimant, Node, Profile, TILE};

/// The share of a claim's radius within which a cell is deep in it. Never under half a diagonal step, so that
/// no crossing slips between the cells.
const CORE_SHARE: f64 = 0.45;

/// A piece of routed copper, as the maps see it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Claim {
    pub copper: Copper,
    /// If not, vias do not see it.
    pub bars_vias: bool,
}

/// Few claims share both ends, and this is done for each plane that sees one.
impl Hash for Claim {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.copper.ends().hash(state);
    }
}

impl Claim {
    pub fn is_seen_by(&self, profile: Profile, layer: LayerId) -> bool {
        match profile {
            Profile::Via { via, .. } => self.bars_vias && self.copper.layers().meets(via.layers),
            Profile::Track { .. } => self.copper.layers().contains(layer),
        }
    }
}

impl Plane<'_> {
    /// Makes a claim `count` times; minus one takes it back.
    pub fn stamp(&mut self, layout: &Layout, profile: Profile, copper: &Copper, count: i16) {
        let ((a, b), lattice) = (copper.ends(), self.patch.lattice);
        let probe = profile.probe(layout.board(), self.layer, a);
        let spacing = layout.spacing_to(&probe, copper.item(), Role::Copper, copper.layers(), false);
        let (Some(net), Some(spacing)) = (copper.net(), spacing) else { return };
        let (shape, mark) = (copper.shape(), Mark::new(Claimant::new(net), count));
        let creep = spacing.limit.source.is_creepage().then(|| layout.creep_from(&shape, spacing.from_centre));
        if let Some(creep) = creep.filter(|creep| !creep.is_plain()) {
            let in_air = layout.spacing_in_air(&probe, copper.item(), Role::Copper, copper.layers());
            let claimed = |cell: crate::Cell, share| cell.claimed(mark, share < CORE_SHARE);
            return self.each_creeping(&shape, &creep, [Some(spacing), in_air], claimed);
        }
        let mut radius = spacing.from_centre + copper.radius();
        if let (Profile::Track { .. }, Copper::Via(_)) = (profile, copper) {
            // The middle of a diagonal step comes nearer to a disc than its ends do.
            radius = Nm::round((radius.f64().powi(2) + lattice.pitch().f64().powi(2) / 2.0).sqrt());
        }
        let under = lattice.window(Rect::spanning(a, b).grown(radius + lattice.pitch()));
        if lattice.size().tiles_under(under).any(|number| self.tile(number).is_some()) {
            self.mark_around((a, b), radius, mark);
        }
    }

    /// A vector of cells at a time. Single precision is good to some nanometres here, which is within the slack of a
    /// spacing. Invariant: a cell's mark does not depend on the patch, or it could not be taken back.
    fn mark_around(&mut self, (a, b): (Point, Point), radius: Nm, mark: Mark) {
        let (patch, layer, lattice) = (self.patch, self.layer, self.patch.lattice);
        let (size, pitch, length) = (lattice.size(), lattice.pitch().f64(), a.distance(b));
        let core = (radius.f64() * CORE_SHARE).max(pitch * 0.72).min(radius.f64());
        let [near, deep] = [radius.f64(), core].map(|limit| f32x4::splat((limit * limit) as f32));
        let middle = (a.vec() + b.vec()) / 2.0 - lattice.origin.vec();
        let [cos, sin] =
            if a == b { [1.0, 0.0] } else { [b.x - a.x, b.y - a.y].map(|side| (side as f64 / length) as f32) };
        let [cos, sin, half_length] = [cos, sin, (length / 2.0) as f32].map(f32x4::splat);
        let strides = f32x4::from_array([0.0, 1.0, 2.0, 3.0]) * f32x4::splat(pitch as f32);
        let first_of_layer = layer.index() * size.sites();
        for (row, columns) in patch.rows_around(a, b, radius).filter(|(_, columns)| !columns.is_empty()) {
            let y = f32x4::splat((f64::from(row) * pitch - middle.y) as f32);
            for column in (columns.start / LANES as u16..columns.end.div_ceil(LANES as u16)).map(|it| it * LANES as u16)
            {
                let site = size.site(Node { layer, row, column });
                let Some(tile) = self.tile(site / TILE) else { continue };
                let (vector, nudges) = (site % TILE / LANES, lattice.nudges_of_tile(first_of_layer + site));
                let [right, down]: [f32x4; 2] =
                    nudges.each_ref().map(|all| f32x4::from_array(all.as_chunks::<LANES>().0[vector]));
                let (x, y) = (f32x4::splat((f64::from(column) * pitch - middle.x) as f32) + strides + right, y + down);
                let across = x * sin - y * cos;
                let beyond = ((x * cos + y * sin).abs() - half_length).fast_max(f32x4::ZERO);
                let within = |limit: f32x4| (across * across + beyond * beyond).simd_lt(limit).to_bitmask() as usize;
                mark.put_on(&mut tile.as_chunks_mut::<LANES>().0[vector], within(near), within(deep));
            }
        }
    }
}
