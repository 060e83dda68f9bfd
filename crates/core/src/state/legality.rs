//! Questions about copper that the exact layout answers.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use copperwave_board::{Copper, LayerId, NetId, Nm, Rect, Track, Via};
use copperwave_layout::{FillIndex, Moment, Obstruction, Owner, Role};

use super::Router;
use crate::net::Wiring;

/// A fill from which other nets' new copper must keep a gap.
pub struct Guard {
    pub net: NetId,
    pub layer: LayerId,
    pub gap: Nm,
    pub fill: Arc<FillIndex>,
    /// If not, vias may pass through it.
    pub bars_vias: bool,
}

impl Router<'_> {
    /// Whether a track is narrower than its net should be on its layer.
    pub fn is_neck(&self, track: &Track) -> bool {
        track.net.is_some_and(|net| track.width < self.plan.net(net).on(track.layer).full_width)
    }

    /// All that a net's copper comes too near to, with the index of that copper in its wiring.
    pub fn conflicts(&self, net: NetId) -> Vec<(usize, Obstruction<'_>)> {
        let state = self.net(net);
        let mut found = Vec::new();
        for (index, (copper, &id)) in state.wiring.copper.iter().zip(&state.ids).enumerate() {
            let (clear_at, count) = (&self.clear_at[id.index()], found.len());
            let since = Moment(clear_at.load(Ordering::Relaxed));
            self.layout.any_obstruction_since(copper, since, |obstruction| {
                found.extend((obstruction.part.owner != Owner::Added(id)).then_some((index, obstruction)));
                false
            });
            if found.len() == count {
                clear_at.store(self.layout.now().0, Ordering::Relaxed);
            }
        }
        found
    }

    /// Whether the way in which the board is made allows a wiring.
    pub fn can_make(&self, wiring: &Wiring) -> bool {
        self.process().is_none_or(|process| process.can_make(wiring))
    }

    /// Whether a net's present wiring could be replaced by this one without breaking a rule.
    pub fn would_be_legal(&self, net: NetId, wiring: &Wiring) -> bool {
        self.can_make(wiring)
            && (self.plan.net(net).has_vias_for(wiring) || !self.plan.net(net).has_vias_for(self.wiring(net)))
            && wiring
                .beyond(self.wiring(net))
                .copper
                .iter()
                .all(|copper| self.fits(copper, wiring.copper.iter().copied()))
    }

    /// Whether copper is clear of all but its net's wiring, for which `own` stands in.
    pub fn fits(&self, copper: &Copper, own: impl Iterator<Item = Copper>) -> bool {
        let is_via = matches!(copper, Copper::Via(_));
        let stays = |other: &Copper| {
            matches!(other, Copper::Via(_))
                && other != copper
                && other.net().is_some_and(|net| self.fittings(net).binary_search(other).is_ok())
        };
        let counts = |obstruction: Obstruction| match obstruction.part.owner {
            Owner::Added(id) if obstruction.part.net == copper.net() => is_via && stays(self.layout.added_copper(id)),
            _ => true,
        };
        !self.layout.any_obstruction(copper, counts) && !matches!(copper, Copper::Via(via) if self.crowds_any(via, own))
    }

    /// Whether a via is too near to another of its net among some copper.
    pub fn crowds_any(&self, via: &Via, mut own: impl Iterator<Item = Copper>) -> bool {
        let copper = Copper::Via(*via);
        let reach = self.board().reach(copper.item()) + via.diameter;
        own.any(|other| match other {
            Copper::Via(neighbour)
                if Rect::spanning(via.at, via.at).grown(reach + neighbour.diameter).contains(neighbour.at)
                    && neighbour != *via =>
            {
                let spacing = self.layout.spacing_to(&copper, other.item(), Role::Copper, other.layers(), true);
                spacing.is_some_and(|spacing| neighbour.shape().distance_to(via.at) < spacing.from_centre.f64())
            }
            _ => false,
        })
    }

    /// Whether copper would take room from a guarded fill.
    pub fn bites_fill(&self, copper: &Copper) -> bool {
        let (shape, is_via) = (copper.shape(), matches!(copper, Copper::Via(_)));
        self.guards.iter().any(|guard| {
            let applies = Some(guard.net) != copper.net() && (guard.bars_vias || !is_via);
            applies && copper.layers().contains(guard.layer) && guard.fill.is_within(&shape, guard.gap)
        })
    }
}
