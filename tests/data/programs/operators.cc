// Each form of new and delete, and with an argument, a new that fails.
#include <cstdio>
#include <cstdlib>
#include <new>

static void handler()
{
    std::printf("handler, ");
    std::set_new_handler(nullptr);
}

int main(int argc, char **)
{
    const std::align_val_t aligned{64};
    operator delete(operator new(7701));
    operator delete(operator new(7702), 7702);
    operator delete(operator new(7703, std::nothrow), std::nothrow);
    operator delete[](operator new[](7704));
    operator delete[](operator new[](7705), 7705);
    operator delete[](operator new[](7706, std::nothrow), std::nothrow);
    operator delete(operator new(7744, aligned), aligned);
    operator delete(operator new(7744, aligned), 7744, aligned);
    operator delete(operator new(7744, aligned, std::nothrow), aligned, std::nothrow);
    operator delete[](operator new[](7744, aligned), aligned);
    operator delete[](operator new[](7744, aligned), 7744, aligned);
    operator delete[](operator new[](7744, aligned, std::nothrow), aligned, std::nothrow);
    std::free(reallocarray(nullptr, 1, 7707));
    operator delete(operator new(50 << 20));
    if (argc == 1)
        return 0;

    const std::size_t too_much = std::size_t(1) << 62;
    std::set_new_handler(handler);
    try {
        operator delete(operator new(too_much));
    } catch (const std::bad_alloc &) {
        std::printf("bad_alloc, ");
    }
    std::puts(operator new(too_much, std::nothrow) ? "a block" : "null");
}
