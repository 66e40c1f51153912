/*
 * A server on the Unix socket `socket` in the current folder, and its clients. A request is a
 * number of trips of work(). The server works at every other stage of its life too.
 */
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "guest.h"

enum {
    OTHER_TRIPS = 3000017,
    QUIT = -1,
    CRASH = -2,
};

static const struct sockaddr_un address = {AF_UNIX, "socket"};

static int *volatile nowhere;

static void shut_down(int number)
{
    work(OTHER_TRIPS);
    _exit(number);
}

static int start_up(void)
{
    sigaction(SIGTERM, &(struct sigaction){.sa_handler = shut_down}, NULL);
    signal(SIGCHLD, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
    work(OTHER_TRIPS);
    int listener = socket(AF_UNIX, SOCK_STREAM, 0);
    REQUIRE(bind(listener, (const void *)&address, sizeof address) == 0 &&
            listen(listener, 8) == 0);
    work(OTHER_TRIPS);
    return listener;
}

FRAME void handle(long trips)
{
    if (trips == QUIT)
        exit(0);
    if (trips == CRASH)
        *nowhere = 0;
    work(trips);
    STAY();
}

static void *serve(void *connection)
{
    int fd = (int)(long)connection;
    for (long trips; read(fd, &trips, sizeof trips) == sizeof trips;) {
        handle(trips);
        send(fd, "", 1, 0);
    }
    close(fd);
    return NULL;
}

static void serve_in_turn(int listener)
{
    for (;;)
        serve((void *)(long)accept(listener, NULL, NULL));
}

static void plain(void)
{
    serve_in_turn(start_up());
}

static void forking(void)
{
    for (int listener = start_up();;) {
        long fd = accept(listener, NULL, NULL);
        if (fork() == 0) {
            serve((void *)fd);
            _exit(0);
        }
        close(fd);
    }
}

static void threaded(void)
{
    pthread_t thread;
    for (int listener = start_up();;)
        pthread_create(&thread, NULL, serve, (void *)(long)accept(listener, NULL, NULL));
}

/* As PostgreSQL does, it turns clients away until another process has done its work. */
static void recovering(void)
{
    int listener = start_up(), done[2];
    REQUIRE(pipe(done) == 0);
    if (fork() == 0) {
        work(10 * OTHER_TRIPS);
        _exit(0);
    }
    close(done[1]);
    struct pollfd events[] = {{listener, POLLIN}, {done[0], POLLIN}};
    while (poll(events, 2, -1) > 0 && !events[1].revents)
        close(accept(listener, NULL, NULL));
    serve_in_turn(listener);
}

/* It sleeps between listening and the rest of its start-up. */
static void drowsy(void)
{
    int listener = start_up();
    usleep(200000);
    work(OTHER_TRIPS);
    serve_in_turn(listener);
}

/* It polls its socket, and never sleeps. */
static void restless(void)
{
    for (struct pollfd event = {start_up(), POLLIN};;)
        if (poll(&event, 1, 0) > 0)
            serve((void *)(long)accept(event.fd, NULL, NULL));
}

static void stubborn(void)
{
    int listener = start_up();
    signal(SIGTERM, SIG_IGN);
    serve_in_turn(listener);
}

static void daemonic(void)
{
    REQUIRE(daemon(1, 1) == 0);
    pause();
}

static void deaf(void)
{
    pause();
}

/* Each argument is a request, on a connection of its own. */
static void send_requests(int waits)
{
    for (char **argument = arguments + 2; *argument; argument++) {
        long trips = atol(*argument);
        char answer;
        int fd = socket(AF_UNIX, SOCK_STREAM, 0);
        REQUIRE(connect(fd, (const void *)&address, sizeof address) == 0);
        REQUIRE(write(fd, &trips, sizeof trips) == sizeof trips);
        REQUIRE(!waits || read(fd, &answer, 1) == 1);
        close(fd);
    }
}

static void ask(void)
{
    send_requests(1);
}

static void tell(void)
{
    send_requests(0);
}

SCENES(SCENE(plain), SCENE(forking), SCENE(threaded), SCENE(recovering), SCENE(drowsy),
       SCENE(restless), SCENE(stubborn), SCENE(daemonic), SCENE(deaf), SCENE(ask), SCENE(tell))
