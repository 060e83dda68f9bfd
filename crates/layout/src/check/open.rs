//! Missing connections: the shortest lines that would join the pieces of each net.

use copperwave_board::rules::{Check, Item};
use copperwave_board::{NetId, Point};

use super::{Checker, Fault, Finding, Site};
use crate::{Connectivity, Owner};

/// A point that a connection could start from.
#[derive(Clone, Copy)]
struct Anchor {
    group: usize,
    owner: Owner,
    at: Point,
}

impl Checker<'_> {
    pub(super) fn connections(&self) -> Vec<Finding> {
        let connectivity = Connectivity::new(self.layout, self.fills);
        let open_nets = self.layout.board().net_ids().filter(|&net| connectivity.open_count(net) > 0);
        open_nets.flat_map(|net| self.open_connections(net, &connectivity)).collect()
    }

    /// Prim's spanning tree, in which a whole piece joins at once.
    fn open_connections(&self, net: NetId, connectivity: &Connectivity) -> Vec<Finding> {
        let mut waiting = Vec::new();
        for (group, members) in connectivity.groups(net).iter().enumerate() {
            for &owner in &members.owners {
                waiting.extend(anchors(self.layout.item(owner)).map(|at| (Anchor { group, owner, at }, None)));
            }
        }
        let (mut findings, mut joining) = (Vec::new(), 0);
        loop {
            let joined: Vec<_> = waiting.extract_if(.., |(anchor, _)| anchor.group == joining).collect();
            for (anchor, nearest) in &mut waiting {
                let lines = joined.iter().map(|&(from, _)| (anchor.at.distance(from.at) as i64, from));
                *nearest = nearest.iter().copied().chain(lines).min_by_key(|&(length, _): &(i64, Anchor)| length);
            }
            let lines = waiting.iter().filter_map(|&(to, nearest)| Some((nearest?, to)));
            let Some(((_, from), to)) = lines.min_by_key(|&((length, _), _)| length) else { return findings };
            let mut ends = [from, to].map(|anchor| (self.subject(anchor.owner), anchor.at));
            ends.sort_unstable();
            let fault = Fault::Open { net, ends: ends.map(|(_, at)| at) };
            let site = Site { place: from.at.midpoint(to.at), layer: None };
            findings.push(self.finding(Check::Unconnected, fault, site, ends[0].0, Some(ends[1].0)));
            joining = to.group;
        }
    }
}

fn anchors(item: Item) -> impl Iterator<Item = Point> + use<> {
    let points = match item {
        Item::Pad(pad) => [Some(pad.position), None],
        Item::Track(track) => [Some(track.start), Some(track.end)],
        Item::Via(via) => [Some(via.at), None],
        Item::Graphic(graphic) => [graphic.shapes.first().map(|shape| shape.bounds().centre()), None],
        _ => [None; 2],
    };
    points.into_iter().flatten()
}
