// A serial port with 8 bits, no parity and one stop bit. A bit takes CYCLES cycles.
module rhls__uart #(parameter CYCLES = 24) (
  input wire clk, rst, rx,
  output wire tx,
  output reg arrives = 0,
  output reg [7:0] received,
  input wire offers,
  input wire [7:0] offered,
  output wire takes
);
  localparam BITS = $clog2(CYCLES), WHOLE = CYCLES - 1, HALF = CYCLES / 2 - 1;
  reg [2:0] line = 0;
  reg [BITS-1:0] until_sample, until_shift;
  reg [3:0] to_receive = 0, to_send = 0;
  // Inverted, so that the line is high at power-up.
  reg [8:0] outgoing = 0;

  assign {tx, takes} = {!outgoing[0], offers && to_send == 0};

  always @(posedge clk) begin
    {line, arrives} <= {line[1:0], rx, 1'b0};
    until_sample <= until_sample == 0 ? WHOLE[BITS-1:0] : until_sample - 1'b1;
    if (to_receive == 0) begin
      until_sample <= HALF[BITS-1:0];
      if (line[2] && !line[1]) to_receive <= 10;
    end else if (until_sample == 0) begin
      // A start bit that has not lasted is noise, and so is a byte with no stop bit.
      to_receive <= to_receive == 10 && line[1] ? 4'b0 : to_receive - 1'b1;
      if (to_receive == 1) arrives <= line[1]; else received <= {line[1], received[7:1]};
    end

    until_shift <= until_shift == 0 || takes ? WHOLE[BITS-1:0] : until_shift - 1'b1;
    if (takes) {outgoing, to_send} <= {~offered, 1'b1, 4'd10};
    if (to_send != 0 && until_shift == 0) {outgoing, to_send} <= {1'b0, outgoing[8:1], to_send - 1'b1};
    if (rst) {to_receive, to_send, outgoing} <= 0;
  end
endmodule
