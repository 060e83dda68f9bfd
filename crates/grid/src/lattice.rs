//! Where the cells are.
//!
//! Cells lie on a square lattice, but each may be nudged by up to three quarters of the pitch, onto the axis of a fine
//! pad or the middle of a tight channel. A coarse grid thereby reaches what would otherwise need a far finer one.

use copperwave_board::{LayerId, Nm, Point, Rect};

use crate::{Node, Size, TILE, Window};

/// How far each cell of a tile lies to the right of its home and below it, in whole nanometres.
type Nudges = [[f32; TILE]; 2];

static NO_NUDGES: Nudges = [[0.0; TILE]; 2];

#[derive(Clone, Debug)]
pub struct Lattice {
    pub(crate) origin: Point,
    pitch: Nm,
    size: Size,
    pub(crate) per_nm: f64,
    /// By tile. A last plane is for vias.
    nudges: Vec<Option<Box<Nudges>>>,
}

impl Lattice {
    /// The most cells along one side.
    pub const LONGEST_SIDE: i64 = 60_000;

    /// Invariant: `area` is under [`Self::LONGEST_SIDE`] pitches each way. `shift` moves the lattice by under a pitch.
    pub fn new(area: Rect, pitch: Nm, shift: Point, layers: usize) -> Self {
        let count = |length: Nm| (length.0 / pitch.0) as usize + 5;
        let size = Size {
            columns: count(area.width()).next_multiple_of(crate::cell::LANES),
            rows: count(area.height()),
            layers,
        };
        let origin = area.min - Point::new(pitch.0, pitch.0) - shift;
        let nudges = vec![None; size.sites() / TILE * (layers + 1)];
        Self { origin, pitch, size, per_nm: 1.0 / pitch.f64(), nudges }
    }

    pub fn pitch(&self) -> Nm {
        self.pitch
    }

    #[inline]
    pub fn size(&self) -> Size {
        self.size
    }

    /// A layer after the last real one, whose nodes are the places for vias.
    pub fn via_layer(&self) -> LayerId {
        LayerId::from_index(self.size.layers)
    }

    pub(crate) fn longest_nudge(&self) -> Nm {
        self.pitch * 3 / 4
    }

    /// Where the node would be if it were not nudged.
    #[inline]
    pub fn home(&self, node: Node) -> Point {
        self.origin + Point::new(i64::from(node.column) * self.pitch.0, i64::from(node.row) * self.pitch.0)
    }

    #[inline]
    pub fn place(&self, node: Node) -> Point {
        let index = self.size.index(node);
        let [x, y] = self.nudges_of_tile(index).each_ref().map(|nudges| nudges[index % TILE] as i64);
        self.home(node) + Point::new(x, y)
    }

    pub fn via_place(&self, node: Node) -> Point {
        self.place(Node { layer: self.via_layer(), ..node })
    }

    #[inline]
    pub fn is_nudged(&self, layer: LayerId, site: usize) -> bool {
        self.nudges_of_tile(layer.index() * self.size.sites() + site).iter().any(|nudges| nudges[site % TILE] != 0.0)
    }

    /// Whether the tile that holds a cell has any.
    #[inline]
    pub(crate) fn has_nudges(&self, index: usize) -> bool {
        self.nudges[index / TILE].is_some()
    }

    /// Of the tile that holds a cell.
    #[inline]
    pub(crate) fn nudges_of_tile(&self, index: usize) -> &Nudges {
        self.nudges[index / TILE].as_deref().unwrap_or(&NO_NUDGES)
    }

    pub(crate) fn set_place(&mut self, node: Node, place: Point) {
        let (index, nudge) = (self.size.index(node), place - self.home(node));
        let [rights, downs] = &mut **self.nudges[index / TILE].get_or_insert_with(|| Box::new(NO_NUDGES));
        (rights[index % TILE], downs[index % TILE]) = (nudge.x as f32, nudge.y as f32);
    }

    /// The interior node whose home is nearest.
    #[inline]
    pub fn nearest(&self, point: Point, layer: LayerId) -> Node {
        let line =
            |offset: i64, count: usize| ((offset as f64 / self.pitch.f64() + 0.5) as u16).clamp(1, count as u16 - 2);
        let offset = point - self.origin;
        Node { layer, column: line(offset.x, self.size.columns), row: line(offset.y, self.size.rows) }
    }

    pub fn window(&self, rect: Rect) -> Window {
        let (first, last) = (self.nearest(rect.min, LayerId(0)), self.nearest(rect.max, LayerId(0)));
        Window { left: first.column, top: first.row, right: last.column, bottom: last.row }
    }
}
