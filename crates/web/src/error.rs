//! Why a request is refused.

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Pipeline(#[from] copperwave_pipeline::Error),
    #[error("cannot draw the board: {0}")]
    Drawing(#[from] std::io::Error),
    #[error("the request is malformed: {0}")]
    Request(#[from] serde_json::Error),
    #[error("the settings cannot be changed: {0}")]
    Settings(String),
    #[error("no wave runs between these pads: they touch already, or no track can leave one of them")]
    NoWave,
}
