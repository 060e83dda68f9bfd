//! A folder to work in, and the program run inside it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use copperwave_board::{Board, LayerId, NetId, PadId, Shape, Track};
use serde_json::Value;
use tempfile::TempDir;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_copperwave");

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../fixtures/{name}.kicad_pcb"))
}

pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With one fixture as `board.kicad_pcb`.
    pub fn with(fixture: &str) -> Self {
        let folder = Self::new();
        folder.copy(fixture, "board");
        folder
    }

    /// With one fixture routed in place, and no backups.
    pub fn with_routed(fixture: &str) -> Self {
        let folder = Self::with(fixture);
        folder.run("route board.kicad_pcb --in-place").exits(0);
        fs::remove_dir_all(folder.path("board-backups")).unwrap();
        folder
    }

    pub fn copy(&self, name: &str, stem: &str) {
        for extension in ["kicad_pcb", "kicad_pro", "kicad_dru"] {
            let from = fixture(name).with_extension(extension);
            if extension == "kicad_pcb" || from.exists() {
                self.write(&format!("{stem}.{extension}"), fs::read(from).unwrap());
            }
        }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    #[track_caller]
    pub fn replace(&self, name: &str, old: &str, new: &str) {
        let text = self.read(name);
        assert!(text.contains(old), "{name} has no {old}");
        self.write(name, text.replace(old, new));
    }

    /// Adds items at the end of `board.kicad_pcb`.
    pub fn add_items(&self, items: &str) {
        let text = self.read("board.kicad_pcb");
        self.write("board.kicad_pcb", format!("{}  {items}\n)\n", text.trim_end().strip_suffix(')').unwrap()));
    }

    /// The names in a folder, sorted.
    pub fn list(&self, name: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(name)).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub fn board(&self, name: &str) -> Board {
        copperwave_import::load(&self.path(name)).unwrap().board
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).env_remove("RUST_LOG");
        command
    }

    /// Arguments are separated by spaces.
    pub fn run(&self, arguments: &str) -> Run {
        Run::of(self.command(PROGRAM).args(arguments.split(' ')))
    }

    /// Presses Ctrl-C once the program has begun to log, and expects exit code 130.
    #[cfg(unix)]
    #[track_caller]
    pub fn interrupt(&self, arguments: &str) {
        use std::io::{BufRead, BufReader, Read};
        use std::process::Stdio;

        let mut command = self.command(PROGRAM);
        command.args(arguments.split(' ')).arg("-v").stdout(Stdio::null()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let mut log = BufReader::new(child.stderr.take().unwrap());
        log.read_line(&mut String::new()).unwrap();
        Run::of(self.command("sh").args(["-c", &format!("kill -INT {}", child.id())])).exits(0);
        log.read_to_string(&mut String::new()).unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(130));
    }
}

#[derive(Debug)]
pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{self:#?}");
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "no '{text}' in:\n{}", self.stdout);
        self
    }

    /// Exit code 2, with this on stderr.
    #[track_caller]
    pub fn refuses(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "no '{text}' in {self:#?}");
        self.exits(2)
    }

    /// The boards of the JSON on stdout.
    pub fn boards(&self) -> Vec<Value> {
        serde_json::from_str::<Value>(&self.stdout).unwrap()["boards"].as_array().unwrap().clone()
    }
}

pub fn net(board: &Board, name: &str) -> NetId {
    board.net_ids().find(|&net| board.net(net).name == name).unwrap()
}

/// By a name such as `U1.14`.
pub fn pad(board: &Board, name: &str) -> PadId {
    board.pad_ids().find(|&pad| board.pad_name(pad) == name).unwrap()
}

/// In millimetres and on any one layer, between the pads, tracks and vias of some nets and those and the fills of others.
pub fn least_gap(board: &Board, ours: &[&str], theirs: &[&str]) -> f64 {
    let is_among =
        |names: &[&str], net: Option<NetId>| net.is_some_and(|net| names.contains(&board.net(net).name.as_str()));
    let shapes = |names: &[&str], layer: LayerId| -> Vec<Shape> {
        let pads = board.pads.iter().filter(|pad| is_among(names, pad.net)).filter_map(|pad| pad.copper_on(layer));
        let tracks = board.tracks.iter().filter(|track| is_among(names, track.net) && track.layer == layer);
        let vias = board.vias.iter().filter(|via| is_among(names, via.net)).map(|via| via.shape());
        pads.flat_map(|copper| copper.shapes.clone()).chain(tracks.flat_map(Track::shapes)).chain(vias).collect()
    };
    let mut least = f64::INFINITY;
    for layer in board.all_layers().iter() {
        let fills =
            board.fills.iter().filter(|fill| fill.layer == layer && is_among(theirs, board.zone(fill.zone).net));
        let others = shapes(theirs, layer);
        for shape in shapes(ours, layer) {
            let gaps =
                others.iter().map(|other| other.gap(&shape)).chain(fills.clone().map(|fill| fill.region.gap(&shape)));
            least = gaps.fold(least, f64::min);
        }
    }
    least / 1e6
}

pub fn tracks_of(board: &Board, name: &str) -> Vec<Track> {
    board.tracks.iter().copied().filter(|track| track.net == Some(net(board, name))).collect()
}

/// A board of KiCad 10 with no project, from `(0, 0)` to `size`.
pub fn bare_board(size: (f64, f64), items: &str) -> String {
    let (width, height) = size;
    format!(
        "(kicad_pcb (version 20260206)\n\
         (layers (0 \"F.Cu\" signal) (2 \"B.Cu\" signal) (25 \"Edge.Cuts\" user))\n\
         (gr_rect (start 0 0) (end {width} {height}) (stroke (width 0.1)) (fill no) (layer \"Edge.Cuts\"))\n{items})\n"
    )
}

/// A part with one pad.
pub fn part(number: usize, (x, y): (f64, f64), pad: &str, net: &str) -> String {
    format!(
        "(footprint \"pad\" (layer \"F.Cu\") (at {x:.3} {y:.3}) (property \"Reference\" \"P{number}\" (layer \"F.Fab\")) \
         (pad \"1\" {pad} (net \"{net}\")))\n"
    )
}

pub const PIN: &str = "thru_hole circle (at 0 0) (size 1.6 1.6) (drill 0.8) (layers \"*.Cu\" \"*.Mask\")";

/// Hundreds of long nets that all cross: far more than a moment's work.
pub fn laborious_board() -> String {
    const SIDE: usize = 30;
    let place = |index: usize| (2.0 + 2.54 * (index % SIDE) as f64, 2.0 + 2.54 * (index / SIDE) as f64);
    let pins =
        (0..SIDE * SIDE).map(|index| part(index, place(index * 377 % (SIDE * SIDE)), PIN, &format!("N{}", index / 2)));
    bare_board((78.0, 78.0), &pins.collect::<String>())
}

pub const PAD: &str = "smd rect (at 0 0) (size 1.5 1.5) (layers \"F.Cu\" \"F.Mask\")";

/// With a board of 40 by 30 mm that has these items.
pub fn folder_of(items: &[String]) -> Folder {
    let folder = Folder::new();
    folder.write("board.kicad_pcb", bare_board((40.0, 30.0), &items.concat()));
    folder
}

pub fn pads(net: &str, pad: &str, places: &[(f64, f64)]) -> String {
    places.iter().enumerate().map(|(number, &place)| part(number, place, pad, net)).collect()
}

/// Its segments have the ids `NET-0`, `NET-1` and so on.
pub fn track(net: &str, layer: &str, width: f64, corners: &[(f64, f64)]) -> String {
    let segment = |(index, pair): (usize, &[(f64, f64)])| {
        let ((x, y), (to_x, to_y)) = (pair[0], pair[1]);
        format!(
            "(segment (start {x} {y}) (end {to_x} {to_y}) (width {width}) (layer \"{layer}\") (net \"{net}\") \
             (uuid \"{net}-{index}\"))\n"
        )
    };
    corners.windows(2).enumerate().map(segment).collect()
}
