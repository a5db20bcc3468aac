# What is installed, and CPack's tarball and .deb of it. The notices follow the real link, so the
# linker lists what it read; a newer CMake must not ask for that list in another place.
set(CMAKE_LINK_DEPENDS_USE_LINKER OFF)
set(link_inputs ${PROJECT_BINARY_DIR}/shmemtune.inputs)
target_link_options(shmemtune PRIVATE "LINKER:--dependency-file=${link_inputs}")

# Made while installing, so that a plain build needs no dpkg.
set(generated ${PROJECT_BINARY_DIR}/generated)
configure_file(${CMAKE_CURRENT_LIST_DIR}/generate.cmake.in generate.cmake @ONLY)
install(SCRIPT ${PROJECT_BINARY_DIR}/generate.cmake)

set(documents share/doc/shmemtune)
install(TARGETS shmemtune DESTINATION bin)
install(FILES ${generated}/shmemtune.1 DESTINATION share/man/man1)
install(FILES ${generated}/shmemtune DESTINATION share/bash-completion/completions)
install(FILES ${generated}/_shmemtune DESTINATION share/zsh/site-functions)
install(FILES LICENSE README.md DESTINATION ${documents})
install(DIRECTORY ${generated}/notices docs examples DESTINATION ${documents}
        PATTERN *.sh PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE
                                 GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
install(DIRECTORY skills DESTINATION ${documents} OPTIONAL)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_FILE_NAME shmemtune-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The shmemtune authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "diagnose and tune NVSHMEM jobs")
set(CPACK_PACKAGE_DESCRIPTION
"shmemtune finds out why an NVSHMEM job is slow or will not start, proposes
the fix, and proves it by measurement. It is one static executable, and its
advice needs no GPU, CUDA toolkit or NVSHMEM.")
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/debian_layout.cmake)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
include(CPack)
