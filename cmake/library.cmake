find_package(Threads REQUIRED)

# Gives a target of this project its language, warnings and sanitizers.
function(runfold_configure target)
  set_target_properties(${target} PROPERTIES C_STANDARD 11 C_EXTENSIONS OFF
                        C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wvla -Wmissing-prototypes
                         -ffp-contract=off -ffunction-sections $<$<BOOL:${RUNFOLD_WERROR}>:-Werror>)
  if(RUNFOLD_SANITIZE)
    target_compile_options(${target} PRIVATE -fsanitize=${RUNFOLD_SANITIZE}
                           -fno-sanitize-recover=all -fno-omit-frame-pointer)
    target_link_options(${target} PRIVATE -fsanitize=${RUNFOLD_SANITIZE})
  endif()
  if(RUNFOLD_SANITIZE MATCHES address)
    target_compile_definitions(${target} PRIVATE RF_ADDRESS_SANITIZER)
  endif()
endfunction()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS kernels/*.c exec/*.c planner/*.c)
file(GLOB simd_sources CONFIGURE_DEPENDS simd/*.c)
add_library(runfold STATIC ${sources} ${simd_sources})
runfold_configure(runfold)
target_link_libraries(runfold PUBLIC Threads::Threads m lz4 zstd z)

# The same loops, once per instruction set. They vectorize only at -O3.
file(GLOB loops CONFIGURE_DEPENDS simd/loops/*.c)
set(instruction_sets baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND instruction_sets avx2 avx512)
endif()
set(flags_avx2 -march=x86-64-v3)
set(flags_avx512 -march=x86-64-v4 -mprefer-vector-width=512)
if(loops)
  foreach(isa ${instruction_sets})
    add_library(runfold_${isa} OBJECT ${loops})
    runfold_configure(runfold_${isa})
    target_compile_definitions(runfold_${isa} PRIVATE RF_ISA=${isa})
    target_compile_options(runfold_${isa} PRIVATE ${flags_${isa}}
                           $<IF:$<BOOL:${RUNFOLD_SANITIZE}>,-O1,-O3>)
    target_sources(runfold PRIVATE $<TARGET_OBJECTS:runfold_${isa}>)
  endforeach()
endif()
