/* Keeping the store of uploads small. */
#pragma once

/*
 * A thread that runs until SHUTDOWN_CLOSING. It expires uploads at the start and every hour, and
 * takes room back then, soon after a deletion on this server, and often while room is short.
 */
void *upkeep_run(void *unused);
