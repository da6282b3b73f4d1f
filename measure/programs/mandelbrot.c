#include <stdio.h>

__attribute__((noinline)) static int escapes_after(double real, double imaginary)
{
    int steps = 0;
    for (double x = 0, y = 0; x * x + y * y < 4 && steps < 99; steps++) {
        double next = x * x - y * y + real;
        y = 2 * x * y + imaginary;
        x = next;
    }
    return steps;
}

int main(void)
{
    for (int cell = 0; cell < 1600; cell++) {
        int row = cell / 80, column = cell % 80;
        printf("%c%s", " .:#"[escapes_after(column / 30.0 - 2, row / 10.0 - 1) % 4],
               column == 79 ? "\n" : "");
    }
    return 0;
}
