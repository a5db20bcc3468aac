#pragma once

#include <string>

#include "report/picture.h"

/// Each kind of picture as inline SVG. One with nothing to show is empty.
namespace shmemtune::html {

std::string drawing_of(const Chart& chart);
std::string drawing_of(const RowChart& chart);
std::string drawing_of(const NodeDiagram& diagram);

}  // namespace shmemtune::html
