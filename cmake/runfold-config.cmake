# Gives runfold::runfold (static), runfold::shared and runfold::jemalloc.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/runfold-targets.cmake)
