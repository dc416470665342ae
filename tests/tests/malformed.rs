//! Damaged IR, settings and directives give hardware or a diagnostic, never a panic or an abort inside LLVM.

use fastrand::Rng;
use rhls_build::internal::{Job, Request, Result, Sources, scratch, translate, write};
use rhls_compiler::compile;

const IR: &str = r#"
@table = internal global [4 x i32] [ i32 1 , i32 2 , i32 3 , i32 4 ]
declare i32 @llvm.smax.i32( i32 , i32 )
define i32 @kernel( [8 x i32]* %data , i32 %n ) {
start:
  %local = alloca [8 x i32]
  br label %loop
loop:
  %i = phi i32 [ 0 , %start ] , [ %next , %loop ]
  %sum = phi i32 [ 1 , %start ] , [ %more , %loop ]
  %at = getelementptr [8 x i32] , [8 x i32]* %data , i32 0 , i32 %i
  %word = load i32 , i32* %at , align 4
  %own = getelementptr i32 , ptr %local , i32 %i
  store i32 %word , ptr %own
  %product = mul i32 %word , %sum
  %more = call i32 @llvm.smax.i32( i32 %product , i32 3 )
  %next = add i32 %i , 1
  %again = icmp slt i32 %next , %n
  br i1 %again , label %loop , label %end
end:
  %entry = getelementptr i32 , ptr @table , i32 %n
  %weight = load i32 , ptr %entry
  %kept = load i32 , ptr %local
  %scaled = sdiv i32 %kept , %weight
  %result = xor i32 %more , %scaled
  ret i32 %result
}"#;

const SETTINGS: &str = r#"
clock-mhz = 50
memory-latency = 2
[kernels.kernel]
may-alias = [ ]
directives = [ " latency min= 2 max= 90 " , " array_partition variable= data cyclic factor= 2 dim= 1 " ]
loops.loop = [ " pipeline II= 2 " , " unroll factor= 2 " , " dependence inter distance= 2 true " ]
"#;

/// Words that fit where others stood, so that much of the damage gets past the parsers.
const NUMBERS: [&str; 9] = ["0", "1", "-1", "3", "33", "2147483647", "4294967295", "99999999999999999999", "undef"];
const OPERATIONS: [&str; 8] = ["add", "mul", "xor", "sdiv", "urem", "shl", "ashr", "fadd"];
const DEBRIS: [&str; 10] = ["", "\"", "é", "\0", "null", "poison", "i1", "[", "=", "\r"];

fn damaged(text: &str, random: &mut Rng) -> String {
    let mut words: Vec<&str> = text.split(' ').collect();
    for _ in 0..random.u32(1..=2) {
        let kind: &[&str] = random.choice([&NUMBERS[..], &NUMBERS, &OPERATIONS, &DEBRIS, &[]]).unwrap();
        let suits = |word: &str| match kind.first() {
            Some(&"0") => word.parse::<i64>().is_ok(),
            Some(&"add") => OPERATIONS.contains(&word),
            _ => true,
        };
        let places: Vec<usize> = (0..words.len()).filter(|at| suits(words[*at])).collect();
        let other = random.choice(kind).or(random.choice(&words)).copied().unwrap();
        random.choice(places).into_iter().for_each(|at| words[at] = other);
    }
    words.join(" ")
}

fn build(ir: &str, settings: &str) -> Result<()> {
    let folder = scratch()?;
    let [source, config] = ["kernel.ll", "rhls.toml"].map(|name| folder.path().join(name));
    write(&source, ir)?;
    write(&config, settings)?;
    let sources = Sources { files: vec![source], tops: vec!["kernel".to_owned()], ..Sources::default() };
    let Job { sources, options, .. } = Request { sources, config: Some(config), ..Request::default() }.job()?;
    let program = translate(&sources, folder.path())?;
    Ok(compile(&program.modules, &program.kernels[0], &options).map(drop)?)
}

/// Tries many inputs, of which some must be built and some refused.
fn survives(input: impl Fn(&mut Rng) -> [String; 2]) {
    const TRIES: u64 = 150;
    let is_built = |seed: &u64| {
        let [ir, settings] = input(&mut Rng::with_seed(*seed));
        println!("seed {seed}");
        build(&ir, &settings).inspect_err(|error| assert!(error.to_string().contains("error"), "{error}")).is_ok()
    };
    let built = (0..TRIES).filter(is_built).count() as u64;
    assert!((TRIES / 10..TRIES * 9 / 10).contains(&built), "{built} were built");
}

#[test]
fn damaged_ir() {
    survives(|random| [damaged(IR, random), String::new()]);
}

#[test]
fn damaged_settings() {
    survives(|random| [IR.to_owned(), damaged(SETTINGS, random)]);
}
