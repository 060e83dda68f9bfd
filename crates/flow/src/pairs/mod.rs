//! Differential pairs.
//!
//! A pair calls at stations. Each stretch between two of them gets a trunk: both tracks, found as one wave along their
//! centre line. Trunks are part of their nets' wirings, as pinned copper, and single tracks join whatever is left.

mod bump;
mod course;
mod escape;
mod fan;
mod find;
mod group;
mod lane;
mod limits;
mod line;
mod matching;
mod meander;
mod measure;
mod pricing;
mod push;
mod stations;
mod tracks;
mod trunk;
mod wave;
mod way;

use copperwave_board::rules::{Constraint, LengthRule};
use copperwave_board::{Board, LayerId, LayerSet, NetId, Nm};
use copperwave_circuit::{Intent, Matched};
use copperwave_core::negotiate::Participant;
use copperwave_core::net::{NetPlan, Plan};
use copperwave_core::optimise::tidy::{self, Bundle};
use copperwave_core::params::patient;
use copperwave_core::state::Router;
use rayon::prelude::*;

use self::course::Course;
use self::stations::Station;
use crate::planes::{Zoning, coverage};

pub use limits::{Miss, missed_rules};
pub use measure::{PairFigures, RETURN_REACH, has_return, measure_pairs};
pub use way::spread_of;

/// A pour that covers this share of the board serves as a reference for the layers next to it.
const REFERENCE_SHARE: f64 = 0.5;

/// The length of track that a matched net's via is worth. A detour would have to be made up on all the others.
const MATCHED_VIA: Nm = Nm::from_um(8000);

/// The same for one that is urgent: little more than its delay.
const URGENT_VIA: Nm = Nm::from_um(3200);

/// And where a net has two pads on a receptacle. A long way from one to the other is a stub on the signal.
const BRIDGE_VIA: Nm = Nm::from_um(4000);

/// As in [`NetPlan`], for the nets of a matched group and of any other pair.
const MATCHED_URGENCY: f64 = 6.0;
const PAIRED_URGENCY: f64 = 2.5;

/// The single tracks of a pair go some way to run side by side.
const COUPLED_WORTH: f64 = 2.0;
const DETOUR: f64 = 0.5;

/// Coupling pairs anew may double the work done, and add so many cells.
const SPARE_WORK: u64 = 5_000_000;

pub fn adapt(board: &Board, intent: &Intent, plan: &mut Plan) {
    // A board too large to start again cannot afford the conflicts that urgent nets leave among themselves.
    let may_urge = plan.nets().map(NetPlan::connections).sum::<usize>() <= patient::MOST_CONNECTIONS;
    for net in intent.matched.iter().flat_map(|group| group.nets(board)) {
        let plan = plan.net_mut(net);
        (plan.dearest_via, plan.urgency) =
            if may_urge { (Some(URGENT_VIA), MATCHED_URGENCY) } else { (Some(MATCHED_VIA), 1.0) };
    }
    for pair in find::find(board, intent) {
        for net in pair.nets {
            let plan = plan.net_mut(net);
            if may_urge {
                plan.urgency = plan.urgency.max(PAIRED_URGENCY);
            }
            // Where a net has only a link's two pads, the trunk is as direct, and the link would go round it.
            if plan.terminals.len() == 2 {
                plan.links.clear();
            }
            if pair.stations.iter().any(Station::alternates) {
                plan.dearest_via = Some(plan.dearest_via.map_or(BRIDGE_VIA, |via| via.min(BRIDGE_VIA)));
            }
        }
    }
    // Nothing can take a detour out again, so all others go round a net with a greatest length.
    let is_bounded = |rule: &LengthRule| rule.constraint == Constraint::Length && rule.bounds.max.is_some();
    for net in board.length_rules().into_iter().filter(is_bounded).flat_map(|rule| rule.nets) {
        let plan = plan.net_mut(net);
        (plan.dearest_via, plan.rank, plan.precedence) = (Some(MATCHED_VIA), i32::MIN, u8::MAX);
        plan.holds_its_way = !plan.is_provisional;
    }
}

pub fn paired_nets(board: &Board, intent: &Intent) -> Vec<NetId> {
    find::find(board, intent).into_iter().flat_map(|pair| pair.nets).collect()
}

/// The pairs that are being routed, and the groups that are to be matched.
#[derive(Clone, Debug, Default)]
pub struct Pairs {
    courses: Vec<Course>,
    referenced: LayerSet,
    matched: Vec<Matched>,
    /// The nets of pairs that are routed singly.
    apart: Vec<NetId>,
}

impl Pairs {
    pub fn uncoupled(intent: &Intent) -> Self {
        let apart = intent.pairs.iter().flat_map(|pair| pair.nets.iter().copied()).collect();
        Self { matched: intent.matched.clone(), apart, ..Self::default() }
    }

    pub fn new(router: &Router, zoning: &Zoning, intent: &Intent) -> Self {
        let mut pairs = find::find(router.board(), intent);
        pairs.retain(|pair| pair.nets.iter().all(|&net| router.plan().net(net).wanted && !zoning.is_poured(net)));
        if pairs.is_empty() {
            return Self::uncoupled(intent);
        }
        let courses = pairs.into_par_iter().map(|pair| Course::new(router, zoning, pair)).collect();
        Self {
            courses,
            referenced: referenced_layers(router.board()),
            matched: intent.matched.clone(),
            apart: Vec::new(),
        }
    }

    pub fn has_trunks(&self) -> bool {
        self.courses.iter().any(Course::has_trunk)
    }

    /// The nets whose course or length is no longer free to change.
    pub fn tuned_nets(&self, board: &Board) -> Vec<NetId> {
        let ruled = board.length_rules().into_iter().flat_map(|rule| rule.nets);
        let matched = self.matched.iter().flat_map(|group| group.nets(board));
        self.courses.iter().flat_map(|course| course.pair.nets).chain(matched).chain(ruled).collect()
    }

    /// The width of a net's coupled tracks.
    pub fn width_of(&self, net: NetId, layer: LayerId) -> Option<Nm> {
        self.courses.iter().find(|course| course.pair.nets.contains(&net)).map(|course| course.pair.on(layer).width)
    }

    /// On a finished board, tries again for each pair that negotiation has left apart or on a detour.
    pub fn recouple(&mut self, router: &mut Router) {
        if router.missing() == 0 && !self.courses.is_empty() {
            router.fade_history(0);
            let most_work = router.work() * 2 + SPARE_WORK;
            for course in &mut self.courses {
                course.recouple(router, self.referenced, most_work);
            }
        }
    }

    /// Runs a step that unpins whole nets, such as a shunt's sense lines, and would so let tidying part their trunks.
    pub fn keeping_trunks(&self, router: &mut Router, step: impl FnOnce(&mut Router)) {
        let coupled = self.courses.iter().filter(|course| course.has_trunk()).flat_map(|course| course.pair.nets);
        let before = router.checkpoint_of(coupled);
        step(router);
        router.restore(&before);
    }

    /// Draws each pair's single tracks together, unpins the trunks, which nothing will redraw now, and matches lengths.
    /// Nets for which `is_plain` holds may be pushed aside for that.
    pub fn finish(&self, router: &mut Router, zoning: &Zoning, is_plain: &dyn Fn(NetId) -> bool) {
        let bundle = |Course { pair, .. }: &Course| Bundle {
            nets: pair.nets.to_vec(),
            gap: pair.widest_gap(),
            worth: COUPLED_WORTH,
            detour: DETOUR,
        };
        tidy::comb(router, &Vec::from_iter(self.courses.iter().map(bundle)));
        for net in self.courses.iter().flat_map(|course| course.pair.nets) {
            router.unpin(net);
        }
        let pairs: Vec<_> = self.courses.iter().map(|course| &course.pair).collect();
        matching::match_lengths(router, zoning, &pairs, &self.matched, &|net| {
            is_plain(net) && !self.apart.contains(&net)
        });
    }
}

impl Participant for Pairs {
    fn take_turn(&mut self, router: &mut Router) -> Vec<NetId> {
        let mut changed = Vec::new();
        for course in &mut self.courses {
            if course.revise(router, self.referenced) {
                changed.extend(course.pair.nets);
            }
        }
        changed
    }

    /// Urgency ends. That needs no new grid, so the climb goes on as it would have.
    fn give_way(&mut self, router: &mut Router, _stalls: usize) -> bool {
        for plan in Vec::from_iter(router.plan().routed().filter(|plan| plan.urgency > 1.0).cloned()) {
            let wiring = router.wiring(plan.net).clone();
            router.replan(NetPlan { urgency: 1.0, ..plan }, wiring);
        }
        false
    }
}

fn referenced_layers(board: &Board) -> LayerSet {
    let wide = board.zones.iter().filter(|zone| zone.net.is_some() && coverage(board, zone) >= REFERENCE_SHARE);
    let poured = wide.fold(LayerSet::NONE, |set, zone| set | zone.layers);
    LayerSet(poured.0 << 1 | poured.0 >> 1) & board.all_layers()
}
