# This folder is also a project of its own: copy it anywhere, and point CMAKE_PREFIX_PATH at an
# installed Runfold.
cmake_minimum_required(VERSION 3.21)
project(runfold_examples LANGUAGES C)
if(PROJECT_IS_TOP_LEVEL)
  find_package(runfold 0.1 REQUIRED)
endif()

add_executable(example_kernels kernels.c)
add_executable(example_filtered_sum filtered_sum.c)
add_executable(example_pipeline pipeline.c)
add_executable(example_plantdb plantdb/main.c plantdb/median.c plantdb/source.c plantdb/storage.c)

target_link_libraries(example_plantdb PRIVATE runfold::jemalloc)
foreach(name kernels filtered_sum pipeline plantdb)
  target_link_libraries(example_${name} PRIVATE runfold::runfold)
  if(NOT PROJECT_IS_TOP_LEVEL)
    runfold_configure(example_${name})
  endif()
endforeach()
