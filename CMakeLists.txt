cmake_minimum_required(VERSION 3.20)
project(runfold VERSION 0.1.0 LANGUAGES C)

option(RUNFOLD_TESTS "Build the tests" OFF)
option(RUNFOLD_WERROR "Treat warnings as errors" OFF)
set(RUNFOLD_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE AND CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(cmake/library.cmake)

foreach(folder cli examples perf)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()
if(RUNFOLD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
