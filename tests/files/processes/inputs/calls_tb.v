// Starts twelve calls as fast as `ap_ready` allows. The inputs change with that, and the outputs are taken at `ap_done`.
module bench;
  reg clk = 0, rst = 1, start = 0, has_value = 0, has_room = 0;
  reg [31:0] started = 0, ended = 0, taken = 0, sent = 0, stored, word, cycle = 0, last_end = 0, out [0:63];
  wire done, ready, idle, reads, writes, in_enable, out_enable, out_writes;
  wire [5:0] in_address, out_address;
  wire [31:0] result, out_word, to;
  integer i;
  always #1 clk = !clk;

  kernel kernel (
    .ap_clk(clk), .ap_rst(rst), .ap_start(start), .ap_done(done), .ap_ready(ready), .ap_idle(idle), .ap_return(result),
    .k(start ? started + 32'd3 : 32'bx), .in_address0(in_address), .in_ce0(in_enable), .in_q0(word),
    .out_address0(out_address), .out_ce0(out_enable), .out_we0(out_writes), .out_d0(out_word),
    .from_dout(taken * 32'd7), .from_empty_n(has_value), .from_read(reads),
    .to_din(to), .to_full_n(has_room), .to_write(writes)
  );

  function happens(input integer one_in);
`ifdef STALLS
    happens = $random % one_in == 0;
`else
    happens = 1;
`endif
  endfunction

  always @(posedge clk) if (!rst) begin
    cycle <= cycle + 1;
    if (ready) started <= started + 1;
    if (ready || !start) start <= started + ready < 12 && happens(ready ? 2 : 40);
    if (in_enable) word <= start ? started * 1000 + in_address * in_address : 32'bx;
    if (out_enable && out_writes) out[out_address] <= out_word;
    if (reads) taken <= taken + 1;
    if (reads || !has_value) has_value <= happens(2);
    if (writes) sent <= sent * 3 + to;
    if (writes || !has_room) has_room <= happens(ended < 6 ? 8 : 1);
    if (idle != (!start && started == ended)) $display("`ap_idle` is wrong");
    if (done) begin
      if (started + ready <= ended) $display("`ap_done` has come before `ap_ready`");
      stored = 0;
      for (i = 0; i < 64; i = i + 1) stored = stored * 3 + out[i];
      $display("%0d %0d %0d", result, stored, sent);
      if (ended == 0) $display("first call: %0d cycles", cycle);
      if (ended == 11) $display("last interval: %0d cycles", cycle - last_end);
      {ended, sent, last_end} <= {ended + 32'd1, 32'd0, cycle};
    end
    if (ended == 12 || cycle == 100000) $finish;
  end

  initial #4 rst = 0;
endmodule
