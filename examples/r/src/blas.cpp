// R's BLAS can be replaced after the package is built, so OpenBLAS's thread-count functions are
// resolved at run time. These definitions have hidden visibility, so `dlsym` does not return them.

#include <dlfcn.h>

namespace {

template <class Function>
Function* in_process(const char* name) {
    return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
}

}  // namespace

extern "C" __attribute__((visibility("hidden"))) int openblas_get_num_threads() {
    static auto* const get = in_process<int()>("openblas_get_num_threads");
    return get != nullptr ? get() : 1;
}

extern "C" __attribute__((visibility("hidden"))) void openblas_set_num_threads(int count) {
    static auto* const set = in_process<void(int)>("openblas_set_num_threads");
    if (set != nullptr) set(count);
}
