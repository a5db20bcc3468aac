// The common parts of the C library, on x86-64 Linux.
// clang-format off
// Clang's own headers. Told that there is no C library, they do not look for one to defer to.
#pragma push_macro("__STDC_HOSTED__")
#undef __STDC_HOSTED__
#define __STDC_HOSTED__ 0
// glibc makes these four wider than Clang does.
#define int_fast16_t __prelude_int_fast16_t
#define int_fast32_t __prelude_int_fast32_t
#define uint_fast16_t __prelude_uint_fast16_t
#define uint_fast32_t __prelude_uint_fast32_t
#include "builtin/float.h"
#include "builtin/limits.h"
#include "builtin/stdarg.h"
#include "builtin/stddef.h"
#include "builtin/stdint.h"
#undef int_fast16_t
#undef int_fast32_t
#undef uint_fast16_t
#undef uint_fast32_t
#pragma pop_macro("__STDC_HOSTED__")

typedef unsigned long uint_fast16_t, uint_fast32_t, ulong;
typedef long int_fast16_t, int_fast32_t, ssize_t, off_t, time_t, clock_t;
typedef unsigned short ushort;
typedef int clockid_t;
typedef unsigned uint;
typedef struct _IO_FILE FILE;
struct timespec { time_t tv_sec; long tv_nsec; };

#define assert(...) ((void)(__VA_ARGS__))
// Clang's inttypes.h leaves these to the C library.
#define PRId32 "d"
#define PRIu32 "u"
#define PRIx32 "x"
#define PRId64 "ld"
#define PRIi64 "li"
#define PRIu64 "lu"
#define PRIx64 "lx"

#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#define M_PI 3.14159265358979323846
#define RAND_MAX INT_MAX
#define PATH_MAX 4096
#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define EOF (-1)
#define ENOMEM 12
#define EINVAL 22
#define ERANGE 34
#define CLOCK_REALTIME 0
#define CLOCK_MONOTONIC 1
#define CLOCKS_PER_SEC 1000000L

extern "C" {
extern int errno;
extern FILE *stdin, *stdout, *stderr;
int printf(const char*, ...), fprintf(FILE*, const char*, ...), sprintf(char*, const char*, ...),
    snprintf(char*, size_t, const char*, ...), sscanf(const char*, const char*, ...),
    vfprintf(FILE*, const char*, va_list), puts(const char*), fputs(const char*, FILE*),
    fflush(FILE*), fclose(FILE*), atoi(const char*), rand(), setenv(const char*, const char*, int),
    memcmp(const void*, const void*, size_t), strcmp(const char*, const char*),
    strncmp(const char*, const char*, size_t), strcasecmp(const char*, const char*),
    strncasecmp(const char*, const char*, size_t), isdigit(int), isspace(int), isalpha(int),
    tolower(int), toupper(int), posix_memalign(void**, size_t, size_t),
    clock_gettime(clockid_t, timespec*);
long atol(const char*), strtol(const char*, char**, int), labs(long), clock(), time(time_t*);
long long atoll(const char*), strtoll(const char*, char**, int), llabs(long long);
size_t strlen(const char*), strtoul(const char*, char**, int), fread(void*, size_t, size_t, FILE*),
    fwrite(const void*, size_t, size_t, FILE*);
unsigned long long strtoull(const char*, char**, int);
double atof(const char*), strtod(const char*, char**);
FILE* fopen(const char*, const char*);
void *malloc(size_t), *calloc(size_t, size_t), *realloc(void*, size_t), *alloca(size_t),
    *aligned_alloc(size_t, size_t), *memcpy(void*, const void*, size_t),
    *memmove(void*, const void*, size_t), *memset(void*, int, size_t);
void free(void*), exit(int), abort(), srand(unsigned), perror(const char*),
    __assert_fail(const char*, const char*, unsigned, const char*);
char *getenv(const char*), *strcpy(char*, const char*), *strncpy(char*, const char*, size_t),
    *strcat(char*, const char*), *strdup(const char*), *strchr(const char*, int),
    *strrchr(const char*, int), *strstr(const char*, const char*), *strtok(char*, const char*),
    *strerror(int);
}

// Templates take any mix of argument types, and give way to the user's own functions.
#define UNARY_(name) template <class T> auto name(T x) -> decltype(T(x) * 1.0f); float name##f(float);
#define BINARY_(name) template <class T, class U> auto name(T x, U y) -> decltype(x * y * 1.0f); \
    float name##f(float, float);
UNARY_(sqrt) UNARY_(rsqrt) UNARY_(cbrt) UNARY_(exp) UNARY_(exp2) UNARY_(log) UNARY_(log2)
UNARY_(log10) UNARY_(log1p) UNARY_(sin) UNARY_(cos) UNARY_(tan) UNARY_(asin) UNARY_(acos)
UNARY_(atan) UNARY_(tanh) UNARY_(erf) UNARY_(fabs) UNARY_(floor) UNARY_(ceil) UNARY_(round)
UNARY_(rint) UNARY_(trunc) UNARY_(sinpi) UNARY_(cospi)
BINARY_(pow) BINARY_(fmod) BINARY_(fmin) BINARY_(fmax) BINARY_(atan2) BINARY_(hypot)
BINARY_(copysign) BINARY_(ldexp)
#undef UNARY_
#undef BINARY_
template <class T> T abs(T);
template <class T> T fma(T, T, T);
template <class T> bool isnan(T);
template <class T> bool isinf(T);
template <class T> bool isfinite(T);
float fmaf(float, float, float);
