//! What the plain build needs in place of what co-simulation provides: a reset, and a way from C into Rust.

use super::syntax::Language::{C, Rust};
use super::syntax::rust_array;
use super::{Array, Scalar, Storage};

/// A static array and the text of its initial value.
pub(super) struct Initial {
    pub(super) array: Array,
    pub(super) value: String,
}

/// The end of the kernel's file. It is not indented, which keeps the reducer from changing it.
pub(super) fn reset_in_c(statics: &[Initial]) -> String {
    let mut text = "#ifndef __RHLS__\nvoid rhls_reset(void) {\n".to_owned();
    for Initial { array: Array { name, ty, extents, .. }, value } in statics {
        let literal = C.declarator("", *ty, extents);
        text += &format!("memcpy({name}, ({literal}){value}, sizeof {name});\n");
    }
    text + "}\n#endif\n"
}

/// The functions that `main.c` calls, for the end of a Rust kernel's file.
pub(super) fn rust_exports(arrays: &[Array], scalars: &[Scalar], statics: &[Initial]) -> String {
    let (mut parameters, mut arguments) = (String::new(), String::new());
    for Array { name, ty, extents, storage, .. } in arrays {
        if *storage == Storage::Argument {
            parameters += &format!("{name}: &mut {}, ", rust_array(*ty, extents));
            arguments += &format!("{name}, ");
        } else if *storage == Storage::Pointer {
            parameters += &format!("{name}: *mut {}, {name}_len: usize, ", Rust.name(*ty));
            arguments += &format!("unsafe {{ std::slice::from_raw_parts_mut({name}, {name}_len) }}, ");
        }
    }
    for Scalar { name, ty } in scalars {
        parameters += &format!("{name}: {}, ", Rust.name(*ty));
        arguments += &format!("{name}, ");
    }
    let resets: String =
        statics.iter().map(|it| format!("{} = {}; ", it.array.name.to_uppercase(), it.value)).collect();
    let result = Rust.name(scalars[0].ty);
    format!(
        "#[unsafe(export_name = \"kernel\")]
extern \"C\" fn exported({parameters}n: i32) -> {result} {{ kernel({arguments}n) }}
#[unsafe(no_mangle)]
extern \"C\" fn rhls_reset() {{ unsafe {{ {resets}}} }}
"
    )
}
