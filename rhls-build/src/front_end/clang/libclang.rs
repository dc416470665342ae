//! A safe view of the part of libclang that reads declarations.

// The constants of clang-sys keep their C names, and appear in patterns.
#![allow(non_upper_case_globals)]

use std::ffi::{CStr, CString, OsString, c_uint};
use std::marker::PhantomData;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::ptr::null_mut;

use clang_sys::*;
use rhls_compiler::Span;

use crate::error::{Error, Result};
use crate::tools::clang::Installed;

/// Calls libclang on arguments that come from one live [`Unit`].
macro_rules! call {
    ($call:expr) => {
        // SAFETY: a `Unit` exists only on a thread that has loaded the library, and the lifetimes of `Cursor` and
        // `Type` keep it alive. libclang answers a question that does not fit its argument with an invalid value.
        unsafe { $call }
    };
}

/// A parsed source file.
pub(super) struct Unit {
    index: CXIndex,
    raw: CXTranslationUnit,
}

/// A warning or an error from the parser.
pub(super) struct Complaint {
    pub(super) is_error: bool,
    pub(super) message: String,
    pub(super) span: Option<Span>,
    /// In bytes from the start of its file.
    pub(super) offset: usize,
}

/// Each thread has to be given the library.
fn load() -> Result<()> {
    set_library(Some(Installed::best()?.library.clone()));
    Ok(())
}

fn text(string: CXString) -> String {
    let pointer = call!(clang_getCString(string));
    let text = if pointer.is_null() { "".into() } else { call!(CStr::from_ptr(pointer)).to_string_lossy().into() };
    call!(clang_disposeString(string));
    text
}

fn span(location: CXSourceLocation) -> Option<Span> {
    let (mut file, mut line, mut column) = (CXString::default(), 0, 0);
    call!(clang_getPresumedLocation(location, &mut file, &mut line, &mut column));
    let file = text(file).into();
    (line > 0).then_some(Span { file, line, column })
}

/// Gathers what `visit` hands to a callback whose client data is a `Vec<T>`.
fn gather<T, R>(visit: impl FnOnce(CXClientData) -> R) -> Vec<T> {
    let mut items = Vec::new();
    visit((&raw mut items).cast());
    items
}

fn push<T>(items: CXClientData, item: T) {
    // SAFETY: `gather` made the pointer from a `Vec<T>` that outlives the visit.
    unsafe { &mut *items.cast::<Vec<T>>() }.push(item);
}

extern "C" fn push_member(cursor: CXCursor, items: CXClientData) -> CXVisitorResult {
    push(items, Cursor::new(cursor));
    CXVisit_Continue
}

extern "C" fn push_child<const THEN: CXChildVisitResult>(
    cursor: CXCursor,
    _parent: CXCursor,
    items: CXClientData,
) -> CXChildVisitResult {
    push(items, Cursor::new(cursor));
    THEN
}

impl Unit {
    /// Parses as the command line `arguments` says. Errors in the source are left for [`Unit::complaints`].
    pub(super) fn parse(arguments: &[OsString]) -> Result<Self> {
        load()?;
        let owned: Result<Vec<_>, _> = arguments.iter().map(|word| CString::new(word.as_encoded_bytes())).collect();
        let owned = owned.map_err(|_| Error::new("an option for clang contains a NUL byte"))?;
        let words: Vec<_> = owned.iter().map(|word| word.as_ptr()).collect();
        let mut unit = Self { index: call!(clang_createIndex(0, 0)), raw: null_mut() };
        let (file, count) = (std::ptr::null(), words.len() as i32);
        let status = call!(clang_parseTranslationUnit2FullArgv(
            unit.index,
            file,
            words.as_ptr(),
            count,
            null_mut(),
            0,
            CXTranslationUnit_None,
            &mut unit.raw
        ));
        if status == CXError_Success { Ok(unit) } else { Err(Error::new("libclang cannot parse the source")) }
    }

    pub(super) fn root(&self) -> Cursor<'_> {
        Cursor::new(call!(clang_getTranslationUnitCursor(self.raw)))
    }

    pub(super) fn complaints(&self) -> Vec<Complaint> {
        let complaint = |index| {
            let raw = call!(clang_getDiagnostic(self.raw, index));
            let (severity, location) = call!((clang_getDiagnosticSeverity(raw), clang_getDiagnosticLocation(raw)));
            let mut offset = 0;
            call!(clang_getExpansionLocation(location, null_mut(), null_mut(), null_mut(), &mut offset));
            let message = text(call!(clang_getDiagnosticSpelling(raw)));
            call!(clang_disposeDiagnostic(raw));
            let is_error = severity >= CXDiagnostic_Error;
            let complaint = Complaint { is_error, message, span: span(location), offset: offset as usize };
            (severity >= CXDiagnostic_Warning).then_some(complaint)
        };
        (0..call!(clang_getNumDiagnostics(self.raw))).filter_map(complaint).collect()
    }

    /// The source and the headers it includes, apart from the system's and those of rhls.
    pub(super) fn files(&self) -> Vec<PathBuf> {
        extern "C" fn push_file(file: CXFile, _: *mut CXSourceLocation, _: c_uint, items: CXClientData) {
            push(items, file);
        }
        let files: Vec<CXFile> = gather(|items| call!(clang_getInclusions(self.raw, push_file, items)));
        let is_users =
            |file: &CXFile| call!(clang_Location_isInSystemHeader(clang_getLocationForOffset(self.raw, *file, 0))) == 0;
        files.into_iter().filter(is_users).map(|file| text(call!(clang_getFileName(file))).into()).collect()
    }
}

impl Drop for Unit {
    fn drop(&mut self) {
        call!(clang_disposeTranslationUnit(self.raw));
        call!(clang_disposeIndex(self.index));
    }
}

/// A node of the syntax tree.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'unit>(CXCursor, PhantomData<&'unit Unit>);

impl PartialEq for Cursor<'_> {
    fn eq(&self, other: &Self) -> bool {
        call!(clang_equalCursors(self.0, other.0)) != 0
    }
}

impl<'unit> Cursor<'unit> {
    fn new(raw: CXCursor) -> Self {
        Self(raw, PhantomData)
    }

    fn valid(raw: CXCursor) -> Option<Self> {
        (call!(clang_isInvalid(raw.kind)) == 0).then_some(Self::new(raw))
    }

    pub(super) fn kind(self) -> CXCursorKind {
        self.0.kind
    }

    pub(super) fn name(self) -> String {
        text(call!(clang_getCursorSpelling(self.0)))
    }

    pub(super) fn symbol(self) -> String {
        text(call!(clang_Cursor_getMangling(self.0)))
    }

    pub(super) fn span(self) -> Option<Span> {
        span(call!(clang_getCursorLocation(self.0)))
    }

    pub(super) fn contains(self, place: &Span) -> bool {
        self.span().is_some_and(|span| span.file == place.file) && self.lines().contains(&place.line)
    }

    fn lines(self) -> RangeInclusive<u32> {
        let extent = call!(clang_getCursorExtent(self.0));
        let line = |location| span(location).map_or(0, |span| span.line);
        line(call!(clang_getRangeStart(extent)))..=line(call!(clang_getRangeEnd(extent)))
    }

    pub(super) fn is_in_system_header(self) -> bool {
        call!(clang_Location_isInSystemHeader(clang_getCursorLocation(self.0))) != 0
    }

    pub(super) fn children(self) -> Vec<Self> {
        gather(|items| call!(clang_visitChildren(self.0, push_child::<CXChildVisit_Continue>, items)))
    }

    pub(super) fn descendants(self) -> Vec<Self> {
        gather(|items| call!(clang_visitChildren(self.0, push_child::<CXChildVisit_Recurse>, items)))
    }

    /// The namespace or class that this is a member of.
    pub(super) fn owner(self) -> Option<Self> {
        Self::valid(call!(clang_getCursorSemanticParent(self.0))).filter(|it| it.kind() != CXCursor_TranslationUnit)
    }

    /// The declaration that a call or a name refers to.
    pub(super) fn referenced(self) -> Option<Self> {
        Self::valid(call!(clang_getCursorReferenced(self.0)))
    }

    pub(super) fn definition(self) -> Option<Self> {
        Self::valid(call!(clang_getCursorDefinition(self.0)))
    }

    pub(super) fn is_definition(self) -> bool {
        call!(clang_isCursorDefinition(self.0)) != 0
    }

    pub(super) fn is_inline(self) -> bool {
        call!(clang_Cursor_isFunctionInlined(self.0)) != 0
    }

    pub(super) fn is_external(self) -> bool {
        call!(clang_getCursorLinkage(self.0)) == CXLinkage_External
    }

    /// Whether this is a variable that each call of its function has anew.
    pub(super) fn is_automatic_variable(self) -> bool {
        self.kind() == CXCursor_VarDecl && call!(clang_Cursor_hasVarDeclGlobalStorage(self.0)) == 0
    }

    /// Whether this is a struct or union whose members belong to the record around it.
    pub(super) fn is_anonymous_member(self) -> bool {
        call!(clang_Cursor_isAnonymousRecordDecl(self.0)) != 0
    }

    /// Whether this is a record with neither a tag nor a typedef.
    pub(super) fn is_nameless(self) -> bool {
        call!(clang_Cursor_isAnonymous(self.0)) != 0
    }

    pub(super) fn has_annotation(self, annotation: &str) -> bool {
        call!(clang_Cursor_hasAttrs(self.0)) != 0
            && self.children().iter().any(|child| child.kind() == CXCursor_AnnotateAttr && child.name() == annotation)
    }

    /// The parameters of a function, or the arguments of a call.
    pub(super) fn arguments(self) -> Vec<Self> {
        let count = call!(clang_Cursor_getNumArguments(self.0));
        (0..count).map(|index| Self::new(call!(clang_Cursor_getArgument(self.0, index as c_uint)))).collect()
    }

    /// The value of a constant integer expression.
    pub(super) fn integer(self) -> Option<i64> {
        let result = call!(clang_Cursor_Evaluate(self.0));
        let is_integer = !result.is_null() && call!(clang_EvalResult_getKind(result)) == CXEval_Int;
        let value = is_integer.then(|| call!(clang_EvalResult_getAsLongLong(result)));
        call!(clang_EvalResult_dispose(result));
        value
    }

    /// The type as declared: that of an array parameter is the array.
    pub(super) fn ty(self) -> Type<'unit> {
        Type::new(call!(clang_getCursorType(self.0)))
    }

    pub(super) fn enum_storage(self) -> Type<'unit> {
        Type::new(call!(clang_getEnumDeclIntegerType(self.0)))
    }

    pub(super) fn field_bit_offset(self) -> Option<u64> {
        call!(clang_Cursor_getOffsetOfField(self.0)).try_into().ok()
    }

    /// Whether a method or a base is `virtual`.
    pub(super) fn is_virtual(self) -> bool {
        call!(clang_CXXMethod_isVirtual(self.0) | clang_isVirtualBase(self.0)) != 0
    }

    /// Whether it is a function template, or a member of a class template.
    pub(super) fn is_template(self) -> bool {
        let parent = Self::valid(call!(clang_getCursorSemanticParent(self.0)));
        self.kind() == CXCursor_FunctionTemplate || parent.is_some_and(|it| it.kind() == CXCursor_ClassTemplate)
    }

    /// The template that this is an instance of.
    pub(super) fn template(self) -> Option<Self> {
        Self::valid(call!(clang_getSpecializedCursorTemplate(self.0)))
    }

    pub(super) fn bit_field_width(self) -> Option<u32> {
        call!(clang_getFieldDeclBitWidth(self.0)).try_into().ok()
    }
}

/// A type, with the typedefs it was written with.
#[derive(Clone, Copy)]
pub(super) struct Type<'unit>(CXType, PhantomData<&'unit Unit>);

impl<'unit> Type<'unit> {
    fn new(raw: CXType) -> Self {
        Self(raw, PhantomData)
    }

    pub(super) fn kind(self) -> CXTypeKind {
        self.0.kind
    }

    pub(super) fn spelling(self) -> String {
        text(call!(clang_getTypeSpelling(self.0)))
    }

    pub(super) fn canonical(self) -> Self {
        Self::new(call!(clang_getCanonicalType(self.0)))
    }

    pub(super) fn unqualified(self) -> Self {
        Self::new(call!(clang_getUnqualifiedType(self.0)))
    }

    pub(super) fn is_const(self) -> bool {
        call!(clang_isConstQualifiedType(self.0)) != 0
    }

    pub(super) fn is_reference(self) -> bool {
        matches!(self.canonical().kind(), CXType_LValueReference | CXType_RValueReference)
    }

    /// None for an incomplete type, or one of run-time size. A reference has the size of what it refers to.
    pub(super) fn size(self) -> Option<u64> {
        call!(clang_Type_getSizeOf(self.0)).try_into().ok()
    }

    pub(super) fn align(self) -> Option<u64> {
        call!(clang_Type_getAlignOf(self.0)).try_into().ok()
    }

    pub(super) fn template_argument(self, index: u32) -> Self {
        Self::new(call!(clang_Type_getTemplateArgumentAsType(self.0, index)))
    }

    pub(super) fn pointee(self) -> Self {
        Self::new(call!(clang_getPointeeType(self.0)))
    }

    pub(super) fn element(self) -> Self {
        Self::new(call!(clang_getElementType(self.0)))
    }

    /// The number of elements of an array or a vector.
    pub(super) fn length(self) -> Option<u64> {
        call!(clang_getNumElements(self.0)).try_into().ok()
    }

    pub(super) fn declaration(self) -> Cursor<'unit> {
        Cursor::new(call!(clang_getTypeDeclaration(self.0)))
    }

    pub(super) fn fields(self) -> Vec<Cursor<'unit>> {
        gather(|items| call!(clang_Type_visitFields(self.0, push_member, items)))
    }

    /// The direct bases, each with its offset in bits. None if this libclang cannot tell, or a base has no fixed place.
    pub(super) fn bases(self) -> Option<Vec<(Self, u64)>> {
        if !clang_getOffsetOfBase::is_loaded() {
            return super::bases::without_offsets(self);
        }
        let bases: Vec<Cursor> = gather(|items| call!(clang_visitCXXBaseClasses(self.0, push_member, items)));
        let offset = |base: Cursor| call!(clang_getOffsetOfBase(self.declaration().0, base.0)).try_into().ok();
        bases.into_iter().map(|base| Some((base.ty().canonical(), offset(base)?))).collect()
    }

    pub(super) fn result(self) -> Self {
        Self::new(call!(clang_getResultType(self.0)))
    }

    /// The type that callers pass: for an old-style definition, the promoted one.
    pub(super) fn parameter(self, index: usize) -> Self {
        Self::new(call!(clang_getArgType(self.0, index as c_uint)))
    }

    pub(super) fn is_variadic(self) -> bool {
        self.canonical().kind() == CXType_FunctionProto && call!(clang_isFunctionTypeVariadic(self.0)) != 0
    }
}
