/* Runs a program natively, one instruction at a time, and prints the address of each. */
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    pid_t child = argc > 1 ? fork() : -1;
    if (child == 0) {
        ptrace(PTRACE_TRACEME, 0, NULL, NULL);
        execv(argv[1], argv + 1);
        _exit(127);
    }
    int status = -1;
    while (child > 0 && waitpid(child, &status, 0) == child && WIFSTOPPED(status)) {
        /* After a fault, the next stop is at the handler's first instruction. */
        long fault = WSTOPSIG(status) == SIGTRAP ? 0 : WSTOPSIG(status);
        if (!fault)
            printf("%lx\n", ptrace(PTRACE_PEEKUSER, child, offsetof(struct user, regs.rip), NULL));
        ptrace(PTRACE_SINGLESTEP, child, NULL, fault);
    }
    return status != 0;
}
