//! Reads KiCad's board, project and rule files into a [`Board`](copperwave_board::Board).
//!
//! A [`Document`] keeps the file's bytes and the places of its copper, so that a writer can splice rather than print.

mod budget;
mod custom;
mod dialect;
mod document;
mod error;
mod header;
mod items;
mod layers;
pub mod limits;
mod locks;
mod nets;
mod note;
mod offset;
mod outline;
mod read;
mod remarks;
mod settings;
mod stackup;
mod syntax;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

pub use dialect::Dialect;
pub use document::{Document, RaisedWarnings, ZoneOrigin};
pub use error::{ImportError, Problem};
pub use note::Note;
pub use offset::shrunk;
pub use syntax::Span;

/// The extension of a project file, which lies beside its board under the same name.
pub const PROJECT_EXTENSION: &str = "kicad_pro";
/// The extension of a file of custom rules, which lies beside its board under the same name.
pub const RULES_EXTENSION: &str = "kicad_dru";

/// The contents of a board's files.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    pub board: Vec<u8>,
    pub project: Option<Vec<u8>>,
    pub rules: Option<Vec<u8>>,
}

impl Sources {
    /// Those of the board at `path`, and of the project and the custom rules beside it. A symbolic link with no
    /// project beside it has those of the board that it leads to.
    pub fn read(path: &Path) -> Result<Self, ImportError> {
        let is_lone_link = path.is_symlink() && !is_there(&path.with_extension(PROJECT_EXTENSION));
        let target = is_lone_link.then(|| path.canonicalize().ok()).flatten();
        let beside = |extension| read_settings(&target.as_deref().unwrap_or(path).with_extension(extension));
        let board = read_file(path, limits::BOARD_BYTES)?;
        let rules = read_settings(&path.with_extension(RULES_EXTENSION))?;
        let rules = if rules.is_none() && is_lone_link { beside(RULES_EXTENSION)? } else { rules };
        Ok(Self { board, project: beside(PROJECT_EXTENSION)?, rules })
    }

    /// Those of the board at `path` under another project. The custom rules are that project's, or else the board's.
    pub fn read_with_project(path: &Path, project: &Path) -> Result<Self, ImportError> {
        let board = read_file(path, limits::BOARD_BYTES)?;
        let rules = [project, path].map(|owner| owner.with_extension(RULES_EXTENSION)).into_iter();
        let rules = rules.map(|rules| read_settings(&rules)).find_map(Result::transpose).transpose()?;
        Ok(Self { board, project: Some(read_file(project, limits::SETTINGS_BYTES)?), rules })
    }
}

/// Reads a board, with the project and the custom rules beside it.
pub fn load(path: &Path) -> Result<Document, ImportError> {
    parse(path, Sources::read(path)?)
}

/// Reads a board from memory. `path` only names the files in errors.
pub fn parse(path: &Path, sources: Sources) -> Result<Document, ImportError> {
    for (extension, bytes) in [(PROJECT_EXTENSION, &sources.project), (RULES_EXTENSION, &sources.rules)] {
        // UTF-16 has single NULs in every word, and at most three in a row.
        if bytes.as_ref().is_some_and(|bytes| bytes.starts_with(b"\0") || bytes.windows(4).any(|run| run == [0; 4])) {
            return Err(ImportError { file: path.with_extension(extension), line: None, problem: Problem::Zeroed });
        }
    }
    read::document(path, sources)
}

/// A link that leads nowhere is there too: its rules are missing, not absent.
fn is_there(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

fn read_settings(path: &Path) -> Result<Option<Vec<u8>>, ImportError> {
    if path.is_symlink() && !path.exists() {
        return Err(ImportError { file: path.to_owned(), line: None, problem: Problem::DanglingLink });
    }
    is_there(path).then(|| read_file(path, limits::SETTINGS_BYTES)).transpose()
}

fn read_file(path: &Path, most: u64) -> Result<Vec<u8>, ImportError> {
    let read = || -> io::Result<Option<Vec<u8>>> {
        let file = File::open(path)?;
        let length = file.metadata()?.len();
        if length > most {
            return Ok(None);
        }
        let mut bytes = Vec::with_capacity(length as usize + 1);
        // A pipe states no length.
        file.take(most + 1).read_to_end(&mut bytes)?;
        Ok((bytes.len() as u64 <= most).then_some(bytes))
    };
    let bytes = read().map_err(Problem::Io).and_then(|bytes| bytes.ok_or(Problem::FileTooLarge { most }));
    bytes.map_err(|problem| ImportError { file: path.to_owned(), line: None, problem })
}
