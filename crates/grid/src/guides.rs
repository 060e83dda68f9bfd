//! Finds the lines that tracks must follow exactly, and nudges cells onto them.

use copperwave_board::rules::Item;
use copperwave_board::{Copper, LayerId, LayerSet, Nm, Pad, PadCopper, Point, Rect, Shape, Vec2};
use copperwave_layout::{Layout, Owner, Part, Role};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::{Lattice, Node, Profile};

/// How far a pad's axis is followed beyond its ends, in track spacings, so that a row can fan out.
const FAN_OUT: f64 = 2.5;

/// Channels that hold more tracks than this are left to the lattice.
const MOST_LANES: i64 = 3;

/// Only so many of the commonest sizes get lanes of their own, since each is tried in every channel.
const MOST_PROFILES: usize = 24;

/// A stretch of line, or a single point if `along` is zero.
#[derive(Clone, Copy, Debug)]
struct Guide {
    layers: LayerSet,
    through: Vec2,
    along: Vec2,
    /// Distances from `through`.
    extent: (f64, f64),
    /// Guides of lower rank get a contested cell.
    rank: (u8, i64),
}

impl Guide {
    fn point(layers: LayerSet, through: Vec2, rank: u8) -> Self {
        Self { layers, through, along: Vec2::ZERO, extent: (0.0, 0.0), rank: (rank, 0) }
    }
}

/// `profiles` are the sizes that will be routed, the commonest first.
pub(crate) fn nudge(lattice: &mut Lattice, layout: &Layout, profiles: &[Profile]) {
    if profiles.is_empty() {
        return;
    }
    let profiles = &profiles[..profiles.len().min(MOST_PROFILES)];
    let finder = Finder { layout, profiles, pitch: lattice.pitch().f64() };
    let parts: Vec<_> = layout.parts().filter(|part| finder.stays(part)).collect();
    let mut guides: Vec<Guide> = parts.into_par_iter().flat_map_iter(|part| finder.guides_of(part)).collect();
    guides.sort_by_key(|guide| guide.rank);

    let (via_layer, outer) = (lattice.via_layer(), layout.board().outer_layers());
    let of_layer = |layer: LayerId| {
        let is_on_layer = |guide: &&Guide| match layer == via_layer {
            true => guide.layers.is_empty() || guide.layers.meets(outer),
            false => guide.layers.contains(layer),
        };
        let mut nudged = FxHashMap::default();
        guides.iter().filter(is_on_layer).for_each(|guide| follow(lattice, guide, layer, &mut nudged));
        nudged
    };
    let by_layer: Vec<_> = (0..via_layer.0 + 1).into_par_iter().with_max_len(1).map(LayerId).map(of_layer).collect();
    by_layer.into_iter().flatten().for_each(|(node, nudge)| lattice.set_place(node, Point::round(nudge.place)));
}

/// Where a node is moved to, with the point and direction of its guide.
struct Nudge {
    place: Vec2,
    through: Vec2,
    along: Vec2,
}

fn follow(lattice: &Lattice, guide: &Guide, layer: LayerId, nudged: &mut FxHashMap<Node, Nudge>) {
    let pitch = lattice.pitch().f64();
    let level = guide.along.x.abs() >= guide.along.y.abs();
    let major = |vector: Vec2| if level { vector.x } else { vector.y };
    let steps = ((guide.extent.1 - guide.extent.0) * major(guide.along).abs() / pitch).ceil() as usize;
    for step in 0..=steps {
        let mut place = guide.through;
        if guide.along != Vec2::ZERO {
            let rough = place + guide.along * (guide.extent.0 + step as f64 * pitch / major(guide.along).abs());
            let line = major(lattice.home(lattice.nearest(Point::round(rough), layer)).vec());
            place += guide.along * ((line - major(guide.through)) / major(guide.along));
        }
        let node = lattice.nearest(Point::round(place), layer);
        match nudged.get_mut(&node) {
            None if is_in_reach(lattice, node, place) => {
                nudged.insert(node, Nudge { place, through: guide.through, along: guide.along });
            }
            Some(Nudge { place, through, along }) if along.cross(guide.along).abs() > 0.5 => {
                let share = (guide.through - *through).cross(guide.along) / along.cross(guide.along);
                let crossing = *through + *along * share;
                if is_in_reach(lattice, node, crossing) {
                    (*place, *along) = (crossing, Vec2::ZERO);
                }
            }
            _ => {}
        }
    }
}

fn is_in_reach(lattice: &Lattice, node: Node, place: Vec2) -> bool {
    (lattice.home(node).vec() - place).hypot2() < (lattice.longest_nudge().f64() - 2.0).powi(2)
}

struct Finder<'a> {
    layout: &'a Layout<'a>,
    profiles: &'a [Profile],
    pitch: f64,
}

impl Finder<'_> {
    /// The board's own items do, and pinned vias.
    fn stays(&self, part: &Part) -> bool {
        let Owner::Added(id) = part.owner else { return true };
        part.role == Role::Copper && matches!(self.layout.added_copper(id), Copper::Via(via) if via.locked)
    }

    fn guides_of(&self, part: &Part) -> Vec<Guide> {
        let mut guides = Vec::new();
        if let (Role::Copper, Item::Pad(pad)) = (part.role, self.layout.item(part.owner))
            && let Some(copper) = pad.copper.iter().find(|copper| copper.layers.meets(part.layers))
            && copper.shapes.first() == Some(&part.shape)
        {
            guides.extend(self.pad_guides(pad, copper).into_iter().flatten());
        }
        if self.bounds_channels(part) {
            self.channels_beside(part, &mut guides);
        }
        guides
    }

    /// The centre and the long axis of a pad that the lattice might miss.
    fn pad_guides(&self, pad: &Pad, copper: &PadCopper) -> Option<[Guide; 2]> {
        let (board, net, layer) = (self.layout.board(), pad.net?, copper.layers.iter().next()?);
        let width = board.track_widths(net, layer).preferred;
        let (short, long) = (copper.size.0.min(copper.size.1).f64(), copper.size.0.max(copper.size.1).f64());
        let roomy = Profile::track(net, width + Nm::round(self.pitch * 1.2)).probe(board, layer, copper.centre);
        let must_reach_hole = pad.hole.as_ref().filter(|_| !pad.optional_rings.is_empty());
        let target = must_reach_hole.map_or(short, |hole| hole.radius().f64() * 2.0);
        if !pad.free && target > self.pitch * 1.5 && self.layout.is_clear(&roomy) {
            return None;
        }
        let centre = Guide::point(copper.layers, copper.centre.vec(), 1);
        let axis = |turn: f64| Point::new(1 << 40, 0).rotated(pad.angle + turn).vec().normalize();
        if pad.free {
            let reach = long / 2.0 + (width + board.net(net).class.clearance).f64().max(self.pitch * 2.0);
            let extent = (-reach, reach);
            return Some([0.0, 90.0].map(|turn| Guide { along: axis(turn), extent, ..centre }));
        }
        if long < short * 1.2 {
            return Some([centre; 2]);
        }
        let along = axis(if copper.size.0 >= copper.size.1 { 0.0 } else { 90.0 });
        let spacing = (width + board.net(net).class.clearance).f64().min(self.pitch * 4.0);
        let reach = long / 2.0 + FAN_OUT * spacing;
        Some([centre, Guide { along, extent: (-reach, reach), rank: (2, 0), ..centre }])
    }

    /// A hole inside a ring bounds no channel; nor are drawings with their many pieces worth the search.
    fn bounds_channels(&self, part: &Part) -> bool {
        match (part.role, self.layout.item(part.owner)) {
            (Role::Hole, Item::Pad(pad)) => pad.copper.is_empty(),
            (_, Item::Graphic(graphic)) => graphic.shapes.len() <= 16,
            (_, Item::Pad(pad)) => pad.copper.iter().all(|copper| copper.shapes.len() <= 16),
            (Role::MaskOpening | Role::Marking, _) => false,
            _ => true,
        }
    }

    fn channels_beside(&self, part: &Part, guides: &mut Vec<Guide>) {
        let board = self.layout.board();
        let widest = self.profiles.iter().enumerate().map(|(order, profile)| {
            let lanes = if order == 0 { MOST_LANES } else { 1 };
            (profile.diameter() + board.net(profile.net()).class.clearance) * lanes
        });
        let reach = widest.max().unwrap_or_default() + part.reach + Nm::round(self.pitch);
        self.layout.near(part.shape.bounds().grown(reach), part.layers, |other| {
            if other.owner > part.owner && self.stays(other) && self.bounds_channels(other) {
                self.channel(part, other, reach + other.reach, guides);
            }
        });
    }

    fn channel(&self, one: &Part, other: &Part, widest: Nm, guides: &mut Vec<Guide>) -> Option<()> {
        let (board, layers) = (self.layout.board(), one.layers & other.layers);
        let gap = one.shape.gap(&other.shape);
        let narrowest = self.profiles.iter().map(|profile| profile.diameter()).min()?;
        if gap < narrowest.f64() || gap > widest.f64() {
            return None;
        }
        let (near, far) = one.shape.nearest_core_points(&other.shape);
        let across = (far - near).vec().normalize();
        let mut tracks_placed = false;
        for (order, profile) in self.profiles.iter().enumerate() {
            let layer = layers.iter().next()?;
            let probe = profile.probe(board, layer, near.midpoint(far));
            let keep = |part: &Part| {
                let spacing =
                    self.layout.spacing_to(&probe, self.layout.item(part.owner), part.role, part.layers, false);
                spacing.map(|spacing| spacing.from_centre.f64())
            };
            let (Some(keep_one), Some(keep_other)) = (keep(one), keep(other)) else { continue };
            let play = gap - keep_one - keep_other;
            if play < 0.0 {
                continue;
            }
            let middle = near.vec() + across * (one.shape.radius().f64() + keep_one + play / 2.0);
            let is_open = || self.is_open(&profile.probe(board, layer, Point::round(middle)));
            if let Profile::Via { .. } = profile {
                let between_balls = [one, other].iter().all(|part| self.is_ball(part));
                if between_balls && play < self.pitch && is_open() {
                    guides.extend([layers, LayerSet::NONE].map(|layers| Guide::point(layers, middle, 0)));
                }
                continue;
            }
            let lane = (profile.diameter() + board.net(profile.net()).class.clearance).f64();
            let lanes = (play / lane) as i64 + 1;
            let slack = play - (lanes - 1) as f64 * lane;
            if tracks_placed || slack >= self.pitch || lanes > if order == 0 { MOST_LANES } else { 1 } || !is_open() {
                continue;
            }
            tracks_placed = true;
            let along = across.turn_90();
            let faces = [face(&one.shape, middle, across, self.pitch), face(&other.shape, middle, -across, self.pitch)];
            let mouth = (self.pitch * (keep_one + one.shape.radius().f64())).sqrt() + self.pitch;
            let extent = (faces[0].0.max(-faces[1].1).min(0.0) - mouth, faces[0].1.min(-faces[1].0).max(0.0) + mouth);
            for number in 0..lanes {
                let offset = (number as f64 - (lanes - 1) as f64 / 2.0) * (lane + slack / (lanes + 1) as f64);
                let rank = (3, gap as i64);
                guides.push(Guide { layers, through: middle + across * offset, along, extent, rank });
            }
        }
        Some(())
    }

    /// Whether no third item stands in a channel.
    fn is_open(&self, probe: &Copper) -> bool {
        let (at, _) = probe.ends();
        !self.layout.any_near(Rect::spanning(at, at).grown(probe.radius()), probe.layers(), |part| {
            let spacing = || self.layout.spacing_to(probe, self.layout.item(part.owner), part.role, part.layers, false);
            !matches!(part.owner, Owner::Added(_))
                && spacing().is_some_and(|spacing| part.shape.distance_to(at) < spacing.from_centre.f64() - 1.0)
        })
    }

    fn is_ball(&self, part: &Part) -> bool {
        let bounds = part.shape.bounds();
        matches!(self.layout.item(part.owner), Item::Pad(pad) if pad.is_surface())
            && bounds.width().max(bounds.height()) <= Nm::from_um(800)
    }
}

/// How far the side of `shape` that faces `towards` runs either way from `middle`, measured along `towards.turn_90()`.
fn face(shape: &Shape, middle: Vec2, towards: Vec2, pitch: f64) -> (f64, f64) {
    let corners = || shape.edges().flat_map(|(a, b)| [a.vec() - middle, b.vec() - middle]);
    let foremost = corners().map(|corner| corner.dot(towards)).fold(f64::MIN, f64::max);
    let on_face = corners().filter(|corner| corner.dot(towards) > foremost - pitch / 4.0);
    on_face
        .map(|corner| corner.dot(towards.turn_90()))
        .fold((f64::MAX, f64::MIN), |(low, high), at| (low.min(at), high.max(at)))
}
