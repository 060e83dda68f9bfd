//! One board from its bytes to its routed bytes: read, prepare, route, vet, splice, review.

use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use copperwave_board::{Board, Nm, Routing, Track};
use copperwave_circuit::Intent;
use copperwave_export::splice;
use copperwave_flow::{Instant, Onlooker, Outcome, Progress, Settings};
use copperwave_import::{Document, Sources};
use copperwave_layout::Layout;
use copperwave_pour::{Filler, foresee_refill};
use copperwave_report::{Artwork, BoardReport, Picture, View, Weight};
use copperwave_review::Review;

use crate::choice::{Choice, layer_wishes, layers_named};
use crate::inspect::reading_notes;
use crate::prepare::prepare;
use crate::vet::vet;
use crate::{Error, Options, account, draw, pairs, raised, review, setback};

/// How a caller follows long work, and ends it early.
#[derive(Clone, Copy, Default)]
pub struct Watch<'a> {
    /// Once it is set, the best legal result so far is returned, marked as cut short.
    pub interrupted: Option<&'a AtomicBool>,
    pub progress: Option<&'a (dyn Fn(Progress) + Sync)>,
}

impl Watch<'_> {
    pub fn is_interrupted(&self) -> bool {
        self.interrupted.is_some_and(|flag| flag.load(Ordering::Relaxed))
    }
}

/// A board that was routed and checked.
#[derive(Debug)]
pub struct Routed {
    pub report: BoardReport,
    /// With the new copper on it.
    board: Board,
    intent: Intent,
    /// The input's, with the new copper spliced into the board.
    pub files: Sources,
}

/// Routes a board on the current rayon pool.
///
/// Copper that the options rip up is kept after all if the board would be the worse for it.
pub fn route(path: &Path, sources: Sources, options: &Options, watch: Watch) -> Result<Routed, Error> {
    route_in_view(path, sources, options, watch, None)
}

/// Like [`route`], with someone to see the copper as it is laid and ripped up.
pub fn route_in_view(
    path: &Path,
    sources: Sources,
    options: &Options,
    watch: Watch,
    onlooker: Option<Onlooker>,
) -> Result<Routed, Error> {
    let (started, original) = (Instant::now(), (options.reroute || options.repair).then(|| sources.clone()));
    let routed = route_since(started, path, sources, options, watch, Task::Route(onlooker))?;
    let Some(original) = original.filter(|_| setback::is_possible(&routed.report)) else { return Ok(routed) };
    let gentle = Options { reroute: false, repair: false, ..options.clone() };
    let kept = route_since(started, path, original, &gentle, watch, Task::OnlyFill)?;
    if !setback::is_worse(&routed.report, &kept.report, options) {
        return Ok(routed);
    }
    Ok(Routed { report: setback::explained(kept.report, routed.report), ..kept })
}

#[derive(Clone, Copy)]
enum Task<'a> {
    Route(Option<Onlooker<'a>>),
    /// Judges the board as it was found, but for its fills.
    OnlyFill,
}

fn route_since(
    started: Instant,
    path: &Path,
    sources: Sources,
    options: &Options,
    watch: Watch,
    task: Task,
) -> Result<Routed, Error> {
    let (project, rules) = (sources.project.clone(), sources.rules.clone());
    let mut document = copperwave_import::parse(path, sources)?;
    let choice = Choice::new(&document.board, options)?;
    let intent = crate::intent::intent(&document.board, options)?;
    let outlines = options.home_etch.then(|| document.outlines());
    let layer_wishes = layer_wishes(&document.board, options)?;
    let layers = layers_named(&document.board, &options.layers)?;
    let edits = prepare(&mut document, options, &choice, &intent)?;
    let settings = Settings {
        wave: options.core_wave(),
        seed: options.seed.unwrap_or_default(),
        deadline: started.checked_add(options.time_allowed()),
        interrupted: watch.interrupted,
        nets: choice.nets(),
        layers,
        via_kinds: &options.via_kinds(),
        home_etch: outlines.as_deref(),
        layer_wishes: &layer_wishes,
        progress: watch.progress,
        onlooker: None,
        intent: Some(&intent),
        // A repair keeps the widths of what it replaces.
        class_widths: options.class_widths || (options.repair && edits.lifted > 0),
        given_widths: &edits.given_widths,
        replaced: &edits.replaced,
        has_lifted: edits.lifted > 0,
        adds_pour: !edits.poured.is_empty(),
    };
    let board = &document.board;
    log::info!("read {} pads on {} nets after {:.0?}", board.pads.len(), board.nets.len(), started.elapsed());

    let mut outcome = match task {
        Task::Route(onlooker) => copperwave_flow::route(board, &Settings { onlooker, ..settings })?,
        Task::OnlyFill => {
            let layout = Layout::new(board);
            let fills = Filler::new(&layout).fill(&layout);
            let refill = foresee_refill(&layout, &fills, || false);
            Outcome { routing: Routing { fills, ..Routing::default() }, refill, ..Outcome::default() }
        }
    };
    log::info!("routed after {:.0?} and {} cells", started.elapsed(), outcome.work);
    let (routing, refill) = (std::mem::take(&mut outcome.routing), std::mem::take(&mut outcome.refill));
    let work_out = |routing: &Routing| Consequences::of(&document, routing, &intent, &choice);
    // The check nearly always passes the routing as it is.
    let (foreseen, vetted) = rayon::join(|| work_out(&routing), || vet(board, routing.clone(), refill));
    let Consequences { routed, review, mut signals, spliced } =
        if vetted.rejected.is_empty() { foreseen } else { work_out(&vetted.routing) };
    log::info!("checked and reviewed after {:.0?}", started.elapsed());

    let untouched = edits.lifted == 0 && edits.poured.is_empty() && vetted.changes_nothing(board);
    let on_signals = std::mem::take(&mut signals.remarks);
    let by_project = raised::faults(board, &vetted.routing, &document.raised_warnings);
    let report = BoardReport {
        board: path.display().to_string(),
        cut_short: outcome.cut_short,
        connections: if untouched { 0 } else { account::connections(board, &choice, &outcome) },
        length_mm: vetted.routing.tracks.iter().map(Track::length).sum::<Nm>().mm(),
        vias: vetted.routing.vias.len(),
        lifted: edits.lifted,
        remarks: reading_notes(&document).chain(edits.notes).chain(on_signals).chain(by_project).collect(),
        ..signals
    };
    let mut report = report.judged(account::remarks(board, &choice, &edits.poured, &outcome, &vetted));
    report.connections = report.connections.max(report.count(Weight::Open));
    let mut report = review::with_review(report, &routed, &intent, &review, &choice);
    let bytes = if untouched { document.source().to_vec() } else { spliced };
    report.seconds = started.elapsed().as_secs_f64();
    Ok(Routed { report, board: routed, intent, files: Sources { board: bytes, project, rules } })
}

/// What follows from a routing, whatever its faults.
struct Consequences {
    routed: Board,
    review: Review,
    signals: BoardReport,
    spliced: Vec<u8>,
}

impl Consequences {
    fn of(document: &Document, routing: &Routing, intent: &Intent, choice: &Choice) -> Self {
        let reviewed = || {
            let mut routed = Board { fills: routing.fills.clone(), ..document.board.clone() };
            routed.tracks.extend(&routing.tracks);
            routed.vias.extend(&routing.vias);
            (copperwave_review::review(&routed, intent), routed)
        };
        let rest =
            || rayon::join(|| pairs::account(&document.board, routing, intent, choice), || splice(document, routing));
        let ((review, routed), (signals, spliced)) = rayon::join(reviewed, rest);
        Self { routed, review, signals, spliced }
    }
}

impl Routed {
    pub fn picture(&self) -> Picture {
        draw::picture(&self.board, View::default())
    }

    /// The pictures for the HTML report.
    pub fn artwork(&self) -> io::Result<Artwork> {
        review::artwork(&self.board, &self.intent)
    }

    /// The same in two steps: `first` is shown them without the voltage drops, which take the longest.
    pub fn artwork_in_steps(&self, first: impl FnOnce(&Artwork)) -> io::Result<Artwork> {
        let artwork = Artwork::new(&self.board, self.picture()).inspect(first)?;
        artwork.with_drops(&self.board, &review::all_drop_maps(&self.board, &self.intent))
    }
}
