#include "readers.h"

#include <string.h>

bool snapshot_from_text(struct isacheck_snapshot *snapshot, struct span input, struct text *fault)
{
    input = span_skip_byte_order_mark(input);
    if (span_trim(input).length == 0) {
        text_add(fault, "it is empty");
        return false;
    }
    if (memchr(input.start, '\0', input.length)) {
        text_add(fault, "it is not plain text; if it is UTF-16, save it as UTF-8");
        return false;
    }

    static reader *const readers[] = {read_registers, read_flags};
    for (size_t i = 0; i < COUNT_OF(readers) && fault->length == 0; i++)
        if (readers[i](snapshot, input, fault))
            return true;
    if (fault->length == 0)
        text_add(fault, "unrecognised: give the output of isacheck --dump, /proc/cpuinfo, lscpu, "
                        "cpuid -r, cpuid_tool --save or AIDA64");
    return false;
}
