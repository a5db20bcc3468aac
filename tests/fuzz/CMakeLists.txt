add_executable(shmemtune_fuzz
    child_processes.cpp fuzzer_main.cpp harness.cpp mutator.cpp ../helpers/temp_folder.cpp)
target_include_directories(shmemtune_fuzz PRIVATE ..)
target_link_libraries(shmemtune_fuzz PRIVATE shmemtune_core)
# What the harness itself covers is of no interest.
target_compile_options(shmemtune_fuzz PRIVATE -fno-sanitize=fuzzer-no-link)
target_link_options(shmemtune_fuzz PRIVATE -fsanitize=fuzzer
    LINKER:--wrap=_exit,--wrap=waitpid,--wrap=execvp,--wrap=execvpe,--wrap=posix_spawn,--wrap=connect)
