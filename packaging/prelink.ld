/* For linking the runtime into one object: few sections make for a quick final link. */
SECTIONS {
    .text 0 : { *(.text .text.*) }
    .rodata 0 : { *(.rodata .rodata.*) }
    .data.rel.ro 0 : { *(.data.rel.ro*) }
    .data 0 : { *(.data .data.*) }
    .bss 0 : { *(.bss .bss.*) }
    /* Nothing throws or is cancelled, and the libraries' unwinding tables would be a sixth of that link. */
    /DISCARD/ : { *.a:*(.eh_frame) }
}
