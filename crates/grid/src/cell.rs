//! One cell of a map, packed so that a step of the wave costs one load.

use copperwave_board::NetId;
use wide::u16x8;

/// The cells of a row that are marked at once. A tile is a multiple of this wide.
pub(crate) const LANES: usize = 4;

/// A net as the cells know it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Claimant {
    /// A hash of the net above a count of one, so that a sum of keys also counts them. If the sum is that count times
    /// a net's own key, the claims are all its own, bar a rare coincidence that the exact check then finds.
    fringe_key: u32,
    core_key: u16,
    owner: u16,
}

impl Claimant {
    /// The most nets that cells can tell apart.
    pub const MOST_NETS: usize = NOBODY as usize - 1;

    pub fn new(net: NetId) -> Self {
        let mixed = (net.0 + 1).wrapping_mul(0x9E37_79B1);
        let hash = (mixed ^ (mixed >> 15)).wrapping_mul(0x85EB_CA6B) >> 15;
        Self { fringe_key: hash << 7 | 1, core_key: (hash << 4 | 1) as u16 & CORE_MASK, owner: net.0 as u16 + 1 }
    }
}

/// How a via would lie to a surface pad of its own net.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PadContact {
    Clear,
    /// So near that little solder mask is left between them.
    Near,
    ThermalPad,
    SmallPad,
}

const NOBODY: u16 = u16::MAX;
const FRINGE_SHIFT: u32 = 40;
const CORE_SHIFT: u32 = 24;
const CORE_MASK: u16 = 0x7FFF;
const CARRY: u64 = 1 << 39;

/// | Bits | |
/// |---|---|
/// | 0–15 | the one net that fixed items let in; zero for any |
/// | 16–23 | on a track map the barred headings, on a via map the [`PadContact`] |
/// | 24–38 | the sum of the keys of routed copper that the cell is deep within |
/// | 39 | zero; it takes the carry of that sum, so that one addition makes both claims |
/// | 40–63 | the sum of the keys of routed copper that the cell is too near to |
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cell(pub(crate) u64);

impl Cell {
    /// Whether the board's own items let the net stand here.
    #[inline]
    pub fn admits(self, net: Claimant) -> bool {
        let owner = self.0 as u16;
        (owner == 0) | (owner == net.owner)
    }

    /// Whether a step into this cell would graze an obstacle. No heading beyond the eight directions is barred.
    #[inline]
    pub fn bars(self, heading: usize) -> bool {
        (u32::from((self.0 >> 16) as u8) >> heading) & 1 == 1
    }

    /// Whether routed copper of another net is too near.
    #[inline]
    pub fn is_claimed_against(self, net: Claimant) -> bool {
        let claims = (self.0 >> FRINGE_SHIFT) as u32;
        claims != (claims & 0x7F).wrapping_mul(net.fringe_key) & 0xFF_FFFF
    }

    /// Whether it is so near that it could not just be pushed aside. Every crossing passes such a cell.
    #[inline]
    pub fn is_deep_in_claim(self, net: Claimant) -> bool {
        let claims = (self.0 >> CORE_SHIFT) as u16;
        claims != (claims & 0xF).wrapping_mul(net.core_key) & CORE_MASK
    }

    #[inline]
    pub fn pad_contact(self) -> PadContact {
        [PadContact::Clear, PadContact::Near, PadContact::ThermalPad, PadContact::SmallPad][(self.0 >> 16) as usize & 3]
    }

    /// Closes the cell to every net but `net`.
    #[inline]
    pub(crate) fn reserved(self, net: Option<Claimant>) -> Self {
        let owner = net.filter(|&net| self.admits(net)).map_or(NOBODY, |net| net.owner);
        Self(self.0 & !0xFFFF | u64::from(owner))
    }

    pub(crate) fn barred(self, heading: usize) -> Self {
        Self(self.0 | 1 << (16 + heading))
    }

    pub(crate) fn touching(self, contact: PadContact) -> Self {
        Self(self.0 & !(3 << 16) | (contact.max(self.pad_contact()) as u64) << 16)
    }

    /// `near` and `deep` are all ones or all zeros.
    #[inline]
    fn masked(self, mark: Mark, near: u64, deep: u64) -> Self {
        Self(self.0.wrapping_add(mark.fringe & near | mark.core & deep) & !CARRY)
    }

    pub(crate) fn claimed(self, mark: Mark, is_deep: bool) -> Self {
        self.masked(mark, !0, if is_deep { !0 } else { 0 })
    }
}

/// A column of a block's cells, as their four words from the lowest. It answers as [`Cell`] does, with all ones for yes.
#[derive(Clone, Copy, Debug)]
pub struct CellColumn(pub(crate) [u16x8; 4]);

impl CellColumn {
    #[inline(always)]
    pub fn admits(self, net: Claimant) -> u16x8 {
        self.0[0].simd_eq(u16x8::ZERO) | self.0[0].simd_eq(u16x8::splat(net.owner))
    }

    /// A bit for each heading; on a via map the [`PadContact`].
    #[inline(always)]
    pub fn bars(self) -> u16x8 {
        self.0[1] & u16x8::splat(0xFF)
    }

    #[inline(always)]
    pub fn is_claimed_against(self, net: Claimant) -> u16x8 {
        let (low, high) = (self.0[2] >> 8u32 | self.0[3] << 8u32, self.0[3] >> 8u32);
        let (count, [low_key, high_key]) =
            (low & u16x8::splat(0x7F), [net.fringe_key, net.fringe_key >> 16].map(|key| u16x8::splat(key as u16)));
        let own_high = (count.mul_keep_high(low_key) + count * high_key) & u16x8::splat(0xFF);
        !(low.simd_eq(count * low_key) & high.simd_eq(own_high))
    }

    #[inline(always)]
    pub fn is_deep_in_claim(self, net: Claimant) -> u16x8 {
        let claims = self.0[1] >> 8u32 | self.0[2] << 8u32;
        !claims.simd_eq(((claims & u16x8::splat(0xF)) * u16x8::splat(net.core_key)) & u16x8::splat(CORE_MASK))
    }
}

/// What a claim adds to the cells that are near it, and to those that are deep in it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mark {
    fringe: u64,
    core: u64,
}

impl Mark {
    /// For a claim that is made `count` times; minus one takes it back.
    pub fn new(net: Claimant, count: i16) -> Self {
        Self {
            fringe: (u64::from(net.fringe_key) << FRINGE_SHIFT).wrapping_mul(count as u64),
            core: u64::from(net.core_key.wrapping_mul(count as u16) & CORE_MASK) << CORE_SHIFT,
        }
    }

    /// Marks a vector of cells without a branch. `near` and `deep` have a bit for each.
    #[inline]
    pub fn put_on(self, cells: &mut [Cell; LANES], near: usize, deep: usize) {
        static MASKS: [[u64; LANES]; 1 << LANES] = {
            let (mut masks, mut index) = ([[0; LANES]; 1 << LANES], 0);
            while index < LANES << LANES {
                masks[index / LANES][index % LANES] = ((index / LANES) as u64 >> (index % LANES) & 1).wrapping_neg();
                index += 1;
            }
            masks
        };
        let (near, deep) = (MASKS[near], MASKS[deep]);
        *cells = std::array::from_fn(|lane| cells[lane].masked(self, near[lane], deep[lane]));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_net_is_not_in_its_own_way() {
        let (ours, theirs) = (Claimant::new(NetId(0)), Claimant::new(NetId(1)));
        let twice = Cell::default().claimed(Mark::new(ours, 1), true).claimed(Mark::new(ours, 1), false);
        assert!(!twice.is_claimed_against(ours) && !twice.is_deep_in_claim(ours));
        assert!(twice.is_claimed_against(theirs) && twice.is_deep_in_claim(theirs));
        let shared = twice.claimed(Mark::new(theirs, 1), false);
        assert!(shared.is_claimed_against(ours) && !shared.is_deep_in_claim(ours));
        assert_eq!(shared.claimed(Mark::new(theirs, -1), false), twice);
        assert_eq!(twice.claimed(Mark::new(theirs, 3), true).claimed(Mark::new(theirs, -3), true), twice);
    }

    #[test]
    fn a_cell_between_pads_of_two_nets_admits_neither() {
        let (ours, theirs) = (Claimant::new(NetId(0)), Claimant::new(NetId(1)));
        let cell = Cell::default().reserved(Some(ours));
        assert!(cell.admits(ours) && !cell.admits(theirs));
        let cell = cell.reserved(Some(theirs));
        assert!(!cell.admits(ours) && !cell.admits(theirs));
    }
}
