//! One cell of a map, packed so that a step of the wave costs one load and a fresh map is untouched zero pages.

use copperwave_board::NetId;

/// A net as the cells know it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Claimant {
    /// A hash of the net above a low byte of one, so that a sum of keys also counts them.
    key: u32,
    owner: u16,
}

impl Claimant {
    /// The most nets that cells can tell apart.
    pub const MOST_NETS: usize = NOBODY as usize - 1;

    pub fn new(net: NetId) -> Self {
        let mixed = (net.0 + 1).wrapping_mul(0x9E37_79B1);
        Self { key: (mixed ^ mixed >> 15).wrapping_mul(0x85EB_CA6B) << 8 | 1, owner: net.0 as u16 + 1 }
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

/// Bits 0–15: the one net that fixed items let in, zero for any. Bits 16–23: on a track map the barred steps, on a via
/// map the [`PadContact`]. Bits 32–63: the sum of the keys of the routed copper that claims the cell.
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
        self.0 >> (16 + heading) & 1 == 1
    }

    /// Whether routed copper of another net is too near.
    #[inline]
    pub fn is_claimed_against(self, net: Claimant) -> bool {
        let claims = (self.0 >> 32) as u32;
        claims != (claims & 0xFF).wrapping_mul(net.key)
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

    /// What to add to a cell, with wrapping, to claim it; its negation releases the claim.
    pub(crate) fn claim(net: Claimant) -> u64 {
        u64::from(net.key) << 32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_net_is_not_in_its_own_way() {
        let (ours, theirs) = (Claimant::new(NetId(0)), Claimant::new(NetId(1)));
        let twice = Cell(Cell::claim(ours).wrapping_mul(2));
        assert!(!twice.is_claimed_against(ours) && twice.is_claimed_against(theirs));
        assert!(Cell(twice.0.wrapping_add(Cell::claim(theirs))).is_claimed_against(ours));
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
