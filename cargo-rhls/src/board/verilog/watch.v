// Counts the cycles of one kernel's call, and resets the kernel. The host reads the cycles, and then the flags.
module rhls__watch #(parameter [0:0] NEVER_RETURNS = 0, IS_LASTING = 0) (
  input wire clk, rst,
  // The host begins a call of some kernel, or of this one, or asks for this one's reset, or has finished its call.
  input wire any_begins, begins, resets, finishes,
  input wire starts, interrupt, stream_moves,
  input wire shows_flags,
  output wire [31:0] read_data,
  output reg kernel_rst = 1,
  output reg empties = 1,
  output reg is_running = 0
);
  reg [31:0] cycles;
  // A kernel that runs for ever counts as having nothing more to say once this has overflowed.
  reg [16:0] silence;
  reg is_unfinished = 0;
  // A call that the host has given up must not write the memory of the next, or leave values in its streams.
  wire stops = rst || resets || any_begins && is_running && !NEVER_RETURNS || begins && is_unfinished;

  assign read_data = shows_flags ? {30'b0, IS_LASTING && silence[16], is_running} : cycles;

  always @(posedge clk) begin
    {kernel_rst, empties} <= {stops, stops || begins && !IS_LASTING};
    is_running <= (starts || is_running && !interrupt) && !stops;
    cycles <= starts ? 32'b0 : cycles + {31'b0, is_running || IS_LASTING};
    is_unfinished <= IS_LASTING && (begins || is_unfinished) && !(rst || resets || finishes);
    silence <= stream_moves || begins || starts ? 17'b0 : silence + {16'b0, !silence[16]};
  end
endmodule
