// Code that must not compile. Each `#ifdef` is one test, and its comment is what the compiler must then say.
// With none defined, the file is the right way to write each, and must compile.
#include <string>

#include "weft/weft.hpp"

using weft::Global, weft::Item, weft::Val, weft::Var;

namespace structs {

struct Pixel {
  std::uint8_t r, g, b;
};
#ifdef forgotten_member  // must name every member of Pixel
WEFT_STRUCT(Pixel, r, g);
#else
WEFT_STRUCT(Pixel, r, g, b);
#endif

struct Range {
  explicit Range(int count = 0) : begin(0), end(count) {}
  int begin, end;
};
#ifdef forgotten_member_with_constructor  // decomposes into 2
WEFT_STRUCT(Range, begin);
#else
WEFT_STRUCT(Range, begin, end);
#endif

struct Node {
#ifdef pointer_member  // a pointer means nothing on the device
  Node* next;
#else
  int next;
#endif
#ifdef string_member  // must be trivially copyable
  std::string name;
#else
  char name[8];
#endif
#ifdef destructor  // must be trivially copyable
  ~Node() {}
#endif
};
#ifndef undeclared_struct  // declare this struct with WEFT_STRUCT
WEFT_STRUCT(Node, next, name);
#endif
weft::Type node_type() { return weft::type_of<Node>(); }

}  // namespace structs

void control(const Val<int>& n, const Global<int>& x) {
  weft::if_(n > 0, [&] { x[0] = 1; });
#ifdef native_if  // Val<bool>.* to .?bool
  if (n > 0) x[0] = 1;
#endif
#ifdef native_loop  // Val<bool>.* to .?bool
  for (int i = 0; i < n; ++i) x[i] = 1;
#endif
#ifdef integer_condition  // Val<int>.* to .*Val<bool>|if_
  weft::if_(n, [&] { x[0] = 1; });
#endif
#ifdef value_returned_from_branch  // to .?(weft::)?Body
  weft::if_(n > 0, [&] { return n; });
#endif
  weft::while_([&] { return x[0] > 0; }, [&] { --x[0]; });
#ifdef while_without_lambda  // while_ takes its condition as a lambda
  weft::while_(x[0] > 0, [&] { --x[0]; });
#endif
}

void assignment(Val<int> value, const Global<const int>& input, const Global<int>& output, Item<const int>& fixed,
                Item<int>& item) {
  Var<int> variable = value + input[0] + fixed;
  variable = output[0];
  output[0] = item = variable;
#ifdef assign_to_val  // use a weft::Var
  value = value + 1;
#endif
#ifdef assign_to_const_global  // Val<(T|int)>.*delete|delete.*Val<(T|int)>|deleted operator
  input[0] = value;
#endif
#ifdef assign_to_const_item  // an Item<const T> is read-only
  fixed = 1;
#endif
#ifdef assign_to_snapshot  // is a snapshot
  auto snapshot = output[0];
  snapshot = 1;
#endif
#ifdef copy_item  // deleted
  auto copy = item;
#endif
}

void arithmetic(const Val<int>& i, const Val<unsigned>& u, const Val<float>& f, const Val<weft::Vec<float, 2>>& pair,
                Var<std::uint8_t>& byte) {
  byte = weft::cast<std::uint8_t>((weft::cast<float>(i + weft::cast<int>(u)) * 0.5) + f + pair.x);
  weft::make<weft::Vec<float, 2>>(f);
#ifdef host_float_with_device_integer  // a host float cannot mix with a device integer
  i * 0.5;
#endif
#ifdef signed_with_unsigned  // these types do not mix
  i + u;
#endif
#ifdef float_with_integer  // these types do not mix
  f + i;
#endif
#ifdef narrowing  // use weft::cast or weft::saturate
  byte = byte + 1;
#endif
#ifdef vector_sizes  // differ in size
  pair + weft::Vec<float, 3>{};
#endif
#ifdef bitcast_sizes  // two types of one size
  weft::bitcast<double>(f);
#endif
}

void atomics(const Global<std::uint32_t>& words, [[maybe_unused]] const Global<std::uint8_t>& bytes) {
  weft::atomic_add(words[0], 1);
#ifdef narrow_atomic  // needs a 32- or 64-bit number
  weft::atomic_add(bytes[0], 1);
#endif
}

void kernels(const weft::Slice<int>& integers, [[maybe_unused]] const weft::Slice<float>& floats) {
  const weft::Kernel add = [](Val<int> amount, Item<int> x) { x += amount; };
  add(1, integers);
#ifdef native_parameter  // a kernel takes only Val, Spec, Item, Global, ItemIndex and Thread
  const weft::Kernel native = [](int amount, Item<int> x) { x += amount; };
#endif
#ifdef item_with_thread  // Items or a Thread, not both
  const weft::Kernel both = [](weft::Thread, Item<int> x) { x = 0; };
#endif
#ifdef kernel_with_result  // a kernel returns nothing
  const weft::Kernel twice = [](Item<int> x) { return x * 2; };
#endif
#ifdef argument_count  // wrong number of arguments
  add(integers);
#endif
#ifdef value_type  // does not have the type of its Val or Spec parameter
  add(0.5, integers);
#endif
#ifdef element_type  // a buffer or slice of its own element type
  add(1, floats);
#endif
#ifdef read_only_slice  // the slice is read-only
  add(1, weft::Slice<const int>(integers));
#endif
}
