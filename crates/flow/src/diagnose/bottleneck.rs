//! For a connection that has no path even on an empty board: the tightest spot on the least bad way.

use copperwave_board::{Board, Cause, Copper, LayerId, LayerSet, NetId, Nm, Point, Rect, Shape, Track};
use copperwave_core::cost::{NetField, Prices, moves};
use copperwave_core::net::{Landing, NetPlan};
use copperwave_core::params::{DIAGONAL_STEP, STEP};
use copperwave_core::state::{Router, View};
use copperwave_core::wave::{BLOCKED, Ends, Field, Heuristic, Port, Search};
use copperwave_grid::Node;
use copperwave_layout::{Obstruction, Owner, Role};

/// Boards with tracks or gaps under this are hard to get made, so it is never advised.
const FINEST_FEATURE: Nm = Nm::from_um(90);

/// Lets the wave through the board's own items, at a price that grows with how deep it goes.
struct Squeeze<'a> {
    router: &'a Router<'a>,
    plan: &'a NetPlan,
    field: NetField<'a>,
}

impl Squeeze<'_> {
    fn track(&self, from: Node, to: Node) -> Track {
        let (lattice, width) = (&self.router.grid().lattice, self.plan.narrowest());
        Track::straight(self.plan.net, from.layer, lattice.place(from), lattice.place(to), width)
    }

    fn fixed_obstructions(&self, track: Track) -> Vec<Obstruction<'_>> {
        let mut found = Vec::new();
        self.router.layout().any_obstruction(&Copper::Track(track), |obstruction| {
            found.extend(Some(obstruction).filter(|found| !matches!(found.part.owner, Owner::Added(_))));
            false
        });
        found
    }
}

impl Field for Squeeze<'_> {
    fn enter(&self, index: usize, heading: usize) -> u32 {
        if self.field.enter(index, heading) < BLOCKED {
            return 0;
        }
        let node = self.router.grid().lattice.size().node(index);
        let depth = self
            .fixed_obstructions(self.track(node, node))
            .iter()
            .map(|found| found.shortfall)
            .max()
            .unwrap_or_default();
        30 * STEP + (depth.mm().powi(2) * 20_000.0).min(3000.0) as u32
    }

    fn via(&self, site: usize) -> u32 {
        self.field.via(site)
    }
}

pub fn bottleneck(
    router: View,
    plan: &NetPlan,
    ends: &[Landing; 2],
    soldered: Option<LayerId>,
) -> (Point, Cause, String) {
    let board = router.board();
    let barred = |place, reason: String, remedy: &str| (place, Cause::Barred { reason }, remedy.to_owned());
    if let Some(end) = ends.iter().find(|end| !end.layers.meets(plan.layers)) {
        let layers: Vec<_> = end.layers.iter().map(|layer| board.layers[layer.index()].label.as_str()).collect();
        let item = router.layout().item(end.owner).describe(board);
        let reason = format!("{item} is only on {}, where the net may have no tracks", layers.join(" and "));
        return barred(end.spine.0, reason, "let the net use that layer, in the options or the custom rules");
    }
    if let Some((end, other)) = ends.iter().find_map(|end| Some((end, foreign_opening(board, plan.net, end)?))) {
        let item = router.layout().item(end.owner).describe(board);
        let reason = format!(
            "{item} lies in the solder mask opening of a pad of {} on the other side, so KiCad takes any track to it \
             for a mask bridge",
            other.map_or("no net", |net| &board.net(net).name)
        );
        return barred(end.spine.0, reason, "in the footprint, open each pad's mask only on the side of its copper");
    }
    tightest_spot(router, plan, ends, soldered).unwrap_or_else(|| match plan.vias_allowed {
        true => barred(
            ends[1].spine.0,
            "there is no legal place for the via that it needs".to_owned(),
            "make room for a via",
        ),
        false => {
            barred(ends[1].spine.0, "it needs a via, and a custom rule bans them".to_owned(), "allow the net vias")
        }
    })
}

/// The net of a pad that has no copper on the side of `end`, yet opens the solder mask over it.
fn foreign_opening(board: &Board, net: NetId, end: &Landing) -> Option<Option<NetId>> {
    let over_it = board.mask_openings.iter().filter(|opening| {
        end.layers == LayerSet::only(board.outer_layer(opening.side))
            && opening.shapes.iter().any(|shape| shape.contains(end.spine.0))
    });
    over_it.filter_map(|opening| opening.pad_net).find(|&other| other != Some(net))
}

fn tightest_spot(
    router: View,
    plan: &NetPlan,
    ends: &[Landing; 2],
    soldered: Option<LayerId>,
) -> Option<(Point, Cause, String)> {
    let router = router.router();
    let (board, net, lattice) = (router.board(), plan.net, &router.grid().lattice);
    let prices = Prices { overlap: Some(0), ..Prices::FIRST };
    let squeeze = Squeeze {
        router,
        plan,
        field: NetField::new(router.grid(), router.layout(), plan, plan.relaxations, &prices)?,
    };
    let moves = moves(router.grid(), plan, plan.relaxations, &prices);
    let ports = ends.each_ref().map(|end| {
        let layers = end.layers & soldered.map_or(moves.layers, LayerSet::only);
        layers.iter().map(|layer| Port { node: lattice.nearest(end.spine.0, layer), cost: 0 }).collect::<Vec<_>>()
    });
    let window = lattice.window(Rect::spanning(ends[0].spine.0, ends[1].spine.0).grown(Nm::from_um(15_000)));
    let towards = |end: &Landing| {
        let cells = lattice.window(Rect::spanning(end.spine.0, end.spine.0));
        let heuristic =
            Heuristic { cells, layers: LayerSet::first(32), straight: STEP * 2, diagonal: DIAGONAL_STEP * 2, via: 0 };
        Search { field: &squeeze, moves: &moves, size: lattice.size(), window, heuristic, limit: u32::MAX }
    };
    let joined = Ends { sources: &ports[0], targets: &ports[1], goals: &ports[1], distance: 0 };
    let path = router.waves().race([&towards(&ends[1]), &towards(&ends[0])], joined).0?;

    let steps =
        path.nodes.windows(2).filter(|pair| pair[0].layer == pair[1].layer).map(|pair| squeeze.track(pair[0], pair[1]));
    let obstructed =
        steps.flat_map(|track| squeeze.fixed_obstructions(track).into_iter().map(move |found| (track, found)));
    let (track, worst) = obstructed.max_by_key(|(_, found)| found.shortfall)?;
    let place = worst.place(&Copper::Track(track));
    let side =
        |found: &Obstruction| (found.part.shape.nearest_core_points(&Shape::disc(place, Nm::ZERO)).0 - place).vec();
    let around = squeeze.fixed_obstructions(Track {
        start: place,
        end: place,
        width: track.width + worst.spacing.from_centre * 2,
        ..track
    });
    let across = around.iter().filter(|found| side(found).dot(side(&worst)) < 0.0 && !worst.part.shape.contains(place));
    let opposite = across.max_by_key(|found| found.shortfall);

    let sides = [&worst, opposite.unwrap_or(&worst)];
    let gap = opposite.map_or(Nm::ZERO, |other| Nm::round(other.part.shape.gap(&worst.part.shape).max(0.0)));
    let needed = track.width + sides[0].spacing.limit.value + sides[1].spacing.limit.value;
    let strictest = sides[0].spacing.limit.stricter(sides[1].spacing.limit);
    let describe = |found: &Obstruction| router.layout().item(found.part.owner).describe(board);
    let blockers: Vec<_> = [&worst].into_iter().chain(opposite).map(describe).collect();
    let rule = strictest.source.describe(board);

    let rounded_down = |length: Nm| Nm(length.0 / 5000 * 5000);
    let (width, clearance) = (rounded_down(track.width + gap - needed), rounded_down((gap - track.width) / 2));
    let remedy = if worst.part.role == Role::RuleArea && opposite.is_none() {
        format!("leave a way round {}, or relax what it asks of tracks", blockers[0])
    } else if gap >= needed {
        format!("the gap is only just enough; widen it a little between {}", blockers.join(" and "))
    } else if width >= FINEST_FEATURE {
        let minimum = if width < board.track_widths(net, track.layer).min {
            ", with the minimum track width lowered to match,"
        } else {
            ""
        };
        format!("class {} at {width} mm{minimum} would fit", board.net(net).class.name)
    } else if clearance >= FINEST_FEATURE {
        format!("{rule} at {clearance} mm would fit")
    } else {
        format!("open a gap of {needed} mm at {}", blockers.join(" and "))
    };
    Some((place, Cause::NoPath { blockers, gap, needed, rule }, remedy))
}
