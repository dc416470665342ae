//! The character tests of `<ctype.h>`, which may say "true" with any number.
//!
//! For a target with glibc they give its numbers. For any other they give 1, and software gets them too.

use inkwell::module::Module;

use crate::llvm::api::{Builder, IntPredicate, Linkage, ModuleExt, Opcode};

/// Each test in the "C" locale, with glibc's number and the first and last characters of its ranges.
const CLASSES: [(&str, i64, &str); 12] = [
    ("isalnum", 0x8, "09AZaz"),
    ("isalpha", 0x400, "AZaz"),
    ("isblank", 0x1, "\t\t  "),
    ("iscntrl", 0x2, "\0\x1f\x7f\x7f"),
    ("isdigit", 0x800, "09"),
    ("isgraph", 0x8000, "!~"),
    ("islower", 0x200, "az"),
    ("isprint", 0x4000, " ~"),
    ("ispunct", 0x4, "!/:@[`{~"),
    ("isspace", 0x2000, "\t\r  "),
    ("isupper", 0x100, "AZ"),
    ("isxdigit", 0x1000, "09AFaf"),
];

pub(crate) fn is_glibc(module: &Module<'_>) -> bool {
    module.get_triple().as_str().to_string_lossy().contains("linux-gnu")
}

/// Defines those that the module only declares.
pub(crate) fn define(module: &Module<'_>) {
    let int = module.int(32);
    for (name, mask, ranges) in CLASSES {
        let declared = module.function(name).filter(|function| function.is_declaration());
        let Some(function) = declared.filter(|it| it.content_type() == int.function(&[int], false)) else { continue };
        let builder = Builder::at_end(function.add_block());
        let is_member = ranges.as_bytes().chunks(2).fold(module.int(1).zero(), |found, range| {
            let position = builder.binary(Opcode::LLVMSub, function.parameters()[0], int.int(range[0].into()));
            let within = builder.compare(IntPredicate::LLVMIntULE, position, int.int((range[1] - range[0]).into()));
            builder.binary(Opcode::LLVMOr, found, within)
        });
        builder.ret(Some(builder.select(is_member, int.int(if is_glibc(module) { mask } else { 1 }), int.zero())));
        function.set_linkage(Linkage::LLVMInternalLinkage);
        function.clear_debug_node();
    }
}
