#include <unistd.h>

#include <iostream>

#include "cli/command_line.h"
#include "support/file_tree.h"

int main(int argc, char** argv) {
    using namespace shmemtune;
    std::ios::sync_with_stdio(false);
    const Variables environment = process_environment();
    SystemCommandRunner runner(environment);
    Console console{std::cin,
                    std::cout,
                    std::cerr,
                    environment,
                    runner,
                    isatty(STDOUT_FILENO) == 1,
                    isatty(STDERR_FILENO) == 1,
                    FileTree().real_path("/proc/self/exe").value_or(argv[0])};
    return static_cast<int>(run_shmemtune({argv + 1, argv + argc}, console));
}
