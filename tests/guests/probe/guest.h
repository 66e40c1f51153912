/* What the guests share. Each has several scenes, and its first argument names the one to play. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Executes exactly 2 * trips + 1 instructions. */
void work(long trips) __asm__("work");
__asm__(".pushsection .text\n"
        ".type work, @function\n"
        "work: dec %rdi; jnz work; ret\n"
        ".size work, . - work\n"
        ".popsection");

/* A function that keeps its name and its frame. */
#define FRAME __attribute__((noinline, used)) static

/* After a call, keeps it from being a tail call. */
#define STAY() __asm__ volatile("")

#define REQUIRE(condition)                                                                         \
    ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(99)))

struct scene {
    const char *name;
    void (*play)(void);
};

static char **arguments;

#define SCENE(name) {#name, name}
#define SCENES(...)                                                                                \
    int main(int argc, char **argv)                                                                \
    {                                                                                              \
        static const struct scene scenes[] = {__VA_ARGS__};                                        \
        arguments = argv;                                                                          \
        for (size_t i = 0; argc > 1 && i < sizeof scenes / sizeof scenes[0]; i++)                  \
            if (strcmp(argv[1], scenes[i].name) == 0) {                                            \
                scenes[i].play();                                                                  \
                return 0;                                                                          \
            }                                                                                      \
        return 98;                                                                                 \
    }
