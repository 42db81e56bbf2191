# The crate is installed as source, which the program's own cargo builds.
install(FILES Cargo.toml DESTINATION "${CMAKE_INSTALL_DATAROOTDIR}/ringtail/rust"
        COMPONENT development)
install(DIRECTORY src DESTINATION "${CMAKE_INSTALL_DATAROOTDIR}/ringtail/rust"
        COMPONENT development)
