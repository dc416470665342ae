  // Prints as C's printf does. The prefix is a sign or a base's marker, of up to two letters.
  task print_integer(input [63:0] print_magnitude, input [63:0] print_base, input print_upper,
      input [15:0] print_prefix, input integer print_width, input integer print_precision,
      input print_left, input print_zeros);
    reg [175:0] print_digits;
    reg [63:0] print_rest;
    integer print_count, print_padding, print_at;
    begin
      /* verilator lint_off BLKSEQ */
      /* verilator lint_off WIDTH */
      print_digits = 0;
      print_count = 0;
      for (print_rest = print_magnitude; print_rest != 0; print_rest = print_rest / print_base) begin
        print_at = print_rest % print_base;
        print_digits[8 * print_count +: 8] = print_at + (print_at < 10 ? 48 : print_upper ? 55 : 87);
        print_count = print_count + 1;
      end
      print_padding = print_width - (print_count > print_precision ? print_count : print_precision)
          - (print_prefix[15:8] != 0) - (print_prefix[7:0] != 0);
      for (print_at = 0; !print_left && !print_zeros && print_at < print_padding; print_at = print_at + 1) $write(" ");
      if (print_prefix[15:8] != 0) $write("%c", print_prefix[15:8]);
      if (print_prefix[7:0] != 0) $write("%c", print_prefix[7:0]);
      for (print_at = 0; print_zeros && print_at < print_padding; print_at = print_at + 1) $write("0");
      for (print_at = print_count; print_at < print_precision; print_at = print_at + 1) $write("0");
      for (print_at = print_count; print_at > 0; print_at = print_at - 1) $write("%c", print_digits[8 * print_at - 8 +: 8]);
      for (print_at = 0; print_left && print_at < print_padding; print_at = print_at + 1) $write(" ");
      /* verilator lint_on WIDTH */
      /* verilator lint_on BLKSEQ */
    end
  endtask
