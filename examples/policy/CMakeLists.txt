cmake_minimum_required(VERSION 4.4)
project(policy CXX)
find_package(Weft REQUIRED)
weft_add_plugin(policy policy.cpp)
