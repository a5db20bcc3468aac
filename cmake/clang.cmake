# Sets clang_headers, clang_libraries and clang_builtin_headers. The archives are named one by one,
# because Clang's own CMake targets pull in the shared LLVM.
find_program(LLVM_CONFIG NAMES llvm-config-19 llvm-config REQUIRED)

function(ask_llvm_config answer)
    execute_process(COMMAND ${LLVM_CONFIG} ${ARGN} OUTPUT_VARIABLE output
                    OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
    separate_arguments(output UNIX_COMMAND "${output}")
    set(${answer} ${output} PARENT_SCOPE)
endfunction()

ask_llvm_config(llvm_version --version)
if(NOT llvm_version MATCHES "^19\\.")
    message(FATAL_ERROR "Clang 19 is needed, and ${LLVM_CONFIG} is ${llvm_version}. Set LLVM_CONFIG.")
endif()
ask_llvm_config(clang_headers --includedir)
ask_llvm_config(llvm_folder --libdir)
ask_llvm_config(llvm_archives --link-static --libfiles
                option frontendopenmp windowsdriver profiledata support mc bitreader)

set(clang_archives Frontend Driver Parse Serialization Sema APINotes Edit Analysis ASTMatchers AST
                   Lex Basic Support)
list(TRANSFORM clang_archives REPLACE ".+" "${llvm_folder}/libclang\\0.a")
list(JOIN clang_archives "," clang_group)
set(clang_libraries "$<LINK_GROUP:RESCAN,${clang_group}>" ${llvm_archives} z zstd)

# The C headers that belong to the compiler. Its 3 MB of CPU intrinsics play no part in a kernel.
set(builtin_folder ${llvm_folder}/clang/19/include)
if(NOT EXISTS ${builtin_folder}/stddef.h)
    message(FATAL_ERROR "Clang's builtin headers are not in ${builtin_folder}.")
endif()
set(builtin_patterns float inttypes iso646 limits stdalign stdarg stdatomic stdbool stddef stdint
                     __stdarg_* __stddef_*)
list(TRANSFORM builtin_patterns REPLACE ".+" "${builtin_folder}/\\0.h")
file(GLOB clang_builtin_headers ${builtin_patterns})
