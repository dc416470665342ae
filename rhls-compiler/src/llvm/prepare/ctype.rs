//! The character tests of `<ctype.h>`. Software gets them too, because its own say "true" with any number.

use inkwell::module::Module;

use crate::llvm::ir::{Builder, IntPredicate, Linkage, ModuleExt, Opcode};

/// Each test in the "C" locale, with the first and last characters of its ranges.
const CLASSES: [(&str, &str); 12] = [
    ("isalnum", "09AZaz"),
    ("isalpha", "AZaz"),
    ("isblank", "\t\t  "),
    ("iscntrl", "\0\x1f\x7f\x7f"),
    ("isdigit", "09"),
    ("isgraph", "!~"),
    ("islower", "az"),
    ("isprint", " ~"),
    ("ispunct", "!/:@[`{~"),
    ("isspace", "\t\r  "),
    ("isupper", "AZ"),
    ("isxdigit", "09AFaf"),
];

/// Defines those that the module only declares.
pub(super) fn define(module: &Module<'_>) {
    let int = module.int(32);
    for (name, ranges) in CLASSES {
        let declared = module.function(name).filter(|function| function.is_declaration());
        let Some(function) = declared.filter(|it| it.content_type() == int.function(&[int], false)) else { continue };
        let builder = Builder::at_end(function.add_block());
        let is_member = ranges.as_bytes().chunks(2).fold(module.int(1).zero(), |found, range| {
            let position = builder.binary(Opcode::LLVMSub, function.parameters()[0], int.int(range[0].into()));
            let within = builder.compare(IntPredicate::LLVMIntULE, position, int.int((range[1] - range[0]).into()));
            builder.binary(Opcode::LLVMOr, found, within)
        });
        builder.ret(Some(builder.resize(is_member, int, false)));
        function.set_linkage(Linkage::LLVMInternalLinkage);
        function.clear_debug_node();
    }
}
