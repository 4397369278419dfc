// A row of the benchmark. Its body declares arrays, then hands `Run::measure` the work and a check of the result.
// The harness does the rest, for Weft and for every peer of the row's name.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "harness/data.hpp"
#include "harness/report.hpp"
#include "harness/timing.hpp"
#include "weft/buffer.hpp"

namespace weft::bench {

class Bench;
class Run;

struct Sizes {
  std::size_t gpu = std::size_t{1} << 28;
  std::size_t cpu = std::size_t{1} << 24;
  std::size_t most = 0xffff'ffff;  ///< A larger size is skipped.
  bool fixed = false;              ///< The row is never run at another size.
};
constexpr Sizes only(std::size_t size) { return {.gpu = size, .cpu = size, .fixed = true}; }

struct Row {
  std::string name;
  std::function<void(Run&)> body;
  Sizes sizes = {};
  Timing timing = Timing::back_to_back;
  std::size_t offset = 0;          ///< The element of its buffer at which each array starts.
  std::string peers = {};          ///< The name that its peers go by, if not its own.
  bool against_copy_rate = false;  ///< On a device where it has no other peer.
};

std::vector<Row>& all_rows();

/// The rows from which floors are worked out.
constexpr const char* copy_rate = "copy_rate";
constexpr const char* multiply_add_rate = "multiply_add_rate";

/// A constant of this type adds rows to the benchmark.
struct Rows {
  Rows(std::initializer_list<Row> rows) { all_rows().insert(all_rows().end(), rows); }
};

template <class T>
struct Array {
  Slice<T> device;      ///< Empty if the array lies in ordinary memory.
  std::span<T> given;   ///< Its contents before the work; empty for an output.
  std::span<T> result;  ///< Its contents after, while the check runs; empty for an input.
};

struct AnyArray {
  std::size_t element_size = 0;
  bool on_device = true;
  AnySlice device;
  std::span<std::byte> given, result;

  std::size_t size_bytes() const { return given.empty() ? result.size() : given.size(); }
};

enum class Memory : std::uint8_t { device, ordinary };

struct Work {
  /// Queues the work once.
  std::function<void()> call;
  /// Throws if the arrays' results are wrong.
  std::function<void()> check;
  /// For a call that returns its result: copies the last one to an output array. It is not timed.
  std::function<void()> collect = {};
};

/// One row at one size.
class Run {
 public:
  Run(Bench& bench, const Row& row, std::size_t size);

  /// Element i is `make(Random)`, which is called from many threads.
  template <class T, class Make = RandomBits<T>>
  Array<T> input(std::size_t length, const Make& make = {}, Memory memory = Memory::device) {
    return generated(add<T>(length, true, false, memory), make);
  }
  /// An array that the work reads and then overwrites.
  template <class T, class Make = RandomBits<T>>
  Array<T> in_place(std::size_t length, const Make& make = {}) {
    return generated(add<T>(length, true, true, Memory::device), make);
  }
  template <class T>
  Array<T> output(std::size_t length, Memory memory = Memory::device) {
    return add<T>(length, false, true, memory);
  }

  /// Shrinks `size` to a square number and returns its root, which peers find as the number "side".
  std::size_t make_square();

  /// Times and checks Weft, then the peers. Call it once, last.
  void measure(const Work& work);

  Device device;
  std::size_t size;
  std::map<std::string, double> numbers;  ///< For the peers.
  bool checking_peer = false;             ///< For checks that must allow a peer its own rounding.
  Result result;  ///< Each array adds its bytes, which a row may correct. The row sets `multiply_adds`.

 private:
  const AnyArray& add(Type type, std::size_t length, bool read, bool written, Memory memory);

  template <class T>
  Array<T> add(std::size_t length, bool read, bool written, Memory memory) {
    const AnyArray& array = add(type_of<T>(), length, read, written, memory);
    const auto typed = [](std::span<std::byte> raw) {
      return std::span(reinterpret_cast<T*>(raw.data()), raw.size() / sizeof(T));
    };
    return {array.on_device ? array.device.as<T>() : Slice<T>(), typed(array.given), typed(array.result)};
  }

  template <class T, class Make>
  Array<T> generated(const Array<T>& array, const Make& make) const {
    const std::uint64_t seed = Random(seed_, arrays_.size()).bits();
    in_parallel(array.given.size(), [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) array.given[i] = make(Random(seed, i));
    });
    return array;
  }

  void measure_peers(const Work& work);

  Bench& bench_;
  const Row& row_;
  std::uint64_t seed_;
  std::size_t blocks_used_ = 0;
  std::vector<AnyArray> arrays_;
};

}  // namespace weft::bench
