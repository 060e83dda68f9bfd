//! The request side of nanomsg's request/reply protocol, over a Unix socket or a Windows named pipe.
//!
//! The client crates for KiCad reach it through the C library nng, whose build needs CMake. This much is all we use.

use std::io::{self, Read, Write};

#[cfg(unix)]
pub type Stream = std::os::unix::net::UnixStream;
#[cfg(windows)]
pub type Stream = std::fs::File;

const REQUESTER_GREETING: [u8; 8] = *b"\0SP\0\0\x30\0\0";
const REPLIER_GREETING: [u8; 8] = *b"\0SP\0\0\x31\0\0";
const MESSAGE_FOLLOWS: u8 = 1;
/// Set in every request id, as the last entry of a message's route.
const END_OF_ROUTE: u32 = 1 << 31;

#[derive(Debug)]
pub struct Wire<S> {
    stream: S,
    requests: u32,
}

impl Wire<Stream> {
    /// `address` is as KiCad gives it, such as `ipc:///tmp/kicad/api.sock`.
    pub fn dial(address: &str) -> io::Result<Self> {
        let path = address.strip_prefix("ipc://").unwrap_or(address);
        #[cfg(unix)]
        let stream = Stream::connect(path)?;
        #[cfg(windows)]
        let stream = Stream::options().read(true).write(true).open(format!(r"\\.\pipe\{path}"))?;
        Self::greet(stream)
    }
}

impl<S: Read + Write> Wire<S> {
    fn greet(mut stream: S) -> io::Result<Self> {
        stream.write_all(&REQUESTER_GREETING)?;
        let mut wire = Self { stream, requests: 0 };
        if wire.read()? != REPLIER_GREETING {
            return Err(io::Error::other("something else answers at its address"));
        }
        Ok(wire)
    }

    pub fn exchange(&mut self, request: &[u8]) -> io::Result<Vec<u8>> {
        self.requests += 1;
        let id = (END_OF_ROUTE | self.requests).to_be_bytes();
        let length = (id.len() + request.len()) as u64;
        self.stream.write_all(&[&[MESSAGE_FOLLOWS][..], &length.to_be_bytes(), &id, request].concat())?;

        let ([kind], length) = (self.read()?, u64::from_be_bytes(self.read()?));
        let mut message = Vec::new();
        (&mut self.stream).take(length).read_to_end(&mut message)?;
        if kind != MESSAGE_FOLLOWS || message.len() as u64 != length || !message.starts_with(&id) {
            return Err(io::Error::other("its reply is cut short, or answers another request"));
        }
        Ok(message.split_off(id.len()))
    }

    fn read<const N: usize>(&mut self) -> io::Result<[u8; N]> {
        let mut bytes = [0; N];
        self.stream.read_exact(&mut bytes).map(|()| bytes)
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    /// The reply to `ping`, and all that was sent, when the peer says `script` and then falls silent.
    fn ping(script: &[&[u8]]) -> (io::Result<Vec<u8>>, Vec<u8>) {
        let (ours, mut theirs) = Stream::pair().unwrap();
        theirs.write_all(&script.concat()).unwrap();
        theirs.shutdown(std::net::Shutdown::Write).unwrap();
        let reply = Wire::greet(ours).and_then(|mut wire| wire.exchange(b"ping"));
        let mut sent = Vec::new();
        theirs.read_to_end(&mut sent).unwrap();
        (reply, sent)
    }

    #[test]
    fn a_request_is_framed_and_its_reply_unwrapped() {
        let (reply, sent) = ping(&[&REPLIER_GREETING, b"\x01\0\0\0\0\0\0\0\x08\x80\0\0\x01pong"]);
        assert_eq!(reply.unwrap(), b"pong");
        assert_eq!(sent, b"\0SP\0\0\x30\0\0\x01\0\0\0\0\0\0\0\x08\x80\0\0\x01ping");
    }

    #[test]
    fn a_stranger_a_stray_reply_and_a_broken_one_are_errors() {
        assert!(ping(&[b"HTTP/1.1"]).0.is_err());
        assert!(ping(&[&REPLIER_GREETING, b"\x01\0\0\0\0\0\0\0\x08\x80\0\0\x02pong"]).0.is_err());
        assert!(ping(&[&REPLIER_GREETING, b"\x01\xff\0\0\0\0\0\0\x08\x80\0\0\x01po"]).0.is_err());
    }
}
