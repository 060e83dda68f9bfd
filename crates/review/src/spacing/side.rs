//! The copper on one side of a barrier, on one layer.

use copperwave_board::Nm;

use super::borders::{Border, Origin};
use super::surface::Surface;
use super::tree::{Gap, Tree};

pub struct Side {
    pads: Option<Tree>,
    copper: Option<Tree>,
}

impl Side {
    pub fn new(mut borders: Vec<Border>) -> Self {
        let mut pads: Vec<_> =
            borders.iter().copied().filter(|border| matches!(border.origin, Origin::Pad(_))).collect();
        Self { pads: Tree::new(&mut pads), copper: Tree::new(&mut borders) }
    }

    /// The least gap over the surface between the pads alone, and that between all copper, where they are under `reach`.
    pub fn gaps(&self, other: &Self, surface: &Surface, reach: Nm) -> [Option<Gap>; 2] {
        let over_surface = |gap: &Gap| if gap.width == Nm::ZERO { Some(Nm::ZERO) } else { surface.distance(gap.ends) };
        [(&self.pads, &other.pads), (&self.copper, &other.copper)]
            .map(|(ours, theirs)| ours.as_ref()?.gap(theirs.as_ref()?, reach, over_surface))
    }
}
