#include "algorithms/sort/arguments.hpp"

#include <fmt/format.h>

#include "weft/error.hpp"

namespace weft::sorting {
namespace {

/// An argument of a call.
struct Role {
  std::string_view name;
  AnySlice slice;
  Type type;
};

bool overlap(const AnySlice& a, const AnySlice& b) {
  return is_given(a) && is_given(b) && &a.allocation() == &b.allocation() &&
         a.byte_offset() < b.byte_offset() + b.capacity_bytes() &&
         b.byte_offset() < a.byte_offset() + a.capacity_bytes();
}

class Checks {
 public:
  Checks(std::string_view algorithm, const Role& keys) : algorithm_(algorithm), keys_(keys) {
    check_kind(keys);
    check_size(keys.slice.capacity());
  }

  template <class... T>
  [[noreturn]] void refuse(fmt::format_string<T...> format, T&&... values) const {
    throw InvalidArgument(fmt::format("{}: {}", algorithm_, fmt::format(format, std::forward<T>(values)...)));
  }

  void check_size(std::size_t size) const {
    if (size > UINT32_MAX) refuse("{} keys are past the limit of {}", size, UINT32_MAX);
  }

  void check_kind(const Role& role) const {
    const AnySlice& slice = role.slice;
    if (!is_given(slice)) refuse("the {} have no buffer", role.name);
    if (slice.type() != role.type)
      refuse("the {} are {}, where {} is needed", role.name, slice.type().name(), role.type.name());
    if (slice.device() != keys_.slice.device())
      refuse("the {} are on another device than the {}", role.name, keys_.name);
  }

  /// It has an element for each of the keys, or if it `may_be_shorter`, for the first of them.
  void check_beside_keys(const Role& role, bool may_be_shorter = false) const {
    check_kind(role);
    const AnySlice& keys = keys_.slice;
    if (role.slice.is_counted() && !(keys.is_counted() && is_same(role.slice.count(), keys.count()))) {
      refuse("the {} have a count that is not that of the {}", role.name, keys_.name);
    }
    if (!may_be_shorter || role.slice.capacity() > keys.capacity()) check_same_size(keys_, role);
  }

  void check_same_size(const Role& a, const Role& b) const {
    if (a.slice.capacity() == b.slice.capacity()) return;
    refuse("there are {} {}, but {} {}", a.slice.capacity(), a.name, b.slice.capacity(), b.name);
  }

  /// The output is `in_place` if it may be the very elements of the other.
  void check_apart(const Role& output, const Role& other, bool in_place = false) const {
    if (!output.slice.writable()) refuse("the {} are read-only", output.name);
    if (other.slice.is_counted() && overlap(output.slice, other.slice.count())) {
      refuse("the count of the {} lies among the {}, which are written", other.name, output.name);
    }
    if (overlap(output.slice, other.slice) && !(in_place && is_same(output.slice, other.slice))) {
      refuse("the {} overlap the {}", output.name, other.name);
    }
  }

 private:
  std::string_view algorithm_;
  const Role& keys_;
};

}  // namespace

void check_sort(std::string_view algorithm, const Move& move, Wanted wanted, Part part) {
  const bool is_whole = part == Part::whole;
  const Role keys{"keys", move.from.keys, move.from.keys.type()};
  const Role values{"values", move.from.values, move.from.values.type()};
  const Checks checks(algorithm, keys);
  if (wanted == Wanted::indices) {
    const Role indices{"indices", move.to.values, Type::u32};
    checks.check_beside_keys(indices, !is_whole);
    return checks.check_apart(indices, keys);
  }

  if (wanted == Wanted::pairs) checks.check_beside_keys(values);
  const Role keys_out{is_whole ? "sorted keys" : "best keys", move.to.keys, keys.type};
  checks.check_beside_keys(keys_out, !is_whole);
  checks.check_apart(keys_out, keys, is_whole);
  if (wanted == Wanted::keys) return;

  const Role values_out{is_whole ? "sorted values" : "best values", move.to.values, values.type};
  checks.check_beside_keys(values_out, !is_whole);
  checks.check_same_size(keys_out, values_out);
  checks.check_apart(values_out, values, is_whole);
  checks.check_apart(values_out, keys);
  checks.check_apart(values_out, keys_out);
  checks.check_apart(keys_out, values);
}

void check_offsets(std::string_view algorithm, const Move& move, const AnySlice& offsets) {
  const Role keys{"keys", move.from.keys, move.from.keys.type()};
  const Role role{"offsets", offsets, Type::u32};
  const Checks checks(algorithm, keys);
  checks.check_kind(role);
  checks.check_apart({"sorted keys", move.to.keys, {}}, role);
  if (is_given(move.to.values)) checks.check_apart({"sorted values", move.to.values, {}}, role);
}

void check_merge(std::string_view algorithm, const Move& move, const Columns& second, Wanted wanted) {
  const Type key = move.to.keys.type();
  const Type value = move.to.values.type();
  std::vector<Role> outputs{{"merged keys", move.to.keys, key}};
  std::vector<Role> inputs{{"first keys", move.from.keys, key}, {"second keys", second.keys, key}};
  const Checks checks(algorithm, inputs[0]);
  checks.check_kind(inputs[1]);
  std::vector<Role> all_inputs = inputs;
  if (wanted == Wanted::pairs) {
    outputs.push_back({"merged values", move.to.values, value});
    checks.check_kind(outputs[1]);
    checks.check_apart(outputs[1], outputs[0]);
    checks.check_beside_keys(all_inputs.emplace_back(Role{"first values", move.from.values, value}));
    Checks(algorithm, inputs[1])
        .check_beside_keys(all_inputs.emplace_back(Role{"second values", second.values, value}));
  }

  const std::size_t size = move.from.keys.capacity() + second.keys.capacity();
  checks.check_size(size);
  for (const Role& output : outputs) {
    checks.check_kind(output);
    if (output.slice.is_counted()) checks.refuse("the {} have a count, which is the merge's to give", output.name);
    if (output.slice.capacity() != size)
      checks.refuse("there are {} keys in all, but {} {}", size, output.slice.capacity(), output.name);
    for (const Role& input : all_inputs) checks.check_apart(output, input);
  }
}

}  // namespace weft::sorting
