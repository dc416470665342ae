//! The round-robin channels of `hls_np_channel.h`, in which one stream stands for several.
//!
//! ```text
//! route(one, many, 4); write(one, x)    =>    write(many[next], x); next = (next + 1) % 4
//! ```

use inkwell::module::Module;

use super::{Use, calls_of};
use crate::llvm::api::{Builder, IntPredicate, Linkage, ModuleExt, Opcode, Value};

const POSITION_BITS: u32 = 16;

/// Sends each use of a routed stream to the stream whose turn it is. Says whether there was a route.
pub(crate) fn follow_routes(module: &Module<'_>, entry: Value) -> bool {
    let mut routes = calls_of(module, Use::Route);
    routes.retain(|route| route.function() == entry);
    let place = |call: Value| module.layout().split(call.operand(0));
    for &route in &routes {
        let [_one, many, stride, count, slots, _state] = route.arguments()[..] else {
            unreachable!("as in `<rhls.h>`")
        };
        let ports = count.unsigned().expect("it is a parameter of the template");
        let next = add_position(module, route);
        let port = |builder: &Builder, number: Value| {
            let offset = builder.binary(Opcode::LLVMMul, builder.resize(number, stride.ty(), false), stride);
            builder.element(module.int(8), many, offset)
        };
        for number in 0..ports {
            let builder = Builder::before(route);
            Use::Depth.build(module, &builder, module.void(), &[port(&builder, count.ty().int(number as i64)), slots]);
        }

        for call in entry.instructions() {
            let Some(what) = Use::of(call).filter(|what| what.takes_stream() && place(call) == place(route)) else {
                continue;
            };
            let builder = Builder::before(call);
            match what {
                Use::Route => continue,
                Use::Open | Use::Depth => {
                    call.erase();
                    continue;
                }
                _ => {}
            }
            let current = builder.load(module.int(POSITION_BITS), next);
            call.set_operand(0, port(&builder, current));
            if matches!(what, Use::Read | Use::Write) {
                let is_last = builder.compare(IntPredicate::LLVMIntEQ, current, current.ty().int(ports as i64 - 1));
                let following = builder.binary(Opcode::LLVMAdd, current, current.ty().int(1));
                builder.store(builder.select(is_last, current.ty().zero(), following), next);
            }
        }
    }
    routes.iter().for_each(|route| route.erase());
    !routes.is_empty()
}

/// The variable that says whose turn it is. It lasts as long as the streams of `route`.
fn add_position(module: &Module<'_>, route: Value) -> Value {
    let first = module.int(POSITION_BITS).zero();
    if route.operand(0).base().is_variable() {
        let position = module.new_variable("turn", first.ty());
        position.set_initializer(Some(first));
        position.set_linkage(Linkage::LLVMInternalLinkage);
        return position;
    }
    let position = route.function().add_local(first.ty());
    Builder::before(route).store(first, position);
    position
}
