// What weft-bench and its peers share. Peers live in modules that weft-bench loads from beside itself, so that one
// whose library is missing costs only its own figures. A peer allocates nothing but its scratch: the harness places the
// row's arrays in the peer's memory, times it and checks its results as it does Weft's.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace weft::bench {

/// Where a module's peers run. Failures are exceptions.
class Platform {
 public:
  virtual ~Platform() = default;
  /// Whether it can run on the same hardware as Weft's device. Comes before any other call.
  virtual bool open(const std::string& device_name, bool is_cpu) = 0;
  virtual std::shared_ptr<void> allocate(std::size_t bytes) = 0;
  /// Between ordinary memory and what `allocate` gave, either way.
  virtual void copy(const void* from, void* to, std::size_t bytes) = 0;
  virtual void fill(void* to, int byte, std::size_t bytes) = 0;
  virtual void wait() = 0;
};

/// A row's work at one size.
struct Job {
  std::size_t size = 0;
  std::vector<void*> arrays;              ///< In the order that the row declared them.
  std::map<std::string, double> numbers;  ///< The row's other arguments.

  template <class T>
  T* array(std::size_t index) const {
    return static_cast<T*>(arrays.at(index));
  }
  template <class T>
  T number(const std::string& name) const {
    return static_cast<T>(numbers.at(name));
  }
};

/// One way to do a job. Of all that are offered, the fastest that gives the right result is reported.
struct Form {
  std::string name;
  std::function<void()> call;  ///< Queues the work once. It owns its scratch.
};
using Forms = std::vector<Form>;
using Peer = std::function<Forms(const Job&)>;

struct Module {
  Platform& platform;
  std::multimap<std::string, Peer> peers;  ///< By the name of their row.
};

/// Each module defines this in its platform's file.
extern "C" [[gnu::visibility("default")]] Module* weft_bench_module();

/// A constant of this type adds peers to the module that it is linked into.
struct Peers {
  Peers(std::initializer_list<std::pair<const std::string, Peer>> peers) { weft_bench_module()->peers.insert(peers); }
};

}  // namespace weft::bench
