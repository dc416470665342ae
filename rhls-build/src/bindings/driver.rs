//! Writes the driver of a kernel that has a control bus.

use proc_macro2::{Ident, Literal, TokenStream, TokenTree};
use quote::quote;
use rhls_compiler::Diagnostic;
use rhls_compiler::interface::{Hardware, Interface};
use rhls_compiler::shell::{Adapter, Address, Window};
use rhls_compiler::signature::{Kernel, Passing, Type};

use super::Binding;
use super::c_types::{CTypes, is_natural};
use super::live::{self, Register};
use super::methods::Source;
use super::signature::{Form, Parameter, Signature};
use crate::front_end::rust::description::{Description, Layout, Shape};

const OTHER_LAYOUT: &str =
    "an argument has another layout than the hardware was built for; state no `target` in build.rs or rhls.toml";
const UNDEFINED_LAYOUT: &str =
    "a struct that the kernel reaches in memory has an enum with no defined layout; give the enum a `#[repr(u8)]`";

/// Whether the type lies in Rust's memory as the kernel expects, and is still a value if a call stops half way.
fn suits_dma(layout: &Layout) -> bool {
    match &layout.shape {
        Shape::Array { element, .. } => suits_dma(element),
        Shape::Struct { fields, .. } => fields.iter().all(|field| suits_dma(&field.layout)),
        Shape::Enum { .. } => !matches!(layout.ty(), Type::Opaque { .. }),
        _ => true,
    }
}

/// The ID of the kernel if the kernel gets a driver. The error is the warning that says why it does not.
pub(crate) fn check(
    kernel: &Kernel,
    rust: Option<&Description>,
    interface: &Interface,
) -> Result<Option<u32>, Diagnostic> {
    let Some(shell) = &interface.shell else { return Ok(None) };
    let Some(id) = shell.control.as_ref().and_then(|control| control.id) else { return Ok(None) };
    let refuse = |name: &str, cause: &str| {
        let warning = Diagnostic::warning(format!("`{}` gets no Rust driver: `{name}` {cause}", kernel.name));
        Err(warning.at(kernel.span.clone(), ""))
    };
    if !shell.is_commanded() {
        let mut arguments = interface.arguments.iter();
        let in_memory = arguments.find(|it| matches!(it.hardware, Hardware::Adapter(Adapter::Pointer { .. })));
        let cause = "is in memory, which cannot be lent to a kernel that starts by itself";
        return in_memory.map_or(Ok(Some(id)), |argument| refuse(&argument.name, cause));
    }
    if let Some(global) = interface.globals.first() {
        return refuse(&global.connection.name, "is a global that it shares with software");
    }
    for (argument, connection) in kernel.arguments.iter().zip(&interface.arguments) {
        let layout = rust.and_then(|rust| rust.arguments.iter().find(|it| it.name == argument.name));
        let is_in_place = match (layout, argument.ty.innermost()) {
            (Some(described), _) => suits_dma(&described.layout),
            (None, Type::Struct { size, align, fields, .. }) => is_natural(*size, *align, fields),
            (None, _) => true,
        };
        match &connection.hardware {
            Hardware::Adapter(Adapter::Pointer { .. }) if !is_in_place => {
                return refuse(&argument.name, "is in memory, and has an enum with data, a bit-field or packing");
            }
            Hardware::Adapter(Adapter::Registers { .. } | Adapter::Buffer { .. }) => {}
            // Other circuits are at the far end.
            _ if argument.passing == Passing::Stream => {}
            Hardware::Adapter(Adapter::Pointer { address: Address::Register(_), .. }) => {}
            _ => return refuse(&argument.name, "is not on the control bus"),
        }
    }
    Ok(Some(id))
}

/// A driver that can implement its kernel's trait.
pub(super) struct Driver {
    /// Its type over the platform `__P`, and any `where` clause.
    pub(super) implementor: TokenStream,
    pub(super) signature: Signature,
}

/// What a call does with its arguments: before the start, during the call, and after it.
#[derive(Default)]
struct Steps {
    uploads: TokenStream,
    loans: Vec<TokenStream>,
    downloads: TokenStream,
    /// Statements that compile only if the buffers lie in memory as the hardware expects.
    checks: TokenStream,
    /// The methods for its live registers.
    accessors: TokenStream,
    /// The parameters that it only writes.
    outputs: Vec<Ident>,
}

pub(super) fn number(value: u64) -> Literal {
    Literal::u64_unsuffixed(value)
}

/// An expression for the registers or the buffer of `ty`s at `window`.
pub(super) fn window_of(Window { offset, bytes }: Window, ty: &Type) -> TokenStream {
    let is_signed = matches!(ty.unwrapped(), Type::Int { signed: true, .. });
    quote!(::rhls::driver::__private::Window { offset: #offset, bytes: #bytes, is_signed: #is_signed })
}

impl Steps {
    fn require(&mut self, condition: TokenStream, message: &str) {
        self.checks.extend(quote!(const { ::core::assert!(#condition, #message) };));
    }

    fn upload(&mut self, call: TokenStream) {
        self.uploads.extend(quote!(::rhls::__driver!(unsafe self.0.#call)?;));
    }

    fn add(&mut self, parameter: &Parameter, element: &Type, adapter: &Adapter, types: &CTypes) {
        let (Parameter { ty, form, .. }, (shared, exclusive)) = (parameter, parameter.elements());
        let size = number(element.size().max(1));
        let count = |window: Window| {
            let most = if let Form::Array(length) = form { *length } else { u64::MAX };
            number((u64::from(window.bytes) / element.size().max(1)).max(1).min(most))
        };
        let (input, output, flags) = match *adapter {
            Adapter::Registers { input, output, .. } => (input, output, output.map(Window::end)),
            Adapter::Buffer { window, is_written, .. } => (Some(window), is_written.then_some(window), None),
            Adapter::Pointer { address: Address::Register(Window { offset, bytes }), .. } => {
                let (loan, is_wide) = (quote!(::rhls::driver::__private::Loan), bytes > 4);
                self.loans.push(match exclusive {
                    Some(exclusive) => quote!(#loan::exclusive(#exclusive, #offset, #is_wide)),
                    None => quote!(#loan::shared(#shared, #offset, #is_wide)),
                });
                if element.size() > 0 {
                    self.require(quote!(::core::mem::size_of::<#ty>() == #size), OTHER_LAYOUT);
                }
                for condition in types.member_offsets(element) {
                    self.require(condition, OTHER_LAYOUT);
                }
                return;
            }
            _ => unreachable!("checked before"),
        };
        if let Some(input) = input {
            let (window, count) = (window_of(input, element), count(input));
            self.upload(quote!(upload::<#ty, #size>(#window, #shared, #count)));
        }
        if let Some((output, exclusive)) = output.zip(exclusive) {
            let (window, count) = (window_of(output, element), count(output));
            let download = quote!(__device.download::<#ty, #size>(#window, #exclusive, #count));
            let download = quote!(::rhls::__driver!(unsafe #download)?;);
            self.downloads.extend(match flags {
                Some(flags) => quote!(if ::rhls::__driver!(unsafe __device.is_stored(#flags)) { #download }),
                None => download,
            });
        }
    }
}

/// Those of the `inferred` type parameters that `types` mention.
fn used_by<'a>(inferred: &[Ident], types: impl IntoIterator<Item = &'a TokenStream>) -> Vec<Ident> {
    fn mentions(tokens: TokenStream, name: &Ident) -> bool {
        tokens.into_iter().any(|token| match token {
            TokenTree::Group(group) => mentions(group.stream(), name),
            token => matches!(token, TokenTree::Ident(other) if other == *name),
        })
    }
    let all: TokenStream = types.into_iter().cloned().collect();
    inferred.iter().filter(|name| mentions(all.clone(), name)).cloned().collect()
}

impl Binding<'_> {
    fn steps(&self, signature: &mut Signature, types: &CTypes) -> Steps {
        signature.parameters.retain(|parameter| parameter.form != Form::Stream);
        let inferred = signature.rust.as_ref().map_or(Vec::new(), |rust| rust.type_parameters.clone());
        let (mut steps, mut parameters) = (Steps::default(), signature.parameters.iter_mut());
        let mut slice: Option<Ident> = None;
        for (argument, connection) in self.kernel.arguments.iter().zip(&self.interface.arguments) {
            if argument.passing == Passing::Stream {
                continue;
            }
            let Hardware::Adapter(adapter) = &connection.hardware else { unreachable!("checked before") };
            if let (Some(slice), Adapter::Registers { input, .. }) = (slice.take(), adapter) {
                if let Some(input) = input {
                    let (window, size) = (window_of(*input, &argument.ty), number(argument.ty.size()));
                    steps.upload(quote!(upload::<usize, #size>(#window, &[#slice.len()], 1)));
                }
                continue;
            }
            let parameter = parameters.next().expect("each argument but a slice's length is a parameter");
            slice = (parameter.form == Form::Slice).then(|| parameter.name.clone());
            // A C pointer is a slice here, unless the kernel uses only one element.
            if parameter.form == Form::Pointer {
                parameter.form =
                    if matches!(adapter, Adapter::Registers { .. }) { Form::Reference } else { Form::Slice };
            }
            steps.add(parameter, &argument.ty, adapter, types);
            if let Adapter::Registers { input, output, live } = *adapter {
                steps.outputs.extend(input.is_none().then(|| parameter.name.clone()));
                let (input, output) = (input.filter(|_| live), output.filter(|_| live || self.interface.free_running));
                let type_parameters = used_by(&inferred, [&parameter.ty]);
                steps
                    .accessors
                    .extend(Register { parameter, element: &argument.ty, input, output }.methods(&type_parameters));
            }
            // Around an enum with no `repr`, the hardware has the fields in C's order and Rust's memory in any.
            let is_struct = matches!(argument.ty.innermost(), Type::Struct { .. });
            if self.rust.is_some() && is_struct && matches!(adapter, Adapter::Pointer { .. }) {
                let ty = &parameter.ty;
                steps.require(quote!(<#ty as ::rhls::Value>::LAYOUT.is_in_place()), UNDEFINED_LAYOUT);
            }
        }
        steps
    }

    /// The methods of a kernel that starts by itself: one for each way in which a register is used.
    fn registers(&self, signature: &Signature) -> TokenStream {
        let inferred = signature.rust.as_ref().map_or(&[][..], |rust| &rust.type_parameters);
        let mut methods = TokenStream::new();
        for (argument, connection) in self.kernel.arguments.iter().zip(&self.interface.arguments) {
            if let Hardware::Adapter(Adapter::Registers { input, output, .. }) = connection.hardware
                && let Some(parameter) = signature.parameters.iter().find(|it| it.label == argument.name)
            {
                let register = Register { parameter, element: &argument.ty, input, output };
                methods.extend(register.methods(&used_by(inferred, [&parameter.ty])));
            }
        }
        methods
    }

    /// The driver's struct with these `methods`, and the way to it from the `simulator`.
    fn driver_with(&self, simulator: &Ident, driver: &Ident, id: u32, methods: &TokenStream) -> TokenStream {
        let control = self.interface.shell.as_ref().and_then(|shell| shell.control.as_ref()).expect("checked before");
        let pointer_bytes = number(control.layout.as_ref().expect("the compiler states it").pointer_bytes.into());
        let traps = super::traits::traps(&self.interface.trap_sites);
        let into_driver = self.simulation.as_ref().map(|_| {
            quote! {
                impl #simulator {
                    /// The driver, on this hardware's simulated buses.
                    pub fn into_driver(self) -> #driver<::rhls::sim::Bus> {
                        #driver::new(::rhls::__driver!(unsafe ::rhls::sim::Bus::new(self.instance)))
                    }
                }
            }
        });
        let about = format!(" Reaches the kernel `{}` over its control bus.", self.kernel.name);
        quote! {
            ::rhls::__driver!(struct #driver, #about, #pointer_bytes, #id, #traps);
            impl<__P: ::rhls::driver::Platform> #driver<__P> { #methods }
            #into_driver
        }
    }

    /// `simulator` is the kernel's own struct.
    pub(super) fn driver(&self, simulator: &Ident, types: &mut CTypes) -> (TokenStream, Option<Driver>) {
        let Ok(Some(id)) = check(self.kernel, self.rust, &self.interface) else { return (TokenStream::new(), None) };
        let mut signature = self.signature(types);
        let driver = types.names.of_type(&format!("{}_driver", self.kernel.name));
        let shell = self.interface.shell.as_ref().expect("checked before");
        if !shell.is_commanded() {
            return (self.driver_with(simulator, &driver, id, &self.registers(&signature)), None);
        }
        let has_streams = self.kernel.arguments.iter().any(|argument| argument.passing == Passing::Stream);
        let Steps { uploads, loans, downloads, checks, accessors, outputs } = self.steps(&mut signature, types);
        let control = shell.control.as_ref().expect("checked before");
        let result = &signature.result;
        let collect = match control.result.zip(self.kernel.result.as_ref()) {
            Some((window, ty)) => {
                let (window, size) = (window_of(window, ty), number(ty.size()));
                quote!(::rhls::__driver!(unsafe __device.values::<#result, #size>(#window))())
            }
            None => quote!(::core::result::Result::Ok(())),
        };
        let is_rust = self.rust.is_some();
        // Nothing keeps C within its buffers, and it can make an address out of any number.
        let may_stray = !is_rust && (!shell.masters.is_empty() || !self.interface.buses.is_empty());
        let confined = may_stray.then(|| quote!(where __P: ::rhls::driver::Confined));

        // The function has other parameters than a driver that leaves its streams out.
        let source = signature.rust.as_ref().filter(|_| !has_streams).map(|rust| Source::new(&signature, rust));
        // As for the simulator, a kernel whose types all have names can be called where its source is unknown.
        let inferred = signature.rust.as_ref().map_or(&[][..], |rust| &rust.type_parameters);
        let own = source.as_ref().filter(|_| !inferred.is_empty());
        let (own_bound, same_layout) = own.map(|it| (&it.bound, &it.same_layout)).unzip();
        let used = used_by(inferred, signature.parameters.iter().map(|parameter| &parameter.ty).chain([result]));
        let own_generics = match own {
            Some(_) => quote!(, __Source: 'a #(, #inferred: ::rhls::Value + 'a)*),
            None => quote!(#(, #used: ::rhls::Value + 'a)*),
        };

        let names: Vec<&Ident> = signature.parameters.iter().map(|it| &it.name).collect();
        let borrowed_types = signature.parameters.iter().map(|parameter| parameter.type_for(&quote!('a)));
        let borrowed = quote!((&'a mut self, #(#names: #borrowed_types),*));
        let error = quote!(::rhls::driver::Error);
        let start = quote! {
            start<'a #own_generics> #borrowed
                -> ::core::result::Result<impl ::rhls::driver::Call<__P, Output = #result> + 'a, #error> #own_bound
            {
                #same_layout
                #checks
                self.0.prepare()?;
                #uploads
                let __loans = [#(#loans),*];
                let __collect = move |__device: &mut ::rhls::driver::__private::Device<__P>| { #downloads #collect };
                ::rhls::__driver!(unsafe ::rhls::driver::__private::start(&mut self.0, __loans, #is_rust, __collect))
            }
        };
        let (about, call) = (quote!(#[doc = " Starts a call, to poll or to await."]), quote!(self.start(#(#names),*)));
        let (start, call) = if loans.is_empty() && !may_stray {
            (quote!(#about pub fn #start), call)
        } else {
            let mut safety = "\n # Safety\n\n The call must not be leaked, nor its platform replaced, or the kernel \
                              would go on using the buffers."
                .to_owned();
            if may_stray {
                safety += " The arguments must keep the kernel within them.";
            }
            (
                quote!(::rhls::__driver! { unsafe fn #about #[doc = #safety] #start }),
                quote!(::rhls::__driver!(unsafe #call)),
            )
        };

        let can_be_left = loans.is_empty() && !may_stray && (self.interface.free_running || !accessors.is_empty());
        let run = can_be_left.then(|| {
            let inputs: Vec<&Parameter> = signature.parameters.iter().filter(|it| !outputs.contains(&it.name)).collect();
            let (names, types) = (inputs.iter().map(|it| &it.name), inputs.iter().map(|it| it.type_to_read()));
            let (used, supervision) = (used_by(inferred, inputs.iter().map(|it| &it.ty)), live::supervision());
            quote! {
                /// Starts the kernel and leaves it running.
                pub fn run<#(#used: ::rhls::Value),*>(&mut self, #(#names: #types),*) -> ::core::result::Result<(), #error> {
                    self.0.prepare()?;
                    #uploads
                    ::rhls::__driver!(unsafe self.0.run());
                    ::core::result::Result::Ok(())
                }
                #supervision
            }
        });
        let calls = (!self.interface.free_running || run.is_none()).then(|| {
            quote! {
                #start
                /// Calls the kernel and waits for it.
                pub fn call<'a #own_generics> #borrowed -> ::core::result::Result<#result, #error> #own_bound #confined {
                    ::rhls::driver::Call::wait(#call?)
                }
            }
        });
        let own_items = self.driver_with(simulator, &driver, id, &quote!(#calls #run #accessors));
        (own_items, (!has_streams).then(|| Driver { implementor: quote!(#driver<__P> #confined), signature }))
    }
}
