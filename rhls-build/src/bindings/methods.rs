//! The methods that call a kernel: `call`, `check` and, for C, `native`.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::signature::{Form, Parameter, Rust, Signature};

/// One argument or shared global, as the simulator takes it.
struct Region {
    label: String,
    form: Form,
    /// Its elements as a slice, or the stream.
    shared: TokenStream,
    /// The same to overwrite, if the kernel may.
    exclusive: Option<TokenStream>,
}

impl Region {
    /// Calls the instance's method for this kind of region.
    fn pass(&self, method: &str, index: usize, values: &TokenStream) -> TokenStream {
        let method = format_ident!("{method}{}", if self.form == Form::Stream { "_stream" } else { "" });
        quote!(self.instance.#method(#index, #values))
    }

    fn role(&self) -> TokenStream {
        let extent = match self.form {
            Form::Value | Form::Reference => quote!(One),
            Form::Array(_) | Form::Slice | Form::Pointer => quote!(Many),
            Form::Stream => quote!(Stream),
        };
        let (name, writable, private) = (&self.label, self.exclusive.is_some(), quote!(::rhls::sim::__private));
        quote!(#private::Role { name: #name, extent: #private::Extent::#extent, writable: #writable })
    }
}

/// `globals` has the name and the field of each shared global.
pub(super) fn methods(signature: &Signature, globals: &[(String, Ident)]) -> TokenStream {
    let mut regions: Vec<Region> = signature.parameters.iter().flat_map(regions).collect();
    let arguments = regions.len();
    regions.extend(globals.iter().map(|(label, field)| Region {
        label: label.clone(),
        form: Form::Reference,
        shared: quote!(::core::slice::from_ref(&self.globals.#field)),
        exclusive: Some(quote!(::core::slice::from_mut(&mut self.globals.#field))),
    }));
    let roles = regions.iter().map(Region::role);
    let roles = quote!(const ROLES: &'static [::rhls::sim::__private::Role] = &[#(#roles),*];);
    let lent = regions.iter().enumerate().map(|(index, region)| region.pass("lend", index, &region.shared));
    let prepare = quote!(let __regions: &[::rhls::sim::__private::Region] = &[#(#lent),*];);
    let copy_back = |first: usize| {
        let outputs = regions.iter().enumerate().skip(first);
        let calls = outputs.filter_map(|(index, it)| Some(it.pass("copy_back", index, it.exclusive.as_ref()?)));
        quote!(#(#calls?;)*)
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

    let check = body(quote!(::rhls::__foreign!(self.instance, check::<#result>(__regions))));
    let Some(rust) = &signature.rust else {
        let native = body(quote!(self.instance.native()));
        return quote! {
            #roles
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
    let written = regions[..arguments].iter().enumerate().filter(|(_, region)| region.exclusive.is_some());
    let compare = written.map(|(index, region)| region.pass("compare", index, &region.shared));
    let copy_back_globals = copy_back(arguments);
    quote! {
        #roles
        #call_documentation
        #call
        #check_documentation
        pub fn check #generics #run #bound {
            #same_layout
            if self.instance.needs_own_program() {
                return #check;
            }
            #prepare
            let __run = ::rhls::__foreign!(self.instance, call_to_check::<#result>(__regions))?;
            #copy_back_globals
            let __value = self.instance.catch(|| #function(#(#names),*))?;
            #(#compare?;)*
            self.instance.compare_result(&__value).map(|()| __run)
        }
    }
}

fn regions(parameter: &Parameter) -> Vec<Region> {
    let (Parameter { label, name, form, .. }, (shared, exclusive)) = (parameter, parameter.elements());
    let length = (*form == Form::Slice).then(|| Region {
        label: label.clone(),
        form: Form::Value,
        shared: quote!(&[#name.len()]),
        exclusive: None,
    });
    let region = Region { label: label.clone(), form: *form, shared, exclusive };
    [region].into_iter().chain(length).collect()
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
