#!/bin/sh
# Makes one object from libcpuid.a that exports cpu_exec_cpuid_ext() and imports nothing.
# Linked as it is, the archive would bring glibc's private names and up to 250 KB of model tables.
# That function calls none of those, so here they all lead to a trap.
# Usage: isolate-cpuid.sh ARCHIVE OUTPUT OBJCOPY CC...
set -eu
archive=$1
output=$2
objcopy=$3
shift 3
work=$output.parts
rm -rf "$work"
mkdir "$work"

nm --print-file-name "$archive" |
    awk -F: '/ T (cpu_exec_cpuid_ext|exec_cpuid)$/ { print $(NF - 1) }' |
    xargs ar x --output="$work" "$archive"
"$@" -r -nostdlib -o "$work/wanted" "$work"/*.o

# The linker itself resolves the two names that are left out.
nm --undefined-only "$work/wanted" | awk '
    $2 !~ /^(_GLOBAL_OFFSET_TABLE_|__tls_get_addr)$/ { print ".globl " $2 "\n" $2 ":" }
    END { print "ud2\n.section .note.GNU-stack, \"\", @progbits" }' >"$work/traps.s"
"$@" -r -nostdlib -o "$work/joined" "$work/traps.s" -Wl,"$work/wanted"
"$objcopy" --keep-global-symbol=cpu_exec_cpuid_ext "$work/joined" "$output"
rm -r "$work"
