# Each NAME.c here is the program perf_NAME.
file(GLOB programs CONFIGURE_DEPENDS *.c)
foreach(source ${programs})
  get_filename_component(name ${source} NAME_WE)
  add_executable(perf_${name} ${source})
  runfold_configure(perf_${name})
  target_link_libraries(perf_${name} PRIVATE test_support runfold::jemalloc)
  target_link_options(perf_${name} PRIVATE LINKER:--gc-sections)
endforeach()
