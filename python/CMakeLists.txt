# The build tree's python/ holds the package, as links to its sources beside the compiled module.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
  ecga/*.py ecga/*.pyi ecga/py.typed ecga/plot)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/ecga)
foreach(source IN LISTS sources)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${source} ${CMAKE_CURRENT_BINARY_DIR}/${source}
    SYMBOLIC COPY_ON_ERROR)
endforeach()

if(ECGA_PYTHON_MODULE)
  add_subdirectory(bindings)
endif()
