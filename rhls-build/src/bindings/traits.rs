//! Writes the traits of a kernel, and their implementations: in software, in the simulator and on a board.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};
use rhls_compiler::interface::TrapSite;
use rhls_compiler::signature::{Passing, Type};

use super::Binding;
use super::c_types::CTypes;
use super::driver::{Driver, number};
use super::methods::Source;
use super::names::Names;
use super::signature::{Form, Parameter, Signature};

/// An expression for `sites`, as a driver and a board report them.
pub(super) fn traps(sites: &[TrapSite]) -> TokenStream {
    let traps = sites.iter().map(|TrapSite { message, span }| {
        let (file, line) = span.as_ref().map_or(("", 0), |span| (&*span.file, span.line));
        quote!(::rhls::driver::Trap { message: #message, file: #file, line: #line })
    });
    quote!(&[#(#traps),*])
}

/// The one method of the traits.
struct Method<'a> {
    name: Ident,
    signature: &'a Signature,
    source: Option<Source>,
}

impl Method<'_> {
    /// All but `fn`, for an `output` in which `Self::Error` may stand.
    fn head(&self, output: impl FnOnce(TokenStream) -> TokenStream) -> TokenStream {
        let Self { name, signature: Signature { parameters, result, .. }, source } = self;
        let (generics, bound) = source.as_ref().map(|it| (&it.generics, &it.bound)).unzip();
        let (names, types) = (self.arguments(), parameters.iter().map(Parameter::declared_type));
        let output = output(quote!(::core::result::Result<#result, Self::Error>));
        quote!(#name #generics (&mut self, #(#names: #types),*) -> #output #bound)
    }

    fn arguments(&self) -> Vec<&Ident> {
        self.signature.parameters.iter().map(|parameter| &parameter.name).collect()
    }
}

impl Binding<'_> {
    /// A kernel that shares globals with software has no trait, and can be on no board.
    pub(super) fn has_traits(&self) -> bool {
        self.interface.globals.is_empty()
    }

    /// `simulator` is the kernel's own struct. A `driver` has its own idea of which C pointers are slices.
    pub(super) fn traits(&self, simulator: &Ident, driver: Option<Driver>, types: &mut CTypes) -> TokenStream {
        if !self.has_traits() {
            return TokenStream::new();
        }
        let (driver, mut signature) = match driver {
            Some(Driver { implementor, signature }) => (Some(implementor), signature),
            None => (None, self.signature(types)),
        };
        for parameter in signature.parameters.iter_mut().filter(|parameter| parameter.form == Form::Pointer) {
            parameter.form = Form::Slice;
        }
        let label = &self.kernel.name;
        let [blocking, waiting] = ["kernel", "async_kernel"].map(|it| types.names.of_type(&format!("{label}_{it}")));
        let source = signature.rust.as_ref().map(|rust| Source::new(&signature, rust));
        let method = Method { name: Names::default().of_parameter(label), signature: &signature, source };

        let (head, arguments) = (method.head(|result| result), method.arguments());
        let driven = driver.map(|implementor| {
            quote! {
                impl<__P: ::rhls::driver::Platform> #blocking for #implementor {
                    type Error = ::rhls::driver::Error;
                    fn #head { self.call(#(#arguments),*) }
                }
            }
        });
        let simulated = self.simulation.as_ref().map(|_| {
            quote! {
                impl #blocking for #simulator {
                    type Error = ::rhls::sim::Error;
                    fn #head { self.call(#(#arguments),*).map(|run| run.value) }
                }
            }
        });
        let software = self.in_software(&method, &blocking, simulator);
        let on_board = self.on_board(&method, [&blocking, &waiting], simulator);
        let about = format!(" The kernel `{label}`, wherever it runs: in software, in the simulator or in an FPGA.");
        quote! {
            #[doc = #about]
            pub trait #blocking {
                /// Why a call can fail.
                type Error: ::core::fmt::Debug;
                /// Calls it.
                fn #head;
            }
            #driven #simulated #software #on_board
        }
    }

    fn in_software(&self, method: &Method, blocking: &Ident, simulator: &Ident) -> Option<TokenStream> {
        let (head, arguments) = (method.head(|result| result), method.arguments());
        let (error, body) = match &method.source {
            // The function would never return.
            Some(_) if self.interface.free_running => return None,
            Some(Source { function, .. }) => {
                (quote!(::core::convert::Infallible), quote!(::core::result::Result::Ok(#function(#(#arguments),*))))
            }
            // C runs in a process of its own, where it cannot harm the caller's memory.
            None => {
                self.simulation.as_ref()?;
                let body = quote! {
                    ::rhls::sim::__private::thread_local!(static NATIVE: ::core::cell::RefCell<#simulator> = ::core::default::Default::default());
                    NATIVE.with_borrow_mut(|__native| __native.native(#(#arguments),*))
                };
                (quote!(::rhls::sim::Error), body)
            }
        };
        Some(quote! {
            impl #blocking for ::rhls::driver::Software {
                type Error = #error;
                fn #head { #body }
            }
        })
    }

    fn on_board(&self, method: &Method, [blocking, waiting]: [&Ident; 2], simulator: &Ident) -> TokenStream {
        let private = quote!(::rhls::board::__private);
        let (id, traps) = (Literal::u64_unsuffixed(self.id), traps(&self.interface.trap_sites));
        let lent = self.lend(method.signature);
        let slots = (0..self.kernel.arguments.len()).map(|at| format_ident!("__argument{at}"));
        let result_size = number(self.kernel.result.as_ref().map_or(0, Type::size));
        let same_layout = method.source.as_ref().map(|source| &source.same_layout);
        let (name, arguments) = (&method.name, method.arguments());
        let (head, future) =
            (method.head(|it| it), method.head(|it| quote!(impl ::core::future::Future<Output = #it>)));
        // On bare metal a stream holds no values.
        let has_streams = self.kernel.arguments.iter().any(|argument| argument.passing == Passing::Stream);
        let needs_heap = has_streams.then(|| quote!(#[cfg(not(target_os = "none"))]));
        let about = format!(" The kernel `{}` on a board, for a program that waits with `async`.", self.kernel.name);
        let allow = super::allow_lints();
        quote! {
            ::rhls::__board! {
                #allow
                impl #simulator {
                    fn on_board() -> &'static #private::Kernel {
                        static KERNEL: #private::Kernel = #private::Kernel { id: #id, traps: #traps };
                        &KERNEL
                    }
                }
                #[doc = #about]
                #allow
                pub trait #waiting {
                    /// Why a call can fail.
                    type Error: ::core::fmt::Debug;
                    /// Calls it. If the future is dropped, the kernel may be reset by a later call.
                    fn #future;
                }
                #needs_heap
                #allow
                impl<__L: ::rhls::board::Link> #waiting for ::rhls::board::Board<__L> {
                    type Error = ::rhls::driver::Error;
                    async fn #head {
                        #same_layout
                        #lent
                        let mut __result = #private::Returned([0; #result_size]);
                        let mut __slots = [#(#private::Slot::new(#slots),)* #private::Slot::new(&mut __result)];
                        self.call(#simulator::on_board(), &mut __slots).await?;
                        __result.value()
                    }
                }
                #needs_heap
                #allow
                impl<__L: ::rhls::board::BlockingLink> #blocking for ::rhls::board::Board<__L> {
                    type Error = ::rhls::driver::Error;
                    fn #head { #private::finish(#waiting::#name(self, #(#arguments),*)) }
                }
            }
        }
    }

    /// Statements that make `__argument0` and so on of the kernel's arguments, as a board takes them.
    fn lend(&self, signature: &Signature) -> TokenStream {
        let private = quote!(::rhls::board::__private);
        let mut arguments = self
            .kernel
            .arguments
            .iter()
            .enumerate()
            .map(|(at, argument)| (format_ident!("__argument{at}"), number(argument.ty.size().max(1))));
        let mut statements = TokenStream::new();
        for parameter in &signature.parameters {
            let Parameter { name, ty, form, .. } = parameter;
            let (lent, size) = arguments.next().expect("each parameter is an argument");
            if *form == Form::Slice && signature.rust.is_some() {
                let (length, size) = arguments.next().expect("a slice's length follows it");
                statements.extend(
                    quote!(let #length = [#name.len()]; let #length = &mut #private::Shared::<usize, #size>(&#length);),
                );
            }
            let values = match parameter.elements() {
                _ if *form == Form::Stream => quote!(#private::Streamed::<#ty, #size>::new(#name)),
                (_, Some(exclusive)) => quote!(#private::Exclusive::<#ty, #size>::new(#exclusive)),
                (shared, None) => quote!(#private::Shared::<#ty, #size>(#shared)),
            };
            statements.extend(quote!(let #lent = &mut #values;));
        }
        statements
    }
}
