// The four control registers of Vitis. Bits that it reserves hold the outcome, an abort and the interface's ID.
module rhls__control #(parameter [30:0] ID = 0, parameter [0:0] CHAINED = 0) (
  input wire clk, rst,
  input wire reads, writes,
  input wire [31:0] index, data,
  input wire [3:0] mask,
  output reg [31:0] answer,
  output reg start = 0,
  output reg abort = 0,
  output wire proceed, interrupt,
  input wire idle, ready, done, ends,
  input wire [2:0] errors,
  input wire [15:0] trap
);
  reg restarts = 0, continues = 0, was_done = 0, was_ready = 0, enabled = 0;
  reg [1:0] enables = 0, pending = 0;
  reg [2:0] last_errors = 0;
  wire low = writes && mask[0], commands = low && index == 0;
  wire goes_on = restarts && errors == 0 && trap == 0;

  assign proceed = !CHAINED || continues || goes_on;
  assign interrupt = enabled && |pending;

  always @* case (reads ? index : 4)
    0: answer = {trap, 2'b0, last_errors, abort, interrupt, 1'b0, restarts, 3'b0, was_ready, idle, was_done, start};
    1: answer = {ID, enabled};
    2: answer = {30'b0, enables};
    3: answer = {30'b0, pending};
    default: answer = 0;
  endcase

  always @(posedge clk) begin
    if (ready && !goes_on) start <= 0;
    if (commands && data[0]) start <= 1;
    if (commands) restarts <= data[7];
    continues <= commands && data[4];
    if (writes && mask[1] && index == 0 && data[10]) {abort, restarts} <= {start, 1'b0};
    if (ready) abort <= 0;

    if (reads && index == 0) was_ready <= 0;
    if (CHAINED ? ends : reads && index == 0) was_done <= 0;
    if (ready) {was_done, was_ready, last_errors} <= {2'b11, errors};

    if (low && index == 1) enabled <= data[0];
    if (low && index == 2) enables <= data[1:0];
    pending <= pending ^ (low && index == 3 ? data[1:0] : 2'b0) | (ready ? enables : 2'b0);
    if (rst) {start, abort, restarts, continues, was_done, was_ready, enabled, enables, pending, last_errors} <= 0;
  end
endmodule
