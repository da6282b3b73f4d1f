/* The file as it lies in its segment. The head of the loader follows it, and then the stack. */
ENTRY(entry)
SECTIONS
{
    .guard 0 : {
        KEEP(*(.entry))
        *(.text .text.*)
        *(.rodata .rodata.*)
        KEEP(*(.isaconf))
        *(.data .data.* .bss .bss.* COMMON)
        . = ALIGN(2048);
    }
    guard_size = .;
    ASSERT(guard_size <= 40K, "the BIOS guard leaves too little room for its stack")
    /DISCARD/ : { *(.eh_frame .note.* .comment) }
}
