// Enough of the rest of the C++ library that the host code around a launch parses.
// clang-format off
#pragma once
namespace std {
#define LOOSE_(R, name) template <class... As> R name(As&&...) const;

template <class T> struct __sequence {
    using value_type = T;
    using size_type = size_t;
    using iterator = T*;
    using const_iterator = const T*;
    __sequence();
    __sequence(initializer_list<T>);
    explicit __sequence(size_t);
    __sequence(size_t, const T&);
    template <class U> __sequence(U*, U*);
    T *begin() const, *end() const, *data() const, &front() const, &back() const, &at(size_t) const;
    size_t size() const;
    bool empty() const;
    void push_back(const T&), pop_back(), clear();
    LOOSE_(T&, emplace_back) LOOSE_(void, resize) LOOSE_(void, reserve) LOOSE_(void, assign)
    LOOSE_(T*, insert) LOOSE_(T*, emplace) LOOSE_(T*, erase) LOOSE_(size_t, count)
};
#define SEQUENCE_(name) template <class T, class...> struct name : __sequence<T> { \
    using __sequence<T>::__sequence; T& operator[](size_t) const; LOOSE_(T*, find) };
SEQUENCE_(vector) SEQUENCE_(deque) SEQUENCE_(list) SEQUENCE_(set) SEQUENCE_(unordered_set)
#define MAP_(name) template <class K, class V, class...> struct name : __sequence<pair<K, V>> { \
    using Entry = pair<K, V>; using __sequence<Entry>::__sequence; \
    V &operator[](const K&), &at(const K&) const; Entry* find(const K&) const; };
MAP_(map) MAP_(unordered_map)
#undef SEQUENCE_
#undef MAP_

struct string : __sequence<char> {
    static constexpr size_t npos = -1;
    string();
    string(const char*);
    string(const char*, size_t);
    string(size_t, char);
    char& operator[](size_t) const;
    const char* c_str() const;
    size_t length() const;
    LOOSE_(string, substr) LOOSE_(size_t, find) LOOSE_(size_t, rfind) LOOSE_(int, compare)
    LOOSE_(string&, append)
    template <class T> string& operator+=(const T&);
};
using string_view = string;
string operator+(const string&, const string&), operator+(const string&, char);
bool operator==(const string&, const string&), operator!=(const string&, const string&);
template <class T> string to_string(T);
template <class... As> int stoi(As&&...);
template <class... As> long stol(As&&...);
template <class... As> unsigned long stoul(As&&...);
template <class... As> unsigned long long stoull(As&&...);
template <class... As> double stod(As&&...);

struct ios {
    template <class... As> ios(As&&...);
    template <class T> ios& operator<<(const T&) const;
    template <class T> ios& operator>>(T&) const;
    explicit operator bool() const;
    string str() const;
    LOOSE_(bool, is_open) LOOSE_(void, open) LOOSE_(void, close) LOOSE_(void, flush)
};
using ostream = ios;
using istream = ios;
using ofstream = ios;
using ifstream = ios;
using fstream = ios;
using stringstream = ios;
using ostringstream = ios;
using istringstream = ios;
extern ios cin, cout, cerr, clog;
extern const int endl, flush, fixed, scientific, hex, dec, left, right;
int setw(int), setprecision(int), setfill(char);

struct exception { virtual ~exception(); virtual const char* what() const noexcept; };
struct runtime_error : exception { runtime_error(const string&); };
struct logic_error : exception { logic_error(const string&); };
struct invalid_argument : logic_error { using logic_error::logic_error; };
struct out_of_range : logic_error { using logic_error::logic_error; };

template <class T, class... Deleter> struct unique_ptr {
    using element_type = remove_extent_t<T>;
    template <class... As> unique_ptr(As&&...);
    element_type *get() const, *release(), *operator->() const;
    __add_lvalue_reference(element_type) operator*() const, operator[](size_t) const;
    explicit operator bool() const;
    LOOSE_(void, reset)
};
template <class T> struct shared_ptr : unique_ptr<T> { using unique_ptr<T>::unique_ptr; };
template <class T, class... As> unique_ptr<T> make_unique(As&&...);
template <class T, class... As> shared_ptr<T> make_shared(As&&...);

constexpr struct nullopt_t {} nullopt;
template <class T> struct optional {
    optional();
    optional(nullopt_t);
    optional(const T&);
    T &value() const, &operator*() const, *operator->() const, value_or(const T&) const;
    bool has_value() const;
    explicit operator bool() const;
};
template <class> struct function;
template <class R, class... As> struct function<R(As...)> {
    function();
    template <class F> function(F);
    R operator()(As...) const;
    explicit operator bool() const;
};
template <class T> struct atomic {
    atomic(T = T());
    operator T() const;
    T operator=(T), operator++(), operator++(int), operator+=(T);
    LOOSE_(T, load) LOOSE_(void, store) LOOSE_(T, fetch_add) LOOSE_(T, exchange)
};
struct mutex { void lock(), unlock(); };
template <class T> struct lock_guard { lock_guard(T&); };
template <class T> struct unique_lock { unique_lock(T&); };
struct thread { template <class... As> thread(As&&...); void join(); };

struct random_device { unsigned operator()(); };
struct mt19937 { mt19937(unsigned long = 0); unsigned long operator()(); };
using mt19937_64 = mt19937;
using default_random_engine = mt19937;
template <class T = int> struct uniform_int_distribution {
    uniform_int_distribution(T = 0, T = 1);
    LOOSE_(T, operator())
};
template <class T = double> using uniform_real_distribution = uniform_int_distribution<T>;
template <class T = double> using normal_distribution = uniform_int_distribution<T>;
#undef LOOSE_

#define ALGORITHM_(name) template <class I, class... As> I name(I, As&&...);
ALGORITHM_(sort) ALGORITHM_(stable_sort) ALGORITHM_(shuffle) ALGORITHM_(fill) ALGORITHM_(fill_n)
ALGORITHM_(iota) ALGORITHM_(copy) ALGORITHM_(transform) ALGORITHM_(find) ALGORITHM_(reverse)
ALGORITHM_(min_element) ALGORITHM_(max_element) ALGORITHM_(for_each) ALGORITHM_(generate)
#undef ALGORITHM_
template <class I, class T, class... As> T accumulate(I, I, T, As...);

struct milli;
struct micro;
struct nano;
namespace chrono {
template <class T, class = void> struct duration {
    duration(T = 0);
    template <class U, class P> duration(duration<U, P>);
    T count() const;
};
using seconds = duration<long>;
using milliseconds = duration<long, milli>;
using microseconds = duration<long, micro>;
using nanoseconds = duration<long, nano>;
template <class To, class From> To duration_cast(From);
struct steady_clock {
    struct time_point { nanoseconds operator-(time_point) const; };
    static time_point now();
};
using system_clock = steady_clock;
using high_resolution_clock = steady_clock;
}
namespace this_thread { template <class T> void sleep_for(T); }
}
