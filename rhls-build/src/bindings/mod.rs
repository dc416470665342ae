//! Writes the Rust that `include_kernels!` declares: a struct for each kernel, over `rhls::sim`.

mod c_types;
pub(crate) mod driver;
mod live;
mod methods;
mod names;
mod signature;
mod traits;

use std::path::PathBuf;

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};
use rhls_compiler::Span;
use rhls_compiler::interface::{Interface, TrapSite};
use rhls_compiler::signature::Kernel;

use crate::cache::digest;
use crate::front_end::rust::description::Description;
use c_types::CTypes;
use names::Names;
use signature::Signature;

/// A compiled kernel.
pub(crate) struct Binding<'a> {
    pub(crate) kernel: &'a Kernel,
    /// Present if it is written in Rust.
    pub(crate) rust: Option<&'a Description>,
    pub(crate) interface: Interface,
    /// Its [`kernel_id`].
    pub(crate) id: u64,
    pub(crate) verilog_path: PathBuf,
    pub(crate) report_path: PathBuf,
    pub(crate) simulation: Option<Simulation>,
}

/// A kernel's simulator.
pub(crate) struct Simulation {
    pub(crate) symbol: String,
    pub(crate) native: Option<Native>,
    /// Whether a call can depend on earlier ones.
    pub(crate) has_state: bool,
    pub(crate) max_cycles: u64,
    pub(crate) memory_latency: u32,
}

/// A kernel that is compiled natively, as a program of its own.
pub(crate) struct Native {
    pub(crate) program: PathBuf,
    /// A file of the shared globals' bytes, one after another.
    pub(crate) initial_globals: PathBuf,
}

/// The static library of the simulators, and what it needs in turn.
pub(crate) struct Link {
    pub(crate) library: String,
    pub(crate) system_libraries: Vec<&'static str>,
}

/// The text of `bindings.rs`.
pub(crate) fn generate(bindings: &[Binding<'_>], link: Option<&Link>) -> String {
    let mut names = Names::default();
    let structs: Vec<Ident> = bindings.iter().map(|binding| names.of_type(&binding.kernel.name)).collect();
    let mut types = CTypes::new(names);
    let mut items: TokenStream = bindings.iter().zip(&structs).map(|(it, name)| it.items(name, &mut types)).collect();
    for (binding, name) in bindings.iter().zip(&structs) {
        let (driver_items, driver) = binding.driver(name, &mut types);
        items.extend([driver_items, binding.traits(name, driver, &mut types)]);
    }
    items.extend(types.definitions());
    if let Some(Link { library, system_libraries }) = link {
        // Unlike an instruction to Cargo, this reaches tests and examples that do not use the package's library.
        items.extend(quote!(::rhls::__foreign!(link #library #(#system_libraries)*);));
    }
    let mut file: syn::File = syn::parse2(items).expect("the bindings are valid Rust");
    let allow = allow_lints();
    for item in &mut file.items {
        match item {
            syn::Item::Struct(item) => item.attrs.push(allow.clone()),
            syn::Item::Impl(item) => item.attrs.push(allow.clone()),
            syn::Item::Trait(item) => item.attrs.push(allow.clone()),
            _ => {}
        }
    }
    format!("// Written by rhls-build.\n\n{}", prettyplease::unparse(&file))
}

/// A crate uses what it likes of the bindings, and its lints are not about them.
fn allow_lints() -> syn::Attribute {
    syn::parse_quote! {
        #[allow(dead_code, non_snake_case, unreachable_pub, unused, clippy::all, clippy::pedantic, clippy::restriction)]
    }
}

/// What a program and a board know a kernel by: a hash of its signature, and of the circuit that the program is built with.
pub fn kernel_id(kernel: &Kernel, verilog: &str, interface: &Interface) -> u64 {
    let arguments: Vec<_> = kernel.arguments.iter().map(|argument| (&argument.ty, argument.passing)).collect();
    let signature = serde_json::to_string(&(&kernel.name, arguments, &kernel.result)).expect("it is plain data");
    digest((signature, interface.trap_sites.len() as u64, rhls_compiler::anonymous_verilog(verilog))) as u64
}

impl Binding<'_> {
    fn signature(&self, types: &mut CTypes) -> Signature {
        match self.rust {
            Some(description) => Signature::of_rust(description),
            None => Signature::of_c(self.kernel, types),
        }
    }

    fn items(&self, name: &Ident, types: &mut CTypes) -> TokenStream {
        let documentation = format!(" The hardware of the kernel `{}`.", self.kernel.name);
        let (verilog, report) = (self.verilog_path.to_string_lossy(), self.report_path.to_string_lossy());
        let constants = quote! {
            /// Where the Verilog is.
            pub const VERILOG_PATH: &'static str = #verilog;
            /// The text of the Verilog.
            pub const VERILOG: &'static str = ::core::include_str!(#verilog);
            /// Where the report is.
            pub const REPORT_PATH: &'static str = #report;
            /// The report, in JSON: ports, memories, loops and latencies.
            pub const REPORT: &'static str = ::core::include_str!(#report);
        };
        let signature = self.signature(types);
        let Some(simulation) = &self.simulation else {
            return quote! {
                #[doc = #documentation]
                #[derive(Debug)]
                #[non_exhaustive]
                pub struct #name;
                impl #name {
                    #constants
                    /// Needs the feature `sim` of `rhls`.
                    pub fn new() -> Self where for<'a> &'a Self: ::rhls::__private::Simulation { Self }
                }
            };
        };

        let globals = self.globals(simulation, types);
        let (globals_type, globals_items) = globals.as_ref().map(|globals| (&globals.name, &globals.items)).unzip();
        let globals_field = globals_type.map(|ty| {
            quote! {
                /// The globals that the kernel shares with software. Each call reads and updates them.
                pub globals: #ty,
            }
        });
        let globals_name = globals.as_ref().map(|_| quote!(, globals));
        let methods = methods::methods(&signature, globals.as_ref().map_or(&[], |globals| &globals.fields));
        let model = self.model(simulation);
        quote! {
            #[doc = #documentation]
            #[derive(Debug)]
            pub struct #name {
                instance: ::rhls::sim::__private::Instance,
                #globals_field
            }
            impl #name {
                #constants
                #methods
                fn model() -> ::rhls::sim::__private::Model { #model }
            }
            ::rhls::__simulator!(#name #globals_name);
            #globals_items
        }
    }

    fn model(&self, Simulation { symbol, native, has_state, max_cycles, memory_latency }: &Simulation) -> TokenStream {
        let (name, symbol) = (&self.kernel.name, format_ident!("{symbol}"));
        let program = native.as_ref().map(|native| native.program.to_string_lossy()).unwrap_or_default();
        let is_concurrent = self.interface.is_concurrent();
        let tested_streams = crate::sim::tested_streams(self.kernel, &self.interface).unwrap_or_default();
        let sites = self.interface.trap_sites.iter().map(|TrapSite { span, .. }| match span {
            Some(Span { file, line, column }) => {
                let file = &**file;
                quote!(::core::option::Option::Some(::rhls::sim::Location { file: #file, line: #line, column: #column }))
            }
            None => quote!(::core::option::Option::None),
        });
        let on_board = match self.has_traits() {
            true => quote!(::core::option::Option::Some(Self::on_board())),
            false => quote!(::core::option::Option::None),
        };
        quote! {
            ::rhls::sim::__private::Model {
                name: #name,
                simulator: ::rhls::__foreign!(simulator #symbol),
                roles: Self::ROLES,
                trap_sites: &[#(#sites),*],
                native_program: #program,
                is_concurrent: #is_concurrent,
                tested_streams: #tested_streams,
                has_state: #has_state,
                on_board: #on_board,
                memory_latency: #memory_latency,
                max_cycles: #max_cycles,
            }
        }
    }

    fn globals(&self, simulation: &Simulation, types: &mut CTypes) -> Option<Globals> {
        let native = simulation.native.as_ref().filter(|_| !self.interface.globals.is_empty())?;
        let name = types.names.of_type(&format!("{}_globals", self.kernel.name));
        let (mut names, mut offset) = (Names::default(), 0);
        let (mut fields, mut declarations, mut initial) = (Vec::new(), Vec::new(), Vec::new());
        for global in &self.interface.globals {
            let label = &global.connection.name;
            let (field, ty) = (names.of_field(label), types.name(&global.ty, label));
            let [start, end] = [offset, offset + global.ty.size()].map(Literal::u64_unsuffixed);
            offset += global.ty.size();
            let documentation = format!(" The variable `{label}`.");
            declarations.push(quote!(#[doc = #documentation] pub #field: #ty));
            initial
                .push(quote!(#field: ::rhls::Value::load(&bytes[#start..#end]).expect("C's initial values are valid")));
            fields.push((label.clone(), field));
        }
        let documentation =
            format!(" The shared globals of `{}`. The default is their initial values.", self.kernel.name);
        let path = native.initial_globals.to_string_lossy();
        let items = quote! {
            #[doc = #documentation]
            #[derive(Clone, Debug, PartialEq)]
            pub struct #name { #(#declarations),* }
            impl ::core::default::Default for #name {
                fn default() -> Self {
                    let bytes = ::core::include_bytes!(#path);
                    Self { #(#initial),* }
                }
            }
        };
        Some(Globals { name, fields, items })
    }
}

/// The struct of a kernel's shared globals.
struct Globals {
    name: Ident,
    /// Each variable's name in the source, and its field.
    fields: Vec<(String, Ident)>,
    items: TokenStream,
}
