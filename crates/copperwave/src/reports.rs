//! The report files of a run.

use std::io;
use std::path::{Path, PathBuf};

use copperwave_report::{Artwork, BoardReport, Verdict, write_csv, write_html, write_json, write_junit};

use crate::destination::write_atomically;
use crate::{Error, Routed};

/// The reports of some boards, with their pictures.
#[derive(Clone, Debug, Default)]
pub struct Reports {
    boards: Vec<BoardReport>,
    artworks: Vec<Option<Artwork>>,
}

impl Reports {
    /// Of one board.
    pub fn of(routed: &Routed) -> Result<Self, Error> {
        Ok(Self { boards: vec![routed.report().clone()], artworks: vec![Some(routed.artwork()?)] })
    }

    /// Of one board that has no picture, such as one that failed.
    pub fn bare(report: BoardReport) -> Self {
        Self { boards: vec![report], artworks: vec![None] }
    }

    pub(crate) fn collect(boards: impl IntoIterator<Item = (BoardReport, Option<Artwork>)>) -> Self {
        let (boards, artworks) = boards.into_iter().unzip();
        Self { boards, artworks }
    }

    pub fn boards(&self) -> &[BoardReport] {
        &self.boards
    }

    /// The worst of the boards'.
    pub fn verdict(&self) -> Verdict {
        self.boards.iter().map(|board| board.verdict).max().unwrap_or(Verdict::Failed)
    }

    /// Writes `report.html`, `report.json`, `report.csv` and `junit.xml`, and returns the path of the first.
    pub fn write(&self, folder: &Path) -> Result<PathBuf, Error> {
        let file = |name: &str, render: &dyn Fn(&mut Vec<u8>) -> io::Result<()>| {
            let (path, mut bytes) = (folder.join(name), Vec::new());
            render(&mut bytes).map_err(Error::io("write", &path))?;
            write_atomically(&path, &bytes).map(|()| path)
        };
        file("report.json", &|out| write_json(out, &self.boards))?;
        file("report.csv", &|out| write_csv(out, &self.boards))?;
        file("junit.xml", &|out| write_junit(out, &self.boards))?;
        file("report.html", &|out| write_html(out, &self.boards, &self.artworks))
    }
}
