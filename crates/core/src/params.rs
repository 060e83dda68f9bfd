//! Every tuning number of the engine, by stage. Special jobs keep theirs at the top of their own modules.
//!
//! Prices and surcharges are in the units of [`STEP`]. Work is counted in cells that waves expanded.

use copperwave_board::Nm;

/// The price of a plain straight step, in which all others are counted.
pub const STEP: u32 = 10;
pub const DIAGONAL_STEP: u32 = 14;

/// How far inside a fill a track or via must end to count as joined to it.
pub const FILL_DEPTH: Nm = Nm::from_um(60);

/// Running two waves for one connection.
pub mod wave {
    /// The cells that the first wave expands alone, and how many more for each step of the way. Most searches end by then.
    pub const HEAD_START: u64 = 200;
    pub const HEAD_START_PER_STEP: u64 = 5;

    /// A meeting ends the race when it costs no more than this times what any other path still must.
    pub const GOOD_MEETING: f64 = 1.1;

    /// In cells. Longer turns waste less on waking threads, and shorter ones less on running past the meeting.
    pub const SHORTEST_TURN: u64 = 300;
    pub const LONGEST_TURN: u64 = 16_000;

    /// A block that is flooded counts as so many cells. A wave would expand about as many of its 64.
    pub const WORK_PER_BLOCK: u64 = 16;

    /// A block is not flooded again for a gain of no more than this.
    pub const SLIGHT_GAIN: u32 = super::STEP;

    /// After so many blocks a flood has taken up to 50 MB, which are not kept for the next.
    pub const LARGE_FLOOD: u64 = 50_000;

    /// The blocks after which a flood looks at the clock.
    pub const BLOCKS_PER_LOOK: u64 = 4096;
}

/// What a net gets unless a special job says otherwise.
pub mod plan {
    use super::{Nm, STEP};

    /// Tracks go under this width only where their class or their pads do.
    pub const THINNEST_NECK: Nm = Nm::from_um(150);

    /// However small the pads, a track under this width could not be made.
    pub const THINNEST_TRACK: Nm = Nm::from_um(75);

    /// The surcharge for a step at each neck width: several steps' worth, so that a neck stays short.
    pub const HALFWAY_NECK_SURCHARGE: u32 = 3 * STEP;
    pub const THINNEST_NECK_SURCHARGE: u32 = 5 * STEP;

    /// The surcharge for a step for each trunk width that does not fit there. A trunk takes a detour of about its own
    /// length to be twice as wide.
    pub const TRUNK_SURCHARGE: u32 = STEP * 8 / 5;

    /// The length of track that a via is worth on top if it is under its class's size, or does not go through the board.
    pub const SMALL_VIA_SURCHARGE: Nm = Nm::from_um(8000);
    pub const PARTIAL_VIA_SURCHARGE: Nm = Nm::from_um(20_000);

    /// Rip-ups before a net may neck down. A wide track's trouble is most often a fine pad, where nothing but a neck will do.
    pub const NECK_SOON: u32 = 3;
    pub const NECK_LATE: u32 = 16;

    /// How far a search may stray from the box round its ends: at first, and after many rip-ups.
    pub const FIRST_MARGIN: Nm = Nm::from_um(3000);
    pub const WIDEST_MARGIN: Nm = Nm::from_um(35_000);

    /// A pinned via that is more tracks from its pad goes once nothing leads on from it.
    pub const MOST_TRACKS_OF_DOG_BONE: u32 = 4;

    /// Pinned copper is joined no further than this from a loose end.
    pub const LOOSE_END_REACH: Nm = Nm::from_um(600);
}

/// What cells and moves cost.
pub mod cost {
    use super::{Nm, STEP};

    /// The surcharge for a step across the direction that the user gave a layer.
    pub const ACROSS_STATED_GRAIN: u32 = 30;

    /// The cells on each side of its companions' tracks in which a net of a bus is not astray. It is under half a block.
    pub const CORRIDOR_REACH: u16 = 3;

    /// The length of track that a via is worth. It is high because fewer vias leave more ways open on every layer.
    pub const VIA_WORTH: Nm = Nm::from_um(34_000);

    /// Over one, a search is much quicker and its path a little dearer than the best.
    pub const FIRST_HEURISTIC_WEIGHT: f64 = 1.4;
    pub const POLISH_HEURISTIC_WEIGHT: f64 = 1.3;

    /// What an overlap costs, in sixteenths of its price: a graze, for which neighbours can make room, and a crossing.
    pub const FIRST_GRAZE: u32 = 5;
    pub const CROSSING: u32 = 108;

    /// The most that an overlap costs for a step. It keeps the dearest path within the range of the wave's queue.
    pub const OVERLAP_CAP: u32 = 8000;

    /// The history that makes a step dearer by one even where it overlaps nothing. More would have waves flood the board
    /// before they enter a crowded place.
    pub const HISTORY_PER_SURCHARGE: u32 = 4;

    /// The steps' worth of overlap, and of tolls and history, that a via pays. It takes the room of several steps, and is
    /// harder to push aside than a track.
    pub const VIA_OVERLAP_STEPS: u32 = 12;
    pub const VIA_TOLL_STEPS: u32 = 4;

    /// Surcharges for a via that leaves little solder mask beside a pad, and for one in a small pad, which wicks its solder.
    pub const VIA_NEAR_PAD: u32 = 5 * STEP;
    pub const VIA_IN_SMALL_PAD: u32 = 300 * STEP;

    /// A micro via is plated shut, and may stand in a pad.
    pub const MICRO_VIA_IN_PAD: u32 = 20 * STEP;

    /// For a turn of 0, 45 and 90 degrees. Two gentle turns cost less than a square one.
    pub const BENDS: [u32; 3] = [0, STEP * 2 / 5, STEP * 6 / 5];
}

/// Choosing a grid.
pub mod survey {
    use super::Nm;

    /// Cells over all layers. Each takes some 40 bytes where it is used.
    pub const MOST_CELLS: usize = 120_000_000;

    /// On a larger grid, the memory of the maps that one stage has drawn counts for more than the time to draw them again.
    pub const MANY_CELLS: usize = 20_000_000;

    /// On the usual grid. A coarser one would miss the gaps between pads, and a finer one would not fit in memory.
    pub const COARSEST_PITCH: Nm = Nm::from_um(330);
    pub const FINEST_PITCH: Nm = Nm::from_um(20);

    /// The grid reaches at least this far beyond all that is to be joined, where the board does.
    pub const LEAST_DETOUR: Nm = Nm::from_um(100_000);
}

/// Growing a net into a tree.
pub mod connect {
    use super::Nm;

    /// The most searches that run side by side for one net, and the room between the boxes round their ends.
    pub const MOST_AT_ONCE: usize = 8;
    pub const WELL_APART: Nm = Nm::from_um(3000);

    /// A net with more pieces or spots than these sorts its spots into bins, and at first measures only the gaps up to this.
    pub const MANY_PIECES: usize = 64;
    pub const MANY_SPOTS: usize = 4000;
    pub const FIRST_REACH: Nm = Nm::from_um(6000);

    /// The spots of a tree that are passed over at once if the box round them is too far.
    pub const SPOTS_PER_BOX: usize = 12;

    /// How far a search strays before it tries the whole board, where no schedule says otherwise.
    pub const USUAL_MARGIN: Nm = Nm::from_um(10_000);

    /// The share of the gap that is added to the margin of its search.
    pub const MARGIN_SHARE: f64 = 0.125;

    /// A loose piece this near to the box round a gap is likely to lie in the path.
    pub const ON_THE_WAY: Nm = Nm::from_um(1000);

    /// A path that pays this toll for a step is searched for again over the whole board.
    pub const STEEP_TOLL: u32 = 30 * super::STEP;

    /// What each trunk width of a net adds to the heuristic weight.
    pub const WEIGHT_PER_TRUNK: f64 = 0.25;

    /// The share of its steps for which a net of a bus is expected to be astray.
    pub const ASTRAY_SHARE: f64 = 0.5;

    /// How far a link may stray. One that must go further is no better than what the tree would give.
    pub const LINK_MARGIN: Nm = Nm::from_um(3000);

    /// After so many rip-ups, a link that costs as much as crossing another net is left to the tree.
    pub const LINK_TRIES: u32 = 6;
    pub const DEAREST_LINK: u32 = 300 * super::STEP;

    /// The share of its length that a link pays for copper that is there already.
    pub const SHARED_LINK_SHARE: f64 = 0.75;

    /// Over a shorter gap, the way to a piece that takes little current claims only the narrowest trunk.
    pub const SHORT_HAUL: Nm = Nm::from_um(5000);

    /// A stretch of trunk is laid only if it is this much longer than it is wide.
    pub const SHORTEST_TRUNK: Nm = Nm::from_um(700);

    /// What being on different layers adds to the distance between two pieces.
    pub const LAYER_CHANGE: Nm = Nm::from_um(1500);

    /// How many times the usual price a via costs a net that has too many: as much as a way round a small board.
    pub const SCARCE_VIA_FACTOR: f64 = 6.0;
}

/// The rounds of negotiation.
pub mod negotiate {
    use super::Nm;

    /// The surcharge for a step that overlaps: at the start, after a shake, and at most.
    pub const FIRST_OVERLAP: f64 = 25.0;
    pub const SHAKEN_OVERLAP: f64 = 30.0;
    pub const DEAREST_OVERLAP: f64 = 300.0;

    /// Until overlaps cost this much, conflicts are cheap by design, and their number says nothing of progress.
    pub const EARNEST_OVERLAP: f64 = 200.0;

    /// Rounds without progress after which to give up on a few conflicts. Many get fewer rounds.
    pub const PATIENCE: usize = 35;
    pub const LEAST_PATIENCE: usize = 4;

    /// A large board gets that patience for each so many connections. Its late rounds cost little beside the first,
    /// and the next rung would lose the history that holds its tight places in order.
    pub const CONNECTIONS_PER_PATIENCE: usize = 700;

    /// With more conflicts than this, only further layers will help, so a board that has some is not kept waiting.
    pub const HOPELESS: usize = 80;

    /// It counts as progress when the conflicts fall under this share of their number at the last progress.
    pub const PROGRESS_PERCENT: usize = 88;

    /// The history that outlasts a shake, out of 256: enough to remember the worst places, not to bar them.
    pub const SHAKEN_HISTORY: u32 = 64;

    /// A shake keeps nearer to the conflicts if it would rip up more nets. So many would not find back into a tight place.
    pub const MOST_SHAKEN: usize = 100;

    /// Shoving leaves tracks at odd angles, so it waits until the grid has had its chance with the last few conflicts.
    pub const SHOVE_AFTER: u32 = 4;
    pub const MOST_TO_SHOVE: usize = 60;

    /// A change to a legal board is given up once it has led to more conflicts than this.
    pub const MOST_TO_SETTLE: usize = 12;

    /// Nets that are rerouted side by side. It is fixed, so that results do not depend on the number of threads.
    pub const BATCH: usize = 12;

    /// The nets that may be passed over to fill a batch.
    pub const LOOK_AHEAD: usize = 48;

    /// Nets would take the same free way if they were rerouted side by side, and had conflicts in one square of this size
    /// or their ends this near.
    pub const NEIGHBOURHOOD: Nm = Nm::from_um(6000);
}

/// How a net's terms change as it is ripped up again and again.
pub mod schedule {
    use super::Nm;

    /// The factor by which the price of overlapping rises in a round: at first, and how much more at most.
    pub const FIRST_GROWTH: f64 = 1.18;
    pub const MOST_EXTRA_GROWTH: f64 = 0.3;

    /// The share of a via's price that each try takes off at most, and the least that a via is ever worth.
    pub const MOST_VIA_DISCOUNT: f64 = 0.2;
    pub const CHEAPEST_VIA: Nm = Nm::from_um(2000);

    /// A negotiated way is seldom the last, so its search is drawn harder to its target than others.
    pub const EXTRA_WEIGHT: f64 = 0.25;

    /// What each try adds to the heuristic weight at most, and the greatest weight.
    pub const MOST_WEIGHT_PER_TRY: f64 = 0.04;
    pub const MOST_HEURISTIC_WEIGHT: f64 = 3.0;

    /// Effort is work for each connection, as if the board had this many more. A small board can afford patience, which
    /// saves vias.
    pub const SPARE_CONNECTIONS: usize = 100;

    /// The effort, in cells for each connection, that would add one to the growth, to the via's discount and to the
    /// weight of a try.
    pub const EFFORT_FOR_GROWTH: f64 = 8000.0;
    pub const EFFORT_FOR_VIA_DISCOUNT: f64 = 160_000.0;
    pub const EFFORT_FOR_WEIGHT: f64 = 200_000.0;

    /// The effort at which a signal's try counts double towards necking down.
    pub const EFFORT_FOR_NECKS: f64 = 5000.0;

    /// In sixteenths of an overlap's price. A graze that neighbours have not made room for by now is unlikely to go.
    pub const GRAZE_PER_TRY: f64 = 0.3;
    pub const DEAREST_GRAZE: f64 = 12.0;

    /// What each try adds to the margin of a net's searches. A net with a brief margin uses its full one in the first
    /// tries, and then once in so many.
    pub const MARGIN_PER_TRY: Nm = Nm::from_um(500);
    pub const TRIES_PER_FULL_MARGIN: u32 = 4;

    /// What a conflict adds to the history of its cells, and the tries after which it adds one more.
    pub const FIRST_HISTORY: u32 = 5;
    pub const TRIES_PER_HISTORY: u32 = 7;

    /// For so many tries a net that holds its way waits for provisional nets to move.
    pub const TRIES_TO_HOLD_WAY: u32 = 30;

    /// From this effort on, most rip-ups take only the copper within [`NEARBY`] of a conflict.
    pub const HASTY_EFFORT: f64 = 6000.0;
    pub const NEARBY: Nm = Nm::from_um(4000);

    /// How far a search strays that closes such a hole.
    pub const HOLE_MARGIN: Nm = Nm::from_um(2500);

    /// Even then, one try in so many rips up whole branches. One in so many also rips up the branches near them, as a
    /// stubborn conflict may come from the shape of the tree.
    pub const TRIES_PER_WHOLE_BRANCH: u32 = 3;
    pub const TRIES_PER_NEW_SHAPE: u32 = 4;
}

/// Negotiation for a board so crowded that haste cannot finish it. It takes ten times the work, and its layers all cost alike.
pub mod patient {
    use super::Nm;

    /// The surcharge for a step that overlaps, and the factor by which it rises in a round.
    pub const FIRST_OVERLAP: f64 = 6.0;
    pub const GROWTH: f64 = 1.06;

    /// What a conflict adds to the history of its cells. Out of 256, so much of it outlasts each so many rounds.
    pub const HISTORY: u32 = 1;
    pub const KEPT_HISTORY: u32 = 244;
    pub const ROUNDS_PER_FADING: u32 = 8;

    /// A crossing can wander along two tracks faster than that marks them. So with no more conflicts than this, each so many
    /// idle rounds add one to what a conflict adds, up to a limit.
    pub const LAST_FEW: usize = 12;
    pub const ROUNDS_PER_INSISTENCE: u32 = 10;
    pub const MOST_INSISTENCE: u32 = 4;

    /// Such a board needs the room between the cells from the start: grazes stay cheap beside crossings, in sixteenths
    /// of an overlap's price, and are shoved apart even among so many conflicts.
    pub const DEAREST_GRAZE: u32 = 9;
    pub const CROSSING: u32 = 127;
    pub const MOST_TO_SHOVE: usize = 200;

    /// What a via is worth, the heuristic weight, and how far a search strays.
    pub const VIA: Nm = Nm::from_um(6000);
    pub const HEURISTIC_WEIGHT: f64 = 1.6;
    pub const MARGIN: Nm = Nm::from_um(6000);

    /// Rounds without progress, times their conflicts and so many more, after which to give up. A small board
    /// gets at most two for each connection.
    pub const PATIENCE: usize = 20_000;
    pub const SPARE_CONFLICTS: usize = 20;

    /// With more than one connection in so many open, a board is beyond patience too.
    pub const OPEN_SHARE: usize = 6;

    /// A board with more connections would take many minutes to start again on these terms, and only goes on in them.
    pub const MOST_CONNECTIONS: usize = 1500;
}

/// Pushing copper apart off the grid.
pub mod shove {
    use super::Nm;

    /// Copper this near to a conflict may move.
    pub const RADIUS: Nm = Nm::from_um(2500);

    /// Conflicts this near to each other are settled together, or not at all.
    pub const NEIGHBOURLY: Nm = Nm::from_um(1200);

    /// A larger cluster is left to the negotiation.
    pub const LARGEST_CLUSTER: Nm = Nm::from_um(12_000);

    /// Centre lines this near count as crossed.
    pub const CROSSED: Nm = Nm::from_um(20);

    /// Conflicts this near are kept as one place.
    pub const SAME_PLACE: Nm = Nm::from_um(100);

    /// Tracks are cut into links of about this length, so that they can bend.
    pub const LINK: Nm = Nm::from_um(300);

    /// No point moves further, so that the neighbours found at the start stay the only ones.
    pub const LEASH: Nm = Nm::from_um(400);

    /// Pushing a little too far settles a row of neighbours sooner.
    pub const OVERSHOOT: f64 = 1.4;

    /// Aimed for beyond the gap, to outlast rounding; in nanometres.
    pub const SPARE: f64 = 120.0;
    pub const ROUNDING: f64 = 8.0;

    /// Visits to links after which a mesh is taken never to settle, and the cells of a wave that take as long as one.
    pub const MOST_VISITS: usize = 25_000;
    pub const WORK_PER_VISIT: u64 = 4;

    /// A mesh that will settle eases all the way, and one that cannot soon strains at a steady level. It is given up unless
    /// its strain over so many visits is under this share of that before.
    pub const VISITS_PER_LOOK: usize = 1000;
    pub const EASING: f64 = 0.9;

    /// A via is pushed no nearer than this to a pad of its own net, into which it would draw the solder.
    pub const VIA_TO_OWN_PAD: Nm = Nm::from_um(10);

    /// Relaxing starts with the links this near to a conflict.
    pub const FIRST_VISITS_WITHIN: Nm = Nm::from_um(1000);
}

/// Routing what a legal board still lacks.
pub mod complete {
    use super::Nm;

    /// The grid can miss a near thing; each miss makes the cells dearer for the next try.
    pub const TRIES: usize = 3;
    pub const FAULT_HISTORY: u32 = 800;

    /// The surcharge for a step across other nets, for a net that has no other way and takes theirs, and the history that
    /// sends its next try elsewhere.
    pub const BARGING_OVERLAP: u32 = 100;
    pub const BARGING_HISTORY: u32 = 30;

    /// How far the others then stray.
    pub const BARGING_MARGIN: Nm = Nm::from_um(12_000);
}

/// Once the time is up, any way will do that is found quickly.
pub mod haste {
    use std::time::Duration;

    use super::Nm;
    use crate::clock::Respite;

    /// What a via is then worth, and the heuristic weight.
    pub const VIA: Nm = Nm::from_um(2000);
    pub const HEURISTIC_WEIGHT: f64 = 3.0;

    /// The time in which conflicts are still negotiated, and that for what ripping up the rest leaves open.
    pub const NEGOTIATING: Respite = Respite { share: 0.7, extra: Duration::from_millis(280) };
    pub const FILLING_IN: Respite = Respite { share: 1.0, extra: Duration::from_millis(220) };

    /// The room round the pads of open nets that others shun, and the history that makes them.
    pub const EXIT: Nm = Nm::from_um(800);
    pub const EXIT_HISTORY: u32 = 200;
}

/// The ladder of effort.
pub mod strategy {
    /// Cells from one track to the next on the usual grid. With two, straight and diagonal tracks both pack well.
    pub const USUAL_FINENESS: f64 = 2.0;

    /// Half as many cells, on which diagonal tracks still pack exactly. Who passes on which side of whom is settled on
    /// such a draft grid, where a search costs a fraction.
    pub const DRAFT_FINENESS: f64 = 1.414;

    /// With more conflicts than this left, a board lacks room, which a finer grid does not give.
    pub const CROWDED: usize = 25;

    /// A board that has stayed crowded through so many rungs, for which every job has given way, starts again patiently.
    pub const STALLS_BEFORE_PATIENCE: usize = 1;

    /// Cells of work without a gain after which a board is given up: for each of its connections, and at most. A crowded board
    /// gets a quarter of it.
    pub const IDLE_WORK_EACH: u64 = 800_000;
    pub const MOST_IDLE_WORK: u64 = 400_000_000;

    /// What is open when the climb ends may add one part in so many to the work, in taking its way from others.
    pub const BARGING_SHARE: u64 = 4;

    /// The surcharges for a step across a layer's grain, and for one away from a net's companions. Tracks that keep to
    /// both are less in each other's way.
    pub const FIRST_CROSS_GRAIN: u32 = 3;
    pub const ASTRAY: u32 = 12;

    /// After a restart, the surcharge for a step across the grain, and how many times cheaper vias are. A crowded board
    /// needs orderly layers more than it needs few vias.
    pub const RESTART_CROSS_GRAIN: u32 = 6;
    pub const RESTART_VIA_DIVISOR: i64 = 3;
}

/// Rerouting on a legal board.
pub mod polish {
    use super::Nm;

    /// Nets that are improved side by side. It is fixed, so that results do not depend on the number of threads.
    pub const BATCH: usize = 12;

    /// A change must save this much track, or it would only chase the grid's noise.
    pub const WORTHWHILE: Nm = Nm::from_um(100);

    /// A net with more branches than this is only ever rerouted a branch at a time.
    pub const SMALL_TREE: usize = 7;

    /// How far a new way may stray. Fills are seldom far, and offer a great many cells.
    pub const MARGIN: Nm = Nm::from_um(6000);
    pub const MARGIN_AMONG_FILLS: Nm = Nm::from_um(2500);

    /// In nanometres of track: what each segment costs, and a via for each unit of its crowding a pad.
    pub const SEGMENT: f64 = 50_000.0;
    pub const CROWDED_VIA: f64 = 3e6;

    /// A neck costs this many times its length on top.
    pub const NECK_FACTOR: f64 = 4.0;

    /// A branch within this factor of the shortest way, plus so many nanometres, is not worth a search.
    pub const DIRECT_FACTOR: f64 = 1.03;
    pub const DIRECT_SLACK: f64 = 600_000.0;

    /// Nor is a shorter stub from a pad down to a fill.
    pub const LONGEST_DOG_BONE: Nm = Nm::from_um(1500);

    /// Each rip-up goes over all of its net's copper. A huge net tries only its worst branches: as many as keep these visits
    /// under this.
    pub const MOST_COPPER_VISITS: usize = 250_000;

    /// Neighbouring rip-ups get in each other's way, so only two in this many are tried at once, up to a limit.
    pub const RIP_UPS_PER_TWO: usize = 7;
    pub const MOST_AT_ONCE: usize = 8;
}

/// Redrawing off the grid.
pub mod tidy {
    use super::Nm;

    /// What looks cost, in nanometres of track: each segment, a right angle, an acute one, which traps acid, and a segment
    /// at no multiple of 45°.
    pub const SEGMENT: f64 = 300_000.0;
    pub const RIGHT_ANGLE: f64 = 450_000.0;
    pub const ACUTE_ANGLE: f64 = 20_000_000.0;
    pub const ODD_ANGLE: f64 = 900_000.0;

    /// A segment under this many nanometres looks like a mistake, and costs what it falls short by.
    pub const SLIVER: f64 = 150_000.0;

    /// For leaving an oblong pad slantwise through its side, and for leaving it square through its side.
    pub const SLANT_EXIT: f64 = 450_000.0;
    pub const SIDE_EXIT: f64 = 50_000.0;

    /// The most segments that one shortcut replaces. Repeating reaches further.
    pub const LONGEST_SPAN: usize = 7;

    /// A change must gain this many nanometres, so that rounding never sends two passes in circles.
    pub const LEAST_GAIN: f64 = 2000.0;

    /// The sizes of bevel to try on a sharp corner.
    pub const BEVELS: [Nm; 5] =
        [Nm::from_um(1000), Nm::from_um(500), Nm::from_um(250), Nm::from_um(120), Nm::from_um(30)];

    /// How many segments of each leg a move may redraw.
    pub const HUB_REACH: usize = 2;

    /// How many promising places are tried against the layout.
    pub const HUB_TRIES: usize = 8;

    /// A necked leg counts this many times its length on top, so that it does not grow to shorten the others.
    pub const NECKED_LEG: f64 = 2.0;

    /// The tolls that moving a hub may add to a leg, in nanometres of track.
    pub const HUB_TOLL_SLACK: f64 = 200_000.0;
    /// The same for leading a track on to its pad's anchor, which only a keep-out should prevent.
    pub const ANCHOR_TOLL_SLACK: f64 = 4_000_000.0;

    /// An acute fork is tried at so many places along each leg, this many nanometres apart.
    pub const FORK_STRIDES: u32 = 12;
    pub const FORK_STRIDE: f64 = 70_000.0;

    /// The crowding of a via that touches a thermal pad, or a small one. One that is only near a pad has under a half.
    pub const IN_THERMAL_PAD: f64 = 2.0;
    pub const IN_SMALL_PAD: f64 = 30.0;

    /// The room beyond the clearance that is worth moving for.
    pub const COMFORT: Nm = Nm::from_um(150);

    /// In nanometres: the least move that is worth making, and the shortest that a move may leave a segment.
    pub const LEAST_MOVE: f64 = 8_000.0;
    pub const SHORTEST_SEGMENT: f64 = 150_000.0;

    /// A move may raise a stretch's tolls by this factor, plus so many nanometres of track.
    pub const SLIDE_TOLL_FACTOR: f64 = 1.1;
    pub const SLIDE_TOLL_SLACK: f64 = 100_000.0;

    /// Tracks move a little at a time, so that a whole bundle can open out.
    pub const SPREAD_ROUNDS: usize = 6;

    /// A shorter track marks out no lane, and no track moves further to join one.
    pub const SHORTEST_LANE: Nm = Nm::from_um(1000);
    pub const LANE_REACH: Nm = Nm::from_um(6000);

    /// A run may also enter a lane this far in, past a pad of the net that marks it out.
    pub const LATE_ENTRY: Nm = Nm::from_um(1300);

    /// How many promising ways along a lane are tried against the layout.
    pub const LANE_TRIES: usize = 16;

    /// A neck is tried at full width in pieces of about this length.
    pub const PIECE: Nm = Nm::from_um(100);

    /// A stretch at full width is not worth its two changes of width if it is shorter.
    pub const SHORTEST_WIDE: Nm = Nm::from_um(350);

    /// Widths are multiples of this many nanometres, as a designer's would be.
    pub const WIDTH_STEP: i64 = 10_000;
}
