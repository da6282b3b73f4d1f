#!/bin/sh
# Prints a linker script that leads to a trap whatever the archive imports and nothing provides.
# The guard calls the one function of libcpuid that needs no libc, but the linker takes whole files.
set -eu
nm=$1
archive=$2
"$nm" --undefined-only "$archive" |
    awk '$1 == "U" && $2 != "_GLOBAL_OFFSET_TABLE_" { print "PROVIDE(" $2 " = absent_libc_function);" }'
