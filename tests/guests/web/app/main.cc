// Calls two static functions of one name, and two whose long names differ only in the middle. With
// the argument "wide" it has more contexts than a profile lists, and with "spin" it never ends.
#include <cstring>

extern "C" void left(), right();

namespace company::storage
{
struct ARatherLongAllocatorName;
struct ByAge;
struct ByName;

template <class First, class Order, class Last> void arrange(First *, Last *)
{
    __asm__(".rept 2000; nop; .endr");
}
} // namespace company::storage

template <int depth> void branch()
{
    if constexpr (depth > 0) {
        branch<depth - 1>();
        branch<depth - 1>();
    }
}

int main(int argc, char **argv)
{
    using namespace company::storage;
    const char *mode = argc > 1 ? argv[1] : "";
    ARatherLongAllocatorName *none = nullptr;
    for (int round = 0; round < 100 || strcmp(mode, "spin") == 0; round++) {
        left();
        right();
    }
    arrange<ARatherLongAllocatorName, ByAge>(none, none);
    arrange<ARatherLongAllocatorName, ByName>(none, none);
    if (strcmp(mode, "wide") == 0)
        branch<14>();
}
