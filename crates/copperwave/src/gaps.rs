//! The connections that a board lacks, as shortest straight lines between the pieces of each net.

use copperwave_board::rules::Item;
use copperwave_board::{NetId, PadId, Point};
use copperwave_layout::{Connectivity, Group, Layout, Owner};

#[derive(Clone, Copy, Debug)]
pub struct Gap {
    pub net: NetId,
    pub pads: [Option<PadId>; 2],
    pub ends: [Point; 2],
}

#[derive(Clone, Copy)]
struct Anchor {
    piece: usize,
    pad: Option<PadId>,
    at: Point,
}

/// One for each connection that the net lacks: a spanning tree over its pieces, by Prim's algorithm.
pub fn gaps(layout: &Layout, connectivity: &Connectivity, net: NetId) -> Vec<Gap> {
    let pieces = connectivity.groups(net).iter().enumerate();
    let mut all = pieces.flat_map(|(piece, group)| anchors(layout, piece, group)).peekable();
    let Some(&first) = all.peek() else { return Vec::new() };
    // Each anchor outside the tree, with the nearest one inside.
    let mut outside: Vec<_> = all.map(|anchor| (anchor, first)).collect();
    let (mut found, mut piece) = (Vec::new(), first.piece);
    let length = |(to, from): &(Anchor, Anchor)| to.at.distance(from.at);
    loop {
        let joined: Vec<_> = outside.extract_if(.., |entry| entry.0.piece == piece).map(|entry| entry.0).collect();
        for entry in &mut outside {
            let links = joined.iter().map(|&from| (entry.0, from));
            *entry = links.fold(*entry, |best, link| if length(&link) < length(&best) { link } else { best });
        }
        let Some(&(to, from)) = outside.iter().min_by(|a, b| length(a).total_cmp(&length(b))) else { return found };
        found.push(Gap { net, pads: [from.pad, to.pad], ends: [from.at, to.at] });
        piece = to.piece;
    }
}

/// A piece's pads, which users know by name, or else its other copper.
fn anchors<'a>(layout: &'a Layout, piece: usize, group: &'a Group) -> impl Iterator<Item = Anchor> + 'a {
    group.owners.iter().filter_map(move |&owner| {
        let pad = if let Owner::Pad(id) = owner { Some(id) } else { None };
        let at = match layout.item(owner) {
            Item::Pad(pad) => pad.position,
            _ if group.has_pad() => return None,
            Item::Track(track) => track.start,
            Item::Via(via) => via.at,
            Item::Graphic(graphic) => graphic.shapes.first()?.bounds().centre(),
            _ => return None,
        };
        Some(Anchor { piece, pad, at })
    })
}
