#!/bin/sh
# Builds small programs and archives in the folder $1, so that no binary is kept in the tree.
set -eu
mkdir -p "$1"
cd "$1"

cat >sample.c <<'END'
static double half(double x) { return x / 2; }
double (*table[])(double) = {half};
int main(int count) { return table[0](count); }
void _start(void) { __asm__("lea main(%rip), %rdi; call main"); }
END
compile() {
    gcc -w -O2 -march=x86-64-v3 -nostdlib -fpic -frecord-gcc-switches sample.c \
        -Wl,-Bsymbolic,-z,max-page-size=16,-z,noseparate-code "$@"
}
compile -pie -o program
compile -shared -Wl,-z,x86-64-v3 -o library
compile -c -o object
ar rcD static-library object

touch .wh.program
tar -b1 -cf low program
tar -b1 -czf top .wh.program
echo '[{"Layers": ["low", "top"]}]' >manifest.json
tar -b1 -cf image low top manifest.json
rm sample.c object .wh.program low top manifest.json
