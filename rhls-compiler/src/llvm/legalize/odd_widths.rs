//! Widens the accesses of locals that hold integers such as an `i65`, so that LLVM can make values of them.
//!
//! The ABI passes one as two `i64`, through a local that LLVM then leaves in memory. The bytes that the `i65` does not
//! write would seem to carry a value from one iteration to the next.

use inkwell::module::Module;

use crate::llvm::api::{Builder, ModuleExt, Opcode, Value};

/// Says whether there were any.
pub(super) fn widen(module: &Module<'_>) -> bool {
    let mut has_changed = false;
    for local in module.definitions().into_iter().flat_map(Value::locals) {
        let whole = local.allocated_type();
        for access in local.users().into_iter().filter(|it| it.accessed() == Some(local) && !it.is_volatile()) {
            let value = if access.is(Opcode::LLVMStore) { access.operand(0) } else { access };
            let Some(bits) = value.ty().int_bits().filter(|bits| *bits > 64) else { continue };
            let stored =
                if whole == value.ty() { module.layout().size(whole) as u32 * 8 } else { bits.next_multiple_of(8) };
            if stored == bits {
                continue;
            }
            let builder = Builder::before(access);
            if access.is(Opcode::LLVMStore) {
                access.set_operand(0, builder.resize(value, module.int(stored), false));
            } else {
                let wide = builder.load(module.int(stored), local);
                wide.set_alignment(access.alignment());
                access.replace(builder.resize(wide, value.ty(), false));
            }
            has_changed = true;
        }
    }
    has_changed
}
