ringtail_library(wire SOURCES amounts.cpp error.cpp)
