// What a request has to do with the earlier ones of one kind, reads or writes.
module rhls__history #(parameter ADDRESS = 32, WORD = 4, BEAT = 4, parameter [0:0] HAS_NUMBERS = 1) (
  input wire clk, rst,
  input wire [ADDRESS-1:0] address,
  // The request is of that kind, and moves on.
  input wire records,
  // It is of the same beat as the last, or of the next within 4 KiB.
  output wire repeats, follows,
  // Counting from 0, the last that may have been of the same word. An old number can only cause a needless wait.
  output wire [11:0] number
);
  localparam LOW = $clog2(BEAT);
  reg [ADDRESS-1:LOW] last = 0;
  // The beat after the last, within its page. The top bit is set if the page ends there.
  reg [12:LOW] after_last = 1;
  wire same_page = address[ADDRESS-1:12] == last[ADDRESS-1:12];

  assign repeats = same_page && address[11:LOW] == last[11:LOW];
  assign follows = same_page && {1'b0, address[11:LOW]} == after_last;
  always @(posedge clk) if (records) {last, after_last} <= {address[ADDRESS-1:LOW], {1'b0, address[11:LOW]} + 1'b1};

  generate
    if (HAS_NUMBERS) begin : numbering
      reg [11:0] count = 0;
      (* ram_style = "distributed" *) reg [11:0] numbers [0:255];
      wire [7:0] slot = address[$clog2(WORD) +: 8];
      assign number = numbers[slot];

      integer each;
      initial for (each = 0; each < 256; each = each + 1) numbers[each] = 12'hfff;
      always @(posedge clk) if (records) numbers[slot] <= count;
      always @(posedge clk) if (rst) count <= 0; else if (records) count <= count + 1'b1;
    end else begin : no_numbering
      assign number = 0;
    end
  endgenerate
endmodule
