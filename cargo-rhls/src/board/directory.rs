//! The table in which a program finds its kernels and their arguments. `rhls::board` reads it.

use rhls_compiler::Diagnostic;
use rhls_compiler::interface::Hardware;
use rhls_compiler::shell::{Adapter, Address, Window};
use rhls_compiler::signature::{Argument, Passing, Type};
use serde::Serialize;

use super::kernels::Member;
use super::system::Wiring;

const MAGIC: u32 = 0x7268_6c01;
/// Their entry then fits one frame.
const MOST_ARGUMENTS: usize = 61;
const FIRST_TRAP: u32 = 256;
const ENTRY_WORDS: u32 = 1024;

const WINDOW: u32 = 1;
const MEMORY: u32 = 2;
const INPUT_STREAM: u32 = 3;
const OUTPUT_STREAM: u32 = 4;
const HAS_FLAG: u32 = 0x100;
const IS_SIGNED: u32 = 0x200;
const IS_KEPT: u32 = 0x400;

/// One that is not zero.
#[derive(Serialize)]
pub(super) struct Word {
    address: u32,
    value: u32,
}

/// The words of all kernels that have a control bus.
pub(super) fn words(members: &[Member], wirings: &[Wiring], memory_bytes: u32) -> Result<Vec<Word>, Diagnostic> {
    let mut words: Vec<Word> = Vec::new();
    for ((member, wiring), number) in members.iter().zip(wirings).zip(0..).filter(|((_, it), _)| it.control.is_some()) {
        let Member { kernel, id, .. } = *member;
        let refuse =
            |cause: String, remedy: &str| Err(Diagnostic::error(cause).at(kernel.span.clone(), "").help(remedy));
        let first = (id as u32 & 0x3_ffff) * ENTRY_WORDS;
        if words.iter().any(|word| word.address == first) {
            return refuse(format!("the hash of `{}` is too like another kernel's", kernel.name), "rename it");
        }
        if kernel.arguments.len() > MOST_ARGUMENTS {
            return refuse(
                format!("a kernel on a board has at most {MOST_ARGUMENTS} arguments"),
                "gather some in a struct",
            );
        }

        let control = 2 << 28 | number << 22;
        let flags = u32::from(wiring.never_returns) | u32::from(wiring.is_lasting) << 1;
        let mut entry = vec![MAGIC, id as u32, (id >> 32) as u32, control, flags, memory_bytes];
        entry.extend(places(member, wiring, control).into_iter().flatten());
        let sites = member.design.report.interface.trap_sites.iter();
        let traps =
            sites.map(|site| member.program_traps.iter().position(|it| it == site).map_or(0, |at| at as u32 + 1));
        let numbered = (0..).zip(entry).chain((FIRST_TRAP + 1..ENTRY_WORDS).zip(traps));
        words.extend(numbered.filter(|(_, value)| *value != 0).map(|(at, value)| Word { address: first + at, value }));
    }
    Ok(words)
}

/// For each argument and then the result: its kind, the address of its input and that of its output, and its bytes.
fn places(member: &Member, wiring: &Wiring, control: u32) -> Vec<[u32; 4]> {
    let (kernel, interface) = (member.kernel, &member.design.report.interface);
    let address = |window: Option<Window>| window.map_or(0, |window| control + window.offset / 4);
    let registers = |ty: &Type, input: Option<Window>, output: Option<Window>, flag: u32| {
        let sign = if matches!(ty.unwrapped(), Type::Int { signed: true, .. }) { IS_SIGNED } else { 0 };
        input.or(output).map_or([0; 4], |window| [WINDOW | flag | sign, address(input), address(output), window.bytes])
    };

    let mut places = Vec::new();
    for (position, (argument, connection)) in kernel.arguments.iter().zip(&interface.arguments).enumerate() {
        let queue = wiring.queues.iter().zip(1..).find(|(queue, _)| queue.argument == position);
        places.push(match (&connection.hardware, queue) {
            (&Hardware::Adapter(Adapter::Registers { input, output, live }), _) => {
                let kept = if live || output.is_some() { 0 } else { IS_KEPT };
                registers(&argument.ty, input, output, HAS_FLAG | kept)
            }
            (&Hardware::Adapter(Adapter::Buffer { window, is_written, volatile }), _) => [
                if is_written || volatile { WINDOW } else { WINDOW | IS_KEPT },
                address(Some(window)),
                address(is_written.then_some(window)),
                window.bytes.min(extent(argument)),
            ],
            (&Hardware::Adapter(Adapter::Pointer { address: Address::Register(window), .. }), _) => {
                [MEMORY, address(Some(window)), 0, window.bytes]
            }
            (_, Some((queue, number))) => {
                let at = control + (1 << 21) + (number << 11);
                if queue.is_input { [INPUT_STREAM, at, 0, queue.size] } else { [OUTPUT_STREAM, 0, at, queue.size] }
            }
            _ => [0; 4],
        });
    }
    let result = interface.shell.as_ref().and_then(|shell| shell.control.as_ref()?.result);
    places.extend(kernel.result.as_ref().map(|ty| registers(ty, None, result, 0)));
    places
}

/// The bytes that the source declares, if it does.
fn extent(argument: &Argument) -> u32 {
    match argument.passing {
        Passing::Array(length) => (length * argument.ty.size()) as u32,
        Passing::Value | Passing::Reference => argument.ty.size() as u32,
        _ => u32::MAX,
    }
}
