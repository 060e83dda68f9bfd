//! A via beside each surface pad of a poured net.

use copperwave_board::{Copper, LayerId, Nm, PadId, Point, Track};
use copperwave_circuit::Intent;
use copperwave_layout::Owner;
use rustc_hash::FxHashMap;

use super::Stitcher;
use crate::pads::{beside, between_balls, breadth, return_of};
use crate::power::line::round_width;
use crate::power::room::{Room, Urgency};
use crate::reserves::Firmness;

/// A via or a drilled pad whose copper is this near to a surface pad serves it.
const BESIDE: Nm = Nm::from_um(700);

const MOST_FOR_A_PAD: i64 = 3;

impl Stitcher<'_> {
    pub(super) fn serve_pads(&mut self, intent: &Intent) {
        let (board, net) = (self.room.board(), Some(self.room.net));
        let mut pads: Vec<_> =
            board.pad_ids().filter(|&pad| board.pad(pad).net == net && board.pad(pad).is_surface()).collect();
        // Those in a capacitor's loop need theirs most, and the room may not do for all.
        let loops = intent.decouplings.iter().flat_map(|it| return_of(board, it).into_iter().chain([it.supply]));
        let partners: FxHashMap<_, _> = loops.flat_map(|[one, other]| [(one, other), (other, one)]).collect();
        pads.sort_by_key(|pad| !partners.contains_key(pad));
        for pad in pads {
            self.serve_pad(pad, partners.get(&pad).map(|&partner| board.pad(partner).position));
        }
    }

    /// Gives a surface pad a via beside it, or more if it is made for current, down to a fill on another layer.
    fn serve_pad(&mut self, id: PadId, goal: Option<Point>) {
        let pad = self.room.board().pad(id);
        let Some((copper, layer)) = pad.copper.first().and_then(|copper| Some((copper, copper.layers.iter().next()?)))
        else {
            return;
        };
        let Some(shape) = copper.shapes.first() else { return };
        let wanted = (breadth(pad).0 / self.room.via_pitch().0).clamp(1, MOST_FOR_A_PAD) as usize;
        let mut missing = wanted.saturating_sub(self.holes_near(shape, BESIDE).len());
        let near = beside(pad, self.room.plan().via.diameter, goal).map(|at| (at, false));
        let dog_bones = between_balls(self.room.router.layout(), pad).into_iter().map(|at| (at, true));
        for (at, is_dog_bone) in dog_bones.chain(near) {
            let urgency = match missing {
                0 => return,
                _ if is_dog_bone => Urgency::Useful,
                _ if missing == wanted => Urgency::ForPad,
                _ => Urgency::Spare,
            };
            if self.leads_down(at, copper.layers)
                && self.takes_via(at, urgency)
                && self.join(id, layer, at, goal.is_some())
            {
                self.add_via(at);
                missing -= 1;
            }
        }
    }

    /// Returns whether a via at a place would be joined to the pad, by a fill or by a track that is added for it.
    /// In a capacitor's loop the track is preferred, as the way through a thermal spoke is longer.
    fn join(&mut self, id: PadId, layer: LayerId, at: Point, is_in_loop: bool) -> bool {
        let touches_pad = |piece: usize| self.poured.pieces[piece].touches.binary_search(&Owner::Pad(id)).is_ok();
        let is_in_fill = self
            .pieces_at(at)
            .into_iter()
            .any(|piece| touches_pad(piece) && self.poured.pieces[piece].fill.layer == layer);
        if is_in_fill && !is_in_loop {
            return true;
        }
        let pad = self.room.board().pad(id);
        let class = self.room.plan().on(layer).full_width;
        let most = breadth(pad).min(self.room.plan().via.diameter).min(self.room.need.widest);
        let wide = round_width(most).max(class);
        let tracks = [wide, class].map(|width| Track::straight(self.room.net, layer, pad.copper[0].centre, at, width));
        let track = tracks.into_iter().find(|&track| Room { bars: Firmness::Fair, ..*self.room }.takes_track(track));
        self.added.extend(track.map(Copper::Track));
        track.is_some() || is_in_fill
    }
}
