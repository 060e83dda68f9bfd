//! The sizes of copper that maps are drawn for.

use copperwave_board::rules::ViaSize;
use copperwave_board::{Board, Copper, LayerId, LayerSet, NetId, Nm, Point, Track, Via, ViaKind};

/// All that sets one via apart from another, but for its net and place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ViaType {
    pub size: ViaSize,
    pub kind: ViaKind,
    /// Every layer that it passes.
    pub layers: LayerSet,
}

impl ViaType {
    pub fn through(board: &Board, size: ViaSize) -> Self {
        Self { size, kind: ViaKind::Through, layers: board.all_layers() }
    }

    pub fn of(via: &Via) -> Self {
        Self { size: ViaSize { diameter: via.diameter, drill: via.drill }, kind: via.kind, layers: via.layers }
    }

    pub fn at(self, board: &Board, net: NetId, at: Point) -> Via {
        Via { kind: self.kind, layers: self.layers, ..board.through_via(net, at, self.size.diameter, self.size.drill) }
    }
}

/// A size of copper, under the rules of `net` and of all nets that the rules cannot tell from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Profile {
    /// With its width on the outer layers, and on the inner ones.
    Track {
        net: NetId,
        widths: [Nm; 2],
    },
    Via {
        net: NetId,
        via: ViaType,
    },
}

impl Profile {
    /// Of one width on all layers.
    pub fn track(net: NetId, width: Nm) -> Self {
        Self::Track { net, widths: [width; 2] }
    }

    pub fn net(self) -> NetId {
        let (Self::Track { net, .. } | Self::Via { net, .. }) = self;
        net
    }

    pub fn diameter(self) -> Nm {
        match self {
            Self::Track { widths: [outer, inner], .. } => outer.max(inner),
            Self::Via { via, .. } => via.size.diameter,
        }
    }

    /// A dot of such copper, to ask the rules with.
    pub fn probe(self, board: &Board, layer: LayerId, at: Point) -> Copper {
        match self {
            Self::Track { net, widths } => {
                let width = widths[usize::from(!board.outer_layers().contains(layer))];
                let width = board.track_widths(net, layer).max.map_or(width, |widest| width.min(widest));
                Copper::Track(Track::straight(net, layer, at, at, width))
            }
            Self::Via { net, via } => Copper::Via(via.at(board, net, at)),
        }
    }
}

/// A [probe](Profile::probe) at another place.
#[inline]
pub(crate) fn moved(probe: Copper, at: Point) -> Copper {
    match probe {
        Copper::Track(track) => Copper::Track(Track { start: at, end: at, ..track }),
        Copper::Via(via) => Copper::Via(Via { at, ..via }),
    }
}
