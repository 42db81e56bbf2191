// C++20 has no std::string in libstdc++.so, so every object file carries the members that it uses,
// and the linker keeps the first copy that it meets. This file is linked ahead of code that is
// compiled with little optimisation, whose copies would otherwise slow the whole program.

#include <string>
#include <vector>

// NOLINTBEGIN(cert-dcl58-cpp)
template class std::basic_string<char>;
template class std::vector<std::string>;
// NOLINTEND(cert-dcl58-cpp)
