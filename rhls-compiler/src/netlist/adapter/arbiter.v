// Picks the clients that ask in turn.
module rhls__arbiter #(parameter CLIENTS = 1, ID = 1) (
  input wire clk, rst,
  input wire [CLIENTS-1:0] asks,
  input wire free,
  output reg [ID-1:0] winner,
  output wire [CLIENTS-1:0] grants,
  // The winner of the last grant.
  output reg [ID-1:0] owner = 0
);
  integer client;
  always @* begin
    winner = 0;
    for (client = CLIENTS - 1; client >= 0; client = client - 1) if (asks[client]) winner = client[ID-1:0];
    for (client = CLIENTS - 1; client > 0; client = client - 1)
      if (asks[client] && client[ID-1:0] > owner) winner = client[ID-1:0];
  end

  genvar each;
  generate for (each = 0; each < CLIENTS; each = each + 1) begin : decode
    assign grants[each] = free && asks[each] && winner == each;
  end endgenerate

  always @(posedge clk) if (rst) owner <= 0; else if (|grants) owner <= winner;
endmodule
