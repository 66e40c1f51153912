// Four workers take tasks of three kinds from a queue, and the main thread waits for the results.
#include <algorithm>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <functional>
#include <future>
#include <map>
#include <mutex>
#include <regex>
#include <sstream>
#include <thread>
#include <vector>

namespace
{

std::mutex mutex;
std::condition_variable has_task, has_room;
std::deque<std::packaged_task<size_t()>> tasks;
bool closing;

size_t sort_names(size_t number)
{
    std::vector<std::string> names;
    for (size_t i = 0; i < 100 + number % 200; i++)
        names.push_back(std::to_string(i * 7919 % 1009));
    std::sort(names.begin(), names.end());
    return names[number % names.size()].size();
}

size_t count_words(size_t number)
{
    std::stringstream text;
    for (size_t i = 0; i < 60; i++)
        text << static_cast<double>(i * number % 17) / 4 << ' ';
    std::map<std::string, int> counts;
    for (std::string word; text >> word;)
        counts[word]++;
    return counts.size();
}

size_t match(size_t number)
{
    return std::regex_match("task-" + std::to_string(number), std::regex("[a-z]+-\\d*[05]"));
}

void serve()
{
    for (;;) {
        std::unique_lock<std::mutex> lock(mutex);
        has_task.wait(lock, [] { return closing || !tasks.empty(); });
        if (tasks.empty())
            return;
        auto task = std::move(tasks.front());
        tasks.pop_front();
        lock.unlock();
        has_room.notify_one();
        task();
    }
}

} // namespace

int main(int, char **argv)
{
    std::vector<std::thread> workers(4);
    for (auto &worker : workers)
        worker = std::thread(serve);
    size_t (*const kinds[])(size_t) = {sort_names, count_words, match};
    std::vector<std::future<size_t>> results;
    for (size_t i = 0, count = std::strtoul(argv[1], nullptr, 10) * 100; i < count; i++) {
        std::unique_lock<std::mutex> lock(mutex);
        has_room.wait(lock, [] { return tasks.size() < 8; });
        tasks.emplace_back([=] { return kinds[i % 3](i); });
        results.push_back(tasks.back().get_future());
        has_task.notify_one();
    }
    size_t sum = 0;
    for (auto &result : results)
        sum += result.get();
    {
        const std::lock_guard<std::mutex> lock(mutex);
        closing = true;
    }
    has_task.notify_all();
    for (auto &worker : workers)
        worker.join();
    std::printf("%zu\n", sum);
}
