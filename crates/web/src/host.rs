//! What the module needs of whoever runs it.

use std::sync::atomic::AtomicBool;

pub trait Host: Sync {
    /// A part of the request.
    fn read(&self, part: &str) -> Option<Vec<u8>>;

    /// A part of the reply.
    fn write(&self, part: &str, bytes: &[u8]);

    /// Once it is set, routing returns the best legal result so far.
    fn stop_flag(&self) -> &AtomicBool;
}
