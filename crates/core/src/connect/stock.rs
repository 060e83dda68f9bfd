//! The spots of a net while it grows: which are in the tree, and which loose one is nearest to it.

use std::collections::BTreeSet;

use copperwave_board::{Nm, Rect};
use copperwave_layout::Boxes;
use typed_index_collections::TiVec;

use super::spot::Spot;
use crate::net::{PieceId, Pieces};
use crate::params::connect::{FIRST_REACH, MANY_PIECES, MANY_SPOTS, MOST_AT_ONCE, SPOTS_PER_BOX, WELL_APART};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Loose,
    InTree,
    /// Out of the present tree's reach; it may start or join another.
    Unreached,
    InEarlierTree,
}

/// Heavy spots first, then by their gap to the tree, then by their index.
type Turn = (bool, u64, usize);

pub struct Stock {
    spots: Vec<Spot>,
    standings: TiVec<PieceId, Standing>,
    /// The spots that the net came with, by piece.
    members: Vec<(PieceId, usize)>,
    /// Every loose spot, once a tree has been started.
    queue: BTreeSet<Turn>,
    /// Only for a net with so many pieces or spots that looking at all its spots for each would take long.
    bins: Option<Boxes>,
    /// Gaps up to this are known. A wider one may be less than it seems.
    reach: Nm,
}

const EVERYWHERE: Nm = Nm(1 << 40);

impl Stock {
    pub fn new(spots: Vec<Spot>, pieces: &Pieces) -> Self {
        let mut members: Vec<_> = spots.iter().map(|spot| spot.piece).zip(0..).collect();
        members.sort_unstable();
        let is_scattered =
            members.chunk_by(|one, other| one.0 == other.0).count() > MANY_PIECES || spots.len() > MANY_SPOTS;
        let bins = spots.iter().filter(|_| is_scattered).map(|spot| spot.extent).reduce(Rect::union).map(Boxes::new);
        let (standings, queue) = (pieces.table(Standing::Loose), BTreeSet::new());
        let mut stock = Self { spots, standings, members, queue, bins, reach: EVERYWHERE };
        stock.put_in_bins(0);
        stock
    }

    pub fn all(&self) -> &[Spot] {
        &self.spots
    }

    /// Over the greatest number of a piece.
    pub fn piece_limit(&self) -> usize {
        self.standings.len()
    }

    pub fn standing(&self, piece: PieceId) -> Standing {
        self.standings[piece]
    }

    /// Those whose extent overlaps an area, in their order.
    pub fn near(&self, area: Rect) -> impl Iterator<Item = &Spot> {
        self.indices_near(area).into_iter().map(|index| &self.spots[index])
    }

    fn indices_near(&self, area: Rect) -> Vec<usize> {
        match &self.bins {
            Some(bins) => bins.overlapping(area),
            None => (0..self.spots.len()).filter(|&index| self.spots[index].extent.overlaps(area)).collect(),
        }
    }

    fn put_in_bins(&mut self, first: usize) {
        let Some(bins) = &mut self.bins else { return };
        self.spots.iter().enumerate().skip(first).for_each(|(index, spot)| bins.insert(index, spot.extent));
    }

    /// Starts a tree with the largest piece that is left; one with a heavy load counts as larger than any without.
    /// `may_join` says whether that root could ever reach another piece. Returns whether any piece was left.
    pub fn start_tree(&mut self, may_join: impl Fn(PieceId, PieceId) -> bool) -> bool {
        let mut sizes: TiVec<PieceId, (bool, usize)> = vec![(false, 0); self.standings.len()].into();
        for standing in &mut self.standings {
            let is_left = matches!(standing, Standing::Loose | Standing::Unreached);
            *standing = if is_left { Standing::Loose } else { Standing::InEarlierTree };
        }
        for spot in self.spots.iter_mut().filter(|spot| self.standings[spot.piece] == Standing::Loose) {
            sizes[spot.piece] = (spot.is_heavy, sizes[spot.piece].1 + 1);
            spot.nearest.0 = f64::INFINITY;
        }
        let left = sizes.keys().filter(|&piece| sizes[piece].1 > 0);
        let Some(root) = left.clone().rev().max_by_key(|&piece| sizes[piece]) else { return false };
        left.filter(|&piece| !may_join(root, piece)).for_each(|piece| self.standings[piece] = Standing::Unreached);
        self.standings[root] = Standing::InTree;
        self.queue =
            (0..self.spots.len()).filter(|&index| self.is_loose(index)).map(|index| self.turn(index)).collect();
        self.reach = if self.bins.is_some() { FIRST_REACH } else { EVERYWHERE };
        self.measure_to_tree();
        true
    }

    /// Takes a piece into the tree, with the copper that was laid to it.
    pub fn adopt(&mut self, piece: PieceId, laid: impl Iterator<Item = Spot>) {
        let (mut adopted, first_new) = (self.settle(piece, Standing::InTree), self.spots.len());
        self.spots.extend(laid);
        self.put_in_bins(first_new);
        adopted.extend_from_slice(&self.spots[first_new..]);
        self.measure_to(&adopted);
    }

    pub fn give_up(&mut self, piece: PieceId) {
        self.settle(piece, Standing::Unreached);
    }

    /// Returns the spots of the piece, which is no longer loose.
    fn settle(&mut self, piece: PieceId, standing: Standing) -> Vec<Spot> {
        self.standings[piece] = standing;
        let from_first = &self.members[self.members.partition_point(|member| member.0 < piece)..];
        let mut spots = Vec::new();
        for &(_, index) in from_first.iter().take_while(|member| member.0 == piece) {
            self.queue.remove(&self.turn(index));
            spots.push(self.spots[index]);
        }
        spots
    }

    fn is_loose(&self, index: usize) -> bool {
        self.standings[self.spots[index].piece] == Standing::Loose
    }

    /// The bits of a gap, which is never negative, are in its order.
    fn turn(&self, index: usize) -> Turn {
        (!self.spots[index].is_heavy, self.spots[index].nearest.0.to_bits(), index)
    }

    fn measure_to_tree(&mut self) {
        if !self.queue.is_empty() {
            let tree = self.spots.iter().filter(|spot| self.standings[spot.piece] == Standing::InTree);
            self.measure_to(&Vec::from_iter(tree.copied()));
        }
    }

    fn measure_to(&mut self, tree: &[Spot]) {
        let boxed = |spots| Some((<[Spot]>::iter(spots).map(Spot::bounds).reduce(Rect::union)?, spots));
        let boxes: Vec<_> = tree.chunks(SPOTS_PER_BOX).filter_map(boxed).collect();
        let Some(whole) = boxes.iter().map(|&(bounds, _)| bounds).reduce(Rect::union) else { return };
        for index in self.indices_near(whole.grown(self.reach)) {
            if !self.is_loose(index) {
                continue;
            }
            let (old, spot) = (self.turn(index), &mut self.spots[index]);
            let in_reach = spot.bounds().grown(self.reach);
            for &(bounds, spots) in &boxes {
                if in_reach.overlaps(bounds) && spot.within_gap().overlaps(bounds) {
                    spots.iter().for_each(|other| spot.measure_to(other));
                }
            }
            if self.turn(index) != old {
                self.queue.remove(&old);
                self.queue.insert(self.turn(index));
            }
        }
    }

    /// The loose spot that is nearest to the tree. With `several`, also others whose ways can be searched for at the same
    /// time: they lie well apart, and nothing is nearer to them than the tree is.
    pub fn next_spots(&mut self, several: bool) -> Vec<Spot> {
        let is_in_doubt = |stock: &Self, &(.., index): &Turn| {
            stock.reach < EVERYWHERE && stock.spots[index].nearest.0 > stock.reach.f64()
        };
        while self.queue.first().is_some_and(|first| is_in_doubt(self, first)) {
            self.reach = self.reach * 4;
            self.measure_to_tree();
        }
        let mut queue = self.queue.iter().take_while(|turn| !is_in_doubt(self, turn)).map(|turn| &self.spots[turn.2]);
        let Some(first) = queue.next() else { return Vec::new() };
        let (mut chosen, mut seen) = (vec![*first], vec![first.piece]);
        for spot in queue.take_while(|spot| several && spot.is_heavy == first.is_heavy) {
            if seen.contains(&spot.piece) {
                continue;
            }
            seen.push(spot.piece);
            let room = spot.corridor().grown(WELL_APART);
            let is_nearer = |other: &Spot| {
                self.standings[other.piece] == Standing::Loose
                    && other.piece != spot.piece
                    && spot.would_rather_join(other)
            };
            if chosen.iter().all(|other| !other.corridor().overlaps(room))
                && !self.near(spot.within_gap()).any(is_nearer)
            {
                chosen.push(*spot);
            }
            if chosen.len() == MOST_AT_ONCE || seen.len() == 2 * MOST_AT_ONCE {
                break;
            }
        }
        chosen
    }
}
