/* Everything is in the one RAM, which the bitstream fills. Zeroed data is part of the image. */
MEMORY { RAM : ORIGIN = 0, LENGTH = 32K }
ENTRY(_start)
SECTIONS {
  .text : { KEEP(*(.start)) *(.text .text.*) } > RAM
  .data : { *(.rodata .rodata.* .srodata .srodata.* .data .data.* .sdata .sdata.* .sbss .sbss.* .bss .bss.*) } > RAM
  /DISCARD/ : { *(.eh_frame) }
  _stack_top = ORIGIN(RAM) + LENGTH(RAM);
}
