// The 24-byte element of the rows that select, and of their peers.
#pragma once

#include <cstdint>

#ifdef __CUDACC__
#define WEFT_BENCH_ANYWHERE __host__ __device__
#else
#define WEFT_BENCH_ANYWHERE
#endif

namespace weft::bench {

struct Triple {
  std::uint64_t a, b, c;
};

WEFT_BENCH_ANYWHERE inline bool operator==(const Triple& x, const Triple& y) {
  return x.a == y.a && x.b == y.b && x.c == y.c;
}
WEFT_BENCH_ANYWHERE inline bool operator!=(const Triple& x, const Triple& y) { return !(x == y); }
WEFT_BENCH_ANYWHERE inline Triple operator+(const Triple& x, const Triple& y) {
  return {x.a + y.a, x.b + y.b, x.c + y.c};
}

struct IsOdd {
  template <class T>
  WEFT_BENCH_ANYWHERE bool operator()(const T& x) const {
    return (x & 1) != 0;
  }
  WEFT_BENCH_ANYWHERE bool operator()(const Triple& x) const { return (x.a & 1) != 0; }
};

/// Wraps in T.
struct Add {
  template <class T>
  WEFT_BENCH_ANYWHERE T operator()(const T& x, const T& y) const {
    return static_cast<T>(x + y);
  }
};

}  // namespace weft::bench
