#include <stdio.h>

__attribute__((noinline)) static unsigned long mix(unsigned long value, int shift)
{
    return (value << shift) ^ (value >> (shift + 3)) ^ (value & (value - 1)) ^ (~value & shift);
}

int main(int argc, char **argv)
{
    printf("%lu\n", mix((unsigned long)argv[0], argc));
    return 0;
}
