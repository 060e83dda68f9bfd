//! Thermal reliefs: the gaps round a zone's own pads, and the spokes across them.

use std::f64::consts::SQRT_2;

use copperwave_board::rules::{self, Item};
use copperwave_board::{Nm, PadCopper, PadJoin, Point, Rect, Region, Shape, Vec2, Via};
use copperwave_layout::{Layout, Role};

use crate::knockout::cutters;
use crate::offset::{Join, offset_regions, round_shape};
use crate::place::Place;
use crate::polygon::{Ring, covers, crop, difference, edges, intersection, rings_of, union};

/// A tip on the very edge of another spoke may fall either way in KiCad, so it does not count.
const TIP_DEPTH: f64 = 10.0;

/// A bar with square ends, from inside a pad to just beyond its gap.
#[derive(Clone, Copy)]
pub(crate) struct Spoke {
    root: Point,
    tip: Point,
    half_width: f64,
    /// It and a spoke of another pad hold each other's tips, so it needs no fill to end in.
    mated: bool,
}

impl Spoke {
    pub fn ring(&self) -> Ring {
        let side = Point::round((self.tip - self.root).vec().normalize().turn_90() * self.half_width);
        Ring::new(vec![self.root - side, self.tip - side, self.tip + side, self.root + side])
    }

    /// The same spoke, `width` wide, if it is narrower.
    pub fn widened_to(&self, width: Nm) -> Option<Self> {
        let half_width = width.half().f64();
        (self.half_width < half_width).then_some(Self { half_width, ..*self })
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
    spokes: Vec<Spoke>,
    bounds: Rect,
}

/// A pad, or in a hatched zone a via, that is joined by spokes.
struct Thermal<'a> {
    copper: &'a PadCopper,
    /// In degrees: of the pad, and from there to its first spoke.
    angles: (f64, f64),
    gap: Nm,
    width: Nm,
}

/// How a zone treats the pads and vias of its own net.
#[derive(Default)]
pub(crate) struct OwnPads {
    pub gaps: Vec<Ring>,
    /// What parts spokes too: the holes of thermal pads and, in a hatched zone, the gaps round pads that it does not join.
    pub holes: Vec<Ring>,
    pub reliefs: Vec<Relief>,
    /// In a hatched zone, a band as wide as a spoke round each thermal gap.
    pub collars: Vec<Ring>,
    /// In a hatched zone, the vias that get no relief.
    pub solid_vias: Vec<Ring>,
}

/// The vias that bear on a zone although they are of its net, each with its ring there. Only a hatched zone has any.
pub(crate) fn hatched_vias(place: &Place, layout: &Layout) -> Vec<(Via, Nm)> {
    let mut vias = Vec::new();
    for part in layout.parts().take_while(|_| place.zone.hatch.is_some()) {
        if let (Role::Copper, Item::Via(via)) = (part.role, layout.item(part.owner))
            && part.layers.contains(place.layer)
            && place.joins(layout, part.owner)
        {
            vias.push((*via, part.shape.radius()));
        }
    }
    vias.sort_unstable();
    vias
}

impl OwnPads {
    pub fn new(place: &Place, layout: &Layout, vias: &[(Via, Nm)], area: &[Region]) -> Self {
        let (board, zone, layer) = (place.board, place.zone, place.layer);
        let (mut own, mut unjoined) = (Self::default(), Vec::new());
        for (pad, copper) in board.pad_ids().filter(|_| !zone.teardrop).filter_map(|id| place.joined_pad(layout, id)) {
            let gap = match board.pad_join(pad, zone, layer) {
                PadJoin::None if zone.hatch.is_some() => {
                    let cleared = place.round_pad(pad, copper, place.clearance(Item::Pad(pad)));
                    unjoined.extend(cutters(&cleared, Nm::ZERO, place.error()));
                    continue;
                }
                PadJoin::None => zone.clearance,
                PadJoin::Thermal if copper.shapes.iter().any(|shape| meets(area, shape)) => {
                    // Until a refill gives this pad its ring, spokes that meet round its hole would be necks.
                    let is_ringless =
                        pad.optional_rings.without(pad.barrel.saved_zone_rings.unwrap_or_default()).contains(layer);
                    let hole = pad.hole.iter().filter(|_| !is_ringless || place.connection_width().is_none());
                    own.holes.extend(hole.flat_map(|hole| round_shape(hole, Nm::ZERO, place.error())));
                    let (gap, width) = (board.thermal_gap(pad, zone, layer), board.spoke_width(pad, zone, layer));
                    own.relieve(place, Thermal { copper, angles: (pad.angle, pad.spoke_angle), gap, width });
                    gap
                }
                _ => continue,
            };
            own.gaps.extend(cutters(&place.round_pad(pad, copper, gap), Nm::ZERO, place.error()));
        }
        vias.iter().for_each(|(via, radius)| own.add_via(place, via, *radius));
        if !own.collars.is_empty() {
            own.collars =
                rings_of(intersection(&own.collars, &rings_of(difference(&rings_of(area.to_vec()), &unjoined))));
        }
        own.gaps.extend_from_slice(&unjoined);
        own.holes.extend(unjoined);
        mate_spokes(&mut own.reliefs);
        own
    }

    fn add_via(&mut self, place: &Place, via: &Via, radius: Nm) {
        let (zone, ring) = (place.zone, Shape::disc(via.at, radius));
        let rules::Relief { join, gap, spoke_width: width } = place.board.via_relief(via, zone, place.layer);
        match join {
            PadJoin::Thermal if gap > Nm::ZERO => {
                self.gaps.extend(round_shape(&ring.widened(gap), Nm::ZERO, place.error()));
                let copper = PadCopper {
                    layers: via.layers,
                    centre: via.at,
                    size: (radius * 2, radius * 2),
                    custom: false,
                    shapes: vec![ring],
                    spoke_templates: Vec::new(),
                };
                self.relieve(place, Thermal { copper: &copper, angles: (0.0, 0.0), gap, width });
            }
            PadJoin::Thermal | PadJoin::None => {}
            _ => self.solid_vias.extend(round_shape(&ring, Nm::ZERO, place.error())),
        }
    }

    fn relieve(&mut self, place: &Place, thermal: Thermal) {
        let width = thermal.width.min(thermal.copper.size.0).min(thermal.copper.size.1);
        if width < place.zone.min_thickness || width <= Nm::ZERO {
            return;
        }
        let thermal = Thermal { width, ..thermal };
        if place.zone.hatch.is_some() {
            let [outer, inner] = [thermal.gap + width, thermal.gap].map(|gap| thermal.surround(gap, place.error()));
            self.collars.extend(rings_of(difference(&outer, &inner)));
        }
        let spokes = if thermal.copper.spoke_templates.is_empty() {
            thermal.four_spokes(place)
        } else {
            thermal.drawn_spokes(place)
        };
        let bounds = Rect::around(spokes.iter().flat_map(|spoke| [spoke.root, spoke.tip]));
        self.reliefs.extend(bounds.map(|bounds| Relief { spokes, bounds }));
    }
}

fn meets(area: &[Region], shape: &Shape) -> bool {
    area.iter().any(|region| region.gap(shape) <= 0.0)
}

impl Thermal<'_> {
    /// The copper and everything within `gap` of it.
    fn surround(&self, gap: Nm, error: Nm) -> Vec<Ring> {
        let gap = if self.copper.custom && gap > Nm::ZERO { gap + error } else { gap };
        let shapes: Vec<_> = self.copper.shapes.iter().map(|shape| shape.widened(gap)).collect();
        rings_of(union(&cutters(&shapes, Nm::ZERO, error)))
    }

    fn spoke(&self, root: Point, tip: Point) -> Spoke {
        Spoke { root, tip, half_width: (self.width / 2).f64(), mated: false }
    }

    fn four_spokes(&self, place: &Place) -> Vec<Spoke> {
        let (zone, copper, (angle, spoke_angle)) = (place.zone, self.copper, self.angles);
        let upright = |shape: &Shape| shape.mapped(|point| (point - copper.centre).rotated(-angle)).bounds();
        let overshoot = zone.hatch.as_ref().map_or(zone.min_thickness, |hatch| hatch.thickness) / 2 + place.error();
        let frame = copper.shapes.iter().map(upright).reduce(Rect::union).unwrap_or_default();
        let frame = frame.grown(self.gap.max(Nm::ZERO) + overshoot);
        let half = Vec2::new(frame.width().f64(), frame.height().f64()) / 2.0;
        let is_round = !copper.custom && matches!(copper.shapes[..], [Shape::Capsule { a, b, .. }] if a == b);
        let placed = |point: Point| copper.centre + point.rotated(angle);
        let spokes = [0.0, 90.0, 180.0, 270.0].map(|quarter: f64| {
            let direction =
                Vec2::from_angle((quarter + if is_round { -spoke_angle } else { spoke_angle }).to_radians());
            let length = if is_round { half.x } else { (half.x / direction.x.abs()).min(half.y / direction.y.abs()) };
            self.spoke(placed(frame.centre()), placed(frame.centre() + Point::round(direction * length)))
        });
        spokes.into()
    }

    /// A template makes a spoke if it starts in the pad, and its middle and both its sides cross the whole gap.
    fn drawn_spokes(&self, place: &Place) -> Vec<Spoke> {
        let error = place.error();
        let (pad, relief) = (self.surround(Nm::ZERO, error), self.surround(self.gap + error, error));
        let spoke_along = |&(one, other): &(Point, Point)| {
            let (root, end) = [(one, other), (other, one)].into_iter().find(|ends| covers(&pad, ends.0))?;
            let exit = |from: Point, to: Point| first_crossing(&pad, from, to).and(first_crossing(&relief, from, to));
            let rim = exit(root, end)?;
            let along = (end - root).vec().normalize();
            let ahead = Point::round(along * (self.width / 2).f64());
            for side in [ahead.rotated(90.0), ahead.rotated(-90.0)] {
                exit(root - ahead + side, rim + ahead + side)?;
            }
            Some(self.spoke(root, rim + Point::round(along * place.zone.min_thickness.f64())))
        };
        self.copper.spoke_templates.iter().filter_map(spoke_along).collect()
    }
}

/// Where a line first meets the border of the rings.
fn first_crossing(rings: &[Ring], from: Point, to: Point) -> Option<Point> {
    let along = (to - from).vec();
    let shares = rings.iter().flat_map(|ring| edges(ring.points())).filter_map(|(a, b)| {
        let (side, offset) = ((b - a).vec(), (a - from).vec());
        let shares = [side, along].map(|direction| offset.cross(direction) / along.cross(side));
        shares.iter().all(|share| (0.0..=1.0).contains(share)).then_some(shares[0])
    });
    shares.min_by(f64::total_cmp).map(|share| from + Point::round(along * share))
}

impl Relief {
    /// The spokes whose tips lie in copper: within `radius` of what `cutters` leave of `shrunk`.
    pub fn live_spokes<'r>(&self, shrunk: &[Ring], cutters: impl Iterator<Item = &'r Ring>, radius: Nm) -> Vec<Spoke> {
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
        self.spokes.iter().filter(|spoke| spoke.mated || is_in_copper(spoke.tip)).copied().collect()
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
