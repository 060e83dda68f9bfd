//! The room that a finished board has left for one net's copper, where that copper is good to have but not needed.

use copperwave_board::{Board, Copper, NetId, Nm, Point, Track, Via};
use copperwave_core::net::NetPlan;
use copperwave_core::optimise::tidy::pad_crowding;
use copperwave_core::params::tidy::{IN_SMALL_PAD, IN_THERMAL_PAD};
use copperwave_core::state::Router;

use super::needs::Need;
use crate::reserves::{Firmness, Reserves};

/// The [`pad_crowding`] of a via that stands nearer to a pad than is best, but does not touch it.
const NEAR_PAD: f64 = 0.4;

/// How much a via is wanted, and so what it may stand in.
#[derive(Clone, Copy, Debug)]
pub enum Urgency {
    Spare,
    /// The first beside a surface pad.
    ForPad,
    Useful,
    InPad,
    /// One of the few that an exposed pad cannot do without.
    FirstInPad,
    /// Its ring may touch a small pad. Its hole is for the caller to keep out.
    AtRim,
}

#[derive(Clone, Copy)]
pub struct Room<'r> {
    pub router: &'r Router<'r>,
    pub reserves: &'r Reserves,
    pub net: NetId,
    pub need: Need,
    /// The least firm reserves that its copper keeps off.
    pub bars: Firmness,
}

impl<'r> Room<'r> {
    pub fn board(&self) -> &'r Board {
        self.router.board()
    }

    pub fn plan(&self) -> &'r NetPlan {
        self.router.plan().net(self.net)
    }

    pub fn via_at(&self, at: Point) -> Via {
        self.board().through_via(self.net, at, self.plan().via.diameter, self.plan().via.drill)
    }

    /// The least distance between the centres of two of the net's vias that leaves their rings apart.
    pub fn via_pitch(&self) -> Nm {
        let via = Copper::Via(self.via_at(Point::default()));
        let between_holes = self.board().hole_to_hole(via.item(), via.item(), true).value;
        (self.plan().via.drill + between_holes).max(self.plan().via.diameter) + Nm::from_um(50)
    }

    /// Whether a track is legal, and takes nothing from a guarded fill.
    pub fn is_legal(&self, track: Track) -> bool {
        let copper = Copper::Track(track);
        self.router.fits(&copper, std::iter::empty()) && !self.router.bites_fill(&copper)
    }

    fn trespasses(&self, copper: &Copper, bars: impl Fn(Firmness) -> bool) -> bool {
        let shape = copper.shape();
        self.reserves.any(self.net, shape.bounds(), copper.layers(), |reserve| {
            bars(reserve.firmness) && reserve.shape.gap(&shape) < 0.0
        })
    }

    pub fn takes_track(&self, track: Track) -> bool {
        self.would_take_track(track) && self.is_legal(track)
    }

    /// The same, were nothing in its way.
    pub fn would_take_track(&self, track: Track) -> bool {
        self.need.takes_spare_tracks
            && self.plan().layers.contains(track.layer)
            && !self.trespasses(&Copper::Track(track), |firmness| firmness >= self.bars)
            && self.router.layout().is_on_board(track.start)
    }

    /// `pending` is copper that is about to be added too.
    pub fn takes_via(&self, at: Point, pending: &[Copper], urgency: Urgency) -> bool {
        self.router.layout().is_clear(&Copper::Via(self.via_at(at))) && self.would_take_via(at, pending, urgency)
    }

    /// The same, were nothing in its way.
    pub fn would_take_via(&self, at: Point, pending: &[Copper], urgency: Urgency) -> bool {
        let (crowding, bars) = match urgency {
            Urgency::Spare | Urgency::ForPad => (0.0, Firmness::Slight),
            Urgency::Useful => (NEAR_PAD, self.bars),
            Urgency::InPad => (IN_THERMAL_PAD, Firmness::Pour),
            Urgency::AtRim => (IN_SMALL_PAD, Firmness::Pour),
            Urgency::FirstInPad => (IN_THERMAL_PAD, Firmness::Strict),
        };
        let bars = |firmness| firmness >= bars && !matches!((urgency, firmness), (Urgency::ForPad, Firmness::Pour));
        let via = self.via_at(at);
        let copper = Copper::Via(via);
        self.plan().vias_allowed
            && self.plan().most_vias.is_none()
            && pad_crowding(self.router, &via) <= crowding
            && !self.trespasses(&copper, bars)
            && !self.router.bites_fill(&copper)
            && !self.router.crowds_any(&via, pending.iter().copied())
            && !pending.contains(&copper)
    }
}
