// Turns the writes of a FIFO into offers, which stay until they are taken and never wait for `ready`.
module rhls__offer #(parameter WIDTH = 1) (
  input wire clk, rst,
  input wire writes,
  output wire room,
  input wire [WIDTH-1:0] value,
  output wire valid,
  input wire ready,
  output wire [WIDTH-1:0] data
);
  reg is_held = 0;
  reg [WIDTH-1:0] held;

  assign {room, valid, data} = {!is_held, is_held || writes, is_held ? held : value};

  always @(posedge clk) begin
    if (!is_held) held <= value;
    is_held <= valid && !ready && !rst;
  end
endmodule
