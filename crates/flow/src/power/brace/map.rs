//! One net's copper on the grid.

use copperwave_board::{Copper, LayerId, LayerSet, Nm, Point, Shape};
use copperwave_core::state::Router;
use copperwave_grid::{Lattice, Node};
use copperwave_layout::{Owner, Role};

use crate::power::own_copper::Poured;
use crate::power::room::Room;

/// Copper is in the map as its width in these units. Pads and fills count as broad.
pub const WIDTH_UNIT: Nm = Nm::from_um(50);
const BROAD: u8 = u8::MAX;
/// No copper, and none may be added.
pub const REFUSED: u8 = 1;

pub struct CopperMap {
    /// By cell; zero where it has none.
    pub widths: Vec<u8>,
    /// By site.
    pub sites: Vec<Site>,
    /// How near to each other the net's vias may stand.
    via_pitch: Nm,
}

/// What a change of layer finds at a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Site {
    Open,
    /// No via may be added.
    Refused,
    /// A via or a drilled pad joins the layers already.
    Joint,
}

/// New copper that the exact layout would not take.
#[derive(Clone, Copy, Debug)]
pub enum Misfit {
    Via(Point),
    Track(LayerId, Point, Point),
}

impl CopperMap {
    pub fn new(room: &Room, poured: &Poured) -> Self {
        let (router, lattice) = (room.router, &room.router.grid().lattice);
        let size = lattice.size();
        let mut map =
            Self { widths: vec![0; size.cells()], sites: vec![Site::Open; size.sites()], via_pitch: room.via_pitch() };
        for fill in poured.revived(router, room.net) {
            lattice.whole().inside(fill.region.edges(), fill.layer, |cells| map.widths[cells].fill(BROAD));
        }
        for part in router.layout().parts().filter(|part| part.net == Some(room.net) && part.role == Role::Copper) {
            map.draw(lattice, &part.shape, part.contact, matches!(part.owner, Owner::Pad(_)));
        }
        map
    }

    pub fn refuse(&mut self, lattice: &Lattice, misfit: Misfit) {
        match misfit {
            Misfit::Via(at) => self.refuse_vias(lattice, &Shape::disc(at, Nm::ZERO), lattice.pitch() * 2),
            Misfit::Track(layer, a, b) => {
                lattice.whole().around_segment(a, b, lattice.pitch() / 2, layer, |node, _| {
                    let cell = &mut self.widths[lattice.size().index(node)];
                    *cell = REFUSED.max(*cell);
                })
            }
        }
    }

    fn refuse_vias(&mut self, lattice: &Lattice, shape: &Shape, gap: Nm) {
        lattice.whole().around_rect(shape.bounds().grown(gap), lattice.via_layer(), |node, place| {
            let site = &mut self.sites[lattice.size().site(node)];
            *site = if shape.distance_to(place) < gap.f64() { Site::Refused.max(*site) } else { *site };
        });
    }

    pub fn add(&mut self, router: &Router, copper: &Copper) {
        self.draw(&router.grid().lattice, &copper.shape(), copper.layers(), false);
    }

    fn draw(&mut self, lattice: &Lattice, shape: &Shape, layers: LayerSet, is_pad: bool) {
        let width =
            if is_pad || layers.len() > 1 { BROAD } else { (shape.radius().0 * 2 / WIDTH_UNIT.0).clamp(2, 254) as u8 };
        // Even the thinnest track must give an unbroken line of cells.
        let thinnest = if let Shape::Capsule { radius, .. } = shape { *radius } else { lattice.pitch() / 2 };
        let margin = (lattice.pitch() * 72 / 100 - thinnest).max(Nm::ZERO);
        if is_pad || layers.len() > 1 {
            self.refuse_vias(lattice, shape, self.via_pitch * 3 / 5);
        }
        for layer in layers.iter() {
            let mut visit = |node: Node, _| {
                if shape.distance_to(lattice.home(node)) <= margin.f64() {
                    let cell = &mut self.widths[lattice.size().index(node)];
                    *cell = width.max(*cell);
                    if layers.len() == lattice.size().layers {
                        self.sites[lattice.size().site(node)] = Site::Joint;
                    }
                }
            };
            match *shape {
                Shape::Capsule { a, b, radius } => lattice.whole().around_segment(a, b, radius + margin, layer, visit),
                Shape::Polygon { .. } => lattice.whole().around_rect(shape.bounds().grown(margin), layer, &mut visit),
            }
        }
    }

    pub fn has(&self, lattice: &Lattice, node: Node) -> bool {
        self.widths[lattice.size().index(node)] > REFUSED
    }

    pub fn has_joint(&self, lattice: &Lattice, node: Node) -> bool {
        self.sites[lattice.size().site(node)] == Site::Joint
    }

    /// Whether a step of a path needs new copper.
    pub fn lacks(&self, lattice: &Lattice, from: Node, to: Node) -> bool {
        !self.has(lattice, from) || !self.has(lattice, to) || (from.layer != to.layer && !self.has_joint(lattice, from))
    }
}
