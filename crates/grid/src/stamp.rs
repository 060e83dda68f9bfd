//! Routed copper as claims on the cells round it.

use std::hash::{Hash, Hasher};

use copperwave_board::{Copper, LayerId, Nm};
use copperwave_layout::{Layout, Role};

use crate::cell::Mark;
use crate::plane::Plane;
use crate::profile::moved;
use crate::slab::{Slab, within};
use crate::{Claimant, Profile};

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
    /// Makes a claim `count` times; minus one takes it back. `probe` is that of the plane's profile, at any place.
    pub fn stamp(&mut self, layout: &Layout, probe: Copper, copper: &Copper, count: i16) {
        let ((a, b), lattice) = (copper.ends(), self.patch.lattice);
        let probe = moved(probe, a);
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
        if let (Copper::Track(_), Copper::Via(_)) = (probe, copper) {
            // The middle of a diagonal step comes nearer to a disc than its ends do.
            radius = Nm::round((radius.f64().powi(2) + lattice.pitch().f64().powi(2) / 2.0).sqrt());
        }
        let core = (radius.f64() * CORE_SHARE).max(lattice.pitch().f64() * 0.72).min(radius.f64());
        self.each_vector_near(Slab::of_segment(a, b), radius, true, |_, squares, cells| {
            cells
                .into_iter()
                .for_each(|cells| mark.put_on(cells, within(squares, radius.f64()), within(squares, core)));
        });
    }
}
