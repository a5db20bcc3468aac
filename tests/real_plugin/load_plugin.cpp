// Usage: load_plugin PLUGIN MAJOR. Starts an NVSHMEM transport plugin, which logs its slots.

#include <dlfcn.h>

#include <array>
#include <cstdio>
#include <cstdlib>

int main(int argc, char** argv) {
    void* plugin = argc == 3 ? dlopen(argv[1], RTLD_NOW) : nullptr;
    void* entry = plugin != nullptr ? dlsym(plugin, "nvshmemt_init") : nullptr;
    if (entry == nullptr) {
        std::fprintf(stderr, "cannot load the plugin: %s\n", argc == 3 ? dlerror() : "wrong usage");
        return 2;
    }
    void* transport = nullptr;
    std::array<void*, 512> no_cuda_functions{};
    reinterpret_cast<int (*)(void**, void*, int)>(entry)(&transport, no_cuda_functions.data(),
                                                         std::atoi(argv[2]) * 10000);
    return 0;
}
