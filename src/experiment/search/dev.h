#pragma once
#include <cstdlib>
#define P(name, value)                                                                    \
    ([] {                                                                                 \
        static const double v =                                                           \
            std::getenv("P_" #name) ? std::atof(std::getenv("P_" #name)) : double(value); \
        return v;                                                                         \
    }())
