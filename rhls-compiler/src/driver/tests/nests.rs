//! Random loop nests over three arrays, with the kinds of dependence that the passes on loops must respect.

use std::fmt::Write;

use fastrand::Rng;

use super::LENGTH;

struct Writer<'a> {
    random: &'a mut Rng,
    text: String,
    names: u32,
    /// Those of the loops around, each below 9.
    counters: Vec<String>,
    /// The text of the functions so far, if there are to be any.
    functions: Option<String>,
    /// If every loop has one exit, and nearly every index follows from the counters.
    regular: Option<Bounds>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Bounds {
    Constant,
    /// They may also follow from an argument or from an outer counter.
    AtRunTime,
}

pub(super) fn program(random: &mut Rng) -> String {
    write_program(random, None, None)
}

pub(super) fn regular_program(random: &mut Rng, bounds: Bounds) -> String {
    write_program(random, None, Some(bounds))
}

/// Some parts of the nest are shared functions, which have a result and may trap.
pub(super) fn program_with_calls(random: &mut Rng) -> String {
    write_program(random, Some("declare void @abort() noreturn\n".to_owned()), None)
}

fn write_program(random: &mut Rng, functions: Option<String>, regular: Option<Bounds>) -> String {
    let mut writer = Writer { random, text: String::new(), names: 0, counters: Vec::new(), functions, regular };
    let depth = writer.random.u32(1..=3);
    writer.nest(depth);
    format!(
        "{functions}
        define void @entry(ptr %a, ptr %b, ptr %n) {{
          %c = alloca [{LENGTH} x i32]
          %sum = alloca i32
          store i32 0, ptr %sum
          call void @llvm.memcpy.p0.p0.i64(ptr align 4 %c, ptr align 4 %b, i64 {bytes}, i1 false)
          %limit = load i32, ptr %n
          %pitch = and i32 %limit, 7
          %twice = mul i32 %pitch, 2
          %square = mul i32 %pitch, %pitch
          {body}
          %total = load i32, ptr %sum
          store i32 %total, ptr %a
          call void @llvm.memcpy.p0.p0.i64(ptr align 4 %after, ptr align 4 %c, i64 {half}, i1 false)
          ret void
        }}",
        functions = writer.functions.unwrap_or_default(),
        bytes = LENGTH * 4,
        half = LENGTH * 2,
        body = writer.text + &format!("%after = getelementptr i32, ptr %b, i64 {}", LENGTH / 2),
    )
}

impl Writer<'_> {
    fn fresh(&mut self) -> String {
        self.names += 1;
        format!("v{}", self.names)
    }

    fn line(&mut self, line: &str) {
        writeln!(self.text, "{line}").unwrap();
    }

    fn value(&mut self, instruction: &str) -> String {
        let name = self.fresh();
        self.line(&format!("%{name} = {instruction}"));
        format!("%{name}")
    }

    /// Accesses with one `shape` differ by a constant only.
    fn address(&mut self, shape: u64) -> String {
        let mut shape = Rng::with_seed(shape);
        let (array, mut index) =
            (shape.choice(["%a", "%a", "%b", "%c"]).unwrap(), (20 + self.random.u32(..4)).to_string());
        if self.regular.is_some() && shape.u8(..12) > 0 {
            // Each loop moves along one dimension or none, forwards or backwards.
            index = (40 + self.random.u32(..2) + 8 * self.random.u32(..2)).to_string();
            let mut strides = vec![1, 8, 0, shape.choice([0, 0, 1, -1, 2]).unwrap()];
            if shape.bool() {
                shape.shuffle(&mut strides);
            } else {
                // The innermost loop goes along a row.
                strides = [0, 8, 1][3 - self.counters.len()..].to_vec();
            }
            for (counter, stride) in self.counters.clone().iter().zip(strides) {
                let stride = if shape.u8(..5) == 0 && stride == 8 { -7 } else { stride };
                let has_pitch = self.regular == Some(Bounds::AtRunTime) && stride == 8 && array != "%c";
                let pitch = shape.choice(["%pitch", "%pitch", "%twice", "%square"]).unwrap();
                let stride = if has_pitch { pitch.to_owned() } else { stride.to_string() };
                let step = self.value(&format!("mul i32 {counter}, {stride}"));
                index = self.value(&format!("add i32 {index}, {step}"));
            }
        } else if shape.u8(..6) == 0 || self.regular.is_some() {
            let other = self.random.u64(..);
            let loaded = self.load(other);
            index = self.value(&format!("and i32 {loaded}, {}", shape.choice([3, 3, 12, 48]).unwrap()));
            if let Some(counter) = self.counters.last().cloned().filter(|_| shape.bool()) {
                index = self.value(&format!("add i32 {index}, {counter}"));
            }
        } else {
            for (counter, strides) in
                self.counters.clone().iter().rev().zip([[1, 1, 0, -1], [0, 1, 5, -1], [0, 0, 1, 3]])
            {
                let step = self.value(&format!("mul i32 {counter}, {}", shape.choice(strides).unwrap()));
                index = self.value(&format!("add i32 {index}, {step}"));
            }
        }
        self.value(&format!("getelementptr i32, ptr {array}, i32 {index}"))
    }

    fn load(&mut self, shape: u64) -> String {
        let address = self.address(shape);
        self.value(&format!("load i32, ptr {address}"))
    }

    fn statement(&mut self) {
        let shapes = [self.random.u64(..), self.random.u64(..)];
        let mut value = self.load(shapes[0]);
        for _ in 0..self.random.u8(..4) {
            let (operation, which) = (self.random.choice(["add", "sub", "xor"]).unwrap(), self.random.usize(..3) / 2);
            let other = self.load(shapes[which]);
            value = self.value(&format!("{operation} i32 {value}, {other}"));
        }
        let [then, end] = [self.fresh(), self.fresh()];
        let odd =
            if self.random.u8(..4) == 0 { self.value(&format!("trunc i32 {value} to i1")) } else { "true".to_owned() };
        self.line(&format!("br i1 {odd}, label %{then}, label %{end}\n{then}:"));
        let target = match self.random.usize(..4) {
            3 => "%sum".to_owned(),
            which => self.address(shapes[which / 2]),
        };
        let old = if target == "%sum" || self.random.bool() {
            self.value(&format!("load i32, ptr {target}"))
        } else {
            "1".to_owned()
        };
        let new = self.value(&format!("add i32 {old}, {value}"));
        self.line(&format!("store i32 {new}, ptr {target}\nbr label %{end}\n{end}:"));
    }

    /// Calls a new function that holds a nest, and now and then calls it again.
    fn call(&mut self, depth: u32) {
        let counters: String = self.counters.iter().map(|counter| format!(", i32 {counter}")).collect();
        let signature = format!("i32 @{}(ptr %a, ptr %b, ptr %c, ptr %sum, i32 %limit{counters})", self.fresh());
        let caller = std::mem::take(&mut self.text);
        self.nest(depth);
        let shape = self.random.u64(..);
        let result = self.load(shape);
        let fatal = self.random.u8(..40);
        let traps = self.value(&format!("icmp eq i32 {result}, {fatal}"));
        self.line(&format!("br i1 {traps}, label %trap, label %return"));
        self.line(&format!("trap:\ncall void @abort()\nunreachable\nreturn:\nret i32 {result}"));
        let body = std::mem::replace(&mut self.text, caller);
        let functions = self.functions.as_mut().expect("calls are wanted");
        writeln!(functions, "define {signature} \"rhls.inline\"=\"never\" {{\n{body}}}").unwrap();

        let mut result = self.value(&format!("call {signature}"));
        let [again, end] = [self.fresh(), self.fresh()];
        let is_odd = self.value(&format!("trunc i32 {result} to i1"));
        self.line(&format!("br i1 {is_odd}, label %{again}, label %{end}\n{again}:"));
        if self.random.bool() {
            result = self.value(&format!("call {signature}"));
        }
        let old = self.value("load i32, ptr %sum");
        let new = self.value(&format!("add i32 {old}, {result}"));
        self.line(&format!("store i32 {new}, ptr %sum\nbr label %{end}\n{end}:"));
    }

    fn nest(&mut self, depth: u32) {
        if depth == 0 {
            return (0..self.random.u8(1..=2)).for_each(|_| self.statement());
        }
        let outer = self.counters.last().cloned().unwrap_or_else(|| "1".to_owned());
        let constant = self.random.u8(2..=9).to_string();
        let shape = self.random.u64(..);
        let loaded = self.load(shape);
        let loaded = self.value(&format!("and i32 {loaded}, 7"));
        let first = self.random.choice(["0", "0", "0", "0", &outer, &loaded]).unwrap().to_owned();
        let bound = self.random.choice(["9", "8", &constant, "%limit", &outer, &loaded]).unwrap().to_owned();
        let (first, bound) = match self.regular {
            Some(Bounds::Constant) => (self.random.u8(..2).to_string(), self.random.u8(3..=5).to_string()),
            Some(Bounds::AtRunTime) => {
                let shorter = self.value("add i32 %limit, -2");
                let bound = self.random.choice(["5", &shorter, &shorter, "%limit", &outer, &outer]).unwrap().to_owned();
                (self.random.choice(["0", "0", "0", "1", &outer, &outer]).unwrap().to_owned(), bound)
            }
            None => (first, bound),
        };
        let [before, header, body, latch, end, counter, next] = [(); 7].map(|()| self.fresh());
        self.line(&format!("br label %{before}\n{before}:\nbr label %{header}\n{header}:"));
        self.line(&format!("%{counter} = phi i32 [ {first}, %{before} ], [ %{next}, %{latch} ]"));
        let more = self.value(&format!("icmp slt i32 %{counter}, {bound}"));
        self.line(&format!("br i1 {more}, label %{body}, label %{end}\n{body}:"));
        self.counters.push(format!("%{counter}"));
        for is_nested in [false, true, false] {
            match is_nested {
                true if self.functions.is_some() && self.random.bool() => self.call(depth - 1),
                true => self.nest(depth - 1),
                false if self.random.u8(..4) == 0 => self.statement(),
                false => {}
            }
        }
        let leaves = if self.regular.is_none() && self.random.u8(..8) == 0 {
            let shape = self.random.u64(..);
            let loaded = self.load(shape);
            self.value(&format!("icmp eq i32 {loaded}, 3"))
        } else {
            "false".to_owned()
        };
        self.counters.pop();
        self.line(&format!("br i1 {leaves}, label %{end}, label %{latch}\n{latch}:"));
        self.line(&format!("%{next} = add i32 %{counter}, 1\nbr label %{header}\n{end}:"));
    }
}
