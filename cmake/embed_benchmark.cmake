# Puts the files of benchmark/ into the executable, as raw strings.
file(GLOB benchmark_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/benchmark/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${benchmark_files})
set(entries "")
foreach(file ${benchmark_files})
    get_filename_component(name ${file} NAME)
    file(READ ${file} text)
    string(APPEND entries "{\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()

set(embedded_benchmark ${PROJECT_BINARY_DIR}/benchmark_sources.cpp)
file(CONFIGURE OUTPUT ${embedded_benchmark} @ONLY CONTENT [[
#include "measure/build/benchmark_sources.h"

std::span<const shmemtune::EmbeddedFile> shmemtune::benchmark_sources() {
    static constexpr EmbeddedFile files[] = {@entries@};
    return files;
}
]])
