// One RAM of a buffer, with ports A and B for the core. The bus gets port B in a cycle when the core leaves it free.
// With ONE_WRITER the RAM has a single write port, so a write of the bus also waits for those of the core.
module rhls__buffer_bank #(parameter WORD = 4, DEPTH = 2, BITS = 1, parameter [0:0] ONE_WRITER = 0) (
  input wire clk,
  input wire [2*BITS-1:0] address,
  input wire [1:0] ce,
  input wire [2*WORD-1:0] we,
  input wire [16*WORD-1:0] d,
  output wire [16*WORD-1:0] q,
  input wire asks,
  input wire [BITS-1:0] bus_address,
  input wire [WORD-1:0] bus_we,
  input wire [8*WORD-1:0] bus_d,
  output wire waits,
  output wire [8*WORD-1:0] bus_q
);
  (* no_rw_check *) reg [8*WORD-1:0] words [0:DEPTH-1];
  reg [8*WORD-1:0] q_a, q_b;
  wire [BITS-1:0] address_a = address[0 +: BITS];
  wire [WORD-1:0] we_a = ce[0] ? we[0 +: WORD] : {WORD{1'b0}};
  wire [8*WORD-1:0] d_a = d[0 +: 8*WORD];

  assign waits = asks && (ce[1] || ONE_WRITER && |bus_we && |we_a);
  wire serves = asks && !waits;
  wire meets = serves && ce[0] && address_a == bus_address;
  // Where both write a byte, the core comes second.
  wire [WORD-1:0] served_we = !serves ? {WORD{1'b0}} : meets ? bus_we & ~we_a : bus_we;

  wire ce_b = ce[1] || serves;
  wire [BITS-1:0] address_b = ce[1] ? address[BITS +: BITS] : bus_address;
  wire [WORD-1:0] we_b = ce[1] ? we[WORD +: WORD] : served_we;
  wire [8*WORD-1:0] d_b = ce[1] ? d[8*WORD +: 8*WORD] : bus_d;

  integer number, byte_a, byte_b;
  initial for (number = 0; number < DEPTH; number = number + 1) words[number] = 0;
  generate if (ONE_WRITER) begin : one_writer
    wire [BITS-1:0] written = |we_a ? address_a : address_b;
    wire [8*WORD-1:0] value = |we_a ? d_a : d_b;
    always @(posedge clk) begin
      for (byte_a = 0; byte_a < WORD; byte_a = byte_a + 1)
        if (we_a[byte_a] || we_b[byte_a]) words[written][8*byte_a +: 8] <= value[8*byte_a +: 8];
      if (ce[0]) q_a <= words[address_a];
      if (ce_b) q_b <= words[address_b];
    end
  end else begin : two_writers
    always @(posedge clk) if (ce[0]) begin
      for (byte_a = 0; byte_a < WORD; byte_a = byte_a + 1)
        if (we[byte_a]) words[address_a][8*byte_a +: 8] <= d_a[8*byte_a +: 8];
      q_a <= words[address_a];
    end
    always @(posedge clk) if (ce_b) begin
      for (byte_b = 0; byte_b < WORD; byte_b = byte_b + 1)
        if (we_b[byte_b]) words[address_b][8*byte_b +: 8] <= d_b[8*byte_b +: 8];
      q_b <= words[address_b];
    end
  end endgenerate

  // A block RAM reads anything for a byte that its other port is writing, so such bytes go round it.
  reg [WORD-1:0] is_from_bus, is_from_core;
  reg [8*WORD-1:0] from_bus, from_core;
  always @(posedge clk) begin
    if (ce[0]) {is_from_bus, from_bus} <= {meets ? served_we : {WORD{1'b0}}, bus_d};
    {is_from_core, from_core} <= {meets ? we_a : {WORD{1'b0}}, d_a};
  end
  genvar lane;
  generate for (lane = 0; lane < WORD; lane = lane + 1) begin : lanes
    assign q[8*lane +: 8] = is_from_bus[lane] ? from_bus[8*lane +: 8] : q_a[8*lane +: 8];
    assign bus_q[8*lane +: 8] = is_from_core[lane] ? from_core[8*lane +: 8] : q_b[8*lane +: 8];
  end endgenerate

  // The core may still need what it last read at port B.
  reg is_lent = 0;
  reg [8*WORD-1:0] kept;
  always @(posedge clk) begin
    if (ce_b) is_lent <= serves;
    if (!is_lent) kept <= q_b;
  end
  assign q[8*WORD +: 8*WORD] = is_lent ? kept : q_b;
endmodule
