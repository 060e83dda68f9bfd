//! The nodes and resistors that stand for one net's copper.

use std::f64::consts::PI;
use std::ops::Range;

use copperwave_board::{Board, LayerId, Nm, Point, maths};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::conductor::ohms_per_square;
use crate::sheet::Sheet;

/// Stands for no resistance, yet keeps the equations well scaled.
pub const JOINT_OHMS: f64 = 1e-6;

/// What a link is made of. Numbers index the net's tracks and vias.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Carrier {
    Track(usize),
    Via(usize),
    Fill,
    Joint,
}

#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub ends: [usize; 2],
    pub ohms: f64,
    pub length: Nm,
    pub carrier: Carrier,
}

/// A sheet's cells and faces are nodes and links, in their own order.
#[derive(Clone, Debug)]
pub struct Placed {
    pub sheet: Sheet,
    pub nodes: Range<usize>,
    pub links: Range<usize>,
}

#[derive(Clone, Debug, Default)]
pub struct Graph {
    /// Where each node is. The first ones are the net's pads, each at one voltage all over.
    pub places: Vec<Point>,
    pub links: Vec<Link>,
    pub sheets: Vec<Placed>,
    by_place: FxHashMap<(LayerId, Point), usize>,
    /// The nodes that have a link into a sheet.
    entered: FxHashSet<usize>,
}

impl Graph {
    /// The one node of the tracks and vias at this very point.
    pub fn node_at(&mut self, layer: LayerId, at: Point) -> usize {
        *self.by_place.entry((layer, at)).or_insert_with(|| {
            self.places.push(at);
            self.places.len() - 1
        })
    }

    /// Adds a link as long as its ends are apart.
    pub fn link(&mut self, ends: [usize; 2], ohms: f64, carrier: Carrier) {
        let length = Nm::round(self.places[ends[0]].distance(self.places[ends[1]]));
        if ends[0] != ends[1] {
            self.links.push(Link { ends, ohms: ohms.max(JOINT_OHMS), length, carrier });
        }
    }

    pub fn join(&mut self, ends: [usize; 2]) {
        self.link(ends, JOINT_OHMS, Carrier::Joint);
    }

    /// Links a node to the cell that it lies in, if there is one. Current enters over `width`, and fans out from there
    /// through this many half turns.
    pub fn enter_sheet(&mut self, board: &Board, sheet: usize, node: usize, width: Nm, half_turns: u8) -> bool {
        let Placed { sheet, nodes, .. } = &self.sheets[sheet];
        let Some(cell) = sheet.cell_near(self.places[node]) else { return false };
        if self.entered.insert(node) {
            let side = sheet.length(sheet.mesh.cells[cell].area.sqrt());
            let squares = maths::ln(side.f64() / width.f64().max(1.0)) / (PI * f64::from(half_turns));
            self.link([node, nodes.start + cell], squares * ohms_per_square(board, sheet.layer), Carrier::Joint);
        }
        true
    }
}
