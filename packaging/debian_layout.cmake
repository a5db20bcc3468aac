# CPack runs this on the staged files. Debian keeps a few of them in its own way.
if(NOT CPACK_GENERATOR STREQUAL DEB)
    return()
endif()
set(share ${CPACK_TEMPORARY_DIRECTORY}/usr/share)

file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
execute_process(COMMAND gzip -9n ${share}/man/man1/shmemtune.1 COMMAND_ERROR_IS_FATAL ANY)

file(READ ${share}/doc/shmemtune/LICENSE licence)
file(READ ${share}/doc/shmemtune/notices/README notices)
file(WRITE ${share}/doc/shmemtune/copyright "${licence}\n${notices}")

file(WRITE ${share}/lintian/overrides/shmemtune [[
# It is one executable on purpose, to be copied into any container.
shmemtune: statically-linked-binary
shmemtune: embedded-library
]])
