//! Fuses random chains of loops over an image or a row, and has the interpreter compare.

use std::collections::BTreeSet;
use std::fmt::Write;

use fastrand::Rng;

use super::copies::check;
use super::{LENGTH, lowered};
use crate::analysis::nest::{Background, Finder};
use crate::analysis::range::Ranges;
use crate::ir::compare::Comparison;
use crate::spec::Options;
use crate::transform::nest::fuse;

/// Each array has this many columns, and more rows.
const WIDTH: i32 = 8;
const ARRAYS: [&str; 5] = ["%a", "%t", "%u", "@kept", "%b"];

struct Writer<'a> {
    random: &'a mut Rng,
    text: String,
    names: u32,
    has_rows: bool,
}

/// Each stage reads around an element of some arrays, mostly that of the stage before, and writes another.
fn program(random: &mut Rng) -> String {
    let mut writer = Writer { has_rows: random.u8(..3) > 0, random, text: String::new(), names: 0 };
    let mut source = ARRAYS[0];
    for _ in 0..writer.random.u8(2..=4) {
        let target = ARRAYS[writer.random.usize(..ARRAYS.len())];
        writer.stage(source, target);
        source = target;
    }
    writer.stage(source, "%b");
    let copy =
        format!("call void @llvm.memcpy.p0.p0.i64(ptr align 4 %u, ptr align 4 %b, i64 {}, i1 false)", 4 * LENGTH);
    format!(
        "@kept = internal global [{LENGTH} x i32] zeroinitializer
        define void @entry(ptr %a, ptr %b, ptr %n) {{
          %t = alloca [{LENGTH} x i32]
          %u = alloca [{LENGTH} x i32]
          call void @llvm.memset.p0.i64(ptr align 4 %t, i8 3, i64 {}, i1 false)
          {copy}
          {}
          ret void
        }}",
        4 * LENGTH,
        writer.text
    )
}

impl Writer<'_> {
    fn value(&mut self, instruction: &str) -> String {
        self.names += 1;
        writeln!(self.text, "%v{} = {instruction}", self.names).unwrap();
        format!("%v{}", self.names)
    }

    /// A loop from `first` up to below `end`, whose `body` is given its counter.
    fn repeat(&mut self, first: i32, end: i32, body: impl FnOnce(&mut Self, &str)) {
        self.names += 1;
        let name = format!("loop{}", self.names);
        writeln!(self.text, "br label %{name}.before\n{name}.before:\nbr label %{name}\n{name}:").unwrap();
        let counter = self.value(&format!("phi i32 [ {first}, %{name}.before ], [ %{name}.next, %{name}.latch ]"));
        body(self, &counter);
        writeln!(self.text, "br label %{name}.latch\n{name}.latch:\n%{name}.next = add i32 {counter}, 1").unwrap();
        let more = self.value(&format!("icmp slt i32 %{name}.next, {end}"));
        writeln!(self.text, "br i1 {more}, label %{name}, label %{name}.end\n{name}.end:").unwrap();
    }

    fn stage(&mut self, source: &str, target: &str) {
        let [top, left] = [(); 2].map(|()| self.random.i32(1..=2));
        let (bottom, right) = (self.random.i32(6..=8), self.random.i32(5..WIDTH - 1));
        let row = |writer: &mut Self, start: &str| {
            writer.repeat(left, right, |writer, column| {
                let index = writer.value(&format!("add i32 {start}, {column}"));
                writer.statement(source, target, &index);
            });
        };
        if !self.has_rows {
            return row(self, "8");
        }
        self.repeat(top, bottom, |writer, counter| {
            let start = writer.value(&format!("mul i32 {counter}, {WIDTH}"));
            row(writer, &start);
        });
    }

    fn near(&mut self, array: &str, index: &str) -> String {
        let offset = self.random.i32(-1..=1) + if self.has_rows { WIDTH * self.random.i32(-1..=1) } else { 0 };
        let index = self.value(&format!("add i32 {index}, {offset}"));
        self.value(&format!("getelementptr i32, ptr {array}, i32 {index}"))
    }

    fn statement(&mut self, source: &str, target: &str, index: &str) {
        let mut sum = index.to_owned();
        for _ in 0..self.random.u8(1..=3) {
            let array = if self.random.u8(..6) == 0 { ARRAYS[self.random.usize(..ARRAYS.len())] } else { source };
            let address = self.near(array, index);
            let loaded = self.value(&format!("load i32, ptr {address}"));
            let tripled = self.value(&format!("mul i32 {sum}, 3"));
            sum = self.value(&format!("add i32 {tripled}, {loaded}"));
        }
        let address = self.near(target, index);
        let holds =
            if self.random.u8(..5) == 0 { self.value(&format!("trunc i32 {sum} to i1")) } else { "true".to_owned() };
        let name = format!("store{}", self.names);
        writeln!(self.text, "br i1 {holds}, label %{name}, label %{name}.end\n{name}:").unwrap();
        writeln!(self.text, "store i32 {sum}, ptr {address}\nbr label %{name}.end\n{name}.end:").unwrap();
    }
}

#[test]
fn a_fused_chain_computes_what_its_nests_did() {
    let (mut with_rows, mut from_memory, mut dropped) = (0, 0, 0);
    for seed in 0..200 {
        println!("seed {seed}");
        let options = Options { optimize: false, ..Options::default() };
        let graph = lowered(&program(&mut Rng::with_seed(seed)), &[], &options);
        let mut comparison = Comparison::default();
        comparison.check("lower", &graph);
        assert!(comparison.calls().is_ok());

        let chains = Finder::new(&graph, &Ranges::of_bytes(&graph), BTreeSet::new()).chains();
        for link in chains.iter().flat_map(|chain| &chain.links) {
            with_rows += usize::from(link.size.row > 1);
            from_memory += usize::from(matches!(link.background, Background::InMemory(_)));
            dropped += usize::from(!link.is_kept);
        }
        let fused = fuse::apply(&graph, &chains);
        fused.verify("fuse");
        comparison.check("fuse", &fused);
        if seed % 16 == 0 {
            check(vec![("lower", graph), ("fuse", fused)], &options);
        }
    }
    assert!([with_rows, from_memory, dropped].iter().all(|count| *count >= 20), "{with_rows} {from_memory} {dropped}");
}
