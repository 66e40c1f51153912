/* Three threads write lines into a pipe, and one waits for it in epoll and answers by an eventfd.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
    WRITERS = 3,
    LINE_BYTES = 32,
    BATCH = 20,
};

static int ends[2], answers;
static long lines;

static void *produce(void *unused)
{
    for (long i = 1; i <= lines; i++) {
        char line[LINE_BYTES] = "";
        snprintf(line, sizeof line, "%.2f", (double)i / 4);
        eventfd_t answer;
        if (write(ends[1], line, sizeof line) < 0 ||
            (i % BATCH == 0 && eventfd_read(answers, &answer) < 0))
            abort();
    }
    return unused;
}

int main(int argc, char **argv)
{
    lines = (argc > 1 ? strtol(argv[1], NULL, 10) : 0) * 25 * BATCH;
    answers = eventfd(0, EFD_SEMAPHORE);
    int set = epoll_create1(0);
    struct epoll_event event = {.events = EPOLLIN};
    if (pipe(ends) < 0 || epoll_ctl(set, EPOLL_CTL_ADD, ends[0], &event) < 0)
        return 1;
    pthread_t writers[WRITERS];
    for (int i = 0; i < WRITERS; i++)
        pthread_create(&writers[i], NULL, produce, NULL);

    double sum = 0;
    for (long taken = 0; taken < WRITERS * lines;) {
        char batch[8][LINE_BYTES];
        epoll_wait(set, &event, 1, -1);
        ssize_t count = read(ends[0], batch, sizeof batch) / LINE_BYTES;
        for (ssize_t i = 0; i < count; i++) {
            sum += strtod(batch[i], NULL);
            if (++taken % BATCH == 0)
                eventfd_write(answers, 1);
        }
    }
    for (int i = 0; i < WRITERS; i++)
        pthread_join(writers[i], NULL);
    printf("%.2f\n", sum);
    return 0;
}
