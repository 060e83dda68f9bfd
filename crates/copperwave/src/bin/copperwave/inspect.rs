//! `copperwave check` and `copperwave draw`, which change no board.

use std::path::PathBuf;

use copperwave::{BoardReport, Drawing, Point, Rect, Verdict, board_path};

use crate::Outcome;
use crate::flags::{Currents, Project};
use crate::terminal::{Terminal, print_json};

#[derive(clap::Args)]
pub struct Check {
    /// Boards or project files
    #[arg(required = true, value_name = "BOARD")]
    boards: Vec<PathBuf>,
    #[command(flatten)]
    project: Project,
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
}

impl Check {
    pub fn run(self, terminal: &Terminal) -> Outcome {
        let mut reports = Vec::new();
        for path in self.boards.iter().map(|path| board_path(path)) {
            let report = copperwave::check(self.project.input(&path)).unwrap_or_else(|error| {
                terminal.error(&error);
                BoardReport::failed(path.display().to_string(), error.to_string())
            });
            if !self.json && report.verdict != Verdict::Failed {
                terminal.say(report.check_summary())?;
            }
            reports.push(report);
        }
        if self.json {
            print_json(&reports)?;
        }
        Ok(reports.iter().map(|report| report.verdict.exit_code()).fold(0, u8::max))
    }
}

#[derive(clap::Args)]
#[command(mut_arg("current", |current| current.requires("drop")))]
pub struct Draw {
    /// A board or a project file
    board: PathBuf,
    #[command(flatten)]
    project: Project,
    /// The picture: NAME.svg or NAME.png
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The picture's width
    #[arg(long, value_name = "PIXELS", default_value_t = Drawing::default().width, value_parser = clap::value_parser!(u32).range(1..=50_000))]
    width: u32,
    /// Show only this part, in the board's millimetres
    #[arg(long, value_name = "LEFT,TOP,RIGHT,BOTTOM", value_parser = window, allow_hyphen_values = true)]
    window: Option<Rect>,
    /// Show only these copper layers: names or wildcards, separated by commas
    #[arg(long, value_name = "LAYERS", value_delimiter = ',')]
    layers: Vec<String>,
    /// Colour this net by its voltage drop, and ring its bottleneck
    #[arg(long, value_name = "NET", allow_hyphen_values = true)]
    drop: Option<String>,
    #[command(flatten)]
    currents: Currents,
}

impl Draw {
    pub fn run(self, terminal: &Terminal) -> Outcome {
        let is_png = match self.output.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("png") => true,
            Some("svg") => false,
            _ => return Err(format!("the picture {} must be named NAME.svg or NAME.png", self.output.display()).into()),
        };
        let drawing = Drawing { width: self.width, window: self.window, layers: self.layers };
        let board = board_path(&self.board);
        let input = self.project.input(&board);
        let picture = match &self.drop {
            Some(net) => copperwave::draw_drop(input, &self.currents.options_for(&board)?, net, &drawing)?,
            None => copperwave::draw(input, &drawing)?,
        };
        let bytes = if is_png { picture.png()? } else { picture.svg().into_bytes() };
        copperwave::save_file(&self.output, &bytes)?;
        terminal.say(format_args!("Wrote {}", self.output.display()))?;
        Ok(0)
    }
}

fn window(text: &str) -> Result<Rect, &'static str> {
    const FARTHEST_MM: f64 = 10_000.0;
    let number = |part: &str| part.trim().parse().ok().filter(|mm: &f64| mm.abs() <= FARTHEST_MM);
    match text.split(',').map(number).collect::<Vec<_>>()[..] {
        [Some(left), Some(top), Some(right), Some(bottom)] if right - left >= 0.01 && bottom - top >= 0.01 => {
            Ok(Rect::spanning(Point::from_mm(left, top), Point::from_mm(right, bottom)))
        }
        _ => Err("expected four numbers, with LEFT less than RIGHT and TOP less than BOTTOM, such as 100,60,130,80"),
    }
}
