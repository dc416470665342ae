// Runs one call of the core: waits for its inputs, and then for the adapters to finish what it left them.
// An error holds the core in reset until the call has ended.
module rhls__call (
  input wire clk, rst,
  input wire start, supplied, abort, drained, proceed,
  input wire [1:0] faults,
  input wire core_ready, core_done,
  output wire core_start, waiting, begins, halted, idle, ready, done, ends,
  output reg running = 0,
  output reg finishing = 0,
  // Aborted, out of order, bus error.
  output reg [2:0] errors = 0
);
  reg taken = 0, reported = 0;
  wire busy = running || finishing;

  assign begins = !busy && start && (supplied || abort);
  assign waiting = !busy && !begins;
  assign halted = |errors;
  assign core_start = begins && !abort || running && !taken && !halted;
  assign idle = !busy && !start;
  assign done = finishing && drained;
  assign ready = done && !reported;
  assign ends = done && proceed;

  always @(posedge clk) begin
    running <= (begins || running) && !core_done && !halted;
    finishing <= (begins || running) && (core_done || halted) || finishing && !ends;
    taken <= (taken || core_start && core_ready) && !finishing;
    reported <= done && !proceed;
    if (ends) errors <= 0; else if (!waiting && !done) errors <= errors | {abort, faults};
    if (rst) {running, finishing, taken, reported, errors} <= 0;
  end
endmodule
