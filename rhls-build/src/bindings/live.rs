//! Writes the methods of a driver that leave a kernel running, and reach its registers meanwhile.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use rhls_compiler::shell::Window;
use rhls_compiler::signature::Type;

use super::driver::{number, window_of};
use super::names::Names;
use super::signature::Parameter;

/// An argument in registers that software may use while the kernel runs.
pub(super) struct Register<'a> {
    pub(super) parameter: &'a Parameter,
    pub(super) element: &'a Type,
    /// If the kernel reads it each time, or in each call that it starts by itself.
    pub(super) input: Option<Window>,
    pub(super) output: Option<Window>,
}

impl Register<'_> {
    /// `set_NAME` and `get_NAME`, as far as it has an input and an output. The user's own types are `inferred`.
    pub(super) fn methods(&self, inferred: &[Ident]) -> TokenStream {
        let Parameter { label, ty, .. } = self.parameter;
        let size = number(self.element.size().max(1));
        let generics = quote!(<#(#inferred: ::rhls::Value),*>);
        let check = quote!(const { ::core::assert!(<#ty as ::rhls::Value>::LAYOUT.size == #size, "the register has another type") };);
        let check = (!inferred.is_empty()).then_some(check);
        let error = quote!(::rhls::driver::Error);
        let mut methods = TokenStream::new();
        if let Some(input) = self.input {
            let (name, window) =
                (Names::default().of_parameter(&format!("set_{label}")), window_of(input, self.element));
            let about = format!(" Changes `{label}`, also while the kernel runs.");
            methods.extend(quote! {
                #[doc = #about]
                pub fn #name #generics(&mut self, value: #ty) -> ::core::result::Result<(), #error> {
                    #check
                    self.0.identify()?;
                    ::rhls::__driver!(unsafe self.0.upload::<#ty, #size>(#window, &[value], 1))
                }
            });
        }
        if let Some(output) = self.output {
            let (name, window) =
                (Names::default().of_parameter(&format!("get_{label}")), window_of(output, self.element));
            let about = format!(" What the kernel has last written to `{label}`, also while it runs.");
            methods.extend(quote! {
                #[doc = #about]
                pub fn #name #generics(&mut self) -> ::core::result::Result<#ty, #error> {
                    #check
                    self.0.identify()?;
                    ::rhls::__driver!(unsafe self.0.values::<#ty, #size>(#window))()
                }
            });
        }
        methods
    }
}

/// `is_running` and `stop`, for a driver that can leave its kernel running.
pub(super) fn supervision() -> TokenStream {
    quote! {
        /// Whether the kernel that `run` has started is still running. The error is the reason why it has stopped.
        pub fn is_running(&mut self) -> ::core::result::Result<bool, ::rhls::driver::Error> {
            self.0.is_running()
        }
        /// Stops the kernel that `run` has started, which resets it.
        pub fn stop(&mut self) -> ::core::result::Result<(), ::rhls::driver::Error> {
            self.0.stop()
        }
    }
}
