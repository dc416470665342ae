//! Random loop nests whose every number is a constant, so that the bounds are too, and the loops can be run here.

use std::collections::HashSet;

use fastrand::Rng;

use super::Bounder;
use crate::analysis::range::Ranges;
use crate::base::logic::{Kind, Scope};
use crate::ir::{Graph, Op, Rebuilder, Rewrite, rebuild};
use crate::llvm;
use crate::spec::signature::{Argument, Kernel, Passing, Type};
use crate::spec::{LlvmModule, Options};

const PREDICATES: [&str; 9] = ["slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge", "ne"];
const MOST_ITERATIONS: usize = 200;

fn compare(predicate: &str, left: i32, right: i32) -> bool {
    let order = if predicate.starts_with('u') { (left as u32).cmp(&(right as u32)) } else { left.cmp(&right) };
    match &predicate[predicate.len() - 2..] {
        "lt" => order.is_lt(),
        "le" => order.is_le(),
        "gt" => order.is_gt(),
        "ge" => order.is_ge(),
        _ => order.is_ne(),
    }
}

/// `outer * i + inner * j + constant`
#[derive(Clone, Copy)]
struct Affine {
    outer: i32,
    inner: i32,
    constant: i32,
}

impl Affine {
    fn random(random: &mut Rng) -> Self {
        let mut factor = || random.choice([0, 0, 1, 1, -1, 3]).unwrap();
        Self { outer: factor(), inner: factor(), constant: random.i32(-4..12) }
    }

    fn at(self, i: i32, j: i32) -> i32 {
        self.outer.wrapping_mul(i).wrapping_add(self.inner.wrapping_mul(j)).wrapping_add(self.constant)
    }

    /// Defines `%name`, for the inner counter `j`.
    fn text(self, name: &str, j: &str) -> String {
        let term = |part: &str, factor: i32, counter: &str| match factor {
            -1 => format!("%{name}.{part} = sub i32 0, {counter}"),
            _ => format!("%{name}.{part} = mul i32 {counter}, {factor}"),
        };
        let (outer, inner) = (term("i", self.outer, "%i"), term("j", self.inner, j));
        format!(
            "{outer}\n{inner}\n%{name}.s = add i32 %{name}.i, %{name}.j\n%{name} = add i32 %{name}.s, {}",
            self.constant
        )
    }
}

/// `counter = first; do { ... counter += step; } while (counter PREDICATE bound);`
struct Loop {
    first: i32,
    step: i32,
    predicate: &'static str,
    /// In terms of the outer counter.
    bound: Affine,
}

impl Loop {
    fn random(random: &mut Rng, is_inner: bool) -> Self {
        let step = random.choice([1, 1, 1, 2, 3, -1, -2]).unwrap();
        let predicates = if step > 0 { ["slt", "sle", "ult", "ne"] } else { ["sgt", "sge", "ugt", "ne"] };
        // Near the top of the range, a counter may wrap.
        let origin = if random.u32(..8) == 0 { i32::MAX - 12 } else { 0 };
        let bound =
            Affine { outer: i32::from(is_inner && random.bool()), inner: 0, constant: origin + random.i32(0..12) };
        Self { first: origin + random.i32(-2..10), step, predicate: random.choice(predicates).unwrap(), bound }
    }

    /// None if it takes too long.
    fn counters(&self, outer: i32) -> Option<Vec<i32>> {
        let goes_on = |next: &i32| compare(self.predicate, *next, self.bound.at(outer, 0));
        let all = std::iter::successors(Some(self.first), |it| Some(it.wrapping_add(self.step)).filter(goes_on));
        Some(all.take(MOST_ITERATIONS).collect::<Vec<_>>()).filter(|all| all.len() < MOST_ITERATIONS)
    }
}

/// Two loops around `if (left PREDICATE right) bytes[index] = 1;`
struct Nest {
    outer: Loop,
    inner: Loop,
    left: Affine,
    predicate: &'static str,
    right: Affine,
    index: Affine,
    /// The bits to which the index is cut.
    width: u32,
}

impl Nest {
    fn random(random: &mut Rng) -> Self {
        let (left, right) = (Affine::random(random), Affine::random(random));
        let difference = Affine { outer: left.outer - right.outer, inner: left.inner - right.inner, constant: 1 };
        let any = Affine::random(random);
        Self {
            outer: Loop::random(random, false),
            inner: Loop::random(random, true),
            left,
            predicate: random.choice(PREDICATES).unwrap(),
            right,
            index: random.choice([left, difference, any]).unwrap(),
            width: random.choice([32, 32, 32, 4]).unwrap(),
        }
    }

    fn offsets(&self) -> Option<Vec<i128>> {
        let mut offsets = Vec::new();
        for i in self.outer.counters(0)? {
            for j in self.inner.counters(i)? {
                if compare(self.predicate, self.left.at(i, j), self.right.at(i, j)) {
                    offsets.push(i128::from(self.index.at(i, j) << (32 - self.width) >> (32 - self.width)));
                }
            }
        }
        Some(offsets)
    }

    fn text(&self) -> String {
        let Self { outer, inner, predicate, width, .. } = self;
        let cut = if *width == 32 { "add i32 %index, 0".to_owned() } else { format!("trunc i32 %index to i{width}") };
        format!(
            "define void @entry(ptr %bytes) {{
            start:
              br label %outer
            outer:
              %i = phi i32 [{}, %start], [%i.next, %outer.end]
              {}
              br label %inner
            inner:
              %j = phi i32 [{}, %outer], [%j.next, %inner.end]
              {}
              {}
              %holds = icmp {predicate} i32 %left, %right
              br i1 %holds, label %access, label %inner.end
            access:
              {}
              %cut = {cut}
              %offset = sext i{width} %cut to i64
              %address = getelementptr i8, ptr %bytes, i64 %offset
              store volatile i8 1, ptr %address
              br label %inner.end
            inner.end:
              %j.next = add i32 %j, {}
              %j.again = icmp {} i32 %j.next, %bound
              br i1 %j.again, label %inner, label %outer.end
            outer.end:
              %i.next = add i32 %i, {}
              %i.again = icmp {} i32 %i.next, {}
              br i1 %i.again, label %outer, label %end
            end:
              ret void
            }}",
            outer.first,
            inner.bound.text("bound", "0"),
            inner.first,
            self.left.text("left", "%j"),
            self.right.text("right", "%j"),
            self.index.text("index", "%j"),
            inner.step,
            inner.predicate,
            outer.step,
            outer.predicate,
            outer.bound.constant,
        )
    }
}

fn lower(text: &str) -> Graph {
    let byte = Type::Int { bits: 8, signed: false, size: 1 };
    let bytes =
        Argument { passing: Passing::Pointer, read_only: false, ..Argument::range_size("bytes".into(), byte, None) };
    let kernel = Kernel {
        name: "kernel".to_owned(),
        entry: "entry".to_owned(),
        symbol: Some("entry".to_owned()),
        arguments: vec![bytes],
        result: None,
        span: None,
        directives: Vec::new(),
    };
    let (context, module) =
        (inkwell::context::Context::create(), LlvmModule { name: "test".into(), bytes: text.into() });
    let options = Options { optimize: false, ..Options::default() };
    let prepared = llvm::legalize(&context, &[module], &kernel, &options, &llvm::Variant::default()).unwrap();
    llvm::lower(&prepared, &kernel).unwrap()
}

/// Collects the bounds of each write whose premises hold.
#[derive(Default)]
struct Bounding {
    found: Vec<(i128, i128)>,
    is_complete: bool,
}

impl Rewrite for Bounding {
    fn begin(&mut self, rebuilder: &mut Rebuilder, region: Scope) {
        if region != Scope::TOP {
            return;
        }
        let (old, ranges) = (rebuilder.old, Ranges::of(rebuilder.old));
        let is_fixed = |node: &_| old.bits(*node).is_some() || matches!(old[*node].kind, Kind::Other(Op::Base(_)));
        let known_at_start: HashSet<_> = old.regions[Scope::TOP].nodes.iter().copied().filter(is_fixed).collect();
        let mut bounder = Bounder::new(rebuilder, &ranges, &known_at_start);
        self.is_complete = true;
        for (write, _) in old.operations().filter(|(_, op)| matches!(op, Op::Write(_))) {
            let addresses = bounder.accessed(write);
            let graph = &bounder.rebuilder.new;
            self.is_complete &= addresses.is_some() && bounder.premises.iter().all(|premise| graph.is_ones(*premise));
            for offsets in addresses.into_iter().flatten().map(|it| it.offsets) {
                let number = |value| graph.bits(value).and_then(|bits| bits.to_i128());
                let ends = number(offsets.low.value).zip(number(offsets.high.value));
                self.is_complete &= ends.is_some();
                self.found.extend(ends);
            }
        }
    }
}

#[test]
fn the_bounds_hold_every_address_and_are_mostly_exact() {
    let (mut checked, mut exact) = (0, 0);
    for seed in 0..1500 {
        let nest = Nest::random(&mut Rng::with_seed(seed));
        let Some(offsets) = nest.offsets().filter(|offsets| !offsets.is_empty()) else { continue };
        let mut bounding = Bounding::default();
        rebuild(&lower(&nest.text()), &mut bounding);
        if !bounding.is_complete {
            continue;
        }
        for offset in &offsets {
            let is_held = bounding.found.iter().any(|(low, high)| (low..=high).contains(&offset));
            assert!(is_held, "seed {seed}: {offset} is not in {:?}\n{}", bounding.found, nest.text());
        }
        checked += 1;
        exact += usize::from(bounding.found.iter().all(|(low, high)| offsets.contains(low) && offsets.contains(high)));
    }
    assert!(checked > 300 && exact > checked / 2, "{checked} checked, {exact} exact");
}
