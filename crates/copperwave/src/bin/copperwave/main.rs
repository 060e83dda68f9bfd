//! The command line: flags in, text and an exit code out.

mod inspect;

use std::process::ExitCode;

use clap::Parser;

/// An autorouter for KiCad boards
#[derive(Parser)]
enum Command {
    /// Draw a board's copper and open connections to SVG or PNG
    Draw(inspect::Draw),
}

/// An exit code, or the reason why nothing was done.
type Outcome = Result<u8, Box<dyn std::error::Error>>;

fn main() -> ExitCode {
    let Command::Draw(draw) = Command::parse();
    ExitCode::from(draw.run().unwrap_or_else(|error| {
        eprintln!("copperwave: {error}");
        2
    }))
}
