/* Runs an SQL script several times, each on a new database in memory, and prints a digest.
 * The arguments are the script's path and how many times. */
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>

static int add_row(void *digest, int count, char **values, char **names)
{
    (void)names;
    for (int column = 0; column < count; column++)
        for (const char *c = values[column]; c && *c; c++)
            *(unsigned long *)digest = *(unsigned long *)digest * 31 + (unsigned char)*c;
    return 0;
}

int main(int argc, char **argv)
{
    static char script[1 << 16];
    FILE *file = argc == 3 ? fopen(argv[1], "r") : NULL;
    if (!file)
        return 2;
    script[fread(script, 1, sizeof script - 1, file)] = '\0';
    fclose(file);
    unsigned long digest = 0;
    for (long rounds = strtol(argv[2], NULL, 10); rounds > 0; rounds--) {
        sqlite3 *database;
        if (sqlite3_open(":memory:", &database) ||
            sqlite3_exec(database, script, add_row, &digest, NULL)) {
            fprintf(stderr, "%s\n", sqlite3_errmsg(database));
            return 1;
        }
        sqlite3_close(database);
    }
    printf("%lu\n", digest);
    return 0;
}
