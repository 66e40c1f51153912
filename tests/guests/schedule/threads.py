"""Four threads take work from a queue, and contend for the interpreter's lock."""

import queue
import sys
import threading


def serve(tasks: queue.Queue, sums: list[int]) -> None:
    for number in iter(tasks.get, None):
        words = {str(i * number % 1009): i for i in range(3000)}
        sums.append(len(" ".join(sorted(words))))


def main() -> None:
    tasks: queue.Queue = queue.Queue(4)
    sums: list[int] = []
    workers = [threading.Thread(target=serve, args=(tasks, sums)) for _ in range(4)]
    for worker in workers:
        worker.start()
    for task in [*range(1, 4 * int(sys.argv[1])), *[None] * len(workers)]:
        tasks.put(task)
    for worker in workers:
        worker.join()
    print(sum(sums))


main()
