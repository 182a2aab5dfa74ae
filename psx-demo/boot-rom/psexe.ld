/* The target links with a script of this name, and finds this one first. It lays out a ROM. */
ENTRY(reset)

SECTIONS {
    /* Addresses are in the ROM's cached mirror. The CPU starts in the uncached one, at 0xBFC00000,
       and stays there until it jumps through a register. */
    .text 0x9FC00000 : {
        KEEP(*(.rom))
        *(.text .text.*)
        *(.rodata .rodata.* .data.rel.ro .data.rel.ro.* .got)
    }
    /* Statics lie in the 64 KiB of RAM that programs leave to the BIOS. */
    .bss 0x80001000 (NOLOAD) : {
        __bss_start = .;
        *(.bss .bss.*)
        . = ALIGN(4);
        __bss_end = .;
    }
    /DISCARD/ : { *(.data .data.* .reginfo .MIPS.abiflags .eh_frame*) }
}

ASSERT(__bss_end <= 0x8000E000, "the statics leave no room for the stack")
