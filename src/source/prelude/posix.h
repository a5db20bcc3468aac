// The parts of POSIX that benchmarks use.
// clang-format off
#pragma once
typedef int pid_t;
typedef unsigned long pthread_t;
struct timeval { time_t tv_sec; long tv_usec; };
struct option { const char* name; int has_arg; int* flag; int val; };
#define no_argument 0
#define required_argument 1
#define optional_argument 2
#define RTLD_LAZY 1
#define RTLD_NOW 2
#define RTLD_GLOBAL 256
extern "C" {
extern char* optarg;
extern int optind, opterr, optopt;
int getopt(int, char* const*, const char*), usleep(unsigned), getpid(), close(int), dlclose(void*),
    getopt_long(int, char* const*, const char*, const option*, int*), sched_yield(),
    gethostname(char*, size_t), gettimeofday(timeval*, void*), pthread_join(pthread_t, void**),
    pthread_create(pthread_t*, const void*, void* (*)(void*), void*);
unsigned sleep(unsigned);
ssize_t readlink(const char*, char*, size_t);
void *dlopen(const char*, int), *dlsym(void*, const char*);
char *dlerror(), *dirname(char*), *basename(char*);
}
