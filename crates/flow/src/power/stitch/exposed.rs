//! An array of vias in each exposed pad, to take its heat away.

use copperwave_board::{Copper, LayerSet, Nm, Pad, Point, Track};
use copperwave_layout::{Owner, Part};

use super::Stitcher;
use crate::power::own_copper::parts_at;
use crate::power::room::Urgency;

/// Vias stand at least this far apart, up to so many along a side. More would wick the solder for little gain.
const PITCH: Nm = Nm::from_um(1000);
const MOST_ALONG_A_SIDE: i64 = 4;

/// Where the array gives fewer, places are tried at this spacing, up to so many along a side.
const FEWEST: usize = 4;
const SCAN: Nm = Nm::from_um(200);
const MOST_SCANNED: i64 = 24;

/// From a small pad to the hole of a via at its rim.
const RIM: Nm = Nm::from_um(30);

impl Stitcher<'_> {
    /// A hole would rob a small exposed pad of its solder, so its vias stand just outside: at the open ends of the
    /// package, or between the tiles of a pad that is split. `exposed` are all such pads of the net.
    pub(super) fn ring_exposed_pad(&mut self, pad: &Pad, exposed: &[&Pad]) {
        let Some(copper) = pad.copper.first().filter(|copper| !copper.custom) else { return };
        let (Some(layer), via) = (copper.layers.iter().next(), self.room.plan().via) else { return };
        let (half, off) = ([copper.size.0, copper.size.1].map(Nm::half), via.drill.half() + RIM);
        let along = |half: Nm| [0, -1, 1].map(|step| half * step * 3 / 5);
        let sides = [-1, 1].into_iter().flat_map(|side| {
            let level = along(half[0]).map(|x| [(x, (half[1] + off) * side), (x, (half[1] - off) * side)]);
            level.into_iter().chain(along(half[1]).map(|y| [((half[0] + off) * side, y), ((half[0] - off) * side, y)]))
        });
        let mut wanted = FEWEST.saturating_sub(copper.shapes.first().map_or(0, |it| self.holes_near(it, RIM).len()));
        for ends in sides {
            let [at, inside] = ends.map(|(x, y)| copper.centre + Point::new(x.0, y.0).rotated(pad.angle));
            let would_drain = |part: &&Part| match part.owner {
                Owner::Pad(other) => {
                    !exposed.contains(&self.room.board().pad(other))
                        || part.shape.distance_to(at) < (off - RIM / 2).f64()
                }
                _ => false,
            };
            let near = parts_at(
                self.room.router,
                self.room.net,
                at,
                self.room.board().outer_layers(),
                via.diameter.half() + RIM,
            );
            let tie = Track::straight(self.room.net, layer, at, inside, via.drill.max(self.room.plan().width));
            if wanted > 0
                && self.leads_down(at, copper.layers)
                && !near.iter().any(would_drain)
                && self.takes_via(at, Urgency::AtRim)
                && self.room.takes_track(tie)
            {
                self.add_via(at);
                self.added.push(Copper::Track(tie));
                wanted -= 1;
            }
        }
    }

    pub(super) fn fill_exposed_pad(&mut self, pad: &Pad) {
        let Some(copper) = pad.copper.first() else { return };
        let Some(shape) = copper.shapes.iter().max_by_key(|shape| shape.bounds().width().min(shape.bounds().height()))
        else {
            return;
        };
        let count =
            |stitcher: &Self| stitcher.holes_near(shape, Nm::ZERO).iter().filter(|&&at| shape.contains(at)).count();
        if count(self) >= FEWEST {
            return;
        }
        let (bounds, via) = (shape.bounds(), self.room.plan().via);
        let (centre, size, angle) = match copper.custom {
            true => (bounds.centre(), (bounds.width(), bounds.height()), 0.0),
            false => (copper.centre, copper.size, pad.angle),
        };
        let array = |pitch: Nm, most: i64| {
            let offsets = move |side: Nm| {
                let span = (side - via.diameter - Nm::from_um(50)).max(Nm::ZERO);
                let count = (span.0 / pitch.0 + 1).min(most);
                let pitch = pitch.max(side / count).min(span / (count - 1).max(1));
                (0..count).map(move |index| pitch.0 * (2 * index + 1 - count) / 2)
            };
            offsets(size.1).flat_map(move |y| offsets(size.0).map(move |x| centre + Point::new(x, y).rotated(angle)))
        };
        let first = self.added.len();
        let regular = array(PITCH.max(self.room.via_pitch()), MOST_ALONG_A_SIDE).map(|at| (at, false));
        // Where tracks on other layers are in the way of the array, any place will do.
        for (at, is_scan) in regular.chain(array(SCAN, MOST_SCANNED).map(|at| (at, true))) {
            if is_scan && count(self) >= FEWEST {
                break;
            }
            if shape.contains(at) && self.takes_via(at, if is_scan { Urgency::FirstInPad } else { Urgency::InPad }) {
                self.add_via(at);
            }
        }
        self.spread_heat(first, copper.layers);
    }

    /// Joins the new vias from index `first` on to each other on the far side, where no fill does.
    fn spread_heat(&mut self, first: usize, pad_layers: LayerSet) {
        let Some(far_side) = self.room.board().outer_layers().without(pad_layers).iter().next() else { return };
        let vias: Vec<_> = self.added[first..].iter().map(|via| via.ends().0).collect();
        let width = self.room.plan().via.diameter.max(self.room.plan().width).min(self.room.need.widest);
        for &at in vias.iter().filter(|&&at| !self.leads_down(at, pad_layers)).collect::<Vec<_>>() {
            let nearest =
                vias.iter().filter(|&&other| other != at).map(|other| other.distance(at)).fold(f64::INFINITY, f64::min);
            for &other in vias.iter().filter(|&&other| other != at && other.distance(at) < nearest * 1.3) {
                let track = Track::straight(self.room.net, far_side, at.min(other), at.max(other), width);
                self.added.extend(self.room.takes_track(track).then_some(Copper::Track(track)));
            }
        }
    }
}
