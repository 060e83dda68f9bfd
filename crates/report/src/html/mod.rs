//! The report for people: one page that needs no other file and no network.
//!
//! The page's script builds everything from embedded JSON and sets users' text only as text. `page.js` and `page.css`
//! are built from `web/`, and are kept here so that this crate needs only Rust.

use std::io::{self, Write};

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use copperwave_board::{Board, LayerSet, NetId, Nm, Pad, PadId, Rect, Shape};
use copperwave_review::DropMap;
use flate2::Compression;
use flate2::write::GzEncoder;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::picture::DROP_COLOURS;
use crate::{BoardReport, Picture, Weight};

/// The longer side of a thumbnail, in pixels.
const THUMBNAIL: u32 = 120;

/// A board's pictures, packed for the page.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Artwork {
    /// A PNG in base 64.
    thumbnail: String,
    /// Gzipped and in base 64, so that a page of hundreds of boards parses only the one that is shown.
    svg: String,
    layers: Vec<(String, String)>,
    nets: Vec<String>,
    /// Each part's reference, with the centre and the size of the box round its pads, in micrometres.
    #[serde(default)]
    parts: Vec<(String, [i64; 4])>,
    /// Each pad's name, net and box, like those of the parts, and its layers as bits.
    #[serde(default)]
    pads: Vec<(String, Option<usize>, [i64; 4], u32)>,
    /// For each net that carries current: its index, and the SVG of its voltage drop, packed like the board's.
    #[serde(default)]
    drops: Vec<(usize, String)>,
}

impl Artwork {
    pub fn new(board: &Board, picture: Picture) -> io::Result<Self> {
        let layers = board.all_layers().iter();
        let layers =
            layers.map(|id| (board.layers[id.index()].label.clone(), format!("#{:06x}", picture.layer_rgb(id))));
        Ok(Self {
            layers: layers.collect(),
            nets: board.nets.iter().map(|net| net.name.clone()).collect(),
            parts: parts(board),
            pads: board.pads.iter().enumerate().map(|(index, pad)| pad_label(board, index, pad)).collect(),
            drops: Vec::new(),
            svg: packed(&picture)?,
            thumbnail: BASE64.encode(picture.fitted(THUMBNAIL).png().map_err(io::Error::other)?),
        })
    }

    pub fn with_drops(self, board: &Board, maps: &[DropMap]) -> io::Result<Self> {
        let drops = maps.iter().map(|map| Ok((map.net.index(), packed(&Picture::only_drop(board, map))?)));
        Ok(Self { drops: drops.collect::<io::Result<_>>()?, ..self })
    }
}

fn packed(picture: &Picture) -> io::Result<String> {
    let mut svg = GzEncoder::new(Vec::new(), Compression::default());
    svg.write_all(picture.svg().as_bytes())?;
    Ok(BASE64.encode(svg.finish()?))
}

fn bounds(pad: &Pad) -> Option<Rect> {
    pad.copper.iter().flat_map(|copper| &copper.shapes).map(Shape::bounds).reduce(Rect::union)
}

fn place(around: Rect) -> [i64; 4] {
    [Nm(around.centre().x), Nm(around.centre().y), around.width(), around.height()].map(|nm| nm.0 / 1000)
}

fn pad_label(board: &Board, index: usize, pad: &Pad) -> (String, Option<usize>, [i64; 4], u32) {
    let around = bounds(pad).unwrap_or(Rect::spanning(pad.position, pad.position));
    let layers = pad.copper.iter().fold(LayerSet::NONE, |layers, copper| layers | copper.layers);
    (board.pad_name(PadId::from_index(index)), pad.net.map(NetId::index), place(around), layers.0)
}

fn parts(board: &Board) -> Vec<(String, [i64; 4])> {
    let mut boxes = vec![None::<Rect>; board.footprints.len()];
    for pad in &board.pads {
        let around = &mut boxes[pad.footprint.index()];
        *around = bounds(pad).into_iter().chain(*around).reduce(Rect::union);
    }
    board
        .footprints
        .iter()
        .zip(boxes)
        .filter_map(|(part, around)| Some((part.reference.clone(), place(around?))))
        .collect()
}

/// All that the viewer shows of one board.
pub fn page_entry(board: &BoardReport, artwork: Option<&Artwork>) -> Value {
    let traits: Vec<_> = board.remarks.iter().map(|remark| (remark.kind.weight(), remark.kind.heading())).collect();
    let counts = [Weight::Open, Weight::Problem, Weight::Finding, Weight::Compromise].map(|weight| board.count(weight));
    let colours = DROP_COLOURS.map(|rgb| format!("#{rgb:06x}"));
    json!({ "report": board, "traits": traits, "counts": counts, "art": artwork, "dropColours": colours })
}

/// `artworks` goes with `boards` by position.
pub fn write_html(mut out: impl Write, boards: &[BoardReport], artworks: &[Option<Artwork>]) -> io::Result<()> {
    let entries = boards.iter().zip(artworks).map(|(board, artwork)| page_entry(board, artwork.as_ref()));
    let data = json!({ "tally": crate::tally(boards), "boards": entries.collect::<Vec<_>>() });
    write!(
        out,
        include_str!("page.html"),
        style = include_str!("page.css"),
        // Without `<`, no name can close the element that holds the data.
        data = data.to_string().replace('<', "\\u003c"),
        script = include_str!("page.js"),
    )
}
