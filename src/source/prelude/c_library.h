// The common parts of the C library, on x86-64 Linux.
// clang-format off
typedef unsigned long size_t, uintptr_t, uintmax_t, uint64_t, uint_fast64_t, uint_least64_t, ulong;
typedef long ptrdiff_t, ssize_t, intptr_t, intmax_t, int64_t, int_fast64_t, off_t, time_t, clock_t;
typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef short int16_t;
typedef unsigned short uint16_t, ushort;
typedef int int32_t, clockid_t;
typedef unsigned uint32_t, uint;
typedef __builtin_va_list va_list;
typedef struct _IO_FILE FILE;
struct alignas(16) max_align_t { char bytes[32]; };
struct timespec { time_t tv_sec; long tv_nsec; };

#define NULL __null
#define offsetof(type, member) __builtin_offsetof(type, member)
#define assert(...) ((void)(__VA_ARGS__))
#define va_start(list, last) __builtin_va_start(list, last)
#define va_arg(list, type) __builtin_va_arg(list, type)
#define va_end(list) __builtin_va_end(list)
#define CHAR_BIT 8
#define CHAR_MAX 127
#define UCHAR_MAX 255
#define SHRT_MAX 32767
#define USHRT_MAX 65535
#define INT_MAX 2147483647
#define INT_MIN (-INT_MAX - 1)
#define UINT_MAX 4294967295U
#define LONG_MAX 9223372036854775807L
#define LONG_MIN (-LONG_MAX - 1)
#define ULONG_MAX 18446744073709551615UL
#define LLONG_MAX 9223372036854775807LL
#define LLONG_MIN (-LLONG_MAX - 1)
#define ULLONG_MAX 18446744073709551615ULL
#define INT8_MAX 127
#define UINT8_MAX 255
#define INT16_MAX 32767
#define UINT16_MAX 65535
#define INT32_MAX INT_MAX
#define INT32_MIN INT_MIN
#define UINT32_MAX UINT_MAX
#define INT64_MAX LONG_MAX
#define INT64_MIN LONG_MIN
#define UINT64_MAX ULONG_MAX
#define UINTPTR_MAX ULONG_MAX
#define SIZE_MAX ULONG_MAX
#define UINT32_C(n) n##U
#define INT64_C(n) n##L
#define UINT64_C(n) n##UL
#define PRId32 "d"
#define PRIu32 "u"
#define PRIx32 "x"
#define PRId64 "ld"
#define PRIi64 "li"
#define PRIu64 "lu"
#define PRIx64 "lx"
#define FLT_MAX __FLT_MAX__
#define FLT_MIN __FLT_MIN__
#define FLT_EPSILON __FLT_EPSILON__
#define DBL_MAX __DBL_MAX__
#define DBL_MIN __DBL_MIN__
#define DBL_EPSILON __DBL_EPSILON__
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
