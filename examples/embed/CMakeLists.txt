# After `make dist`, from this folder: cmake -B ../../build/embed && cmake --build ../../build/embed
cmake_minimum_required(VERSION 3.13)
project(embed C)

set(WHIM_DIR "${CMAKE_CURRENT_SOURCE_DIR}/../../build/dist" CACHE PATH "The folder of whim.c and whim.h")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

find_package(Lua REQUIRED)
find_package(Threads REQUIRED)

add_library(whim STATIC "${WHIM_DIR}/whim.c")
target_include_directories(whim PUBLIC "${WHIM_DIR}" ${LUA_INCLUDE_DIR})
target_link_libraries(whim PUBLIC ${LUA_LIBRARIES})

add_executable(embed main.c)
target_link_libraries(embed PRIVATE whim Threads::Threads)
