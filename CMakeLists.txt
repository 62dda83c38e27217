cmake_minimum_required(VERSION 3.21)
project(runfold VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Query operators on run-end encoded Arrow columns")

# Inside another project, or in a Python wheel, only the library is built.
set(standalone OFF)
if(PROJECT_IS_TOP_LEVEL AND NOT SKBUILD)
  set(standalone ON)
endif()

option(RUNFOLD_CLI "Build the command-line tool" ${standalone})
option(RUNFOLD_INSTALL "Make install rules" ${standalone})
option(RUNFOLD_TESTS "Build the tests, the examples and the benchmarks" OFF)
option(RUNFOLD_WERROR "Treat warnings as errors" OFF)
option(RUNFOLD_FUZZ "Build the fuzz targets with libFuzzer (clang only)" OFF)
set(RUNFOLD_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
set(RUNFOLD_CODECS "lz4;zstd;z" CACHE STRING "The compression libraries to link")

set(python_default OFF)
if(SKBUILD AND PROJECT_IS_TOP_LEVEL OR RUNFOLD_TESTS AND NOT RUNFOLD_SANITIZE)
  set(python_default ON)
endif()
option(RUNFOLD_PYTHON "Build the Python extension" ${python_default})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(cmake/library.cmake)

function(runfold_add_folder wanted folder)
  if(wanted AND EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endfunction()

if(RUNFOLD_TESTS)
  enable_testing()
endif()
runfold_add_folder(${RUNFOLD_CLI} cli)
runfold_add_folder(${RUNFOLD_PYTHON} python)
runfold_add_folder(${RUNFOLD_TESTS} tests)
runfold_add_folder(${RUNFOLD_TESTS} examples)
runfold_add_folder(${RUNFOLD_TESTS} perf)
if(RUNFOLD_INSTALL)
  include(cmake/install.cmake)
endif()
