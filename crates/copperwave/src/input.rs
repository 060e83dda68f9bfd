//! Reads a board with the right rules, and refuses one that has evidently lost them.

use std::fs;
use std::path::{Path, PathBuf};

use copperwave_import::{Note, PROJECT_EXTENSION, Sources};

use crate::Error;
use crate::paths::{BACKUPS_SUFFIX, BOARD_EXTENSION, folder_of, has_extension};

/// A board's file, and where its rules are. Any path converts to one.
#[derive(Clone, Debug)]
pub struct Input {
    pub board: PathBuf,
    /// A `.kicad_pro` to use, with the custom rules beside it, in place of the one that has the board's name.
    pub project: Option<PathBuf>,
}

impl<P: AsRef<Path>> From<P> for Input {
    fn from(board: P) -> Self {
        Self { board: board.as_ref().to_owned(), project: None }
    }
}

/// What shows that a project is a board's own, from the weakest to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Evidence {
    /// It is the folder's only project, and no board has its name.
    Orphan,
    /// One name holds the other, which has this many letters.
    Name(usize),
    /// The board's parts come from the schematic of that name.
    Schematic,
}

impl Input {
    /// For work that the rules do not change.
    pub(crate) fn read_as_found(&self) -> Result<Sources, Error> {
        match &self.project {
            Some(project) if !has_extension(project, PROJECT_EXTENSION) => Err(Error::ProjectName(project.clone())),
            Some(project) => Ok(Sources::read_with_project(&self.board, project)?),
            None => Ok(Sources::read(&self.board)?),
        }
    }

    pub(crate) fn read(&self) -> Result<Sources, Error> {
        let sources = self.read_as_found()?;
        if sources.project.is_none()
            && let Some(project) = evident_project(&self.board, &sources.board)
            // Up to KiCad 5 a board holds its own rules.
            && copperwave_import::parse(&self.board, sources.clone())?.notes.contains(&Note::NoProject)
        {
            return Err(Error::LostProject { board: self.board.clone(), project });
        }
        Ok(sources)
    }
}

/// The project that a board was copied, renamed or backed up from.
fn evident_project(board: &Path, bytes: &[u8]) -> Option<PathBuf> {
    let folder = folder_of(board);
    let is_backup = stem(&std::path::absolute(folder).ok()?).ends_with(BACKUPS_SUFFIX);
    let mut projects = projects_in(board.parent()?);
    if is_backup {
        projects.extend(projects_in(&folder.join("..")));
    }
    let (name, text) = (stem(board).to_lowercase(), String::from_utf8_lossy(bytes));
    let evidence = |project: &PathBuf| {
        let own = stem(project).to_lowercase();
        if text.contains(&format!("\"{}.kicad_sch\"", stem(project))) {
            Some(Evidence::Schematic)
        } else if holds_as_word(&name, &own) {
            Some(Evidence::Name(own.len()))
        } else if project.with_extension(BOARD_EXTENSION).exists() {
            None
        } else if holds_as_word(&own, &name) {
            Some(Evidence::Name(name.len()))
        } else {
            (projects.len() == 1).then_some(Evidence::Orphan)
        }
    };
    projects.iter().filter_map(|project| Some((evidence(project)?, project))).max().map(|(_, best)| best.clone())
}

fn projects_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten();
    let paths = entries.map(|entry| folder.join(entry.file_name()));
    paths.filter(|path| has_extension(path, PROJECT_EXTENSION)).collect()
}

fn stem(path: &Path) -> String {
    let name = if path.is_dir() { path.file_name() } else { path.file_stem() };
    name.unwrap_or_default().to_string_lossy().into_owned()
}

/// Whether `word` stands in `name` with no letter running on from it, nor a digit from a digit.
fn holds_as_word(name: &str, word: &str) -> bool {
    let runs_on = |one: Option<char>, other: Option<char>| {
        one.zip(other).is_some_and(|(a, b)| a.is_alphabetic() && b.is_alphabetic() || a.is_numeric() && b.is_numeric())
    };
    name.match_indices(word).any(|(at, _)| {
        !runs_on(name[..at].chars().next_back(), word.chars().next())
            && !runs_on(word.chars().next_back(), name[at + word.len()..].chars().next())
    })
}

#[cfg(test)]
mod tests {
    use super::holds_as_word;

    #[test]
    fn a_copy_has_the_name_as_a_word() {
        for copy in ["amp", "amp-v2", "amp2", "amp (1)", "copy of amp", "_autosave-amp", "amp.routed"] {
            assert!(holds_as_word(copy, "amp"), "{copy}");
        }
        for (other, word) in [("lamp", "amp"), ("ampere", "amp"), ("rev12", "rev1")] {
            assert!(!holds_as_word(other, word), "{other}");
        }
    }
}
