//! `copperwave init`, which shows what is guessed about a circuit.

use std::path::PathBuf;

use copperwave::board_path;

use crate::Outcome;
use crate::flags::Project;
use crate::terminal::Terminal;

#[derive(clap::Args)]
pub struct Init {
    /// A board or a project file
    board: PathBuf,
    #[command(flatten)]
    project: Project,
}

impl Init {
    pub fn run(self, terminal: &Terminal) -> Outcome {
        let path = copperwave::init(self.project.input(&board_path(&self.board)))?;
        terminal.say(format_args!("Wrote {}", path.display()))?;
        Ok(0)
    }
}
