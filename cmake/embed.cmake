# Puts files into the executable, as raw strings. It defines the function `name`, which `header`
# declares, in a file that it appends to the list `source_list`.
function(embed_files files name header source_list)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
    set(entries "")
    foreach(file ${files})
        get_filename_component(file_name ${file} NAME)
        file(READ ${file} text)
        string(APPEND entries "{\"${file_name}\", R\"embedded(${text})embedded\"},\n")
    endforeach()

    set(output ${PROJECT_BINARY_DIR}/${name}.cpp)
    file(CONFIGURE OUTPUT ${output} @ONLY CONTENT [[
#include "@header@"

std::span<const shmemtune::EmbeddedFile> shmemtune::@name@() {
    static const EmbeddedFile files[] = {@entries@};
    return files;
}
]])
    set(${source_list} ${${source_list}} ${output} PARENT_SCOPE)
endfunction()

function(embed_folder folder name header source_list)
    file(GLOB files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*)
    embed_files("${files}" ${name} ${header} ${source_list})
    set(${source_list} ${${source_list}} PARENT_SCOPE)
endfunction()
