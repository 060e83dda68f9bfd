use std::io;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PluginError {
    #[error("`plugin run` is for KiCad to call; `copperwave plugin install` adds its button to the PCB editor")]
    NotStartedByKicad,
    #[error("cannot talk to KiCad: {0}; is its API enabled under Preferences, Plugins?")]
    Socket(#[from] io::Error),
    #[error("cannot understand KiCad's reply: {0}")]
    Garbled(#[from] prost::DecodeError),
    #[error("KiCad refused {request}: {reason}")]
    Refused { request: &'static str, reason: String },
    #[error("KiCad stayed busy; leave the tool or dialog that is open there, and try again")]
    Busy,
    #[error("no board is open in KiCad")]
    NoBoard,
    #[error("the board was edited during the run, so the result was dropped")]
    EditedMeanwhile,
    #[error(transparent)]
    Import(#[from] copperwave_import::ImportError),
    #[error("found no folder of KiCad 9 or later; start KiCad once, or give its plugins folder with --dir")]
    NoKicad,
    #[error("cannot write {}: {source}", path.display())]
    Write { path: PathBuf, source: io::Error },
}

impl PluginError {
    pub(crate) fn writing(path: &Path) -> impl Fn(io::Error) -> Self + Copy + '_ {
        move |source| Self::Write { path: path.to_owned(), source }
    }
}
