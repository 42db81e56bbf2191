# The settings that hold for a whole build. As a subproject, Ringtail leaves them to its parent.

if(PROJECT_IS_TOP_LEVEL)
  include(GNUInstallDirs)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  find_program(CCACHE ccache)
  if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
    set(CMAKE_C_COMPILER_LAUNCHER "${CCACHE}")
    # Without this, ccache keeps nothing that uses a precompiled header.
    set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_SLOPPINESS=pch_defines,time_macros "${CCACHE}")
  endif()
  return()
endif()

# project() gives its version to a parent that has none.
if(NOT parent_version)
  foreach(part "" _MAJOR _MINOR _PATCH _TWEAK)
    unset(CMAKE_PROJECT_VERSION${part} CACHE)
  endforeach()
endif()

# GNUInstallDirs would put these in the cache, where they move the parent's files too.
set(kinds BINDIR LIBDIR INCLUDEDIR DATAROOTDIR MANDIR)
set(folders bin lib include share share/man)
foreach(kind folder IN ZIP_LISTS kinds folders)
  if(NOT CMAKE_INSTALL_${kind})
    set(CMAKE_INSTALL_${kind} ${folder})
  endif()
endforeach()

# The parent's debug build is for the parent's code.
add_compile_options(-O2)
