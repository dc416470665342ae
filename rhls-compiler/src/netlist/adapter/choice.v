// The part of one client. Synthesis would make a multiplier and a shifter of a select at `WIDTH * client`.
module rhls__choice #(parameter CLIENTS = 1, ID = 1, WIDTH = 1) (
  input wire [CLIENTS*WIDTH-1:0] parts,
  input wire [ID-1:0] client,
  output reg [WIDTH-1:0] part
);
  integer each;
  always @* begin
    part = parts[0 +: WIDTH];
    for (each = 1; each < CLIENTS; each = each + 1) if (client == each[ID-1:0]) part = parts[WIDTH*each +: WIDTH];
  end
endmodule
