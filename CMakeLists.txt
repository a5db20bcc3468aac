cmake_minimum_required(VERSION 3.25)
project(shmemtune VERSION 0.1.0 LANGUAGES CXX)

option(SHMEMTUNE_TESTS "Build the tests" OFF)
option(SHMEMTUNE_FUZZ "Build the fuzzer; scripts/fuzz gives the flags that it needs" OFF)
option(SHMEMTUNE_WARNINGS_AS_ERRORS "Fail the build on a warning" OFF)
option(SHMEMTUNE_UNITY "Compile each folder as one unit; OFF rebuilds less after an edit" ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${SHMEMTUNE_WARNINGS_AS_ERRORS})
if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
# Aggregates leave out the members whose defaults serve. GCC 12 sees overlap in any
# "literal" + std::string, which is its bug 105651, and takes the inside of many an optional for
# uninitialised.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers
                    "$<$<CXX_COMPILER_ID:GNU>:-Wno-restrict;-Wno-maybe-uninitialized>")

find_package(Boost 1.74 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(RE2 REQUIRED re2)
include(cmake/clang.cmake)
include(cmake/embed.cmake)
include(cmake/unity.cmake)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER sources EXCLUDE REGEX "src/(cli/main\\.cpp$|source/clang/)")
embed_folder(benchmark benchmark_sources measure/build/benchmark_sources.h sources)
embed_folder(src/source/prelude prelude_sources source/prelude.h sources)
embed_folder(src/experiment/tma/probe tma_probe_sources experiment/tma/instrument.h sources)
embed_files("${clang_builtin_headers}" builtin_headers source/prelude.h sources)
add_library(shmemtune_core STATIC ${sources})
target_include_directories(shmemtune_core PUBLIC src)
# Reading these is half of what most files take to compile.
set(common_headers <algorithm> <chrono> <filesystem> <functional> <map> <optional> <set> <span>
    <sstream> <string> <vector> <fmt/core.h>)
target_precompile_headers(shmemtune_core PRIVATE ${common_headers})
# fmt's header-only engine is compiled once, in support/format.cpp.
target_link_libraries(shmemtune_core
    PUBLIC fmt::fmt-header-only nlohmann_json::nlohmann_json
    PRIVATE Boost::headers CLI11::CLI11 pugixml::static ${RE2_LDFLAGS} ${clang_libraries})
target_compile_definitions(shmemtune_core PRIVATE SHMEMTUNE_VERSION="${PROJECT_VERSION}")
compile_by_folder(shmemtune_core)

# Clang's headers are slow to optimise, and the time goes in its libraries anyway.
file(GLOB clang_sources CONFIGURE_DEPENDS src/source/clang/*.cpp)
add_library(shmemtune_clang OBJECT ${clang_sources})
target_include_directories(shmemtune_clang PRIVATE src)
target_compile_options(shmemtune_clang PRIVATE -O1 -isystem${clang_headers})
target_link_libraries(shmemtune_clang PRIVATE fmt::fmt-header-only)
compile_by_folder(shmemtune_clang)
target_link_libraries(shmemtune_core PRIVATE shmemtune_clang)

# Only the product is static: the sanitizers refuse a static link.
add_executable(shmemtune src/cli/main.cpp)
target_link_libraries(shmemtune PRIVATE shmemtune_core)
target_link_options(shmemtune PRIVATE -Wl,--gc-sections)
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
    target_link_options(shmemtune PRIVATE -static)
    include(packaging/package.cmake)
endif()

if(SHMEMTUNE_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
if(SHMEMTUNE_FUZZ)
    add_subdirectory(tests/fuzz)
endif()
