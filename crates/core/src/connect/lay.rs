//! Turns a path of cells into exact copper.

use copperwave_board::rules::Item;
use copperwave_board::{Copper, LayerSet, Nm, Point, Track};
use copperwave_geometry::is_between;
use copperwave_grid::{Contact, DIRECTIONS, Node};

use super::search::{Haul, Way};
use super::{Access, Grower};
use crate::net::Tie;
use crate::params::connect::SHORTEST_TRUNK;
use crate::wave::NO_HEADING;

impl Grower<'_> {
    /// Adds a path's copper to the wiring. Returns the index of the first new piece.
    pub(super) fn lay(&mut self, way: &Way) -> usize {
        let Way { haul, ref path, source, target } = *way;
        let ends = [source, target].map(|port| self.attach(port, haul, path.nodes.len() == 1));
        let first_new = self.attempt.wiring.copper.len();
        let (lattice, plan) = (&self.router.grid().lattice, self.plan);
        let mut tracks: Vec<Track> = Vec::new();
        for step in path.nodes.windows(2) {
            let (from, to) = (step[0], step[1]);
            if from.layer == to.layer {
                let step = (i32::from(to.column) - i32::from(from.column), i32::from(to.row) - i32::from(from.row));
                let heading = DIRECTIONS.iter().position(|&direction| direction == step).unwrap_or(NO_HEADING);
                let link = self.link(from, lattice.place(to), haul);
                let track = Track { width: link.width.min(self.width_at(to, heading, haul)), ..link };
                match tracks.last_mut() {
                    Some(last) if continues(last, &track) => last.end = track.end,
                    _ => tracks.push(track),
                }
            } else {
                let at = lattice.via_place(from);
                tracks.extend([self.link(from, at, haul), self.link(to, at, haul)]);
                // One via serves for all that a place joins.
                let (copper, mut layers) =
                    (&self.attempt.wiring.copper, LayerSet::only(from.layer) | LayerSet::only(to.layer));
                let old = copper.iter().position(|copper| matches!(copper, Copper::Via(via) if via.at == at));
                layers = old.map_or(layers, |old| layers | copper[old].layers());
                let (via, _) = self.field.cheapest_via(lattice.size().site(from), layers);
                let (via, copper) =
                    (Copper::Via(via.at(self.router.board(), plan.net, at)), &mut self.attempt.wiring.copper);
                match old {
                    Some(old) if copper[old].layers() == layers => {}
                    Some(old) => copper[old] = via,
                    None => copper.push(via),
                }
            }
        }
        tracks.insert(0, ends[0]);
        tracks.push(ends[1]);
        self.even_out(&mut tracks);
        if self.router.plan().has_free_pads {
            self.clear_free_pads(&mut tracks);
        }
        for track in tracks {
            let corner = if self.router.waves().is_plain() { self.square_corner(track) } else { track.end };
            self.attempt.wiring.add_track(Track { end: corner, ..track });
            self.attempt.wiring.add_track(Track { start: corner, ..track });
        }
        first_new
    }

    /// Takes out each corner that lies beside a free pad. A segment that touches the pad may be there, and no other.
    fn clear_free_pads(&self, line: &mut Vec<Track>) {
        let layout = self.router.layout();
        let ends_beside = |track: &Track| {
            layout.any_obstruction(&Copper::Track(Track { start: track.end, ..*track }), |found| {
                matches!(layout.item(found.part.owner), Item::Pad(pad) if pad.free)
                    && found.part.shape.distance_to(track.end) >= track.width.half().f64()
            })
        };
        line.dedup_by(|next, last| {
            let is_needless = (last.layer, last.end) == (next.layer, next.start) && ends_beside(last);
            if is_needless {
                (last.end, last.width) = (next.end, last.width.min(next.width));
            }
            is_needless
        });
    }

    /// Narrows each stretch of trunk that is too short to be worth its two changes of width.
    fn even_out(&self, line: &mut [Track]) {
        let narrower = self.plan.trunks.iter().skip(1).chain([&self.plan.width]);
        for (&trunk, &narrower) in self.plan.trunks.iter().zip(narrower) {
            let whole = line.len();
            for stretch in line.chunk_by_mut(|one, other| (one.width == trunk) == (other.width == trunk)) {
                let is_short = stretch.iter().map(Track::length).sum::<Nm>() < trunk + SHORTEST_TRUNK;
                if stretch[0].width == trunk && is_short && stretch.len() < whole {
                    stretch.iter_mut().for_each(|track| track.width = narrower);
                }
            }
        }
    }

    fn width_at(&self, node: Node, heading: usize, haul: Haul) -> Nm {
        let fitting = self.field(haul).width_at(self.router.grid().lattice.size().index(node), heading);
        // The map is for the widest layer; a rule may want less on this one.
        let on = self.plan.on(node.layer);
        if fitting > self.plan.width && !on.yields_to_vias { fitting } else { fitting.min(on.full_width) }
    }

    /// From a node to a point beside it.
    fn link(&self, node: Node, to: Point, haul: Haul) -> Track {
        let from = self.router.grid().lattice.place(node);
        Track::straight(self.plan.net, node.layer, from, to, self.width_at(node, NO_HEADING, haul))
    }

    /// Makes the wiring ready for a path that ends at a port. Returns the track from there to where it joins.
    fn attach(&mut self, port: Access, haul: Haul, path_is_one_cell: bool) -> Track {
        let Contact { node, anchor } = port.contact;
        let Some(terminal) = port.terminal else {
            self.forks.push((anchor, node.layer));
            return self.link(node, anchor, haul);
        };
        // A path of no steps still needs copper between its two terminals.
        let at = if path_is_one_cell { anchor } else { self.router.grid().lattice.place(node) };
        self.attempt.wiring.ties.push(Tie { at, layer: node.layer, terminal, anchor });
        self.link(node, at, haul)
    }

    /// A step to or from a nudged cell is slanted; the plain wave goes round it by a right angle.
    fn square_corner(&self, track: Track) -> Point {
        let corners = [Point::new(track.start.x, track.end.y), Point::new(track.end.x, track.start.y)];
        let is_clear = |corner: Point| {
            [track.start, track.end]
                .iter()
                .all(|&end| self.router.layout().is_clear(&Copper::Track(Track { start: corner, end, ..track })))
        };
        corners[usize::from(!is_clear(corners[0]))]
    }
}

fn continues(last: &Track, next: &Track) -> bool {
    (last.layer, last.width, last.end) == (next.layer, next.width, next.start)
        && is_between(last.start, last.end, next.end)
}
