//! Judges a board's copper against its circuit.

use std::io;
use std::path::Path;

use copperwave_board::Board;
use copperwave_circuit::Intent;
use copperwave_flow::Instant;
use copperwave_import::Sources;
use copperwave_layout::{Connectivity, Layout};
use copperwave_pour::Filler;
use copperwave_report::{Artwork, BoardReport, Kind, Picture, Remark, View};
use copperwave_review::{DropMap, Finding, Review, Topic, drop_maps};

use crate::choice::{Choice, layers_named, net_named};
use crate::draw::{Drawing, picture};
use crate::error::Error;
use crate::intent::intent;
use crate::names::shortened;
use crate::options::Options;

/// A board that was reviewed as it is saved.
#[derive(Debug)]
pub struct Reviewed {
    pub report: BoardReport,
    board: Board,
    intent: Intent,
}

/// Of `options`, only what they say of the circuit counts.
///
/// Missing what they state, or a safe gap from mains, leaves the board unfinished, and so does an open connection.
pub fn review(path: &Path, sources: Sources, options: &Options) -> Result<Reviewed, Error> {
    let started = Instant::now();
    let mut board = copperwave_import::parse(path, sources)?.board;
    let intent = intent(&board, options)?;
    let filled =
        fill_if_bare(&mut board).then(|| Remark::new(Kind::Note, "the zones had no fills, so these are our own"));
    let report = BoardReport { board: path.display().to_string(), ..BoardReport::default() };
    let (review, open) = rayon::join(|| copperwave_review::review(&board, &intent), || open_nets(&board));
    let report = with_review(report, &board, &intent, &review, &Choice::ALL);
    let report =
        BoardReport { seconds: started.elapsed().as_secs_f64(), ..report.judged(open.into_iter().chain(filled)) };
    Ok(Reviewed { report, board, intent })
}

/// A picture of one net, coloured by its voltage drop.
pub fn draw_drop(
    path: &Path,
    sources: Sources,
    options: &Options,
    net: &str,
    drawing: &Drawing,
) -> Result<Picture, Error> {
    let mut board = copperwave_import::parse(path, sources)?.board;
    let (intent, net) = (intent(&board, options)?, net_named(&board, net)?);
    let layers = layers_named(&board, &drawing.layers)?;
    fill_if_bare(&mut board);
    let map = drop_maps(&board, &intent, &[net]).pop().ok_or_else(|| Error::NoCurrent(board.net(net).name.clone()))?;
    let view = View { width: drawing.width, window: drawing.window, layers };
    Ok(Picture::new(&board, [], view).with_drop(&board, &map, layers))
}

impl Reviewed {
    /// The pictures for the HTML report.
    pub fn artwork(&self) -> io::Result<Artwork> {
        artwork(&self.board, &self.intent)
    }
}

/// What a net that was not chosen lacks is not held against the run, but a gap has two sides.
pub(crate) fn with_review(
    report: BoardReport,
    board: &Board,
    intent: &Intent,
    review: &Review,
    choice: &Choice,
) -> BoardReport {
    let counts = |finding: &Finding| finding.topic == Topic::Isolation || choice.includes(finding.net);
    report.reviewed(board, intent, review, counts)
}

pub(crate) fn artwork(board: &Board, intent: &Intent) -> io::Result<Artwork> {
    let (artwork, maps) =
        rayon::join(|| Artwork::new(board, picture(board, View::default())), || all_drop_maps(board, intent));
    artwork?.with_drops(board, &maps)
}

pub(crate) fn all_drop_maps(board: &Board, intent: &Intent) -> Vec<DropMap> {
    drop_maps(board, intent, &board.net_ids().collect::<Vec<_>>())
}

/// Returns whether that gave the board any fills.
fn fill_if_bare(board: &mut Board) -> bool {
    let is_bare = board.fills.iter().all(|fill| board.zone(fill.zone).teardrop);
    let wants_fills = is_bare && board.zones.iter().any(|zone| zone.net.is_some() && !zone.teardrop);
    if wants_fills {
        let layout = Layout::new(board);
        let fills = Filler::new(&layout).fill(&layout);
        board.fills = fills;
    }
    wants_fills && !board.fills.is_empty()
}

/// The review passes over what is not joined, so its silence on an unrouted board must not read as praise.
fn open_nets(board: &Board) -> Option<Remark> {
    let connectivity = Connectivity::new(&Layout::new(board), &board.fills);
    let open: Vec<_> = board.net_ids().filter(|&net| connectivity.open_count(net) > 0).collect();
    let (&first, names) = (open.first()?, shortened(open.iter().map(|&net| board.net(net).name.as_str())));
    let text = match open.len() {
        1 => format!("{names} is not fully joined, so it was reviewed only in part"),
        _ => format!("{names} are not fully joined, so they were reviewed only in part"),
    };
    let remedy = Some("copperwave check lists the connections, and copperwave route makes them".to_owned());
    Some(Remark { remedy, ..Remark::new(Kind::Unconnected, text) }.on_net(board, Some(first)))
}
