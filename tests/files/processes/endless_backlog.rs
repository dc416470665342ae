// No queue holds a backlog that grows for ever, so none is built in vain.
// RUN: cargo rhls synth %s -o %t && FileCheck %s < %t/report.json
// CHECK: "queues": [
// CHECK-NOT: "depth": {{[0-9][0-9]}}
// CHECK: "depth": {{[0-9]$}}
// CHECK-NOT: "depth": {{[0-9][0-9]}}
#[rhls::kernel]
pub fn first_samples(input: &mut rhls::Stream<i32>, output: &mut rhls::Stream<i32>) {
    let (sender, receiver) = rhls::channel();
    rhls::scope(|scope| {
        scope.spawn(move || input.for_each(|sample| sender.send(sample)));
        scope.spawn(move || output.extend(receiver.iter().take(1024)));
    });
}
