# find_package(Tickwire) gives the targets Tickwire::shared and Tickwire::static, each with the headers for C and C++.
if(TARGET Tickwire::shared)
  return()
endif()
get_filename_component(_tickwire "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
add_library(Tickwire::shared SHARED IMPORTED)
add_library(Tickwire::static STATIC IMPORTED)
set_target_properties(Tickwire::shared Tickwire::static PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${_tickwire}/include")

if(WIN32)
  set_target_properties(Tickwire::shared PROPERTIES
    IMPORTED_LOCATION "${_tickwire}/lib/tickwire.dll"
    IMPORTED_IMPLIB "${_tickwire}/lib/tickwire.dll.lib")
  set_target_properties(Tickwire::static PROPERTIES
    IMPORTED_LOCATION "${_tickwire}/lib/tickwire.lib"
    INTERFACE_LINK_LIBRARIES "advapi32;bcrypt;ntdll;userenv;ws2_32")
else()
  set_target_properties(Tickwire::shared PROPERTIES
    IMPORTED_LOCATION "${_tickwire}/lib/libtickwire${CMAKE_SHARED_LIBRARY_SUFFIX}")
  set_target_properties(Tickwire::static PROPERTIES
    IMPORTED_LOCATION "${_tickwire}/lib/libtickwire.a"
    INTERFACE_LINK_LIBRARIES "pthread;m;${CMAKE_DL_LIBS}")
endif()
unset(_tickwire)
