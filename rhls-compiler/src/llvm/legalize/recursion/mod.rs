//! Recursion that optimisation leaves. Hardware has one copy of each variable, so it needs a stack of a stated depth.

mod stack;

use indexmap::IndexSet;
use inkwell::module::Module;

use super::pipeline;
use crate::base::Diagnostic;
use crate::llvm::api::cfg::CallGraph;
use crate::llvm::api::{Builder, Linkage, ModuleExt, Slot, Ty, Value, debug};

/// Turns each cycle of calls into a loop that traps past `depth` activations. Says whether there was one.
pub(super) fn to_loops(module: &Module<'_>, depth: u32, optimize: bool) -> bool {
    let cycles = CallGraph::of(module).cycles();
    if cycles.is_empty() {
        return false;
    }
    cycles.iter().for_each(|cycle| merge(module, cycle));
    module.run("always-inline,globaldce");
    pipeline::simplify(module, optimize);
    for cycle in CallGraph::of(module).cycles() {
        // A longer one has a member that LLVM cannot inline, and is refused later.
        if let [function] = cycle[..] {
            stack::replace_calls(module, function, depth);
        }
    }
    true
}

/// An error for each call that closes a cycle.
pub(super) fn objections(module: &Module<'_>) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    for cycle in CallGraph::of(module).cycles() {
        for call in cycle.iter().flat_map(|function| function.calls()).filter(|call| cycle.contains(&call.function())) {
            let message = format!("the recursion of `{}` has no known depth", debug::source_name(call.called()));
            let help =
                "write it as a loop, or state the depth: `--recursion-depth N`, or `recursion-depth` in rhls.toml";
            errors.push(Diagnostic::error(message).at(debug::blame(call), "").help(help));
        }
    }
    errors
}

/// Sends every call of a member of `cycle` through one function, into which the members are to be inlined.
///
/// Its parameters are the member's number and then those of each member. Its result has a field for each member.
/// Inlining also makes the copies that `byval` parameters imply.
fn merge(module: &Module<'_>, cycle: &[Value]) {
    let number = module.int(32);
    let result_of = |member: &Value| member.result_type();
    let results: IndexSet<Ty> = cycle.iter().map(result_of).filter(|ty| !ty.is_void()).collect();
    let result = module.structure(&Vec::from_iter(results.iter().copied()));
    let parameters = cycle.iter().flat_map(|member| member.parameters()).map(Value::ty);
    let parameters: Vec<Ty> = [number].into_iter().chain(parameters).collect();
    let name = format!("{}_recursive", debug::source_name(cycle[0]));
    let merged = module.new_function(&name, result.function(&parameters, false));
    merged.set_linkage(Linkage::LLVMInternalLinkage);

    let choice = merged.add_block();
    let (mut bodies, mut first) = (Vec::new(), 1);
    for (member, index) in cycle.iter().zip(0..) {
        let own = first..first + member.parameters().len();
        let field = results.get_index_of(&result_of(member));
        for call in member.calls().into_iter().filter(|call| call.called_type() == member.content_type()) {
            let mut arguments: Vec<Value> = parameters.iter().map(|ty| ty.poison()).collect();
            arguments[0] = number.int(index);
            arguments[own.clone()].copy_from_slice(&call.arguments()[..own.len()]);
            let builder = Builder::before(call);
            let returned = builder.call(merged, &arguments);
            call.replace(field.map_or(returned, |field| builder.member(returned, field)));
        }
        bodies.push(merged.add_block());
        let builder = Builder::at_end(bodies[index as usize]);
        let call = builder.call(*member, &merged.parameters()[own.clone()]);
        call.copy_abi(*member);
        call.add_attribute(Slot::Function, "alwaysinline", 0);
        let fields: Vec<Value> = results.iter().map(|ty| if *ty == call.ty() { call } else { ty.poison() }).collect();
        builder.ret(Some(builder.aggregate(result, &fields)));
        first = own.end;
    }
    Builder::at_end(choice).choose(merged.parameters()[0], &bodies);
}
