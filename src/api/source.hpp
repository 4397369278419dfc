// What an algorithm or an item kernel reads: a slice or any other view.
//
// On the host, put `key()` in the kernel's key and call `append_to` for its arguments. In the trace, a Reader declares
// the matching parameters.
#pragma once

#include "api/view_node.hpp"
#include "weft/language.hpp"

namespace weft {

class Source {
 public:
  Source(AnyView view) : view_(std::move(view)) {}
  Source(const AnySlice& slice) : view_(slice) {}
  template <class T>
  Source(const Slice<T>& slice) : view_(slice) {}

  const AnyView& view() const { return view_; }
  const Device& device() const { return view_.device(); }
  Type type() const { return view_.type(); }
  std::uint32_t capacity() const { return view_.node().capacity; }
  bool is_filtered() const { return view_.node().filtered; }
  std::uint64_t key() const { return view_.node().key; }
  /// The slice that it is, or null.
  const AnySlice* plain() const { return view_.node().kind == ViewNode::slice ? &view_.node().elements : nullptr; }
  /// The slices whose element i goes into its element i.
  std::vector<AnySlice> streams() const;
  /// A slice whose count on the device bounds its length; null if the host knows that.
  const AnySlice* counted() const;

  /// The arguments refer to this source. Any that it streams from `given` are left out, as the Reader then expects.
  void append_to(std::vector<Argument>& arguments, const AnySlice* given = nullptr) const;
  /// Which of its streams are the very elements of `slice`, one bit each. 0 if none is.
  std::uint64_t streams_from(const AnySlice& slice) const;
  /// One group for each `items_per_group` of its length, within these bounds.
  Grid grid(std::uint32_t threads, std::uint32_t items_per_group, std::uint32_t min_groups = 1,
            std::uint32_t max_groups = UINT32_MAX) const;
  /// Throws InvalidArgument if it is filtered.
  void require_positions(std::string_view algorithm) const;

 private:
  AnyView view_;
};

struct Element {
  Value value;
  Value keep = {};  ///< A bool under a filter, and else empty. Where it is false, `value` means nothing.
};

/// A source inside the kernel that is being traced. Indices count elements before any filter.
class Reader {
 public:
  /// Declares the parameters that `source.append_to` gives arguments for. In an item kernel, pass
  /// ParameterKind::item, and read only at item_id.
  explicit Reader(const Source& source, ParameterKind streams = ParameterKind::global);
  /// For use in place: `place` is the parameter for `given`, which was passed to `append_to` too.
  Reader(const Source& source, const AnySlice& given, Place place);

  Val<std::uint32_t> length() const;
  /// The index must be below the length.
  Element read(const Val<std::uint32_t>& index) const { return read(std::array{untyped(index)})[0]; }
  /// All loads come before any of the user's functions, so that neighbours merge into wide ones.
  std::vector<Element> read(std::span<const Value> indices) const;

 private:
  struct Given {
    const AnySlice* slice = nullptr;
    Place place = {};
  };
  Reader(const ViewNode& node, ParameterKind streams, const Given& given);
  Value at(Value index, std::span<const std::vector<Element>> inputs, std::size_t position) const;
  Value gathered(Value index) const;

  const ViewNode* node_;
  ParameterKind streams_;
  std::vector<Reader> inputs_;
  Place place_;
  Value value_;
  Value length_;
  Callable function_;
};

/// Whether their first elements are the same one.
bool start_together(const AnySlice& a, const AnySlice& b);

/// `compute()` where `condition` holds or is empty, and else zeros.
Value only_if(Value condition, Type type, FunctionRef<Value()> compute);

}  // namespace weft
