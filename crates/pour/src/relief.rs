//! Thermal reliefs: the gaps round a zone's own pads, and the spokes across them.

use std::f64::consts::SQRT_2;

use copperwave_board::rules::Item;
use copperwave_board::{Nm, Pad, PadCopper, PadJoin, Point, Rect, Region, Shape, Vec2, ZoneId};

use crate::knockout::{Place, cutters};
use crate::offset::{Join, offset_regions, round_shape};
use crate::outline::rank;
use crate::polygon::{Ring, covers, crop, difference};

/// A tip on the very edge of another spoke may fall either way in KiCad, so it does not count.
const TIP_DEPTH: f64 = 10.0;

/// A bar with square ends, from the middle of a pad to just beyond its gap.
struct Spoke {
    root: Point,
    tip: Point,
    half_width: f64,
    /// It and a spoke of another pad hold each other's tips, so it needs no fill to end in.
    mated: bool,
}

impl Spoke {
    fn ring(&self) -> Ring {
        let side = Point::round((self.tip - self.root).vec().normalize().turn_90() * self.half_width);
        Ring::new(vec![self.root - side, self.tip - side, self.tip + side, self.root + side])
    }

    fn holds(&self, point: Point) -> bool {
        let (along, offset) = ((self.tip - self.root).vec(), (point - self.root).vec());
        let length = along.hypot();
        (TIP_DEPTH..length - TIP_DEPTH).contains(&(offset.dot(along) / length))
            && offset.cross(along).abs() / length < self.half_width - TIP_DEPTH
    }
}

/// The spokes that one pad would have if nothing were in their way.
pub(crate) struct Relief {
    spokes: [Spoke; 4],
    bounds: Rect,
}

/// How a zone treats the pads of its own net.
#[derive(Default)]
pub(crate) struct OwnPads {
    pub gaps: Vec<Ring>,
    /// The holes of thermal pads, which part their spokes.
    pub holes: Vec<Ring>,
    pub reliefs: Vec<Relief>,
}

impl OwnPads {
    pub fn new(place: &Place, area: &[Region]) -> Self {
        let (board, zone, layer) = (place.board, place.zone, place.layer);
        let mut own = Self::default();
        let pads = board.pads.iter().filter(|pad| place.owns(Item::Pad(pad)) && !rings_withheld(place, pad));
        for (pad, copper) in pads.filter(|_| !zone.teardrop).filter_map(|pad| Some((pad, pad.copper_on(layer)?))) {
            let gap = match board.pad_join(pad, zone, layer) {
                PadJoin::None => zone.clearance,
                PadJoin::Thermal if copper.shapes.iter().any(|shape| meets(area, shape)) => {
                    own.holes.extend(pad.hole.iter().flat_map(|hole| round_shape(hole, Nm::ZERO, place.error())));
                    own.reliefs.extend(Relief::new(place, pad, copper));
                    board.thermal_gap(pad, zone, layer)
                }
                _ => continue,
            };
            own.gaps.extend(cutters(&place.round_pad(pad, copper, gap), Nm::ZERO, place.error()));
        }
        mate_spokes(&mut own.reliefs);
        own
    }
}

fn meets(area: &[Region], shape: &Shape) -> bool {
    area.iter().any(|region| region.gap(shape) <= 0.0)
}

/// Whether a pad's optional ring is left out for this zone. Only the net of the first zone over its hole gets it.
pub(crate) fn rings_withheld(place: &Place, pad: &Pad) -> bool {
    if !pad.optional_rings.contains(place.layer) || place.zone.teardrop {
        return false;
    }
    let board = place.board;
    let over_hole = (0..board.zones.len()).map(ZoneId::from_index).filter(|&id| {
        let zone = board.zone(id);
        zone.layers.contains(place.layer) && zone.outline.iter().any(|region| region.contains(pad.position))
    });
    over_hole.min_by_key(|&id| rank(board, id)).is_none_or(|id| board.zone(id).net != pad.net)
}

impl Relief {
    fn new(place: &Place, pad: &Pad, copper: &PadCopper) -> Option<Self> {
        let (board, zone, layer) = (place.board, place.zone, place.layer);
        let width = board.spoke_width(pad, zone, layer).min(copper.size.0).min(copper.size.1);
        if width < zone.min_thickness {
            return None;
        }
        let upright = |shape: &Shape| shape.mapped(|point| (point - copper.centre).rotated(-pad.angle)).bounds();
        let overshoot = zone.hatch.map_or(zone.min_thickness, |hatch| hatch.thickness) / 2 + place.error();
        let frame = copper.shapes.iter().map(upright).reduce(Rect::union)?;
        let frame = frame.grown(board.thermal_gap(pad, zone, layer).max(Nm::ZERO) + overshoot);
        let half = Vec2::new(frame.width().f64(), frame.height().f64()) / 2.0;
        let is_round = !copper.custom && matches!(copper.shapes[..], [Shape::Capsule { a, b, .. }] if a == b);
        let placed = |point: Point| copper.centre + point.rotated(pad.angle);
        let spokes = [0.0, 90.0, 180.0, 270.0].map(|quarter: f64| {
            let angle = quarter + if is_round { -pad.spoke_angle } else { pad.spoke_angle };
            let direction = Vec2::from_angle(angle.to_radians());
            let length = if is_round { half.x } else { (half.x / direction.x.abs()).min(half.y / direction.y.abs()) };
            let tip = placed(frame.centre() + Point::round(direction * length));
            Spoke { root: placed(frame.centre()), tip, half_width: (width / 2).f64(), mated: false }
        });
        let bounds = Rect::around(spokes.iter().map(|spoke| spoke.tip))?;
        Some(Self { spokes, bounds })
    }

    /// The spokes whose tips lie in copper: within `radius` of what `cutters` leave of `shrunk`.
    pub fn live_spokes<'r>(&self, shrunk: &[Ring], cutters: impl Iterator<Item = &'r Ring>, radius: Nm) -> Vec<Ring> {
        // KiCad grows the copper back with square corners for this test, and they reach this far.
        let reach = Nm::round(radius.f64() * SQRT_2) + Nm::from_um(1);
        let (shrunk, cutters) = (crop(shrunk, self.bounds.grown(reach)), crop(cutters, self.bounds.grown(reach)));
        let is_in_copper = |tip: Point| {
            if covers(&shrunk, tip) && !covers(&cutters, tip) {
                return true;
            }
            let window = Rect::spanning(tip, tip).grown(reach);
            let near = difference(&crop(&shrunk, window), &crop(&cutters, window));
            covers(&offset_regions(&near, radius, Join::Square), tip)
        };
        self.spokes.iter().filter(|spoke| spoke.mated || is_in_copper(spoke.tip)).map(Spoke::ring).collect()
    }
}

fn mate_spokes(reliefs: &mut [Relief]) {
    reliefs.sort_by_key(|relief| relief.bounds.min.x);
    let mut rest = reliefs;
    while let [relief, later @ ..] = rest {
        let bounds = relief.bounds;
        let near = later.iter_mut().take_while(|other| other.bounds.min.x <= bounds.max.x);
        for other in near.filter(|other| other.bounds.overlaps(bounds)).flat_map(|other| &mut other.spokes) {
            for spoke in &mut relief.spokes {
                if spoke.holds(other.tip) && other.holds(spoke.tip) {
                    (spoke.mated, other.mated) = (true, true);
                }
            }
        }
        rest = later;
    }
}
