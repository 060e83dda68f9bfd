//! One board from its files to its routed bytes: read, prepare, route, vet, splice.

use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use copperwave_board::{Board, LayerSet, NetId, Nm, Track, ZoneId};
use copperwave_core::{Progress, Settings};
use copperwave_export::splice;
use copperwave_import::{Document, Sources};
use copperwave_report::{Artwork, BoardReport, Kind, Picture, Remark, View, Weight};

use crate::choice::{Choice, layers_named, net_named, pairs_named, set_width};
use crate::destination::Destination;
use crate::inspect::reading_notes;
use crate::vet::vet;
use crate::{Error, Options, account, draw, pairs, repair};

/// How a caller follows long work, and ends it early.
#[derive(Clone, Copy, Default)]
pub struct Watch<'a> {
    /// Once it is set, the best legal result so far is returned, marked as cut short.
    pub interrupted: Option<&'a AtomicBool>,
    pub progress: Option<&'a (dyn Fn(Progress) + Sync)>,
}

/// A board that was routed and checked.
#[derive(Debug)]
pub struct Routed {
    report: BoardReport,
    /// With the new copper on it.
    board: Board,
    files: Sources,
}

/// Routes a board under the rules of the project beside it. No file is written.
pub fn route(board: impl AsRef<Path>, options: &Options) -> Result<Routed, Error> {
    route_sources(board.as_ref(), Sources::read(board.as_ref())?, options, Watch::default())
}

/// Routes a board and saves it as `output`, which may be the board itself.
///
/// Beyond what [`Routed::save`] promises, it refuses to replace an `output` that changes in the meantime.
pub fn route_file(
    board: impl AsRef<Path>,
    output: impl AsRef<Path>,
    options: &Options,
    watch: Watch,
) -> Result<Routed, Error> {
    let destination = Destination::claim(output.as_ref())?;
    let mut routed = route_sources(board.as_ref(), Sources::read(board.as_ref())?, options, watch)?;
    routed.write(&destination)?;
    Ok(routed)
}

/// A rerouting that is cut short is dropped if the copper that it lifted did better.
pub(crate) fn route_sources(path: &Path, sources: Sources, options: &Options, watch: Watch) -> Result<Routed, Error> {
    let (started, original) = (Instant::now(), options.reroute.then(|| sources.clone()));
    let routed = route_since(started, path, sources, options, watch)?;
    let flaws = |routed: &Routed| routed.report.count(Weight::Open) + routed.report.count(Weight::Problem);
    let Some(original) = original.filter(|_| routed.report.cut_short && flaws(&routed) > 0) else { return Ok(routed) };
    let kept = route_since(started, path, original, &Options { reroute: false, ..options.clone() }, watch)?;
    if flaws(&kept) >= flaws(&routed) {
        return Ok(routed);
    }
    let remark = Remark::new(Kind::NotRerouted, "the work was cut short, so the old tracks are kept".to_owned());
    Ok(Routed { report: BoardReport { cut_short: true, ..kept.report }.judged(vec![remark]), ..kept })
}

fn route_since(
    started: Instant,
    path: &Path,
    sources: Sources,
    options: &Options,
    watch: Watch,
) -> Result<Routed, Error> {
    let (project, rules) = (sources.project.clone(), sources.rules.clone());
    let mut document = copperwave_import::parse(path, sources)?;
    let choice = Choice::new(&document.board, options)?;
    let outlines = options.home_etch.then(|| document.outlines());
    let named_pairs = pairs_named(&document.board, &options.pair)?;
    let settings = Settings {
        wave: options.core_wave(),
        seed: options.seed.unwrap_or_default(),
        deadline: started.checked_add(options.time_allowed()),
        interrupted: watch.interrupted,
        nets: choice.nets(),
        layers: layers_named(&document.board, &options.layers)?,
        home_etch: outlines.as_deref(),
        pairs: &named_pairs,
        progress: watch.progress,
    };
    let edits = prepare(&mut document, options, &choice)?;
    let board = &document.board;
    log::info!("read {} pads on {} nets after {:.0?}", board.pads.len(), board.nets.len(), started.elapsed());

    let mut outcome = copperwave_core::route(board, &settings)?;
    log::info!("routed after {:.0?} and {} cells", started.elapsed(), outcome.work);
    let vetted = vet(board, std::mem::take(&mut outcome.routing));
    log::info!("checked after {:.0?}", started.elapsed());

    let untouched = edits.lifted == 0 && !edits.poured && vetted.changes_nothing(board);
    let bytes = if untouched { document.source().to_vec() } else { splice(&document, &vetted.routing) };
    let (pairs, on_pairs) = pairs::account(board, &vetted.routing, &named_pairs, &choice);
    let report = BoardReport {
        board: path.display().to_string(),
        cut_short: outcome.cut_short,
        connections: outcome.connections,
        length_mm: vetted.routing.tracks.iter().map(Track::length).sum::<Nm>().mm(),
        vias: vetted.routing.vias.len(),
        lifted: edits.lifted,
        pairs,
        remarks: reading_notes(&document).chain(edits.notes).chain(on_pairs).collect(),
        seconds: started.elapsed().as_secs_f64(),
        ..BoardReport::default()
    };
    let mut report = report.judged(account::remarks(board, &choice, &outcome, &vetted));
    if untouched {
        // The router counts those that only a fill makes as missing, since it trusts no stored fill.
        report.connections = report.count(Weight::Open);
    }
    let mut board = document.board;
    board.tracks.extend(vetted.routing.tracks);
    board.vias.extend(vetted.routing.vias);
    board.fills = vetted.routing.fills;
    Ok(Routed { report, board, files: Sources { board: bytes, project, rules } })
}

/// What the options did to a board before routing.
#[derive(Default)]
struct Edits {
    lifted: usize,
    poured: bool,
    notes: Vec<Remark>,
}

fn prepare(document: &mut Document, options: &Options, choice: &Choice) -> Result<Edits, Error> {
    let mut edits = Edits::default();
    for width in &options.width {
        set_width(&mut document.board, width)?;
    }
    if options.reroute {
        let (tracks, vias) = document.lift(
            |_, track| !track.locked && track.net.is_some() && choice.includes(track.net),
            |_, via| !via.locked && via.net.is_some() && choice.includes(via.net),
        );
        edits.lifted += tracks + vias;
    }
    if options.repair {
        edits.lifted += repair::lift_damage(document, choice);
    }
    if let Some(name) = &options.pour {
        let net = net_named(&document.board, name)?;
        let added = document.add_pour(net);
        edits.poured = !added.is_empty();
        edits.notes.extend(pour_notes(&document.board, net, &added));
    }
    Ok(edits)
}

/// Where a pour was added, and why not on the other outer layers.
fn pour_notes(board: &Board, net: NetId, added: &[ZoneId]) -> Vec<Remark> {
    let name = &board.net(net).name;
    let new: LayerSet = added.iter().flat_map(|&zone| board.zone(zone).layers.iter()).collect();
    let own: LayerSet = board
        .zones
        .iter()
        .filter(|zone| zone.net == Some(net) && !zone.teardrop)
        .flat_map(|zone| zone.layers.iter())
        .collect();
    let outer = board.outer_layers();
    let note = |layers: LayerSet, text: &dyn Fn(String) -> String| {
        let labels: Vec<_> = layers.iter().map(|layer| board.layers[layer.index()].label.as_str()).collect();
        (!layers.is_empty()).then(|| Remark::new(Kind::Note, text(labels.join(" and "))))
    };
    let notes = [
        note(new, &|layers| format!("added a pour of {name} on {layers}")),
        note((own & outer).without(new), &|layers| format!("{name} has a pour on {layers} already")),
        note(outer.without(own), &|layers| {
            format!("no pour of {name} on {layers}: another zone there has priority 0; raise it")
        }),
    ];
    notes.into_iter().flatten().collect()
}

impl Routed {
    /// The verdict, the figures, and all that is open or was compromised.
    pub fn report(&self) -> &BoardReport {
        &self.report
    }

    /// For a caller that has more to say before the reports are written.
    pub fn report_mut(&mut self) -> &mut BoardReport {
        &mut self.report
    }

    /// The board file: the input's bytes with the new copper spliced in.
    pub fn bytes(&self) -> &[u8] {
        &self.files.board
    }

    pub fn picture(&self) -> Picture {
        draw::picture(&self.board, View::default())
    }

    /// Writes the board, with the project and the custom rules beside it under the same name.
    ///
    /// Each file is replaced in one step, and what it held is first kept in `NAME-backups/`. A board that KiCad has
    /// open is not replaced.
    pub fn save(&mut self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.write(&Destination::claim(path.as_ref())?)
    }

    pub(crate) fn write(&mut self, destination: &Destination) -> Result<(), Error> {
        let written = destination.write(&self.files)?;
        self.report.output = Some(destination.path().display().to_string());
        self.report.backups = written.backups.iter().map(|path| path.display().to_string()).collect();
        self.report.remarks.extend(written.foreign.iter().map(|path| {
            let text = format!("KiCad will judge the output by {}, which the input does not have", path.display());
            Remark::new(Kind::Note, text)
        }));
        Ok(())
    }

    pub(crate) fn artwork(&self) -> Result<Artwork, Error> {
        Artwork::new(&self.board, self.picture()).map_err(Error::io("draw", self.report.board.as_ref()))
    }
}
