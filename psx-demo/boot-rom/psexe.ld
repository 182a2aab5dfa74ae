/* Named as the target expects, but it lays out a 512 KiB ROM. */
ENTRY(reset)

SECTIONS {
    .rom 0xBFC00000 : {
        KEEP(*(.rom))
    }
    /DISCARD/ : { *(.text* .rodata* .data* .got .reginfo .MIPS.abiflags .eh_frame*) }
}
