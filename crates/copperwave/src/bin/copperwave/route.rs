//! `copperwave route`, for one board and for a batch.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};

use copperwave::{
    Batch, BoardReport, Detail, Error, Options, Reports, Routed, Verdict, Watch, board_path, routed_path,
};

use crate::Outcome;
use crate::flags::Project;
use crate::terminal::{Terminal, print_json};

const INTERRUPTED_EXIT_CODE: u8 = 130;

/// Set for the copy of this program that routes the boards of a batch.
const WORKER_VARIABLE: &str = "COPPERWAVE_BATCH_WORKER";

const EXAMPLES: &str = "\
Examples:
  copperwave route board.kicad_pcb                         Write board.routed.kicad_pcb
  copperwave route board.kicad_pcb --pour GND              Add a ground pour too
  copperwave route board.kicad_pcb --skip-nets '/USB*'     Leave some nets for later
  copperwave route board.kicad_pcb --in-place --repair     Reconnect a part that has moved
  copperwave route boards/ --out-dir routed/               Route a folder, with reports

A copperwave.toml beside the boards may hold the options under \"What to route\" and \"Effort\".";

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

#[derive(clap::Args)]
#[command(after_help = format!("{EXAMPLES}\n\n{}", crate::EXIT_CODES))]
pub struct Route {
    /// A board or a project file; with --out-dir, any number of them, and folders
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    project: Project,
    /// Write the board here [default: NAME.routed.kicad_pcb]
    #[arg(short, long, value_name = "FILE", group = "destination")]
    output: Option<PathBuf>,
    /// Replace the board itself, and keep a backup
    #[arg(long, group = "destination")]
    in_place: bool,
    /// Write boards and reports into this folder, and skip boards that are unchanged since the last run
    #[arg(long, value_name = "DIR", group = "destination")]
    out_dir: Option<PathBuf>,
    /// Write report.html, report.json, report.csv and junit.xml into this folder
    #[arg(long, value_name = "DIR")]
    report: Option<PathBuf>,
    /// Print the JSON report instead of the summary
    #[arg(long)]
    json: bool,
    /// How many threads to use; the result is the same for any number [default: one for each core]
    #[arg(long, value_name = "COUNT", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    #[command(flatten)]
    options: Options,
}

impl Route {
    pub fn run(self, terminal: &Terminal) -> Outcome {
        let is_worker = self.out_dir.is_some() && env::var_os(WORKER_VARIABLE).is_some();
        // A second Ctrl-C is for those who will not wait for the result. No file is ever half replaced.
        // A worker hears of both from its supervisor.
        ctrlc::set_handler(move || {
            if !is_worker && INTERRUPTED.swap(true, Ordering::Relaxed) {
                std::process::exit(INTERRUPTED_EXIT_CODE.into());
            }
        })?;
        if is_worker {
            self.start_threads()?;
            return Ok(Batch::serve(&self.options).map(|()| 0)?);
        }
        let code = match (&self.out_dir, &self.paths[..]) {
            (Some(out_dir), _) => self.batch(out_dir, terminal)?,
            (None, [path]) if !path.is_dir() => self.single(&board_path(path), terminal)?,
            (None, _) => return Err("a folder, or more than one board, needs --out-dir DIR".into()),
        };
        Ok(if INTERRUPTED.load(Ordering::Relaxed) { INTERRUPTED_EXIT_CODE } else { code })
    }

    fn start_threads(&self) -> Result<(), rayon::ThreadPoolBuildError> {
        rayon::ThreadPoolBuilder::new().num_threads(self.threads.map_or(0, usize::from)).build_global()
    }

    fn single(&self, board: &Path, terminal: &Terminal) -> Outcome {
        self.start_threads()?;
        self.report.as_deref().map(Reports::probe).transpose()?;
        let routed = self.route_one(board, terminal);
        let report = match &routed {
            Ok(routed) => routed.report().clone(),
            Err(error) => {
                terminal.error(error);
                BoardReport::failed(board.display().to_string(), error.to_string())
            }
        };
        let tell = || {
            if self.json {
                print_json(std::slice::from_ref(&report))?;
            } else if routed.is_ok() {
                terminal.say(report.summary(terminal.detail()))?;
            }
            let Some(folder) = &self.report else { return Ok(()) };
            let reports = if let Ok(routed) = &routed { Reports::of(routed)? } else { Reports::bare(report.clone()) };
            self.write_reports(&reports, folder, terminal)
        };
        Ok(terminal.after_writing(report.verdict, tell()))
    }

    fn route_one(&self, board: &Path, terminal: &Terminal) -> Result<Routed, Error> {
        let options = copperwave::options_in(board.parent(), &self.options)?;
        let output = if self.in_place { Some(board.to_owned()) } else { self.output.clone() };
        let bar = terminal.progress_bar(None);
        let watch = Watch { interrupted: Some(&INTERRUPTED), progress: Some(&|progress| bar.show(progress)) };
        copperwave::route_file(self.project.input(board), output.unwrap_or_else(|| routed_path(board)), &options, watch)
    }

    fn batch(&self, out_dir: &Path, terminal: &Terminal) -> Outcome {
        let batch = Batch::find(&self.paths, out_dir)?.with_project(self.project.file.clone());
        let (folder, program) = (self.report.as_deref().unwrap_or(out_dir), env::current_exe()?);
        Reports::probe(folder)?;
        let worker = || {
            let mut command = Command::new(&program);
            command.args(env::args_os().skip(1)).env(WORKER_VARIABLE, "1");
            command
        };
        let bar = terminal.progress_bar(Some(batch.board_count()));
        let watch = Watch { interrupted: Some(&INTERRUPTED), progress: Some(&|progress| bar.show(progress)) };
        let reports = batch.run_in_workers(worker, watch, |report| bar.board_done(|| self.announce(report, terminal)));
        drop(bar);
        let said =
            if self.json { print_json(reports.boards()) } else { terminal.say(copperwave::tally(reports.boards())) };
        let written = self.write_reports(&reports, folder, terminal);
        Ok(terminal.after_writing(reports.verdict(), written.and(said.map_err(Into::into))))
    }

    fn announce(&self, report: &BoardReport, terminal: &Terminal) {
        if report.verdict == Verdict::Failed {
            terminal.error(report.headline());
        } else if !self.json {
            let full = terminal.detail() == Detail::Full || !report.backups.is_empty();
            // The batch goes on; a stdout that cannot be written is reported by its last line.
            let _ = terminal.say(if full { report.summary(terminal.detail()) } else { report.headline() });
        }
    }

    fn write_reports(
        &self,
        reports: &Reports,
        folder: &Path,
        terminal: &Terminal,
    ) -> Result<(), Box<dyn std::error::Error>> {
        let page = reports.write(folder)?;
        if !self.json {
            terminal.say(format_args!("Wrote {}", page.display()))?;
        }
        Ok(())
    }
}
