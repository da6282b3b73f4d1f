#define XXH_INLINE_ALL
#include <stdio.h>
#include <xxhash.h>

int main(void)
{
    static char bytes[4096];
    return printf("%lx\n", XXH3_64bits(bytes, fread(bytes, 1, sizeof bytes, stdin))) < 0;
}
