# The one program that links DuckDB. `./dev` puts DuckDB where this looks for it.
set(RINGTAIL_DUCKDB "${PROJECT_SOURCE_DIR}/build/conda/duckdb" CACHE PATH
    "A conda environment with libduckdb")
set(RINGTAIL_DUCKDB_HEADER "${PROJECT_SOURCE_DIR}/build/conda/duckdb-header" CACHE PATH
    "A conda environment with libduckdb-devel")

if(NOT EXISTS "${RINGTAIL_DUCKDB}/lib/libduckdb.so" OR
   NOT EXISTS "${RINGTAIL_DUCKDB_HEADER}/include/duckdb.h")
  message(STATUS "No DuckDB in ${RINGTAIL_DUCKDB}, so no ringtail-sql")
  return()
endif()
pkg_check_modules(EDIT REQUIRED IMPORTED_TARGET libedit)

# DuckDB comes with the newer libraries that it needs, in a folder that only this program searches.
set(private "${CMAKE_INSTALL_LIBDIR}/ringtail/sql")
file(GLOB carried "${RINGTAIL_DUCKDB}/lib/libduckdb.so" "${RINGTAIL_DUCKDB}/lib/libstdc++.so.6"
     "${RINGTAIL_DUCKDB}/lib/libgcc_s.so.1" "${RINGTAIL_DUCKDB}/lib/libicu*.so.*")
list(FILTER carried INCLUDE REGEX "/lib(duckdb|stdc..|gcc_s|icu(data|i18n|uc))\\.so(\\.[0-9]+)?$")
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/${private}")
foreach(library IN LISTS carried)
  cmake_path(GET library FILENAME name)
  file(REAL_PATH "${library}" real)
  file(CREATE_LINK "${real}" "${PROJECT_BINARY_DIR}/${private}/${name}" COPY_ON_ERROR)
  install(FILES "${real}" RENAME "${name}" DESTINATION "${private}" COMPONENT sql)
endforeach()
foreach(package libduckdb icu)
  file(GLOB record "${RINGTAIL_DUCKDB}/conda-meta/${package}-[0-9]*.json")
  file(READ "${record}" facts)
  string(JSON unpacked GET "${facts}" extracted_package_dir)
  install(DIRECTORY "${unpacked}/info/licenses/" COMPONENT sql OPTIONAL
          DESTINATION "${CMAKE_INSTALL_DATAROOTDIR}/doc/ringtail-sql/${package}")
endforeach()
install(DIRECTORY "${RINGTAIL_DUCKDB}/share/licenses/" COMPONENT sql OPTIONAL
        DESTINATION "${CMAKE_INSTALL_DATAROOTDIR}/doc/ringtail-sql")
configure_file(../analysis/lake/spark_driver.py "${PROJECT_BINARY_DIR}/${private}/" COPYONLY)
install(FILES ../analysis/lake/spark_driver.py DESTINATION "${private}" COMPONENT sql)

file(GLOB sources CONFIGURE_DEPENDS ../analysis/tables/*.cpp)
ringtail_library(tables SOURCES ${sources} USES ringtail_analysis)
target_include_directories(ringtail_tables SYSTEM PUBLIC "${RINGTAIL_DUCKDB_HEADER}/include")
ringtail_brisk(ringtail_tables)

# Each folder includes only those before it.
file(GLOB sources CONFIGURE_DEPENDS ../analysis/query/*.cpp ../analysis/lake/*.cpp *.cpp)
add_executable(ringtail_sql ${sources})
ringtail_precompile(ringtail_sql standard)
set_target_properties(ringtail_sql PROPERTIES
  OUTPUT_NAME ringtail-sql INSTALL_RPATH "$ORIGIN/${RINGTAIL_BIN_TO_LIB}/ringtail/sql")
target_link_libraries(ringtail_sql PRIVATE
  ringtail_tables ringtail_commands ringtail_sinks PkgConfig::EDIT
  "${PROJECT_BINARY_DIR}/${private}/libduckdb.so")
# The linker would look for DuckDB's needs in the compiler's older libstdc++.
target_link_options(ringtail_sql PRIVATE -Wl,--allow-shlib-undefined)
install(TARGETS ringtail_sql COMPONENT sql)
