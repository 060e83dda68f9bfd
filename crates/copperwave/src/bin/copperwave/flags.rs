//! The flags that several commands share.

use std::path::{Path, PathBuf};

use copperwave::{Error, Input, NetCurrent, Options};

#[derive(clap::Args)]
pub struct Project {
    /// Use the rules of this .kicad_pro and its .kicad_dru [default: those with the board's name]
    #[arg(long = "project", value_name = "FILE")]
    pub file: Option<PathBuf>,
}

impl Project {
    pub fn input(&self, board: &Path) -> Input {
        Input { board: board.to_owned(), project: self.file.clone() }
    }
}

#[derive(clap::Args)]
pub struct Currents {
    /// Say what current nets carry, in place of a guess, such as 'VBAT=5A' or '+3V3=300mA'
    #[arg(long, value_name = "NET=CURRENT", value_delimiter = ',', allow_hyphen_values = true)]
    current: Vec<NetCurrent>,
}

impl Currents {
    /// With what the `copperwave.toml` beside a board says.
    pub fn options_for(&self, board: &Path) -> Result<Options, Error> {
        copperwave::options_in(board.parent(), &Options { current: self.current.clone(), ..Options::default() })
    }
}
