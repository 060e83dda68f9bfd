//! The copper round a conflict as short links between movable points, with the gaps that they must keep.

use std::collections::VecDeque;

use copperwave_board::rules::Item;
use copperwave_board::{Copper, NetId, Nm, Point, Rect, Shape, Track, Vec2, Via};
use copperwave_layout::{Owner, Part, Role};

use crate::net::{Change, Graph, Tie, Wiring, is_pinned};
use crate::params::shove::{
    EASING, FIRST_VISITS_WITHIN, LEASH, LINK, MOST_VISITS, OVERSHOOT, ROUNDING, SPARE, VIA_TO_OWN_PAD, VISITS_PER_LOOK,
    WORK_PER_VISIT,
};
use crate::state::Router;

struct Joint {
    net: usize,
    home: Point,
    at: Point,
    movable: bool,
    ties: Vec<Tie>,
    links: Vec<usize>,
}

struct Link<'r> {
    copper: Copper,
    joints: [usize; 2],
    /// Found when the link is first looked at.
    gaps: Option<Vec<Gap<'r>>>,
    /// No point of it has moved further than this, over all its moves.
    travel: f64,
}

/// A distance that a link must keep.
struct Gap<'r> {
    neighbour: Neighbour<'r>,
    room: f64,
    /// It holds for sure until the two have travelled this far between them.
    safe_travel: f64,
}

#[derive(Clone, Copy)]
enum Neighbour<'r> {
    Link(usize),
    Fixed(&'r Shape),
}

pub struct Mesh<'r> {
    router: &'r Router<'r>,
    nets: Vec<NetId>,
    joints: Vec<Joint>,
    links: Vec<Link<'r>>,
    /// The links in the area, with their boxes. The rest only wait to be written back.
    local: Vec<(Rect, usize)>,
    /// The links to look at.
    restless: VecDeque<usize>,
    /// The shortfalls that were pushed against since the last look.
    strain: f64,
}

impl<'r> Mesh<'r> {
    pub fn new(router: &'r Router, places: &[Point], radius: Nm) -> Self {
        let area = Rect::around(places.iter().copied()).unwrap_or_default().grown(radius + LINK + LEASH * 2);
        let mut nets = Vec::new();
        router.layout().near(area, router.board().all_layers(), |part| {
            nets.extend(part.net.filter(|_| matches!(part.owner, Owner::Added(_))))
        });
        nets.sort_unstable();
        nets.dedup();
        let mut mesh = Self {
            router,
            nets,
            joints: Vec::new(),
            links: Vec::new(),
            local: Vec::new(),
            restless: VecDeque::new(),
            strain: 0.0,
        };
        let within =
            |at: Point, radius: Nm| area.contains(at) && places.iter().any(|place| place.distance(at) < radius.f64());
        for net in 0..mesh.nets.len() {
            mesh.add_net(net, area, |at| within(at, radius));
        }
        let is_in_conflict = |&&(_, link): &&(Rect, usize)| {
            mesh.links[link].joints.iter().any(|&joint| within(mesh.joints[joint].at, FIRST_VISITS_WITHIN))
        };
        mesh.restless = mesh.local.iter().filter(is_in_conflict).map(|&(_, link)| link).collect();
        mesh
    }

    fn add_net(&mut self, net: usize, area: Rect, is_movable: impl Fn(Point) -> bool) {
        let wiring = self.router.wiring(self.nets[net]);
        let (graph, first) = (Graph::new(wiring), self.joints.len());
        let joint = |at: Point, ties| Joint { net, home: at, at, movable: is_movable(at), ties, links: Vec::new() };
        self.joints.extend(
            graph
                .vertices
                .iter()
                .map(|vertex| joint(vertex.at, vertex.ties.iter().map(|&tie| wiring.ties[tie]).collect())),
        );
        for (copper, ends) in wiring.copper.iter().zip(&graph.ends) {
            let (start, end) = copper.ends();
            let (count, mut from) = ((start.distance(end) / LINK.f64()) as i64 + 1, first + usize::from(ends[0]));
            for step in (1..count).filter(|_| Rect::spanning(start, end).overlaps(area)) {
                let at = start.part_way(end, step, count);
                if area.contains(at) {
                    let to = self.joints.len();
                    self.joints.push(joint(at, Vec::new()));
                    self.add_link(*copper, [from, to], area);
                    from = to;
                }
            }
            self.add_link(*copper, [from, first + usize::from(ends[1])], area);
        }
    }

    fn add_link(&mut self, copper: Copper, joints: [usize; 2], area: Rect) {
        let plan = self.router.plan().net(self.nets[self.joints[joints[0]].net]);
        let is_fixed = is_pinned(copper.item()) && !plan.may_shove_pinned;
        let reach = copper.radius() + self.router.board().reach(copper.item()).half() + LEASH;
        let bounds = Rect::spanning(self.joints[joints[0]].at, self.joints[joints[1]].at).grown(reach);
        if bounds.overlaps(area) {
            self.local.push((bounds, self.links.len()));
        }
        for joint in joints {
            self.joints[joint].links.push(self.links.len());
            self.joints[joint].movable &= !is_fixed;
        }
        self.links.push(Link { copper, joints, gaps: None, travel: 0.0 });
    }

    fn ends(&self, link: usize) -> [Point; 2] {
        self.links[link].joints.map(|joint| self.joints[joint].at)
    }

    fn gaps(&self, link: usize) -> Vec<Gap<'r>> {
        let (layout, copper, [a, b]) = (self.router.layout(), &self.links[link].copper, self.ends(link));
        let reach = self.router.board().reach(copper.item());
        let bounds = Rect::spanning(a, b).grown(copper.radius() + reach + LEASH * 2);
        let mut found = Vec::new();
        for &(_, index) in self.local.iter().filter(|&&(other, index)| index != link && other.overlaps(bounds)) {
            let other = &self.links[index].copper;
            if other.layers().meets(copper.layers())
                && let Some(spacing) =
                    layout.spacing_to(copper, other.item(), Role::Copper, other.layers(), other.net() == copper.net())
            {
                found.push((Neighbour::Link(index), (spacing.from_centre + other.radius()).f64()));
            }
        }
        // No rule keeps a via out of its own net's pad, but one that started outside must stay there.
        let own_pad = |part: &Part| {
            let (Copper::Via(via), Item::Pad(_)) = (copper, layout.item(part.owner)) else { return None };
            let at_first = Nm(part.shape.distance_to(via.at) as i64);
            (at_first >= copper.radius()).then(|| at_first.min(copper.radius() + VIA_TO_OWN_PAD))
        };
        layout.near(bounds, copper.layers(), |part| {
            let room = layout.spacing(copper, part).map(|spacing| spacing.from_centre).max(own_pad(part));
            let fixed = room.filter(|_| !matches!(part.owner, Owner::Added(_)));
            found.extend(fixed.map(|room| (Neighbour::Fixed(&part.shape), room.f64())));
        });
        found.into_iter().map(|(neighbour, room)| Gap { neighbour, room, safe_travel: 0.0 }).collect()
    }

    /// The changes to the nets that moved, if all gaps could be made to hold, and the work that it took.
    pub fn relaxed(mut self) -> (Option<Vec<(NetId, Change)>>, u64) {
        let mut queued = vec![false; self.links.len()];
        self.restless.iter().for_each(|&link| queued[link] = true);
        let mut last_strain = f64::INFINITY;
        for visit in 0..MOST_VISITS {
            if (visit + 1).is_multiple_of(VISITS_PER_LOOK) {
                if self.strain > last_strain * EASING {
                    return (None, visit as u64 * WORK_PER_VISIT);
                }
                last_strain = std::mem::take(&mut self.strain);
            }
            let Some(link) = self.restless.pop_front() else {
                return (Some(self.changes()), visit as u64 * WORK_PER_VISIT);
            };
            queued[link] = false;
            let mut gaps = self.links[link].gaps.take().unwrap_or_else(|| self.gaps(link));
            for gap in &mut gaps {
                if self.travel(link, gap) < gap.safe_travel {
                    continue;
                }
                let Some(moved) = self.push_apart(link, gap) else { return (None, visit as u64 * WORK_PER_VISIT) };
                for &other in moved.into_iter().flatten().flat_map(|joint| &self.joints[joint].links) {
                    if !std::mem::replace(&mut queued[other], true) {
                        self.restless.push_back(other);
                    }
                }
            }
            self.links[link].gaps = Some(gaps);
        }
        (None, MOST_VISITS as u64 * WORK_PER_VISIT)
    }

    fn travel(&self, link: usize, gap: &Gap) -> f64 {
        self.links[link].travel
            + if let Neighbour::Link(other) = gap.neighbour { self.links[other].travel } else { 0.0 }
    }

    /// Returns the joints that moved; `None` if the gap is short and nothing can give.
    fn push_apart(&mut self, link: usize, gap: &mut Gap) -> Option<[Option<usize>; 4]> {
        let ([a, b], neighbour) = (self.ends(link), gap.neighbour);
        let moving;
        let other = match neighbour {
            Neighbour::Fixed(shape) => shape,
            Neighbour::Link(other) => {
                let [a, b] = self.ends(other);
                moving = Shape::Capsule { a, b, radius: Nm::ZERO };
                &moving
            }
        };
        let shortfall = gap.room + ROUNDING - other.distance_to_segment(a, b);
        gap.safe_travel = self.travel(link, gap) - shortfall;
        let is_stuck = |link: usize| self.links[link].joints.iter().all(|&joint| !self.joints[joint].movable);
        // A conflict beyond the rim of the mesh is another cluster's.
        if shortfall <= 0.0 || (is_stuck(link) && !matches!(neighbour, Neighbour::Link(other) if !is_stuck(other))) {
            return Some([None; 4]);
        }
        self.strain += shortfall;
        let (ours, theirs) = Shape::Capsule { a, b, radius: Nm::ZERO }.nearest_core_points(other);
        let away = Some((ours - theirs).vec()).filter(|away| away.hypot2() > 1e6)?.normalize();
        let shares = |link: usize, at: Point, sign: f64| {
            let [a, b] = self.ends(link);
            let along = if a == b { 0.0 } else { a.distance(at) / a.distance(b) };
            [(self.links[link].joints[0], (1.0 - along) * sign), (self.links[link].joints[1], along * sign)]
        };
        let [first, second] = shares(link, ours, 1.0);
        let [third, fourth] =
            if let Neighbour::Link(other) = neighbour { shares(other, theirs, -1.0) } else { [(0, 0.0); 2] };
        let step = (shortfall * OVERSHOOT + SPARE).min(LINK.f64() / 6.0);
        let pushes = [first, second, third, fourth].map(|(joint, share)| {
            Some((joint, share)).filter(|_| share.abs() > 0.02 && self.may_move(joint, away * step * share.signum()))
        });
        let inertia: f64 = pushes.iter().flatten().map(|(_, share)| share * share).sum();
        pushes.iter().flatten().next()?;
        Some(pushes.map(|push| {
            let (joint, share) = push?;
            let distance = step * (share / inertia).clamp(-1.5, 1.5);
            self.joints[joint].at = self.joints[joint].at + Point::round(away * distance);
            self.joints[joint].links.iter().for_each(|&link| self.links[link].travel += distance.abs() + 1.0);
            Some(joint)
        }))
    }

    fn may_move(&self, joint: usize, by: Vec2) -> bool {
        let joint = &self.joints[joint];
        let (to, plan) = (joint.at + Point::round(by * 1.5), self.router.plan().net(self.nets[joint.net]));
        let stays_tied = |tie: &Tie| plan.terminal(tie.terminal).owner_at(to, tie.layer, Nm::ZERO).is_some();
        joint.movable && to.distance(joint.home) < LEASH.f64() && joint.ties.iter().all(stays_tied)
    }

    fn changes(&self) -> Vec<(NetId, Change)> {
        let mut wirings = vec![None; self.nets.len()];
        for joint in self.joints.iter().filter(|joint| joint.at != joint.home) {
            wirings[joint.net] = Some(Wiring::default());
        }
        for (index, link) in self.links.iter().enumerate() {
            let (Some(wiring), [start, end]) = (&mut wirings[self.joints[link.joints[0]].net], self.ends(index)) else {
                continue;
            };
            match link.copper {
                Copper::Track(track) => wiring.add_track(Track { start, end, ..track }),
                Copper::Via(via) => wiring.copper.push(Copper::Via(Via { at: start, ..via })),
            }
        }
        for joint in &self.joints {
            if let Some(wiring) = &mut wirings[joint.net] {
                wiring.ties.extend(joint.ties.iter().map(|&tie| Tie { at: joint.at, ..tie }));
            }
        }
        let change = |net: NetId, wiring: Wiring| Change::between(self.router.wiring(net), &wiring.normalised());
        self.nets.iter().zip(wirings).filter_map(|(&net, wiring)| Some((net, change(net, wiring?)))).collect()
    }
}
