/* Cases whose outcome depends on the schedule, or on virtual time. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    THREADS = 6,
    DAY = 86400,
};

static pthread_mutex_t left = PTHREAD_MUTEX_INITIALIZER, right = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t both;
static time_t began;

static void *say_name(void *name)
{
#ifdef GROWN
    __asm__(".fill 65536, 1, 0x90");
#endif
    putchar(*(char *)name);
    return NULL;
}

static void *sleep_days(void *name)
{
    sleep(('g' - *(char *)name) * DAY);
    printf("%c after %ld s\n", *(char *)name, (long)(time(NULL) - began));
    return NULL;
}

static void run_all(void *(*routine)(void *))
{
    static char names[] = "abcdef";
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, routine, &names[i]);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static void *left_then_right(void *unused)
{
    pthread_mutex_lock(&left);
    pthread_barrier_wait(&both);
    pthread_mutex_lock(&right);
    return unused;
}

static void *right_then_left(void *unused)
{
    pthread_mutex_lock(&right);
    pthread_barrier_wait(&both);
    pthread_mutex_lock(&left);
    return unused;
}

static void *await_signal(void *unused)
{
    pause();
    return unused;
}

static void lock_crosswise(void)
{
    pthread_t threads[2];
    pthread_barrier_init(&both, NULL, 2);
    pthread_create(&threads[0], NULL, left_then_right, NULL);
    pthread_create(&threads[1], NULL, right_then_left, NULL);
    pthread_join(threads[0], NULL);
}

static void read_own_pipe(void)
{
    int ends[2];
    char byte;
    if (pipe(ends) == 0 && fork() == 0)
        _exit((int)read(ends[0], &byte, 1));
    wait(NULL);
}

int main(int argc, char **argv)
{
    const char *name = argc > 1 ? argv[1] : "";
    began = time(NULL);
    pthread_t thread;
    if (strcmp(name, "order") == 0)
        run_all(say_name);
    if (strcmp(name, "sleep") == 0)
        run_all(sleep_days);
    if (strcmp(name, "pipe") == 0)
        read_own_pipe();
    if (strcmp(name, "mutexes-and-pause") == 0)
        pthread_create(&thread, NULL, await_signal, NULL);
    if (strncmp(name, "mutexes", strlen("mutexes")) == 0)
        lock_crosswise();
    return 0;
}
