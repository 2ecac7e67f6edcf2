# With whim installed, from this folder: cmake -B ../../build/embed && cmake --build ../../build/embed
cmake_minimum_required(VERSION 3.18)
project(embed C)

find_package(whim REQUIRED)
find_package(Threads REQUIRED)

add_executable(embed main.c battle.c minds.c peer.c)
target_link_libraries(embed PRIVATE whim::whim Threads::Threads m)
