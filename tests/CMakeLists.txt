# Each folder with *_test.c files is one Criterion program. A folder with a CMakeLists.txt of its
# own builds itself.
file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support})
runfold_configure(test_support)
target_link_libraries(test_support PUBLIC runfold)

file(GLOB folders CONFIGURE_DEPENDS LIST_DIRECTORIES true RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
foreach(folder ${folders})
  file(GLOB tests CONFIGURE_DEPENDS ${folder}/*_test.c)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  elseif(tests)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
    add_executable(test_${folder} ${sources} sanitizer_options.c)
    runfold_configure(test_${folder})
    target_compile_definitions(test_${folder} PRIVATE RF_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
    target_link_libraries(test_${folder} PRIVATE test_support criterion)
    add_test(NAME ${folder} COMMAND test_${folder})
    set_tests_properties(${folder} PROPERTIES FAIL_REGULAR_EXPRESSION "Tested: 0 ")
  endif()
endforeach()

# Lets faults/failing.c fail each request to an arena, not only those that need a new block.
foreach(function arena_objects arena_values arena_bytes arena_text arena_defer arena_child
        arena_hold buffer_grow buffer_append)
  target_link_options(test_faults PRIVATE LINKER:--wrap=rf_${function})
endforeach()
