//! Writes a board and its rule files so that nothing is ever lost.
//!
//! All new files are first written in full under temporary names. Then what they replace is backed up, and only then
//! are they renamed into place, the board last.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use copperwave_import::{PROJECT_EXTENSION, RULES_EXTENSION, Sources};
use tempfile::NamedTempFile;

use crate::Error;
use crate::paths::{BACKUPS_SUFFIX, BOARD_EXTENSION, folder_of, has_extension, lock_path};

const RULE_FILES: [&str; 2] = [PROJECT_EXTENSION, RULES_EXTENSION];

/// An output path, and what it held when the run began.
#[derive(Debug)]
pub struct Destination {
    path: PathBuf,
    found: Option<Vec<u8>>,
    found_rules: [Option<Vec<u8>>; 2],
}

#[derive(Debug, Default)]
pub struct Written {
    pub backups: Vec<PathBuf>,
    /// Rule files beside the output that the input does not have.
    pub foreign: Vec<PathBuf>,
}

/// A new file that waits under a temporary name.
struct Staged {
    path: PathBuf,
    /// Where `path` leads, so that a symbolic link stays one.
    target: PathBuf,
    file: NamedTempFile,
    replaces: Option<Vec<u8>>,
}

impl Destination {
    /// Fails at once where writing would fail after all the work.
    pub fn claim(path: &Path) -> Result<Self, Error> {
        if !has_extension(path, BOARD_EXTENSION) {
            return Err(Error::OutputName(path.to_owned()));
        }
        let [project, rules] = RULE_FILES.map(|extension| read_if_present(&path.with_extension(extension)));
        let found_rules = [project?, rules?];
        let destination = Self { path: path.to_owned(), found: read_if_present(path)?, found_rules };
        destination.refuse_if_open()?;
        Ok(destination)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn write(&self, files: &Sources) -> Result<Written, Error> {
        let (mut staged, mut written) = (Vec::new(), Written::default());
        for ((extension, bytes), found) in
            RULE_FILES.into_iter().zip([&files.project, &files.rules]).zip(&self.found_rules)
        {
            let path = self.path.with_extension(extension);
            match (bytes, read_if_present(&path)?) {
                (_, old) if old != *found => return Err(Error::ChangedMeanwhile(path)),
                (Some(bytes), old) => staged.extend(Staged::new(path, bytes, old)?),
                (None, old) => written.foreign.extend(old.map(|_| path)),
            }
        }
        staged.extend(Staged::new(self.path.clone(), &files.board, self.found.clone())?);
        self.refuse_if_open()?;
        if read_if_present(&self.path)? != self.found {
            return Err(Error::ChangedMeanwhile(self.path.clone()));
        }
        written.backups = self.back_up(&staged)?;
        for Staged { path, target, file, .. } in staged {
            file.persist(target).map_err(|error| Error::io("write", &path)(error.error))?;
        }
        Ok(written)
    }

    fn refuse_if_open(&self) -> Result<(), Error> {
        let mut locks = [self.path.clone(), resolved(&self.path)].into_iter().map(|board| lock_path(&board));
        match locks.find(|lock| self.found.is_some() && lock.exists()) {
            Some(lock) => Err(Error::OpenInKicad { board: self.path.clone(), lock }),
            None => Ok(()),
        }
    }

    /// Keeps the old files as `NAME-backups/NAME-N.*`, with an `N` above all that are there.
    fn back_up(&self, staged: &[Staged]) -> Result<Vec<PathBuf>, Error> {
        let stem = self.path.file_stem().unwrap_or_default();
        let folder = self.path.with_file_name(OsString::from_iter([stem, BACKUPS_SUFFIX.as_ref()]));
        let number = highest_number(&folder).saturating_add(1);
        let replaced = staged.iter().filter_map(|new| Some((new.path.extension()?, new.replaces.as_ref()?)));
        let kept = replaced.map(|(extension, bytes)| {
            let path = folder.join(OsString::from_iter([stem, format!("-{number:03}.").as_ref(), extension]));
            let keep = || -> io::Result<()> {
                let file = temporary_beside(&path, bytes)?;
                file.as_file().sync_all()?;
                Ok(file.persist_noclobber(&path).map(drop)?)
            };
            keep().map_err(Error::io("write the backup", &path)).map(|()| path.clone())
        });
        kept.collect()
    }
}

impl Staged {
    /// `None` if the file already holds these bytes.
    fn new(path: PathBuf, bytes: &[u8], replaces: Option<Vec<u8>>) -> Result<Option<Self>, Error> {
        if replaces.as_deref() == Some(bytes) {
            return Ok(None);
        }
        let (target, failed) = (resolved(&path), Error::io("write", &path));
        let file = temporary_beside(&target, bytes).map_err(failed)?;
        if let Ok(old) = fs::metadata(&target) {
            if old.permissions().readonly() {
                return Err(Error::ReadOnly(path.clone()));
            }
            file.as_file().set_permissions(old.permissions()).map_err(failed)?;
            // Otherwise a power cut could keep the rename and lose the bytes.
            file.as_file().sync_all().map_err(failed)?;
        }
        Ok(Some(Self { path: path.clone(), target, file, replaces }))
    }
}

/// Replaces a file that holds nobody's work, such as a report, in one step.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let written = temporary_beside(path, bytes).and_then(|file| Ok(file.persist(path)?));
    written.map(drop).map_err(Error::io("write", path))
}

pub fn read_if_present(path: &Path) -> Result<Option<Vec<u8>>, Error> {
    match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        bytes => bytes.map(Some).map_err(Error::io("read", path)),
    }
}

fn temporary_beside(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let folder = folder_of(path);
    fs::create_dir_all(folder)?;
    // Opened as any new file is, since the library's own way would leave it readable by its owner alone.
    let mut file = tempfile::Builder::new().prefix(".copperwave-").make_in(folder, |path| File::create_new(path))?;
    file.as_file_mut().write_all(bytes)?;
    Ok(file)
}

fn resolved(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

fn highest_number(folder: &Path) -> u64 {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    paths.filter_map(|path| path.file_stem()?.to_string_lossy().rsplit_once('-')?.1.parse().ok()).max().unwrap_or(0)
}
