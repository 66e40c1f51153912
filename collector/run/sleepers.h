/* Tells from /proc whether all of a process's threads are asleep. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Adds to `switches` a number that grows whenever one of the process's threads has run. */
bool sleepers_is_asleep(pid_t pid, uint64_t *switches);

/* The process and its descendants, all at one moment. */
bool sleepers_is_family_asleep(pid_t pid);
