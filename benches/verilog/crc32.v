// kernels/crc32.c, one byte a cycle.
module crc32 (
    input  wire        ap_clk,
    input  wire        ap_rst,
    input  wire        ap_start,
    output wire        ap_done,
    output wire        ap_idle,
    output wire        ap_ready,
    output wire [ 9:0] data_address0,
    output wire        data_ce0,
    input  wire [ 7:0] data_q0,
    output wire [31:0] ap_return
);
  function [31:0] step(input [31:0] from, input [7:0] data);
    integer bit_number;
    begin
      step = from ^ {24'd0, data};
      for (bit_number = 0; bit_number < 8; bit_number = bit_number + 1)
        step = (step >> 1) ^ (32'hedb88320 & {32{step[0]}});
    end
  endfunction

  // The counter runs two steps past the end, while the pipeline drains.
  reg [10:0] i;
  reg        has_byte;
  // Kept inverted, so that the result needs no logic.
  reg [31:0] inverse;

  assign data_address0 = i[9:0];
  assign data_ce0 = ap_start;
  assign ap_return = inverse;
  assign ap_done = i[10] && i[0];
  assign ap_ready = ap_done;
  assign ap_idle = !ap_start;

  always @(posedge ap_clk) begin
    if (ap_rst || ap_done) i <= 11'd0;
    else if (ap_start) i <= i + 11'd1;
    has_byte <= ap_start && !i[10];
    inverse  <= has_byte ? ~step(~inverse, data_q0) : 32'd0;
  end
endmodule
