// Tells whether an access that has been issued but not retired may be of the word in `slot`.
// It keeps the number of the last access of each slot. An old number can only make it wait needlessly.
module rhls__pending (
  input wire clk,
  input wire [7:0] slot,
  input wire issues,
  input wire [11:0] issued, retired,
  output wire is_pending
);
  (* ram_style = "distributed" *) reg [11:0] numbers [0:255];
  integer each;
  initial for (each = 0; each < 256; each = each + 1) numbers[each] = 12'hfff;
  always @(posedge clk) if (issues) numbers[slot] <= issued;

  wire [11:0] position = numbers[slot] - retired, waiting = issued - retired;
  assign is_pending = position < waiting;
endmodule
