//! The wave along a pair's centre line.
//!
//! A pair cannot turn sharply or change sides at will, so its states have a heading and a polarity. They keep exact
//! places, and cells serve only to tell which are the same (hybrid A*; Dolgov and others, 2008). So what is found
//! needs no snapping to fit its pads. A move is checked against the layout only when its turn comes.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use copperwave_board::{Copper, Point, Rect};
use copperwave_geometry::{elbows, octile};
use rustc_hash::FxHashSet;

use super::fan::{Fan, HOP, ViaPair, placed};
use super::line::{BEND, Heading, Pose, corners, coupled_track, looks, mitre, offsets, tracks_along};
use super::pricing::Pricing;
use super::trunk::{Draft, Section, Trunk};

/// How hard the wave is drawn to its target, and the states that it may look at before it is drawn harder.
/// Straightening makes up for its haste.
const PACES: [(f64, u64); 3] = [(1.6, 30_000), (2.4, 30_000), (4.0, 50_000)];

/// Within this distance of a station the wave takes short steps, and tries to hit the fans.
const NEAR: f64 = 3_500_000.0;

/// The cheapest fans of each kind that the estimate looks at.
const GUIDES: usize = 6;

/// About what a change of layer costs, with the fans on both sides of it.
const WHOLE_HOP: f64 = HOP + 3_000_000.0;

const SHORTEST_STEP: i64 = 220_000;
const TURN: u64 = 500;

/// Checking a whole way takes about as long as this many states.
const DRAFT_WORK: u64 = 100;

/// One of [`PACES`]; by default the most thorough.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pace(usize);

/// One end of a stretch.
pub struct End<'a> {
    /// Each with all that its legs cost where they lie, the cheapest first.
    fans: Vec<(&'a Fan, f64)>,
    /// Indices of the fans, by [`kind`] of the pose that enters them.
    entries: Vec<Vec<usize>>,
    /// The middles of its ports.
    pub centres: Vec<Point>,
}

impl<'a> End<'a> {
    pub fn new(pricing: &Pricing, fans: impl Iterator<Item = &'a Fan>, centres: Vec<Point>) -> Self {
        let mut shared: (&[Copper], Option<f64>) = (&[], Some(0.0));
        let priced = |fan: &'a Fan| {
            let (common, own) = fan.legs.split_at(fan.shared);
            if common != shared.0 {
                shared = (common, pricing.surcharge_of_legs(common));
            }
            let common = shared.1?;
            let lead = tracks_along(pricing.pair, fan.throat, &[fan.throat.at, fan.throat.led_on(pricing.pair).at])?;
            Some((fan, fan.cost + common + pricing.surcharge_of_legs(own)? + pricing.surcharge(&lead)?))
        };
        let mut fans: Vec<_> = fans.filter_map(priced).collect();
        fans.sort_by(|one, other| one.1.total_cmp(&other.1));
        let mut entries = vec![Vec::new(); pricing.router.board().layers.len() * 2];
        for (index, (fan, _)) in fans.iter().enumerate() {
            entries[kind(fan.throat.reversed())].push(index);
        }
        Self { fans, entries, centres }
    }

    /// What is left to pay from a pose, if nothing is in the way: the length, weighted, and the turns, vias and fan.
    fn estimate(&self, pose: Pose, weight: f64) -> f64 {
        let by = |&index: &usize| {
            let (fan, price) = self.fans[index];
            let way = Heading::nearest(fan.throat.at - pose.at);
            let turns = pose.heading.turns_to(way) + way.turns_to(fan.throat.heading.turned(4));
            weight * (octile(pose.at, fan.throat.at) + f64::from(turns) * BEND) + price
        };
        let direct = self.entries[kind(pose)].iter().take(GUIDES).map(by).fold(f64::INFINITY, f64::min);
        direct.min(WHOLE_HOP + self.estimate_beyond_vias(pose, weight))
    }

    /// The same from two vias, out of which the tracks may come on any other layer and in any way.
    fn estimate_beyond_vias(&self, pose: Pose, weight: f64) -> f64 {
        let by = |fans: &Vec<usize>| {
            let (fan, price) = self.fans[*fans.first()?];
            let back = if fan.throat.layer == pose.layer { WHOLE_HOP } else { 0.0 };
            Some(weight * octile(pose.at, fan.throat.at) + price + back)
        };
        self.entries.iter().filter_map(by).fold(f64::INFINITY, f64::min)
    }
}

/// Poses of one kind can be joined without vias.
fn kind(pose: Pose) -> usize {
    pose.layer.index() * 2 + usize::from(pose.first_right)
}

pub struct Task<'a> {
    pub pricing: Pricing<'a>,
    pub ends: [End<'a>; 2],
    pub via_pairs: &'a [ViaPair],
    pub window: Rect,
}

/// How a state was reached. Numbers index the fans of an end, or the via pairs and their fans.
#[derive(Clone, Copy, Debug)]
enum Move {
    Start(usize),
    Step,
    /// Stands for all layer changes from its place, until they are worth a look.
    Pause,
    Dive(usize, usize),
    Rise(usize, usize),
    /// By way of this corner.
    Arrive(usize, Point),
}

#[derive(Clone, Copy)]
struct State {
    /// After a dive, the place is between the vias.
    pose: Pose,
    by: Move,
    parent: u32,
    cost: f64,
    is_priced: bool,
}

struct TrunkWave<'a> {
    task: &'a Task<'a>,
    heuristic_weight: f64,
    from: &'a End<'a>,
    to: &'a End<'a>,
    states: Vec<State>,
    queue: BinaryHeap<Reverse<(u64, u32)>>,
    done: FxHashSet<(i32, i32, u16)>,
}

/// Waves start from both ends and advance in fixed turns, since one that starts in a tight corner gets out of it sooner
/// than the other finds its way in. Returns the trunk and the number of states looked at.
///
/// `pace` is the first to try. It is left at the last one tried, because a stretch that needed haste will again.
pub fn search(task: &Task, pace: &mut Pace) -> (Option<Trunk>, u64) {
    let mut work = 0;
    if task.ends.iter().any(|end| end.fans.is_empty()) {
        return (None, work);
    }
    for (index, &(heuristic_weight, budget)) in PACES.iter().enumerate().skip(pace.0) {
        *pace = Pace(index);
        let wave = |from: usize| TrunkWave::new(task, heuristic_weight, &task.ends[from], &task.ends[1 - from]);
        let (mut forwards, mut backwards) = rayon::join(|| wave(0), || wave(1));
        let limit = work + budget;
        while work < limit {
            if forwards.queue.is_empty() || backwards.queue.is_empty() || task.pricing.router.clock().has_run_out() {
                return (None, work);
            }
            let (ahead, behind) = rayon::join(|| forwards.take_turn(), || backwards.take_turn());
            work += ahead.1 + behind.1;
            if let Some(trunk) = ahead.0.or(behind.0) {
                return (Some(trunk), work);
            }
        }
    }
    (None, work)
}

impl<'a> TrunkWave<'a> {
    fn new(task: &'a Task, heuristic_weight: f64, from: &'a End, to: &'a End) -> Self {
        let (states, queue, done) = Default::default();
        let mut wave = Self { task, heuristic_weight, from, to, states, queue, done };
        for (index, &(fan, price)) in from.fans.iter().enumerate() {
            let pose = fan.throat.led_on(task.pricing.pair);
            wave.offer(pose, Move::Start(index), 0, price + pose.at.distance(fan.throat.at));
        }
        wave
    }

    fn take_turn(&mut self) -> (Option<Trunk>, u64) {
        let mut work = 0;
        let trunk = (0..TURN).find_map(|_| {
            work += 1;
            let draft = self.advance()?;
            work += DRAFT_WORK;
            draft.finish(&self.task.pricing)
        });
        (trunk, work)
    }

    fn offer(&mut self, pose: Pose, by: Move, parent: u32, cost: f64) {
        let state = State { pose, by, parent, cost, is_priced: matches!(by, Move::Pause | Move::Start(_)) };
        if self.task.window.contains(pose.at) && !self.key(&state).is_some_and(|key| self.done.contains(&key)) {
            self.states.push(state);
            self.enqueue(self.states.len() as u32 - 1);
        }
    }

    fn enqueue(&mut self, index: u32) {
        let State { pose, by, cost, .. } = self.states[index as usize];
        let estimate = match by {
            Move::Arrive(..) => 0.0,
            Move::Pause => self.to.estimate_beyond_vias(pose, self.heuristic_weight) + WHOLE_HOP - HOP,
            Move::Dive(..) => self.to.estimate_beyond_vias(pose, self.heuristic_weight) + (WHOLE_HOP - HOP) / 2.0,
            _ => self.to.estimate(pose, self.heuristic_weight),
        };
        self.queue.push(Reverse(((cost + estimate) as u64, index)));
    }

    fn stride(&self, &Pose { at, layer, .. }: &Pose) -> i64 {
        let short = (self.task.pricing.pair.on(layer).pitch().0 * 6 / 10).max(SHORTEST_STEP);
        if distance(self.from, at).min(distance(self.to, at)) < NEAR { short } else { short * 2 }
    }

    /// States with one key count as the same.
    fn key(&self, State { pose, by, .. }: &State) -> Option<(i32, i32, u16)> {
        let kind = match by {
            Move::Start(_) | Move::Pause | Move::Arrive(..) => return None,
            Move::Dive(axis, _) => axis * 4 + 2,
            Move::Step | Move::Rise(..) => pose.heading.index() * 4 + usize::from(pose.first_right),
        };
        let cell = self.stride(pose);
        let [column, row] = [pose.at.x, pose.at.y].map(|along| (along.div_euclid(cell) * cell / 1000) as i32);
        Some((column, row, (pose.layer.index() * 32 + kind) as u16))
    }

    /// Takes the best state in turn. Returns a way from end to end, if that state completes one.
    fn advance(&mut self) -> Option<Draft> {
        let Reverse((_, index)) = self.queue.pop()?;
        let state = self.states[index as usize];
        let key = self.key(&state);
        if key.is_some_and(|key| self.done.contains(&key)) {
            return None;
        }
        if !state.is_priced {
            let surcharge = self.surcharge(&state)?;
            self.states[index as usize] = State { cost: state.cost + surcharge, is_priced: true, ..state };
            if surcharge > BEND / 4.0 {
                self.enqueue(index);
                return None;
            }
        }
        self.done.extend(key);
        match state.by {
            Move::Arrive(..) => return Some(self.read_back(index)),
            Move::Pause => self.dive(index),
            Move::Dive(axis, _) => self.rise(index, axis),
            Move::Start(_) | Move::Step | Move::Rise(..) => self.run_on(index),
        }
        None
    }

    fn surcharge(&self, state: &State) -> Option<f64> {
        let (pricing, pose, before) = (&self.task.pricing, state.pose, self.states[state.parent as usize].pose);
        let pair = pricing.pair;
        match state.by {
            Move::Start(_) | Move::Pause => Some(0.0),
            Move::Rise(axis, fan) => {
                let fan = &self.task.via_pairs[axis].fans[fan];
                let mut copper = tracks_along(pair, pose, &[fan.throat.at + before.at, pose.at])?;
                copper.extend(placed(&fan.legs, before.at));
                pricing.surcharge(&copper)
            }
            Move::Step => {
                let (arriving, leaving) = (before.heading.unit(), pose.heading.unit());
                let tracks = [0, 1].map(|half| {
                    let offset = offsets(pair, pose)[half];
                    let ends = [mitre(before.at, arriving, leaving, offset), mitre(pose.at, leaving, leaving, offset)];
                    coupled_track(pair, half, pose.layer, ends, pair.on(pose.layer).width)
                });
                pricing.surcharge(&tracks)
            }
            Move::Dive(axis, fan) => {
                let ViaPair { vias, fans } = &self.task.via_pairs[axis];
                let mut copper: Vec<Copper> = placed(vias, pose.at).collect();
                copper.extend(placed(&fans[fan].legs, pose.at));
                copper.extend(tracks_along(pair, before, &[before.at, fans[fan].throat.at + pose.at])?);
                pricing.surcharge(&copper)
            }
            Move::Arrive(fan, corner) => {
                let line = self.approach(before, corner, self.to.fans[fan].0);
                pricing.surcharge(&tracks_along(pair, before, &line)?)
            }
        }
    }

    /// The centre line from just behind `pose` into a fan's throat.
    fn approach(&self, pose: Pose, corner: Point, fan: &Fan) -> Vec<Point> {
        let pair = self.task.pricing.pair;
        corners([pose.reversed().led_on(pair).at, pose.at, corner, fan.throat.led_on(pair).at, fan.throat.at])
    }

    fn run_on(&mut self, index: u32) {
        let State { pose, cost, .. } = self.states[index as usize];
        for turn in [0, -1, 1] {
            let heading = pose.heading.turned(turn);
            let at = pose.at + heading.squares(self.stride(&pose));
            let cost = cost + at.distance(pose.at) + if turn == 0 { 0.0 } else { BEND };
            self.offer(Pose { at, heading, ..pose }, Move::Step, index, cost);
        }
        if !self.task.via_pairs.is_empty() {
            self.offer(pose, Move::Pause, index, cost + HOP);
        }
        for &number in &self.to.entries[kind(pose)] {
            let entry = self.to.fans[number].0.throat.reversed();
            if octile(pose.at, entry.at) < NEAR && pose.heading.turns_to(entry.heading) <= 3 {
                self.aim_at(index, number);
            }
        }
    }

    fn aim_at(&mut self, index: u32, number: usize) {
        let (State { pose, cost, .. }, (fan, price)) = (self.states[index as usize], self.to.fans[number]);
        let mouth = fan.throat.led_on(self.task.pricing.pair).at;
        let is_gentle = |step: Point, along: Pose| step.vec().dot(along.heading.unit()) >= 0.7 * step.vec().hypot();
        for corner in elbows(pose.at, mouth) {
            if is_gentle(corner - pose.at, pose) && is_gentle(corner - mouth, fan.throat) {
                let cost = cost + looks(&self.approach(pose, corner, fan)) - mouth.distance(fan.throat.at) + price;
                self.offer(fan.throat, Move::Arrive(number, corner), index, cost);
            }
        }
    }

    fn dive(&mut self, index: u32) {
        let State { pose, cost, .. } = self.states[index as usize];
        let throat = pose.led_on(self.task.pricing.pair).reversed();
        for (axis, via_pair) in self.task.via_pairs.iter().enumerate() {
            let matches = |fan: &Fan| Pose { at: throat.at, ..fan.throat } == throat;
            if let Some(number) = via_pair.fans.iter().position(matches) {
                let fan = &via_pair.fans[number];
                let cost = cost + fan.cost + throat.at.distance(pose.at);
                self.offer(Pose { at: throat.at - fan.throat.at, ..pose }, Move::Dive(axis, number), index, cost);
            }
        }
    }

    fn rise(&mut self, index: u32, axis: usize) {
        let State { pose, cost, .. } = self.states[index as usize];
        for (number, fan) in self.task.via_pairs[axis].fans.iter().enumerate() {
            if fan.throat.layer != pose.layer {
                let throat = moved(fan.throat, pose.at);
                let next = throat.led_on(self.task.pricing.pair);
                self.offer(next, Move::Rise(axis, number), index, cost + fan.cost + next.at.distance(throat.at));
            }
        }
    }

    fn read_back(&self, last: u32) -> Draft {
        let parent =
            |state: &&State| (!matches!(state.by, Move::Start(_))).then(|| &self.states[state.parent as usize]);
        let chain: Vec<_> = std::iter::successors(Some(&self.states[last as usize]), parent).collect();
        let (mut draft, mut vias_at) = (Draft::default(), Point::default());
        for &&State { pose, by, .. } in chain.iter().rev() {
            match by {
                Move::Start(fan) => {
                    draft.add_fan(self.from.fans[fan].0);
                    draft.sections.push(Section::new(self.from.fans[fan].0.throat, pose.at));
                }
                Move::Step => draft.extend([pose.at]),
                Move::Pause => {}
                Move::Dive(axis, fan) => {
                    let ViaPair { vias, fans } = &self.task.via_pairs[axis];
                    vias_at = pose.at;
                    draft.extend([fans[fan].throat.at + vias_at]);
                    draft.fans.extend(placed(vias, vias_at).chain(placed(&fans[fan].legs, vias_at)));
                }
                Move::Rise(axis, fan) => {
                    let fan = &self.task.via_pairs[axis].fans[fan];
                    draft.fans.extend(placed(&fan.legs, vias_at));
                    draft.sections.push(Section::new(moved(fan.throat, vias_at), pose.at));
                }
                Move::Arrive(fan, corner) => {
                    draft.extend([corner, pose.led_on(self.task.pricing.pair).at, pose.at]);
                    draft.add_fan(self.to.fans[fan].0);
                }
            }
        }
        draft
    }
}

fn moved(pose: Pose, by: Point) -> Pose {
    Pose { at: pose.at + by, ..pose }
}

fn distance(end: &End, at: Point) -> f64 {
    end.centres.iter().map(|&centre| octile(at, centre)).fold(f64::INFINITY, f64::min)
}
