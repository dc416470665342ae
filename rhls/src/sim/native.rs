//! Runs the native version of a kernel in a process of its own.
//!
//! That is what makes calling C safe, and it gives each instance its own statics. `native.c` in `rhls-templates` is
//! the other end, and describes the messages.

use std::io::{self, BufWriter, Read, Write};
use std::process::{Child, Command, Stdio};
use std::string::String;
use std::vec::Vec;
use std::{format, vec};

use super::region::{Extent, Region};

#[derive(Debug)]
pub(super) struct Process(Child);

/// How a call ended.
pub(super) struct Reply {
    pub(super) printed: String,
    /// For each region, the bits of its bytes that the kernel never set. It is empty if there are none.
    pub(super) unset: Vec<Vec<u8>>,
    /// Why there is no result. The process has then ended.
    pub(super) failure: Option<String>,
}

impl Process {
    pub(super) fn start(program: &str) -> io::Result<Self> {
        Command::new(program).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().map(Self)
    }

    /// Calls the kernel, and updates the regions that are writable. Bits that it never set become zero.
    pub(super) fn call(&mut self, regions: &mut [&mut Region]) -> io::Result<Reply> {
        let is_stream = |region: &Region| region.role.extent == Extent::Stream;
        let mut request = BufWriter::new(self.0.stdin.as_mut().expect("it is piped"));
        for region in regions.iter() {
            request.write_all(&(region.bytes().len() as u64).to_ne_bytes())?;
            request.write_all(&(u64::from(region.role.writable) + u64::from(is_stream(region))).to_ne_bytes())?;
            request.write_all(region.bytes())?;
        }
        request.flush()?;

        let reply = self.0.stdout.as_mut().expect("it is piped");
        let culprit = regions.get(number(reply)? as usize).map(|region| region.role.name);
        let (cause, printed) = (text(reply)?, text(reply)?);
        let mut unset = vec![Vec::new(); regions.len()];
        if cause.is_empty() {
            for (index, region) in regions.iter_mut().enumerate().filter(|(_, region)| region.role.writable) {
                if is_stream(region) {
                    region.replace(&bytes(reply)?)
                } else {
                    reply.read_exact(region.bytes_mut())?
                }
                unset[index] = bytes(reply)?;
                region.clear_bits(&unset[index]);
            }
        }
        let failure = culprit.map(|name| format!("{cause} `{name}`")).or((!cause.is_empty()).then_some(cause));
        Ok(Reply { printed, unset, failure })
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // It may have ended already.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn number(reply: &mut impl Read) -> io::Result<u64> {
    let mut bytes = [0; 8];
    reply.read_exact(&mut bytes).map(|()| u64::from_ne_bytes(bytes))
}

fn bytes(reply: &mut impl Read) -> io::Result<Vec<u8>> {
    let (length, mut bytes) = (number(reply)?, Vec::new());
    reply.take(length).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn text(reply: &mut impl Read) -> io::Result<String> {
    Ok(String::from_utf8_lossy(&bytes(reply)?).into_owned())
}
