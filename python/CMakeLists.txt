# The Python package. In a wheel it is installed; otherwise it is laid out in this folder of the
# build tree, to be imported with PYTHONPATH=build/python.
if(SKBUILD)
  find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
else()
  find_package(Python 3.11 QUIET COMPONENTS Interpreter Development.Module)
  if(NOT Python_FOUND)
    message(STATUS "The Python package is not built: it needs Python 3.11 and its headers")
    return()
  endif()
endif()

file(GLOB sources CONFIGURE_DEPENDS native/*.c)
Python_add_library(runfold_python MODULE WITH_SOABI ${sources})
runfold_configure(runfold_python)
target_link_libraries(runfold_python PRIVATE runfold)
# The module keeps its copy of the library to itself.
target_link_options(runfold_python PRIVATE LINKER:--gc-sections LINKER:--exclude-libs,ALL)
set_target_properties(runfold_python PROPERTIES OUTPUT_NAME _native
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/runfold)

if(SKBUILD)
  install(TARGETS runfold_python DESTINATION runfold)
else()
  file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} runfold/*.py runfold/*.pyi)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/runfold)
  foreach(module ${modules})
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${module} ${CMAKE_CURRENT_BINARY_DIR}/${module}
         SYMBOLIC)
  endforeach()
endif()
