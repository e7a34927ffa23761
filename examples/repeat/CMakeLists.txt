cmake_minimum_required(VERSION 4.4)
project(repeat CXX)
find_package(Weft REQUIRED)
weft_add_plugin(repeat repeat.cpp SCHEMA repeat.schema)
