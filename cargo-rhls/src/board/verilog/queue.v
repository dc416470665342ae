// 1,024 bytes between the bus and a stream whose elements have SIZE bytes.
// Window 0 of the bus has the bytes that are held. Each word of window N, from 1 to 4, moves N bytes.
module rhls__queue #(parameter SIZE = 4, parameter [0:0] IS_INPUT = 1) (
  input wire clk, rst,
  input wire asks,
  input wire [2:0] window,
  input wire [31:0] write_data,
  output reg ends = 0,
  output reg fails,
  output reg [31:0] read_data,
  // The kernel's port. Only one of the two elements is in use.
  output wire possible,
  input wire strobe,
  output reg [8*SIZE-1:0] element,
  input wire [8*SIZE-1:0] written
);
  localparam BITS = $clog2(SIZE + 1);
  (* no_rw_check *) reg [7:0] bytes [0:1023];
  reg [10:0] head, tail;
  // Those of `element` count too.
  reg [10:0] held;
  reg [7:0] oldest;
  reg has_oldest, has_room;
  reg [BITS-1:0] in_element;
  reg [1:0] lane;

  wire is_full = in_element == SIZE[BITS-1:0], is_empty = in_element == 0;
  wire wants = asks && !ends && window != 0, is_stuck = IS_INPUT ? held[10] : held == 0;
  wire bus_moves = wants && !is_stuck && (IS_INPUT || has_oldest);
  wire shifts = IS_INPUT ? has_oldest && !is_full : has_room && !is_empty;
  wire pushes = IS_INPUT ? bus_moves : shifts, pops = IS_INPUT ? shifts : bus_moves;
  wire [8*SIZE+7:0] shifted = {oldest, element};
  wire [10:0] by_kernel = strobe ? SIZE[10:0] : 11'b0;

  assign possible = IS_INPUT ? is_full : is_empty;

  always @(posedge clk) begin
    if (pushes) bytes[tail[9:0]] <= IS_INPUT ? write_data[8*lane +: 8] : element[7:0];
    oldest <= bytes[head[9:0]];
  end

  always @(posedge clk) begin
    // Each flag rests for a cycle after its pointer has moved.
    {has_oldest, has_room} <= {head != tail && !pops, (head ^ tail) != 11'h400 && !pushes};
    {head, tail} <= {head + {10'b0, pops}, tail + {10'b0, pushes}};
    held <= IS_INPUT ? held - by_kernel + {10'b0, bus_moves} : held + by_kernel - {10'b0, bus_moves};
    if (shifts) {element, in_element} <= {shifted[8*SIZE+7:8], IS_INPUT ? in_element + 1'b1 : in_element - 1'b1};
    if (strobe) in_element <= IS_INPUT ? {BITS{1'b0}} : SIZE[BITS-1:0];
    if (strobe && !IS_INPUT) element <= written;

    ends <= asks && !ends && (window == 0 || is_stuck || bus_moves && lane == window[1:0] - 1'b1);
    fails <= wants && is_stuck;
    lane <= asks ? lane + {1'b0, bus_moves} : 2'b0;
    if (window == 0) read_data <= {21'b0, held}; else if (bus_moves) read_data[8*lane +: 8] <= oldest;
    if (rst) {head, tail, held, has_oldest, in_element} <= 0;
  end
endmodule
