//! The steps from a board's files to a document.

use std::path::Path;

use copperwave_board::Nm;
use rustc_hash::FxHashMap;

use crate::error::Fault;
use crate::header::Header;
use crate::settings::{Project, Settings};
use crate::syntax::BYTE_ORDER_MARK;
use crate::{
    Document, ImportError, Note, PROJECT_EXTENSION, Problem, Sources, Span, budget, custom, items, locks, nets,
    outline, remarks, stackup,
};

pub(crate) fn document(path: &Path, sources: Sources) -> Result<Document, ImportError> {
    let mut source = sources.board;
    if source.starts_with(BYTE_ORDER_MARK) {
        source.drain(..BYTE_ORDER_MARK.len());
    }
    if Span::root_name(&source) != Some(b"kicad_pcb") {
        let problem = other_kind(&source).map_or(Problem::NotABoard, Problem::OtherKind);
        return Err(ImportError { file: path.to_owned(), line: None, problem });
    }
    let project = sources.project.map(|bytes| Project::read(&path.with_extension(PROJECT_EXTENSION), &bytes));
    let project = project.transpose()?;
    let document = board(&source, project);
    let (document, header, settings) =
        document.map_err(|fault| merge_conflict(&source).unwrap_or(fault).in_file(path, &source))?;
    let mut document = Document { source, ..document };
    custom::apply(&mut document, &header, &settings, path, sources.rules.as_deref())?;
    budget::uncrowded(&document.board).map_err(|problem| ImportError { file: path.to_owned(), line: None, problem })?;
    document.propagate_nets();
    Ok(document)
}

/// All of a document but its source and its custom rules, and what those need.
fn board(source: &[u8], project: Option<Project>) -> Result<(Document, Header, Settings), Fault> {
    let spans = Span::items_of_root(source)?;
    let mut header = Header::read(&spans)?;
    header.variables.extend(project.iter().flat_map(|project| project.variables.clone()));
    let (settings, mut notes) = match (Settings::in_board(&spans, header.dialect)?, project) {
        (Some(own), None) => (own, vec![]),
        (Some(own), Some(_)) => (own, vec![Note::ProjectRulesIgnored]),
        (None, Some(project)) => (project.settings, vec![]),
        (None, None) => (Settings::default(), vec![Note::NoProject]),
    };

    let sheet = items::read(&header, &spans)?;
    let mut board = sheet.board;
    notes.extend(sheet.notes);
    locks::inherit(source, &spans, &sheet.places, &mut board);
    board.stackup = stackup::read(&spans, &header.layers);
    board.remarks = remarks::read(&spans);
    board.presets = settings.presets();
    board.layers = header.layers.copper.clone();
    board.rules = settings.rules(header.mask.clone());
    board.nets = settings.nets(&sheet.net_names, header.dialect);
    for via in board.vias.iter_mut().filter(|via| via.drill == Nm::ZERO) {
        via.drill = via.net.map_or(&board.rules.default_class, |net| &board.nets[net.index()].class).via_drill;
    }
    outline::enclose(&mut board, sheet.cuts, &mut notes).map_err(|problem| problem.at(0))?;

    let mut numbers: FxHashMap<&str, u32> = FxHashMap::default();
    for (&number, name) in &header.nets {
        numbers.entry(name).and_modify(|least| *least = number.min(*least)).or_insert(number);
    }
    let net_numbers = board.nets.iter().map(|net| numbers.get(net.name.as_str()).copied()).collect();
    let document = Document {
        board,
        notes,
        raised_warnings: settings.raised_warnings.clone(),
        source: Vec::new(),
        dialect: header.dialect,
        layer_names: header.layers.file_names.clone(),
        net_numbers,
        places: sheet.places,
        lifted: Vec::new(),
        renamed: nets::Renamed::default(),
    };
    Ok((document, header, settings))
}

/// A conflict breaks a file in many ways, none of which would name the cause.
fn merge_conflict(source: &[u8]) -> Option<Fault> {
    const MARKER: &[u8] = b"\n<<<<<<< ";
    source.windows(MARKER.len()).position(|window| window == MARKER).map(|at| Problem::MergeConflict.at(at + 1))
}

/// The files that get mistaken for a board.
fn other_kind(source: &[u8]) -> Option<&'static str> {
    const BY_START: &[(&[u8], &str)] = &[
        (b"(kicad_sch", "a KiCad schematic"),
        (b"EESchema", "a KiCad schematic"),
        (b"(kicad_symbol_lib", "a KiCad symbol library"),
        (b"(footprint", "a single KiCad footprint"),
        (b"(module", "a single KiCad footprint"),
        (b"(export", "a netlist"),
        (b"(version", "a file of custom rules"),
        (b"(pcb", "a Specctra design"),
        (b"(session", "a Specctra session"),
        (b"PCBNEW-BOARD", "a .brd file of KiCad 3 or earlier (open and save it in KiCad)"),
        (b"{", "a project or other JSON file"),
        (b"<?xml", "an XML file, such as an Eagle board"),
        (b"G04", "a Gerber file"),
        (b"%FS", "a Gerber file"),
        (b"%TF", "a Gerber file"),
        (b"%MO", "a Gerber file"),
        (b"M48", "a drill file"),
        (b"PK\x03\x04", "a zip archive"),
        (b"version https://git-lfs", "a Git LFS pointer (run `git lfs pull`)"),
        (b"\xFF\xFE", "UTF-16 text (save it as UTF-8)"),
        (b"\xFE\xFF", "UTF-16 text (save it as UTF-8)"),
    ];
    match source.trim_ascii_start() {
        [] => Some("an empty file"),
        text => BY_START.iter().find(|(start, _)| text.starts_with(start)).map(|&(_, kind)| kind),
    }
}
