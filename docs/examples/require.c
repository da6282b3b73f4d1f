/* Stops with a clear message where the rest of a program could not run. Build this file for
 * baseline x86-64:  cc require.c $(pkg-config --cflags --libs isacheck) */
#include <isacheck.h>
#include <stdio.h>

int main(void)
{
    struct isacheck_snapshot cpu;
    isacheck_probe(&cpu);

    struct isacheck_verdict verdict =
        isacheck_judge(&cpu, isacheck_level_features(ISACHECK_LEVEL_V3));
    if (!verdict.met) {
        char text[ISACHECK_TEXT_SIZE];
        fputs(isacheck_refusal(&cpu, &verdict, "Example", NULL, text, sizeof text), stderr);
        return 1;
    }
    printf("Running on %s\n", isacheck_level_name(verdict.level));
    return 0;
}
