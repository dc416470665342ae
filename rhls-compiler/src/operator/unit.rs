//! Cuts an operator's logic into clock cycles.

use std::collections::HashMap;

use cranelift_entity::{EntitySet, SecondaryMap};

use super::{Operator, split};
use crate::base::logic::{Extension, Kind, Logic, Value};
use crate::device::timing::{Delay, Registered, Timing};

/// More steps a cycle buy little time for much area.
const MOST_STEPS_A_CYCLE: u32 = 8;

impl Operator {
    pub(crate) fn can_iterate(self) -> bool {
        self.steps() > MOST_STEPS_A_CYCLE
    }
}

/// An input of a piece of an operator, by position.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Operand(pub(crate) usize);

impl Extension for Operand {
    const HOISTS: bool = false;
}

/// The cycle in which a node is computed, and when in it the node settles.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Time {
    cycle: u32,
    delay: Delay,
}

/// Feed-forward logic with registers between its stages.
pub(crate) struct Stages {
    pub(crate) logic: Logic<Operand>,
    pub(crate) outputs: Vec<Value>,
    /// The nodes that the outputs depend on.
    pub(crate) used: EntitySet<Value>,
    times: SecondaryMap<Value, Time>,
    /// For a product, how many registers of its DSP block it passes.
    pub(crate) inner_registers: SecondaryMap<Value, u32>,
    /// The cycle of the outputs.
    pub(crate) latency: u32,
    /// The depth of the logic in the first cycle.
    first: Delay,
    /// When in their cycle the outputs settle.
    last: Delay,
}

impl Stages {
    /// The inputs arrive `head_start` into the first cycle.
    fn cut(
        timing: &Timing,
        widths: &[u32],
        head_start: Delay,
        build: impl FnOnce(&mut Logic<Operand>, Vec<Value>) -> Vec<Value>,
    ) -> Self {
        let mut whole = Logic::default();
        let inputs = widths.iter().enumerate().map(|(at, width)| whole.shared(Operand(at), *width, &[])).collect();
        let outputs = build(&mut whole, inputs);
        let (logic, outputs) = with_slow_nodes_split(&whole, &outputs, timing);
        let mut used = EntitySet::new();
        used.extend(outputs.iter().copied());
        for value in logic.values().rev() {
            if used.contains(value) {
                used.extend(logic[value].inputs.iter().copied());
            }
        }
        let (mut times, mut first) = (SecondaryMap::<Value, Time>::new(), 0);
        let mut inner_registers = SecondaryMap::new();
        for value in logic.values().filter(|value| used.contains(*value)) {
            let start = logic[value].inputs.iter().map(|input| times[*input]).max().unwrap_or_default();
            let product = timing.product(&logic, value, false);
            let delay = product.map_or(timing.logic(&logic, value), |product| product.setup);
            let room = timing.budget().saturating_sub(if start.cycle == 0 { head_start } else { 0 });
            times[value] = if start.delay > 0 && delay > 0 && start.delay + delay > room {
                Time { cycle: start.cycle + 1, delay }
            } else {
                Time { delay: start.delay + delay, ..start }
            };
            if times[value].cycle == 0 {
                first = first.max(times[value].delay);
            }
            if let Some(Registered { latency, output, .. }) = product {
                inner_registers[value] = latency;
                times[value] = Time { cycle: times[value].cycle + latency, delay: output };
            }
        }
        let end = outputs.iter().map(|output| times[*output]).max().expect("an operator has a result");
        Self { logic, outputs, used, times, inner_registers, latency: end.cycle, first, last: end.delay }
    }

    /// The cycle that computes `value`.
    pub(crate) fn cycle_of(&self, value: Value) -> u32 {
        self.times[value].cycle
    }

    fn register_inputs(&mut self) {
        for value in self.logic.values().filter(|value| self.logic.pure(*value).is_some()) {
            self.times[value].cycle += 1;
        }
        (self.latency, self.first) = (self.latency + 1, 0);
    }

    fn widths(&self) -> Vec<u32> {
        self.outputs.iter().map(|output| self.logic.width(*output)).collect()
    }
}

/// A copy of `whole`, and of its `outputs`, in which no node is too slow for a cycle.
fn with_slow_nodes_split(whole: &Logic<Operand>, outputs: &[Value], timing: &Timing) -> (Logic<Operand>, Vec<Value>) {
    let (mut logic, mut copies) = (Logic::default(), HashMap::new());
    for value in whole.values() {
        let node = &whole[value];
        let inputs: Vec<Value> = node.inputs.iter().map(|input| copies[input]).collect();
        let copy = match &node.kind {
            Kind::Pure(op) => split::apply(&mut logic, timing, op, node.width, &inputs),
            Kind::Other(operand) => logic.shared(operand.clone(), node.width, &[]),
        };
        copies.insert(value, copy);
    }
    (logic, outputs.iter().map(|output| copies[output]).collect())
}

/// The hardware of one operator at one clock.
pub(crate) struct Unit {
    /// All of a pipelined unit; for an iterative one, what leads to the first state.
    pub(crate) begin: Stages,
    pub(crate) iteration: Option<Iteration>,
}

/// State registers that take `step` in every cycle in which they are not loaded, and what follows them.
pub(crate) struct Iteration {
    pub(crate) step: Stages,
    cycles: u32,
    pub(crate) end: Stages,
}

impl Unit {
    /// Takes new operands in every cycle.
    pub(crate) fn pipelined(operator: Operator, timing: &Timing) -> Self {
        let build = |logic: &mut _, operands: Vec<_>| vec![operator.build(logic, &operands)];
        let begin = Stages::cut(timing, &operator.operand_widths(), timing.operand_choice(), build);
        let mut unit = Self { begin, iteration: None };
        // A product on DSP blocks is an operator only so that it can be shared.
        if matches!(operator, Operator::Multiply { tile: Some(_), .. }) {
            unit.make_sharable();
        }
        unit
    }

    /// Only a unit with a register can be shared.
    pub(crate) fn make_sharable(&mut self) {
        if self.latency() == 0 {
            self.begin.register_inputs();
        }
    }

    /// The smallest unit: iterative, if the operator has steps.
    pub(crate) fn compact(operator: Operator, timing: &Timing) -> Self {
        if !operator.can_iterate() {
            return Self::pipelined(operator, timing);
        }
        let begin = |spare: u32| {
            Stages::cut(timing, &operator.operand_widths(), timing.operand_choice(), |logic, operands| {
                let mut state = operator.begin(logic, &operands);
                operator.step(logic, &mut state, spare);
                state
            })
        };
        let widths = begin(0).widths();
        let step = |count| {
            Stages::cut(timing, &widths, timing.mux(2), |logic, mut state| {
                operator.step(logic, &mut state, count);
                state
            })
        };
        let count = (2..=MOST_STEPS_A_CYCLE).take_while(|count| step(*count).latency == 0).last().unwrap_or(1);
        let end = Stages::cut(timing, &widths, 0, |logic, state| vec![operator.end(logic, &state)]);
        let iteration = Iteration { step: step(count), cycles: operator.steps() / count, end };
        Self { begin: begin(operator.steps() % count), iteration: Some(iteration) }
    }

    /// Cycles from operands to result.
    pub(crate) fn latency(&self) -> u32 {
        self.begin.latency + self.iteration.as_ref().map_or(0, |it| self.interval() + it.end.latency)
    }

    /// Cycles from one use to the next.
    pub(crate) fn interval(&self) -> u32 {
        self.iteration.as_ref().map_or(1, |it| it.cycles * (it.step.latency + 1) + 1)
    }

    /// The depth of the logic before the first register.
    pub(crate) fn setup(&self) -> Delay {
        self.begin.first
    }

    /// When in its cycle the result settles.
    pub(crate) fn output_delay(&self) -> Delay {
        self.iteration.as_ref().map_or(self.begin.last, |it| it.end.last)
    }
}
