cmake_minimum_required(VERSION 4.4)
project(counter CXX)
find_package(Weft REQUIRED)
weft_add_plugin(counter counter.cpp)
