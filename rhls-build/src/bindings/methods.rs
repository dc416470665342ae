//! The methods that call a kernel: `call`, `check` and, for C, `native`.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::signature::{Form, Parameter, Rust, Signature};

/// One entry of the list of regions that the simulator takes.
struct Region {
    /// Copies the value as it is now.
    copy: TokenStream,
    /// The elements to overwrite after the call.
    output: Option<TokenStream>,
    is_stream: bool,
}

/// `globals` has the name and the field of each shared global.
pub(super) fn methods(signature: &Signature, globals: &[(String, Ident)]) -> TokenStream {
    let mut regions: Vec<Region> = signature.parameters.iter().flat_map(regions).collect();
    let arguments = regions.len();
    regions.extend(globals.iter().map(|(label, field)| Region {
        copy: quote!(::rhls::sim::__private::Region::one(#label, &self.globals.#field, true)),
        output: Some(quote!(::core::slice::from_mut(&mut self.globals.#field))),
        is_stream: false,
    }));
    let copies = regions.iter().map(|region| &region.copy);
    let prepare = quote!(let mut __regions = [#(#copies),*];);
    let copy_back = |first: usize| -> TokenStream {
        let statement = |(index, region): (usize, &Region)| {
            let (output, method) = (region.output.as_ref()?, if region.is_stream { "refill" } else { "copy_back" });
            let method = format_ident!("{method}");
            Some(quote!(self.instance.#method(&__regions[#index], #output)?;))
        };
        regions.iter().enumerate().skip(first).filter_map(statement).collect()
    };
    let body = |call: TokenStream| {
        let copy_back = copy_back(0);
        quote!({ #prepare let __outcome = #call; #copy_back __outcome })
    };

    let result = &signature.result;
    let declared = signature.parameters.iter().map(|parameter| {
        let (name, ty) = (&parameter.name, parameter.declared_type());
        quote!(#name: #ty)
    });
    let parameters = quote!((&mut self, #(#declared),*));
    let run = quote!(#parameters -> ::core::result::Result<::rhls::sim::Run<#result>, ::rhls::sim::Error>);
    let call = body(quote!(::rhls::__foreign!(self.instance, call::<#result>(__regions))));
    let call_documentation = quote! {
        /// Runs the Verilog once. What it wrote before an error stays written.
    };
    let check_documentation = quote! {
        /// Runs the Verilog and the native version on the same arguments, and fails at the first difference.
    };

    let Some(rust) = &signature.rust else {
        let check = body(quote!(::rhls::__foreign!(self.instance, check::<#result>(__regions))));
        let native = body(quote!(self.instance.native(&mut __regions)));
        return quote! {
            #call_documentation
            pub fn call #run #call
            #check_documentation
            pub fn check #run #check
            /// Runs the native version, in a process that has this instance's own copy of its statics.
            pub fn native #parameters -> ::core::result::Result<#result, ::rhls::sim::Error> #native
        };
    };

    let Source { generics, bound, same_layout, function } = Source::new(signature, rust);
    // A kernel whose types all have names can be called where its source is unknown.
    let call = if rust.type_parameters.is_empty() {
        quote!(pub fn call #run #call)
    } else {
        quote!(pub fn call #generics #run #bound { #same_layout #call })
    };
    let names = signature.parameters.iter().map(|parameter| &parameter.name);
    let written = regions[..arguments].iter().enumerate().filter(|(_, region)| region.output.is_some());
    let compare =
        written.map(|(index, Region { copy, .. })| quote!(self.instance.compare(&__regions[#index], &#copy)?;));
    let copy_back_globals = copy_back(arguments);
    quote! {
        #call_documentation
        #call
        #check_documentation
        pub fn check #generics #run #bound {
            #same_layout
            #prepare
            let __run = ::rhls::__foreign!(self.instance, call::<#result>(__regions))?;
            #copy_back_globals
            let __value = self.instance.catch(|| #function(#(#names),*))?;
            #(#compare)*
            self.instance.compare_results(&__run.value, __value.as_ref()).map(|()| __run)
        }
    }
}

fn regions(Parameter { label, name, ty, form, writable }: &Parameter) -> Vec<Region> {
    let region = quote!(::rhls::sim::__private::Region);
    let (copy, output) = match form {
        Form::Value => (quote!(#region::one(#label, &#name, false)), quote!()),
        Form::Reference => (quote!(#region::one(#label, &*#name, #writable)), quote!(::core::slice::from_mut(#name))),
        Form::Array(_) | Form::Slice => (quote!(#region::many(#label, &*#name, #writable)), quote!(#name)),
        Form::Stream => (quote!(#region::stream(#label, &*#name)), quote!(#name)),
        Form::Pointer => (
            quote!(#region::many::<#ty>(#label, ::rhls::sim::Elements::elements(&*#name), #writable)),
            quote!(::rhls::sim::Elements::<#ty>::elements_mut(#name)),
        ),
    };
    let length = (*form == Form::Slice).then(|| Region {
        copy: quote!(#region::one(#label, &#name.len(), false)),
        output: None,
        is_stream: false,
    });
    [Region { copy, output: writable.then_some(output), is_stream: *form == Form::Stream }]
        .into_iter()
        .chain(length)
        .collect()
}

/// The pieces of a method that needs a Rust kernel's source.
pub(super) struct Source {
    pub(super) generics: TokenStream,
    /// The `where` clause from which the compiler infers the generics.
    pub(super) bound: TokenStream,
    /// A statement that compiles only if the types lie as they did in synthesis.
    pub(super) same_layout: TokenStream,
    pub(super) function: TokenStream,
}

impl Source {
    pub(super) fn new(
        Signature { parameters, result, .. }: &Signature,
        Rust { id, fingerprint, type_parameters }: &Rust,
    ) -> Self {
        let types = parameters.iter().map(Parameter::declared_type);
        let streamed = parameters.iter().filter(|it| it.form == Form::Stream).map(|it| &it.ty);
        let kernel = quote!(::rhls::__private::KernelId<#id>);
        let native = quote!(::rhls::__private::Native<__Source, fn(#(#types),*) -> #result>);
        let message = "this kernel's types are not those that were synthesised; does a `cfg` change them?";
        Self {
            generics: quote!(<__Source #(, #type_parameters: ::rhls::Value)*>),
            bound: quote!(where #kernel: #native #(, #streamed: ::core::marker::Copy)*),
            same_layout: quote! {
                const { ::core::assert!(<#kernel as #native>::KERNEL.fingerprint() == #fingerprint, #message) };
            },
            function: quote!(<#kernel as #native>::FUNCTION),
        }
    }
}
