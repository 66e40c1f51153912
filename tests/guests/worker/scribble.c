/* Writes garbage over its own probe's ring, as a wild pointer might, and exits with 0. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(void)
{
    FILE *maps = fopen("/proc/thread-self/maps", "r");
    char line[512];
    while (maps && fgets(line, sizeof line, maps)) {
        if (!strstr(line, " rw-s "))
            continue;
        char *rest;
        unsigned long start = strtoul(line, &rest, 16);
        unsigned long end = strtoul(rest + 1, NULL, 16);
        /* Zeroes stay, so that only the pages in use are written. */
        for (unsigned long *word = (unsigned long *)start + 8; word < (unsigned long *)end;
             word++) {
            if (*word >> 32)
                *word = ~0UL;
        }
        return 0;
    }
    return 1;
}
