#pragma once

__global__ void declared_in_header(char* dst, const char* src, int pe);
