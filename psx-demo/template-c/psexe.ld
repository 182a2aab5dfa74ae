/* A PS-EXE: a header of one sector, then an image that is loaded above the BIOS's 64 KiB. */
ENTRY(_start)
PHDRS { all PT_LOAD FLAGS(5); }

SECTIONS {
    . = 0x80010000 - 2048;
    .image : {
        LONG(0x582D5350) LONG(0x45584520)   /* "PS-X EXE" */
        . = 0x10;
        LONG(ABSOLUTE(_start))
        . = 0x18;
        LONG(0x80010000)
        LONG(SIZEOF(.image) - 2048)
        . = 0x30;
        LONG(0x801FFF00)                    /* the top of the stack */
        . = 2048;
        *(.text .text.*)
        *(.rodata .rodata.* .data .data.* .sdata .sdata.*)
        /* The BIOS loads whole sectors. */
        . = ALIGN(2048);
    } :all
    .bss (NOLOAD) : {
        __bss_start = .;
        *(.sbss .sbss.* .bss .bss.* COMMON)
        . = ALIGN(4);
        __bss_end = .;
    } :NONE
    /DISCARD/ : { *(.reginfo .MIPS.abiflags .eh_frame* .note*) }
}

ASSERT(__bss_end <= 0x801FFF00 - 32K, "the program does not fit in the console's 2 MB with 32 KiB of stack")
