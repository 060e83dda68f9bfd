//! What stands in the way of a track or a via.

use copperwave_board::rules::{Check, Constraint, EPSILON, Item, Limit, Place, Source};
use copperwave_board::{Copper, Edge, EdgeKind, LayerId, LayerSet, Nm, Pad, PadKind, Point, Rect, RuleArea, Shape};

use crate::bins::Moment;
use crate::layout::indexed_reach;
use crate::{Layout, Part, Role};

/// How much of KiCad's tolerance we use: enough for rounding, with the rest left for its own arithmetic.
const SLACK: Nm = Nm(EPSILON.0 * 3 / 5);

/// Added to the limits that KiCad holds to the nanometre.
const ROUNDING: Nm = Nm(2);

/// The gap from copper of the same net that must not be joined.
const SEAL: Nm = Nm::from_um(10);

/// Long tracks are looked up in stretches of this length, so that a diagonal one does not ask for its whole box.
const STRETCH: Nm = Nm::from_um(6000);

/// The room that a track or via must leave round one part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spacing {
    /// From the track's centre line, or the via's centre, to the part's border.
    pub from_centre: Nm,
    /// The rule that asks for it.
    pub limit: Limit,
}

#[derive(Clone, Copy, Debug)]
pub struct Obstruction<'a> {
    pub part: &'a Part,
    pub spacing: Spacing,
    /// By how much the spacing is missed.
    pub shortfall: Nm,
}

impl Obstruction<'_> {
    /// The point on the centre line of `copper` that is nearest to the part.
    pub fn place(&self, copper: &Copper) -> Point {
        let (a, b) = copper.ends();
        Shape::Capsule { a, b, radius: Nm::ZERO }.nearest_core_points(&self.part.shape).0
    }
}

impl Layout<'_> {
    /// The room that `copper` must leave round `part`; `None` if they may overlap.
    pub fn spacing(&self, copper: &Copper, part: &Part) -> Option<Spacing> {
        self.spacing_to(
            copper,
            self.item(part.owner),
            part.role,
            part.layers,
            part.net.is_some() && part.net == copper.net(),
        )
    }

    /// The room that `copper` must leave round a shape of `other` on `layers`.
    pub fn spacing_to(
        &self,
        copper: &Copper,
        other: Item,
        role: Role,
        layers: LayerSet,
        same_net: bool,
    ) -> Option<Spacing> {
        self.strictest_spacing(copper, other, (role, layers), same_net, |_| true)
    }

    /// The same without creepage, which a slot between the two can make up for.
    pub fn spacing_in_air(&self, copper: &Copper, other: Item, role: Role, layers: LayerSet) -> Option<Spacing> {
        self.strictest_spacing(copper, other, (role, layers), false, |limit| !limit.source.is_creepage())
    }

    #[inline]
    fn strictest_spacing(
        &self,
        copper: &Copper,
        other: Item,
        (role, layers): (Role, LayerSet),
        same_net: bool,
        counts: impl Fn(Limit) -> bool,
    ) -> Option<Spacing> {
        let mut strictest: Option<Spacing> = None;
        let role = match (role, other) {
            (Role::Substitute, Item::MaskOpening(_)) => Role::MaskOpening,
            (Role::Substitute, _) => Role::Copper,
            _ => role,
        };
        // A via that overlaps one ring of a pad or via would bring back all that were removed.
        let wakes_rings =
            same_net && role == Role::Copper && matches!(copper, Copper::Via(_)) && self.has_optional_rings(other);
        // Two vias that graze each other make a neck.
        let is_on_via = same_net && role == Role::Copper && matches!((copper, other), (Copper::Via(_), Item::Via(_)));
        let rules = &self.board().rules;
        let necks_count = || rules.minimums.connection > Nm::ZERO || rules.custom.has(Constraint::ConnectionWidth);
        if (role == Role::Sealed || wakes_rings || (is_on_via && necks_count()))
            && let Some(layer) = (copper.layers() & layers).iter().next()
        {
            let limit = Limit { value: Nm::ZERO, ..self.board().hole_clearance(other, copper.item(), layer) };
            strictest = Some(Spacing { from_centre: copper.radius() + SEAL, limit });
        }
        self.each_limit(copper, other, role, layers, same_net, |offset, limit| {
            let gap = if is_exact(limit) { limit.value + ROUNDING } else { limit.value - SLACK };
            // Touching is a fault even where the rule asks for no gap.
            let from_centre = offset + gap.max(ROUNDING);
            if counts(limit) && strictest.is_none_or(|so_far| from_centre > so_far.from_centre) {
                strictest = Some(Spacing { from_centre, limit });
            }
        });
        strictest
    }

    fn has_optional_rings(&self, item: Item) -> bool {
        match item {
            Item::Pad(pad) => !pad.optional_rings.is_empty(),
            Item::Via(via) => self.board().via_stack(via).is_some_and(|stack| !stack.optional_rings.is_empty()),
            _ => false,
        }
    }

    /// Offers each limit between `copper` and a shape of `other`. With it comes the part of the distance from the
    /// copper's centre line to the shape's border that is not the gap which the limit is about.
    #[inline]
    pub(crate) fn each_limit(
        &self,
        copper: &Copper,
        other: Item,
        role: Role,
        layers: LayerSet,
        same_net: bool,
        mut require: impl FnMut(Nm, Limit),
    ) {
        if matches!(role, Role::Sealed | Role::Substitute) {
            return;
        }
        let (board, own, radius) = (self.board(), copper.item(), copper.radius());
        if let Item::Marking(marking) = other {
            return board.marking_limits(copper, marking, require);
        }
        let own_hole = if let Copper::Via(via) = copper { Some(via.drill.half()) } else { None };
        // How far the wall of the other's hole lies inside the shape that is measured to.
        let other_ring = match (role, other) {
            (Role::Hole, _) => Some(Nm::ZERO),
            (Role::Copper, Item::Via(via)) => Some(via.diameter.half() - via.drill.half()),
            _ => None,
        };
        if let (Some(hole), Some(ring)) = (own_hole, other_ring) {
            require(hole - ring, board.hole_to_hole(own, other, same_net));
        }
        if let Item::RuleArea(area) = other {
            let is_on_layer = copper.layers().meets(layers);
            let ban = is_on_layer.then(|| self.ban_in(area, copper)).flatten();
            return ban.into_iter().for_each(|source| require(radius, Limit::new(Nm::ZERO, source)));
        }
        if board.rules.custom.has_physical() {
            // How far the other's body reaches beyond the shape. That of an unplated pad is its hole.
            let body = match (role, other) {
                (Role::Copper, _) | (_, Item::Pad(Pad { kind: PadKind::Unplated, .. })) => Some(Nm::ZERO),
                (_, Item::Edge(Edge { kind: EdgeKind::Cut, .. })) => Some(board.outline.pen),
                _ => None,
            };
            let gaps = [
                (Constraint::PhysicalClearance, body.map(|body| radius + body)),
                (Constraint::PhysicalHoleClearance, own_hole.zip(body).map(|(hole, body)| hole + body)),
                (Constraint::PhysicalHoleClearance, other_ring.map(|ring| radius - ring)),
            ];
            for (of, offset) in gaps.into_iter().filter_map(|(of, offset)| Some((of, offset?))) {
                let layers = (copper.layers() & layers).iter();
                let limits = layers.filter_map(|layer| board.extra_clearance(of, own, other, layer, same_net));
                limits.for_each(|limit| require(offset, limit));
            }
        }
        for layer in (copper.layers() & layers).iter().filter(|_| !same_net) {
            match role {
                Role::Copper => {
                    require(radius, board.clearance(own, other, layer));
                    if let Some(separations) = self.separations() {
                        require(radius, Limit::new(separations.gap(own.net(), other.net()), Source::Isolation));
                    }
                    if let Some(hole) = own_hole {
                        require(hole, board.hole_clearance(own, other, layer));
                    }
                }
                Role::Hole if matches!(other, Item::Pad(pad) if pad.is_unplated_slot()) => {
                    require(radius, board.edge_clearance(own, other, layer))
                }
                // Where a plated pad has no ring, its barrel is the copper.
                Role::Hole if has_bare_barrel(other, layer) => require(radius, board.clearance(own, other, layer)),
                Role::Edge => require(radius, board.edge_clearance(own, other, layer)),
                Role::Hole | Role::Sealed | Role::MaskOpening | Role::Substitute | Role::RuleArea | Role::Marking => {}
            }
            if carries_creepage(role, other)
                && let Some(creepage) = board.creepage(own, other, layer)
            {
                require(radius, creepage);
            }
            if let Some(ring) = other_ring {
                require(radius - ring, board.hole_clearance(other, own, layer));
            }
            if matches!(role, Role::Copper | Role::MaskOpening)
                && let Some(limit) = board.mask_clearance(own, other, layer)
            {
                require(radius, limit);
            }
        }
    }

    /// What keeps `copper` out of an area: the area itself, or a custom rule that holds everywhere.
    fn ban_in(&self, area: &RuleArea, copper: &Copper) -> Option<Source> {
        let board = self.board();
        if matches!(
            (copper, area),
            (Copper::Track(_), RuleArea { bans_tracks: true, .. }) | (Copper::Via(_), RuleArea { bans_vias: true, .. })
        ) {
            return Some(Source::RuleArea);
        }
        if !area.is_everywhere() {
            return None;
        }
        let mut sources = board.objections(copper, Place::Anywhere).map(|objection| objection.limit.source);
        sources.find(|source| matches!(source, Source::Custom(..)))
    }

    /// Whether `stop` holds for anything that a straight track or a via comes too near to.
    /// A part may be offered more than once. A via that is in the layout obstructs itself.
    pub fn any_obstruction<'s>(&'s self, copper: &Copper, stop: impl FnMut(Obstruction<'s>) -> bool) -> bool {
        self.any_obstruction_since(copper, Moment::default(), stop)
    }

    /// The same among what was added after a moment.
    #[inline]
    pub fn any_obstruction_since<'s>(
        &'s self,
        copper: &Copper,
        since: Moment,
        mut stop: impl FnMut(Obstruction<'s>) -> bool,
    ) -> bool {
        let (a, b) = copper.ends();
        let (radius, net, reach) = (copper.radius(), copper.net(), self.board().reach(copper.item()));
        let passes_own_net =
            matches!(copper, Copper::Track(_)) && net.is_some() && !self.board().rules.custom.has_physical();
        let stretches = (a.x - b.x).abs().min((a.y - b.y).abs()) / STRETCH.0 + 1;
        let along = |index: i64| a.part_way(b, index, stretches);
        let margin = self.query_margin(copper, reach);
        (since == Moment::default() && self.objection_at(copper).is_some_and(&mut stop))
            || (0..stretches).any(|index| {
                self.any_along((along(index), along(index + 1)), margin, copper.layers(), since, |part| {
                    if passes_own_net && part.net == net {
                        return false;
                    }
                    let mut within = radius + reach.max(part.reach) + Nm(2);
                    if let Some(separations) = self.separations() {
                        within = within.max(radius + separations.gap(net, part.net));
                        // Most of what so wide a query finds is of the same domain, and far off.
                        if !Rect::spanning(a, b).grown(within).overlaps(part.shape.bounds()) {
                            return false;
                        }
                    }
                    let distance = part.shape.distance_to_segment(a, b);
                    if distance > within.f64() {
                        return false;
                    }
                    self.missed_spacing(copper, part, distance).is_some_and(|(spacing, shortfall)| {
                        let is_excused = matches!(copper, Copper::Track(track) if self.is_excused(track, (a, b), part));
                        (!is_excused || self.misses_physical_gap(copper, part, distance))
                            && stop(Obstruction { part, spacing, shortfall: Nm(shortfall.ceil() as i64) })
                    })
                })
            })
    }

    /// How far from the copper's centre line to look in the index, if its own [reach](copperwave_board::Board::reach) is this.
    #[inline]
    fn query_margin(&self, copper: &Copper, reach: Nm) -> Nm {
        // Boxes are stored grown by their own reach, which is never under that of the loosest class.
        let isolated = self.separations().map_or(Nm::ZERO, |separations| separations.reach(copper.net()));
        copper.radius() + (reach.max(isolated) - self.board().rules.minimums.hole_clearance).max(Nm(2))
    }

    /// Visits each part that could obstruct a dot of copper like `probe` somewhere in `rect`, and some more.
    pub fn bearing_on<'s>(&'s self, probe: &Copper, rect: Rect, mut visit: impl FnMut(&'s Part)) {
        let rect = rect.grown(self.query_margin(probe, self.board().reach(probe.item())));
        let (centre, radius) = (rect.centre(), rect.centre().distance(rect.min));
        self.near(rect, probe.layers(), |part| {
            // A slanting track fills little of its box.
            let reach = radius + indexed_reach(self.separations(), part).f64();
            if matches!(part.shape, Shape::Polygon { .. }) || part.shape.distance_to(centre) < reach {
                visit(part);
            }
        });
    }

    /// KiCad excuses nothing from such a gap.
    fn misses_physical_gap(&self, copper: &Copper, part: &Part, distance: f64) -> bool {
        let (mut misses, same_net) = (false, part.net.is_some() && part.net == copper.net());
        self.each_limit(copper, self.item(part.owner), part.role, part.layers, same_net, |offset, limit| {
            misses |= limit.source.is_physical() && distance < (offset + limit.value + ROUNDING).f64();
        });
        misses
    }

    /// The spacing that copper at this `distance` from a part does not keep, and by how much.
    #[inline]
    fn missed_spacing(&self, copper: &Copper, part: &Part, distance: f64) -> Option<(Spacing, f64)> {
        let missed = |spacing: Spacing, distance: f64| {
            Some((spacing, spacing.from_centre.f64() - distance)).filter(|&(_, shortfall)| shortfall > 0.0)
        };
        let found @ (spacing, _) = missed(self.spacing(copper, part)?, distance)?;
        if !spacing.limit.source.is_creepage() {
            return Some(found);
        }
        let (a, b) = copper.ends();
        let centre_line = Shape::Capsule { a, b, radius: Nm::ZERO };
        missed(spacing, self.creep_from(&centre_line, spacing.from_centre).distance_to(&part.shape))
            .or_else(|| missed(self.spacing_in_air(copper, self.item(part.owner), part.role, part.layers)?, distance))
    }

    /// A custom rule can rule copper out by where it is not, which no one shape stands for. The blame then goes to the
    /// area that covers the whole board.
    #[inline]
    fn objection_at(&self, copper: &Copper) -> Option<Obstruction<'_>> {
        let part = self.everywhere()?;
        let source = self.board().objections(copper, Place::Actual).next()?.limit.source;
        let spacing = Spacing { from_centre: copper.radius(), limit: Limit::new(Nm::ZERO, source) };
        Some(Obstruction { part, spacing, shortfall: copper.radius() })
    }

    /// Whether a straight track or a via could be added. It may still lie wholly off the board.
    pub fn is_clear(&self, copper: &Copper) -> bool {
        !self.any_obstruction(copper, |_| true)
    }
}

/// Whether KiCad allows this limit no tolerance.
#[inline]
pub(crate) fn is_exact(limit: Limit) -> bool {
    use Check::{Creepage, MaskBridge, NotAllowed, SilkOverCopper, SilkOverOpening};
    matches!(limit.source.check(), MaskBridge | NotAllowed | Creepage | SilkOverCopper | SilkOverOpening)
        || limit.source.is_physical()
}

/// KiCad takes an unplated hole for copper without a net.
#[inline]
pub(crate) fn carries_creepage(role: Role, item: Item) -> bool {
    role == Role::Copper || role == Role::Hole && matches!(item, Item::Pad(Pad { kind: PadKind::Unplated, .. }))
}

/// Whether a plated hole may lack its ring on a layer. Only a via that is not plain is asked about.
pub(crate) fn has_bare_barrel(item: Item, layer: LayerId) -> bool {
    match item {
        Item::Pad(pad) => {
            pad.kind == PadKind::ThroughHole && (pad.optional_rings.contains(layer) || pad.copper_on(layer).is_none())
        }
        _ => matches!(item, Item::Via(_)),
    }
}
