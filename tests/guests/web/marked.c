/*
 * Has a second thread, a region, and markup in its names and output. With one argument it then
 * spins, and with two it names more regions than a profile holds.
 */
#include <pthread.h>
#include <stdio.h>
#include <time.h>
#include <valgrind/callgrind.h>

void *tagged(void *unused) __asm__("\"<b>tagged</b>\"");

void *tagged(void *unused)
{
    puts("<b>output</b>");
    fflush(stdout);
    return unused;
}

int main(int argc, char **argv)
{
    (void)argv;
    pthread_t thread;
    pthread_create(&thread, NULL, tagged, NULL);
    pthread_join(thread, NULL);
    CALLGRIND_DUMP_STATS_AT("<b>region</b>");
    for (int i = 0; argc == 3 && i < 9000; i++) {
        char name[16];
        snprintf(name, sizeof name, "%d", i);
        CALLGRIND_DUMP_STATS_AT(name);
    }
    for (time_t end = time(NULL) + 4; argc == 2 && time(NULL) < end;)
        continue;
    return 0;
}
