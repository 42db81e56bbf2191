pkg_check_modules(PYTHON QUIET python3)
if(NOT PYTHON_FOUND)
  message(STATUS "No headers of Python 3: the Python package is not built")
  return()
endif()

# In a folder of its own, so that `record` can put it in PYTHONPATH and bring nothing else along.
set(package "${CMAKE_INSTALL_LIBDIR}/ringtail/python/ringtail")

add_library(ringtail_python MODULE call.c definitions.c module.c span.c values.c)
set_target_properties(ringtail_python PROPERTIES
  PREFIX "" OUTPUT_NAME _native SUFFIX .abi3.so
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${package}" INSTALL_RPATH "$ORIGIN/../../..")
target_include_directories(ringtail_python PRIVATE "${PROJECT_SOURCE_DIR}")
target_include_directories(ringtail_python SYSTEM PRIVATE ${PYTHON_INCLUDE_DIRS})
# The stable ABI, so that one build serves every Python from 3.6.
target_compile_definitions(ringtail_python PRIVATE Py_LIMITED_API=0x03060000 PY_SSIZE_T_CLEAN)
target_link_libraries(ringtail_python PRIVATE Ringtail::tracer)
ringtail_hot(ringtail_python)
install(TARGETS ringtail_python LIBRARY DESTINATION "${package}")

foreach(file __init__.py _decorators.py _logs.py _native.pyi _work.py py.typed)
  configure_file(ringtail/${file} "${PROJECT_BINARY_DIR}/${package}/${file}" COPYONLY)
  install(FILES ringtail/${file} DESTINATION "${package}")
endforeach()

# Under the prefix /usr, this is where Debian's Python looks.
file(RELATIVE_PATH to_package /lib/python3/dist-packages "/${package}")
file(CREATE_LINK "${to_package}" "${CMAKE_CURRENT_BINARY_DIR}/ringtail" SYMBOLIC)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/ringtail" DESTINATION lib/python3/dist-packages)
