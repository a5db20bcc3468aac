#include <unistd.h>

#include <iostream>

#include "cli/command_line.h"

int main(int argc, char** argv) {
    using namespace shmemtune;
    std::ios::sync_with_stdio(false);
    const Variables environment = process_environment();
    SystemCommandRunner runner(environment);
    Console console{std::cin,    std::cout, std::cerr,
                    environment, runner,    isatty(STDOUT_FILENO) == 1};
    return static_cast<int>(run_shmemtune({argv + 1, argv + argc}, console));
}
