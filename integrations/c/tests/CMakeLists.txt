cmake_minimum_required(VERSION 3.16)
project(uses_tickwire C CXX)
set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# So that the headers get warnings too.
set(CMAKE_NO_SYSTEM_FROM_IMPORTED ON)
add_compile_options(-Wall -Wextra -Wpedantic -Werror)
find_package(Tickwire REQUIRED)

# The two named `manual` are taken from the manual's page.
foreach(source tour.c faults.c manual.c tour.cpp faults.cpp peer.cpp manual.cpp)
  string(REPLACE . _ program ${source})
  add_executable(${program} ${source})
  if(source STREQUAL tour.c)
    target_link_libraries(${program} Tickwire::static)
  else()
    target_link_libraries(${program} Tickwire::shared)
  endif()
endforeach()

add_executable(panic_c panic.c)
target_include_directories(panic_c PRIVATE $<TARGET_PROPERTY:Tickwire::shared,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(panic_c ${OWN_RULES})
