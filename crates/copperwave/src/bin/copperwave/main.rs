//! The command line: flags in, text and an exit code out.

mod flags;
mod init;
mod inspect;
mod manual;
mod plugin;
mod review;
mod route;
mod terminal;

use std::process::ExitCode;

use clap::{ArgAction, Parser, Subcommand};
use copperwave::Verdict;

use crate::terminal::Terminal;

const EXAMPLES: &str = "\
Examples:
  copperwave route board.kicad_pcb               Write board.routed.kicad_pcb
  copperwave route boards/ --out-dir routed/     Route a folder, with reports
  copperwave check board.kicad_pcb               List what is open or illegal
  copperwave review board.kicad_pcb              Judge supplies, decoupling and isolation
  copperwave draw board.kicad_pcb -o board.png   Draw the copper";

const EXIT_CODES: &str = "\
Exit codes:
    0  complete and clean
    1  connections are open, or a rule or a need is not met; the legal part was written
    2  the input or the options are wrong, or a file cannot be written
  130  interrupted; the best legal result so far was written";

/// An autorouter for KiCad boards
#[derive(Parser)]
#[command(name = "copperwave", version, after_help = format!("{EXAMPLES}\n\n{EXIT_CODES}"))]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Give long lists in full and log the work; twice for more
    #[arg(short, long, global = true, action = ArgAction::Count, help_heading = "Messages")]
    verbose: u8,
    /// Print only errors, and JSON if asked for
    #[arg(short, long, global = true, conflicts_with = "verbose", help_heading = "Messages")]
    quiet: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Route a board, or folders of boards
    Route(Box<route::Route>),
    /// Write what is guessed about a board's circuit to copperwave.toml, to be checked and corrected
    Init(init::Init),
    /// List a board's open connections and broken rules, without KiCad
    Check(inspect::Check),
    /// Judge a routed board as an engineer would: supplies, ground, decoupling, isolation
    Review(review::Review),
    /// Draw a board's copper and open connections, or a supply's voltage drop, to SVG or PNG
    Draw(inspect::Draw),
    /// Put a button for routing into KiCad's PCB editor
    #[command(subcommand)]
    Plugin(plugin::Plugin),
    /// Print a script of completions for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the man page
    Man,
}

/// An exit code, or the reason why nothing was done.
type Outcome = Result<u8, Box<dyn std::error::Error>>;

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let terminal = Terminal::new(arguments.verbose, arguments.quiet);
    let outcome = match arguments.command {
        Command::Route(route) => route.run(&terminal),
        Command::Init(init) => init.run(&terminal),
        Command::Check(check) => check.run(&terminal),
        Command::Review(review) => review.run(&terminal),
        Command::Draw(draw) => draw.run(&terminal),
        Command::Plugin(plugin) => plugin.run(&terminal),
        Command::Completions { shell } => manual::completions(shell),
        Command::Man => manual::man_page(),
    };
    ExitCode::from(outcome.unwrap_or_else(|error| {
        terminal.error(error);
        Verdict::Failed.exit_code()
    }))
}
