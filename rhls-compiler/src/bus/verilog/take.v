// Takes one value for each call, and holds it until the call ends. EAGER takes the last that was valid before the call.
module rhls__take #(parameter WIDTH = 1, parameter [0:0] EAGER = 0) (
  input wire clk, rst, start, waiting, ends,
  input wire valid,
  output wire ready,
  input wire [WIDTH-1:0] data,
  output reg full = 0,
  output reg [WIDTH-1:0] value
);
  assign ready = waiting && (EAGER || start && !full);

  always @(posedge clk) begin
    if (valid && ready) {full, value} <= {1'b1, data};
    if (rst || ends) full <= 0;
  end
endmodule
