/* Rows of uneven cost, shared out by a dynamic schedule, with a barrier after each round. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static long do_row(long row)
{
    char text[64];
    long sum = 0;
    for (long i = 0; i < row % 23; i++) {
        snprintf(text, sizeof text, row % 2 ? "%.3f" : "%e", (double)(row * i) / 7);
        sum += (long)strtod(text, NULL) + (long)strlen(text);
    }
    return sum;
}

int main(int argc, char **argv)
{
    long sum = 0;
    for (long round = argc > 1 ? strtol(argv[1], NULL, 10) : 0; round > 0; round--) {
#pragma omp parallel for schedule(dynamic) num_threads(4) reduction(+ : sum)
        for (long row = 0; row < 200; row++)
            sum += do_row(row + round);
    }
    printf("%ld\n", sum);
    return 0;
}
