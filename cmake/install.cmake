# The libraries, the headers, a CMake package and a pkg-config file. The prefix may be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/runfold)
install(TARGETS runfold runfold_shared runfold_jemalloc EXPORT runfold-targets
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/runfold TYPE INCLUDE)
install(EXPORT runfold-targets NAMESPACE runfold:: DESTINATION ${package_folder})
write_basic_package_version_file(runfold-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/runfold-config.cmake ${PROJECT_BINARY_DIR}/runfold-config-version.cmake
        DESTINATION ${package_folder})

file(RELATIVE_PATH headers_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN RUNFOLD_CODECS " -l" codec_flags)
configure_file(cmake/runfold.pc.in runfold.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/runfold.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
