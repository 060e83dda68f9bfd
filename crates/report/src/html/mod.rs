//! The report for people: one page that needs no other file and no network.
//!
//! The page's script builds everything from embedded JSON and sets users' text only as text.

use std::io::{self, Write};

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use copperwave_board::Board;
use flate2::Compression;
use flate2::write::GzEncoder;
use serde::{Deserialize, Serialize};
use serde_json::json;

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
}

impl Artwork {
    pub fn new(board: &Board, picture: Picture) -> io::Result<Self> {
        let mut svg = GzEncoder::new(Vec::new(), Compression::default());
        svg.write_all(picture.svg().as_bytes())?;
        let layers = board.all_layers().iter();
        let layers =
            layers.map(|id| (board.layers[id.index()].label.clone(), format!("#{:06x}", picture.layer_rgb(id))));
        Ok(Self {
            layers: layers.collect(),
            nets: board.nets.iter().map(|net| net.name.clone()).collect(),
            svg: BASE64.encode(svg.finish()?),
            thumbnail: BASE64.encode(picture.fitted(THUMBNAIL).png().map_err(io::Error::other)?),
        })
    }
}

/// `artworks` goes with `boards` by position.
pub fn write_html(mut out: impl Write, boards: &[BoardReport], artworks: &[Option<Artwork>]) -> io::Result<()> {
    let entries = boards.iter().zip(artworks).map(|(board, artwork)| {
        let traits: Vec<_> = board.remarks.iter().map(|remark| (remark.kind.weight(), remark.kind.heading())).collect();
        let counts = [Weight::Open, Weight::Problem, Weight::Compromise].map(|weight| board.count(weight));
        json!({ "report": board, "headline": board.headline(), "traits": traits, "counts": counts, "art": artwork })
    });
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
