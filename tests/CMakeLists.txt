find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

# Stand-ins that let NVSHMEM's own ibrc plugin run on a machine with no NIC.
add_library(fake_verbs SHARED real_plugin/fake_verbs.cpp)
set_target_properties(fake_verbs PROPERTIES
    OUTPUT_NAME ibverbs SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY fake_verbs)
add_executable(load_plugin real_plugin/load_plugin.cpp)
target_link_libraries(load_plugin PRIVATE ${CMAKE_DL_LIBS})
# So that the library which it loads calls its getenv.
set_target_properties(load_plugin PROPERTIES ENABLE_EXPORTS ON)

add_executable(search_server search_benchmark/search_server.cpp)
target_link_libraries(search_server PRIVATE shmemtune_core)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *_test.cpp helpers/*.cpp fuzz/harness.cpp)
add_executable(shmemtune_tests ${test_sources})
compile_by_folder(shmemtune_tests)
add_dependencies(shmemtune_tests shmemtune fake_verbs load_plugin)
target_include_directories(shmemtune_tests PRIVATE .)
target_link_libraries(shmemtune_tests PRIVATE shmemtune_core GTest::gtest_main GTest::gmock rapidcheck)
target_precompile_headers(shmemtune_tests PRIVATE
    ${common_headers} <gmock/gmock.h> <nlohmann/json.hpp>)
# Optimising the tests would triple the time that they take to compile.
target_compile_options(shmemtune_tests PRIVATE -O0)
target_compile_definitions(shmemtune_tests PRIVATE
    SOURCE_DIR="${PROJECT_SOURCE_DIR}"
    SHMEMTUNE_PATH="$<TARGET_FILE:shmemtune>"
    FAKE_VERBS_DIR="$<TARGET_FILE_DIR:fake_verbs>"
    LOAD_PLUGIN_PATH="$<TARGET_FILE:load_plugin>")
add_test(NAME shmemtune_tests COMMAND shmemtune_tests)
