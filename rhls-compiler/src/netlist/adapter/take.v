// Takes one value for each call, and holds it until the call ends. EAGER takes the last that was valid before the call.
// With REGISTERED, `ready` follows `start` a cycle late.
module rhls__take #(parameter WIDTH = 1, parameter [0:0] EAGER = 0, REGISTERED = 0) (
  input wire clk, rst, start, waiting, ends,
  input wire valid,
  output wire ready,
  input wire [WIDTH-1:0] data,
  output reg full = 0,
  output reg [WIDTH-1:0] value
);
  reg was_wanted = 0;
  wire is_wanted = REGISTERED ? was_wanted : waiting && start;

  assign ready = EAGER ? waiting : is_wanted && !full;

  always @(posedge clk) begin
    was_wanted <= waiting && start && !rst;
    if (valid && ready) {full, value} <= {1'b1, data};
    if (rst || ends) full <= 0;
  end
endmodule
