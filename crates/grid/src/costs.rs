//! What makes a cell dearer whatever the track's size: tolls on places to avoid, and the history of conflicts.

use copperwave_board::{LayerId, NetId, Nm, Point, Region, Shape};
use wide::u16x8;

use crate::block::words_of;
use crate::{BLOCK, Columns, Lattice, Node, Size, TILE};

const MIX_BITS: u32 = 10;
const MIX_MASK: u32 = (1 << MIX_BITS) - 1;

/// The surcharge for a straight step across a place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Toll {
    pub price: u32,
    /// The nets that pay nothing. Invariant: they are sorted.
    pub exempt: Vec<NetId>,
    /// A net that had best stay in such places, with what it pays for a step anywhere else.
    pub home_of: Option<(NetId, u32)>,
}

impl Toll {
    pub fn is_paid_by(&self, net: NetId) -> bool {
        self.exempt.binary_search(&net).is_err()
    }
}

/// What one net pays for each mix of tolls.
pub type TollPrices = [u16; 1 << MIX_BITS];

#[derive(Clone, Debug)]
pub struct CostMap {
    size: Size,
    /// The index of the cell's mix of tolls in the low bits, its history above. A last plane is for vias.
    cells: Vec<u32>,
    tolls: Vec<Toll>,
    /// Each [`Toll::home_of`], once.
    homed: Vec<(NetId, u32)>,
    /// Each is a sorted list of indices into `tolls`. The first is empty.
    mixes: Vec<Vec<usize>>,
}

impl CostMap {
    pub(crate) fn new(size: Size) -> Self {
        Self {
            size,
            cells: vec![0; size.sites() * (size.layers + 1)],
            tolls: Vec::new(),
            homed: Vec::new(),
            mixes: vec![Vec::new()],
        }
    }

    /// The index into [`Self::tolls`] and the history of a cell.
    #[inline]
    pub fn at(&self, index: usize) -> (usize, u32) {
        self.in_tile_of(index)(index)
    }

    /// The same for the cells of one tile.
    #[inline(always)]
    pub fn in_tile_of(&self, index: usize) -> impl Fn(usize) -> (usize, u32) {
        let tile = &self.cells.as_chunks::<TILE>().0[index / TILE];
        move |index| ((tile[index % TILE] & MIX_MASK) as usize, tile[index % TILE] >> MIX_BITS)
    }

    /// The tolls and the history of the block that starts at an index.
    #[inline(always)]
    pub fn block(&self, first: usize, prices: &TollPrices) -> [Columns<u16x8>; 2] {
        let tile = &self.cells.as_chunks::<TILE>().0[first / TILE];
        let words: Columns<[u16x8; 2]> = words_of(tile, first, |cell, word| (cell >> (16 * word)) as u16);
        let toll = |mix: u16| prices[usize::from(mix & MIX_MASK as u16)];
        let (mut tolls, mut history) = ([u16x8::ZERO; BLOCK], [u16x8::ZERO; BLOCK]);
        for (column, [low, high]) in words.into_iter().enumerate() {
            let mixes = low & u16x8::splat(MIX_MASK as u16);
            let mix = mixes.as_array()[0];
            tolls[column] = if mixes == u16x8::splat(mix) {
                u16x8::splat(toll(mix))
            } else {
                u16x8::from_array(mixes.to_array().map(toll))
            };
            history[column] = low >> MIX_BITS | high << (16 - MIX_BITS);
        }
        [tolls, history]
    }

    fn price(&self, mix: usize, net: NetId) -> u32 {
        let tolls = self.mixes[mix].iter().map(|&toll| &self.tolls[toll]);
        let is_home = tolls.clone().any(|toll| toll.home_of.is_some_and(|(of, _)| of == net));
        let away = self.homed.iter().find(|&&(of, _)| of == net && !is_home).map_or(0, |&(_, price)| price);
        away + tolls.filter(|toll| toll.is_paid_by(net)).map(|toll| toll.price).sum::<u32>()
    }

    pub fn tolls(&self, net: NetId) -> TollPrices {
        let mut prices = [0; 1 << MIX_BITS];
        for (mix, price) in prices.iter_mut().enumerate().take(self.mixes.len()) {
            *price = self.price(mix, net).try_into().unwrap_or(u16::MAX);
        }
        prices
    }

    /// The mean toll that a net pays along a segment.
    pub fn mean_toll(&self, lattice: &Lattice, (a, b): (Point, Point), layer: LayerId, net: NetId) -> f64 {
        if self.tolls.is_empty() {
            return 0.0;
        }
        let samples = (b.x - a.x).abs().max((b.y - a.y).abs()) / lattice.pitch().0 + 1;
        let (stride, mut last) = ((b - a).vec() / samples as f64, (usize::MAX, 0));
        let toll_at = |sample: i64| {
            let node = lattice.nearest(a + Point::round(stride * (sample as f64 + 0.5)), layer);
            let mix = self.at(self.size.index(node)).0;
            if mix != last.0 {
                last = (mix, self.price(mix, net));
            }
            last.1
        };
        f64::from((0..samples).map(toll_at).sum::<u32>()) / samples as f64
    }

    /// The mix with one more toll in it. Once all mixes are in use it stays as it is, which is safe: tolls only steer.
    fn mixed(&mut self, mix: u32, toll: &Toll) -> u32 {
        fn index_of<T: PartialEq + Clone>(known: &mut Vec<T>, item: &T) -> usize {
            known.iter().position(|other| other == item).unwrap_or_else(|| {
                known.push(item.clone());
                known.len() - 1
            })
        }
        toll.home_of.inspect(|home| _ = index_of(&mut self.homed, home));
        let (mut tolls, toll) = (self.mixes[mix as usize].clone(), index_of(&mut self.tolls, toll));
        if let Err(place) = tolls.binary_search(&toll) {
            tolls.insert(place, toll);
        }
        let is_full = self.mixes.len() > MIX_MASK as usize && !self.mixes.contains(&tolls);
        if is_full { mix } else { index_of(&mut self.mixes, &tolls) as u32 }
    }

    /// Makes `toll` the only one in a region.
    pub fn cover(&mut self, lattice: &Lattice, region: &Region, layer: LayerId, toll: &Toll) {
        let mix = self.mixed(0, toll);
        lattice.whole().inside(region.edges(), layer, |cells| {
            self.cells[cells].iter_mut().for_each(|cell| *cell = *cell & !MIX_MASK | mix);
        });
    }

    /// Adds `toll` to the cells within `margin` of a shape, unless they have it already.
    pub fn paint(&mut self, lattice: &Lattice, shape: &Shape, margin: Nm, layer: LayerId, toll: &Toll) {
        let mut changes: Vec<(u32, u32)> = Vec::new();
        let mut add = |map: &mut Self, index: usize| {
            let old = map.cells[index] & MIX_MASK;
            let new = changes.iter().find(|change| change.0 == old).map(|change| change.1).unwrap_or_else(|| {
                let new = map.mixed(old, toll);
                changes.push((old, new));
                new
            });
            map.cells[index] = map.cells[index] & !MIX_MASK | new;
        };
        let radius = shape.radius() + margin;
        for (a, b) in shape.edges() {
            let side = Shape::Capsule { a, b, radius };
            lattice.whole().around_segment(a, b, radius, layer, |node, place| {
                if side.contains(place) {
                    add(self, lattice.size().index(node));
                }
            });
        }
        if let Shape::Polygon { .. } = shape {
            lattice.whole().inside(shape.edges(), layer, |cells| cells.for_each(|index| add(self, index)));
        }
    }

    pub fn add_history(&mut self, node: Node, amount: u32) {
        const MOST: u32 = 20_000;
        let cell = &mut self.cells[self.size.index(node)];
        *cell = ((*cell >> MIX_BITS) + amount).min(MOST) << MIX_BITS | *cell & MIX_MASK;
    }

    /// Scales all history by `kept` out of 256.
    pub fn fade_history(&mut self, kept: u32) {
        // Cells without history are not written, so that their pages stay unused.
        for cell in self.cells.iter_mut().filter(|cell| **cell > MIX_MASK) {
            *cell = ((*cell >> MIX_BITS) * kept / 256) << MIX_BITS | *cell & MIX_MASK;
        }
    }
}
