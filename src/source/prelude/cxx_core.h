// The parts of the C++ library that device code uses.
// clang-format off
inline void* operator new(size_t, void* place) noexcept { return place; }

namespace std {
using ::size_t, ::ptrdiff_t, ::intptr_t, ::uintptr_t, ::int8_t, ::uint8_t, ::int16_t, ::uint16_t,
    ::int32_t, ::uint32_t, ::int64_t, ::uint64_t, ::max_align_t, ::FILE, ::printf, ::fprintf,
    ::snprintf, ::sprintf, ::puts, ::fflush, ::malloc, ::calloc, ::free, ::exit, ::abort, ::atoi,
    ::atol, ::atof, ::strtol, ::strtoul, ::strtoull, ::getenv, ::rand, ::srand, ::memcpy, ::memmove,
    ::memset, ::memcmp, ::strcmp, ::strlen, ::abs, ::fabs, ::sqrt, ::exp, ::exp2, ::log, ::log2,
    ::pow, ::sin, ::cos, ::tanh, ::floor, ::ceil, ::round, ::fmin, ::fmax, ::fma, ::fmod, ::isnan,
    ::isinf, ::isfinite;
using nullptr_t = decltype(nullptr);
enum class byte : unsigned char {};
enum memory_order {
    memory_order_relaxed, memory_order_consume, memory_order_acquire, memory_order_release,
    memory_order_acq_rel, memory_order_seq_cst };

template <class T, T V> struct integral_constant {
    static constexpr T value = V;
    using value_type = T;
    using type = integral_constant;
    constexpr operator T() const { return V; }
    constexpr T operator()() const { return V; }
};
template <bool V> using bool_constant = integral_constant<bool, V>;
using true_type = bool_constant<true>;
using false_type = bool_constant<false>;
template <class...> using void_t = void;
template <bool, class T = void> struct enable_if {};
template <class T> struct enable_if<true, T> { using type = T; };
template <bool B, class T = void> using enable_if_t = typename enable_if<B, T>::type;
template <bool, class T, class F> struct conditional { using type = T; };
template <class T, class F> struct conditional<false, T, F> { using type = F; };
template <bool B, class T, class F> using conditional_t = typename conditional<B, T, F>::type;
template <class T> T&& declval() noexcept;

#define TRAIT_(name) template <class T> struct name : bool_constant<__##name(T)> {}; \
    template <class T> constexpr bool name##_v = name<T>::value;
#define RELATION_(name) template <class T, class U> struct name : bool_constant<__##name(T, U)> {}; \
    template <class T, class U> constexpr bool name##_v = name<T, U>::value;
#define CHANGE_(name, builtin) template <class T> struct name { using type = builtin(T); }; \
    template <class T> using name##_t = typename name<T>::type;
TRAIT_(is_void) TRAIT_(is_integral) TRAIT_(is_floating_point) TRAIT_(is_arithmetic)
TRAIT_(is_signed) TRAIT_(is_unsigned) TRAIT_(is_pointer) TRAIT_(is_reference) TRAIT_(is_const)
TRAIT_(is_array) TRAIT_(is_enum) TRAIT_(is_class) TRAIT_(is_empty) TRAIT_(is_scalar) TRAIT_(is_pod)
TRAIT_(is_trivial) TRAIT_(is_trivially_copyable) TRAIT_(is_standard_layout) TRAIT_(is_function)
RELATION_(is_same) RELATION_(is_base_of) RELATION_(is_convertible)
CHANGE_(remove_reference, __remove_reference_t) CHANGE_(remove_cv, __remove_cv)
CHANGE_(remove_const, __remove_const) CHANGE_(remove_volatile, __remove_volatile)
CHANGE_(remove_cvref, __remove_cvref) CHANGE_(remove_pointer, __remove_pointer)
CHANGE_(remove_extent, __remove_extent) CHANGE_(add_pointer, __add_pointer) CHANGE_(decay, __decay)
CHANGE_(make_signed, __make_signed) CHANGE_(make_unsigned, __make_unsigned)
CHANGE_(underlying_type, __underlying_type)
#undef TRAIT_
#undef RELATION_
#undef CHANGE_
template <class T, class U = T> struct common_type {
    using type = decay_t<decltype(true ? declval<T>() : declval<U>())>;
};
template <class T, class U = T> using common_type_t = typename common_type<T, U>::type;
template <class F, class... As> using invoke_result_t = decltype(declval<F>()(declval<As>()...));
template <class T, T... Is> struct integer_sequence {
    static constexpr size_t size() { return sizeof...(Is); }
};
template <size_t... Is> using index_sequence = integer_sequence<size_t, Is...>;
template <class T, T N> using make_integer_sequence = __make_integer_seq<integer_sequence, T, N>;
template <size_t N> using make_index_sequence = make_integer_sequence<size_t, N>;
template <class... Ts> using index_sequence_for = make_index_sequence<sizeof...(Ts)>;

template <class T> constexpr remove_reference_t<T>&& move(T&& x) {
    return static_cast<remove_reference_t<T>&&>(x);
}
template <class T> constexpr T&& forward(remove_reference_t<T>& x) { return static_cast<T&&>(x); }
template <class T> constexpr T* addressof(T& x) { return &x; }
template <class T> void swap(T& a, T& b) { T old = a; a = b; b = old; }
template <class T, class U> T bit_cast(U);

template <class T> struct initializer_list {
    const T* first;
    size_t count;
    constexpr const T* begin() const { return first; }
    constexpr const T* end() const { return first + count; }
    constexpr size_t size() const { return count; }
};
// The lowering takes __prelude_min and __prelude_max for operators, and Clang can still fold them.
template <class T> constexpr T __prelude_min(T a, T b) { return b < a ? b : a; }
template <class T> constexpr T __prelude_max(T a, T b) { return a < b ? b : a; }
template <class T> constexpr T min(const T& a, const T& b) { return __prelude_min<T>(a, b); }
template <class T> constexpr T max(const T& a, const T& b) { return __prelude_max<T>(a, b); }
template <class T> constexpr T clamp(const T& x, const T& low, const T& high) {
    return std::min(std::max(x, low), high);
}
template <class T> T min(initializer_list<T>);
template <class T> T max(initializer_list<T>);

template <class T> struct numeric_limits {
    static constexpr bool is_signed = is_signed_v<T>, is_integer = is_integral_v<T>;
    static constexpr int digits = 8 * sizeof(T) - is_signed;
    static constexpr T max() {
        if constexpr (is_integer) return T(~0ULL >> (64 - digits)); else return T(FLT_MAX);
    }
    static constexpr T lowest() {
        if constexpr (is_integer) return T(~max()); else return T(-FLT_MAX);
    }
    static constexpr T min() { return is_integer ? lowest() : T(FLT_MIN); }
    static constexpr T epsilon() { return T(FLT_EPSILON); }
    static constexpr T infinity() { return T(INFINITY); }
    static constexpr T quiet_NaN() { return T(NAN); }
};

template <class T, size_t N> struct array {
    T elements[N ? N : 1];
    using value_type = T;
    constexpr T& operator[](size_t i) { return elements[i]; }
    constexpr const T& operator[](size_t i) const { return elements[i]; }
    constexpr T& at(size_t i) { return elements[i]; }
    constexpr T* data() { return elements; }
    constexpr const T* data() const { return elements; }
    constexpr T* begin() { return elements; }
    constexpr T* end() { return elements + N; }
    constexpr const T* begin() const { return elements; }
    constexpr const T* end() const { return elements + N; }
    constexpr size_t size() const { return N; }
    void fill(const T& value) { for (T& element : elements) element = value; }
};

template <class A, class B> struct pair {
    A first;
    B second;
    constexpr pair() : first(), second() {}
    constexpr pair(const A& a, const B& b) : first(a), second(b) {}
    template <class C, class D> constexpr pair(const pair<C, D>& p) : first(p.first), second(p.second) {}
};
template <class A, class B> constexpr pair<A, B> make_pair(A a, B b) { return {a, b}; }

template <class... Ts> struct tuple {};
template <class T, class... Ts> struct tuple<T, Ts...> {
    T head;
    tuple<Ts...> tail;
    constexpr tuple() : head(), tail() {}
    constexpr tuple(T first, Ts... rest) : head(first), tail{rest...} {}
    template <class... Us> tuple(const tuple<Us...>& other) : head(other.head), tail(other.tail) {}
    template <class... Us> tuple& operator=(const tuple<Us...>& other) {
        head = other.head;
        tail = other.tail;
        return *this;
    }
};
template <class... Ts> tuple(Ts...) -> tuple<Ts...>;
template <class... Ts> constexpr tuple<Ts...> make_tuple(Ts... parts) { return {parts...}; }
template <class... Ts> constexpr tuple<Ts&...> tie(Ts&... parts) { return {parts...}; }
template <class T> struct tuple_size;
template <class... Ts> struct tuple_size<tuple<Ts...>> : integral_constant<size_t, sizeof...(Ts)> {};
template <class... Ts> struct tuple_size<const tuple<Ts...>> : tuple_size<tuple<Ts...>> {};
template <class T> constexpr size_t tuple_size_v = tuple_size<T>::value;
template <size_t I, class T> struct tuple_element;
template <size_t I, class... Ts> struct tuple_element<I, tuple<Ts...>> {
    using type = __type_pack_element<I, Ts...>;
};
template <size_t I, class... Ts> struct tuple_element<I, const tuple<Ts...>> {
    using type = const __type_pack_element<I, Ts...>;
};
template <size_t I, class T> using tuple_element_t = typename tuple_element<I, T>::type;
template <size_t I, class T, class = decltype(declval<T>().tail)> constexpr auto& get(T&& whole) {
    if constexpr (I == 0) return whole.head; else return std::get<I - 1>(whole.tail);
}
template <size_t I, class A, class B> constexpr auto& get(const pair<A, B>& whole) {
    if constexpr (I == 0) return whole.first; else return whole.second;
}
}
