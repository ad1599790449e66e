# The build tree's python/ holds the package, as links to its sources beside the compiled module.
file(GLOB sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ecga/*.py ecga/*.pyi ecga/py.typed ecga/plot)
# Not the glob's CONFIGURE_DEPENDS, with which `ninja -n` always has work to do.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ecga)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/ecga)
foreach(source IN LISTS sources)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${source} ${CMAKE_CURRENT_BINARY_DIR}/${source}
    SYMBOLIC COPY_ON_ERROR)
endforeach()

if(ECGA_PYTHON_MODULE)
  add_subdirectory(bindings)
endif()
