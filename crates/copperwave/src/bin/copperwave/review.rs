//! `copperwave review`, which judges boards' copper against their circuits.

use std::path::{Path, PathBuf};

use copperwave::{BoardReport, Error, Reports, Reviewed, board_path};

use crate::Outcome;
use crate::flags::{Currents, Project};
use crate::terminal::{Terminal, print_json};

const AFTER_HELP: &str = "\
A copperwave.toml beside a board says what is known of its circuit; copperwave init writes one. -v lists every figure.
A review is no safety approval.

Exit codes:
  0  no finding, or only findings that rest on a guess
  1  the copper misses what was stated or a safe gap from mains, or connections are open
  2  the input or the options are wrong";

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Review {
    /// Routed boards, or their project files
    #[arg(required = true, value_name = "BOARD")]
    boards: Vec<PathBuf>,
    #[command(flatten)]
    project: Project,
    #[command(flatten)]
    currents: Currents,
    /// Write report.html, report.json, report.csv and junit.xml into this folder
    #[arg(long, value_name = "DIR")]
    report: Option<PathBuf>,
    /// Print the JSON report instead of the findings
    #[arg(long)]
    json: bool,
}

impl Review {
    pub fn run(self, terminal: &Terminal) -> Outcome {
        self.report.as_deref().map(Reports::probe).transpose()?;
        let mut reports = Reports::default();
        for path in self.boards.iter().map(|path| board_path(path)) {
            reports.append(match self.review(&path) {
                Ok(reviewed) => {
                    if !self.json {
                        terminal.say(reviewed.report().review_summary(terminal.detail()))?;
                    }
                    if self.report.is_some() {
                        Reports::of_review(&reviewed)?
                    } else {
                        Reports::bare(reviewed.report().clone())
                    }
                }
                Err(error) => {
                    terminal.error(&error);
                    Reports::bare(BoardReport::failed(path.display().to_string(), error.to_string()))
                }
            });
        }
        let page = self.report.map(|folder| reports.write(&folder)).transpose()?;
        if self.json {
            print_json(reports.boards())?;
        } else if let Some(page) = page {
            terminal.say(format_args!("Wrote {}", page.display()))?;
        }
        Ok(reports.verdict().exit_code())
    }

    fn review(&self, board: &Path) -> Result<Reviewed, Error> {
        copperwave::review(self.project.input(board), &self.currents.options_for(board)?)
    }
}
