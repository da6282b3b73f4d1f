#!/bin/sh
# Prints a linker script that leads an archive's imports from libc to a trap. The guard calls the
# one function of libcpuid that needs no libc, but the linker takes whole files.
# Compilers call memcpy and memset in our code too; gnu-efi has those.
set -eu
nm=$1
archive=$2
"$nm" "$archive" | awk '
    $1 == "U" && $2 !~ /^(memcpy|memset|_GLOBAL_OFFSET_TABLE_)$/ { wanted[++count] = $2 }
    NF == 3 { defined[$3] = 1 }
    END {
        for (i = 1; i <= count; i++)
            if (!(wanted[i] in defined))
                print "PROVIDE(" wanted[i] " = absent_libc_function);"
    }'
