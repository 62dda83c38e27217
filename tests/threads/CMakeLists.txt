# Plain programs, since Criterion does not run under ThreadSanitizer.
foreach(name none shared cancel)
  add_executable(threads_${name} ${name}.c)
  runfold_configure(threads_${name})
  target_link_libraries(threads_${name} PRIVATE test_support)
  target_link_options(threads_${name} PRIVATE LINKER:--gc-sections)
  add_test(NAME threads_${name} COMMAND threads_${name})
endforeach()
target_link_options(threads_none PRIVATE LINKER:--wrap=pthread_create)
