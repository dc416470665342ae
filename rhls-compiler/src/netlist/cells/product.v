// A product of two 18-bit factors, with the registers of a DSP block: one behind it, and one before if HAS_INPUT_REGISTERS.
module rhls__product #(parameter [0:0] IS_SIGNED = 0, HAS_INPUT_REGISTERS = 0) (
  input wire clk, enable,
  input wire [17:0] a, b,
  output wire [35:0] p
);
`ifdef RHLS_ECP5_CELLS
  localparam INPUT_CLOCK = HAS_INPUT_REGISTERS ? "CLK0" : "NONE";
  // nextpnr cannot choose the enable of the output register, so all four are the same.
  MULT18X18D #(.REG_INPUTA_CLK(INPUT_CLOCK), .REG_INPUTB_CLK(INPUT_CLOCK), .REG_OUTPUT_CLK("CLK0"), .GSR("DISABLED")) block (
    .CLK0(clk), .CE0(enable), .CE1(enable), .CE2(enable), .CE3(enable), .RST0(1'b0), .RST1(1'b0), .RST2(1'b0), .RST3(1'b0),
    .SIGNEDA(IS_SIGNED), .SIGNEDB(IS_SIGNED), .SOURCEA(1'b0), .SOURCEB(1'b0),
    DATA_PINS);
`else
  reg [17:0] kept_a, kept_b;
  reg [35:0] product;
  wire signed [18:0] left = HAS_INPUT_REGISTERS ? {IS_SIGNED & kept_a[17], kept_a} : {IS_SIGNED & a[17], a};
  wire signed [18:0] right = HAS_INPUT_REGISTERS ? {IS_SIGNED & kept_b[17], kept_b} : {IS_SIGNED & b[17], b};
  always @(posedge clk) if (enable) begin
    {kept_a, kept_b} <= {a, b};
    product <= left * right;
  end
  assign p = product;
`endif
endmodule
