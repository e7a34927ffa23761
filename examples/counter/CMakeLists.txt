cmake_minimum_required(VERSION 3.25)
project(counter CXX)
find_package(Weft REQUIRED)
weft_add_plugin(counter counter.cpp)
