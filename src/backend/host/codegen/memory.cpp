#include "backend/host/codegen/memory.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "backend/host/codegen/address.hpp"
#include "backend/host/codegen/compute.hpp"

namespace weft::host {
namespace {

/// Past these, shuffling a wide access costs more than going lane by lane.
constexpr std::int64_t max_words_a_field = 4;
constexpr std::int64_t max_span_words = 256;

/// Joins vectors of one length. The result may have more lanes after theirs.
Ref concatenate(Emitter& e, std::span<const Ref> vectors) {
  if (vectors.size() == 1) return vectors[0];
  const std::size_t half = std::bit_ceil(vectors.size()) / 2;
  std::vector<Ref> rest(vectors.begin() + static_cast<std::ptrdiff_t>(half), vectors.end());
  rest.resize(half, zero(type_of(vectors[0])));
  std::vector<unsigned> picks(2 * half * length_of(vectors[0]));
  std::iota(picks.begin(), picks.end(), 0U);
  return e.shuffle(concatenate(e, vectors.first(half)), concatenate(e, rest), picks);
}

/// The accesses of one bundle are its fields.
class BundleEmitter {
 public:
  BundleEmitter(Subgroup& subgroup, const Bundle& bundle)
      : s_(subgroup),
        e_(subgroup.e),
        fields_(bundle),
        node_(s_.module[bundle[0]]),
        index_(node_.operands[ir::index_operand]),
        address_(subgroup, bundle[0]),
        lanes_(s_.plan.lanes),
        size_(node_.access.size),
        step_(lane_step(s_.module, s_.plan, node_) / size_),
        word_(e_.integer(8 * std::size_t{node_.access.size})),
        reading_(node_.code == ir::Code::read) {}

  void emit() {
    if (lanes_ == 1 || (s_.shape(index_).is_uniform() && step_ == 0)) {
      scalar();
    } else {
      vector();
    }
    address_.report();
  }

 private:
  ir::Id value_of(std::size_t field) const { return s_.module[fields_[field]].operands[ir::value_operand]; }
  Ref to_memory(Ref value) { return e_.resize(value, 8 * std::size_t{node_.access.size}); }
  Ref from_memory(Ref word) { return e_.resize(word, node_.type.bits()); }

  void scalar() {
    const ir::Id guard = node_.operands[ir::guard_operand];
    const bool agreed = s_.shape(guard).is_uniform();
    Ref wanted = agreed ? s_.held(guard) : e_.any(address_.mask());
    Ref where = address_.at(s_.held(index_), e_.u32(0));
    if (!reading_) {
      e_.if_(wanted, [&] { e_.store(to_memory(s_.in_lane(value_of(0), e_.first(address_.mask()))), where); });
      return;
    }
    Ref result = e_.slot(word_);
    e_.store(zero(word_), result);
    e_.if_(wanted, [&] { e_.store(e_.load(word_, where), result); });
    Ref word = from_memory(e_.load(word_, result));
    if (!agreed) word = e_.select(address_.mask(), e_.splat(word, lanes_), zero(vector_of(type_of(word), lanes_)));
    s_.define(fields_[0], word);
  }

  void vector() {
    for (std::size_t field = 0; field < fields_.size(); ++field) {
      words_.push_back(reading_ ? e_.slot(vector_of(word_, lanes_)) : to_memory(s_.vector(value_of(field))));
    }
    Ref condition = dense_condition();
    if (condition != nullptr) {
      e_.if_(condition, [&] { dense(); }, [&] { scattered(); });
    } else {
      scattered();
    }
    for (std::size_t field = 0; reading_ && field < fields_.size(); ++field) {
      s_.define(fields_[field], from_memory(e_.load(vector_of(word_, lanes_), words_[field])));
      if (condition == nullptr || !is_full(condition)) s_.origins[fields_[field]] = {};
    }
  }

  /// When one vector can stand for the whole bundle; null if it never can.
  Ref dense_condition() {
    const Shape& shape = s_.shape(index_);
    const auto fields = std::ssize(fields_);
    const std::int64_t words = std::abs(step_);
    if (shape.kind == Shape::varying || words < fields || words > max_words_a_field * fields) return nullptr;
    if (words * lanes_ > max_span_words || (!s_.plan.isa.masks && !reading_ && words != fields)) return nullptr;

    Ref regular = s_.plan.isa.masks ? ones(s_.mask_type()) : address_.mask();
    if (shape.kind == Shape::likely) {
      Ref indices = s_.held(index_);
      Ref first = e_.splat(e_.extract(indices, e_.u32(0)), lanes_);
      Ref expected = e_.binary(LLVMAdd, first, Emitter::ramp(type_of(indices), shape.stride));
      regular = e_.both(regular, e_.compare(LLVMIntEQ, indices, expected));
    }
    if (s_.module.layout.huge_globals && !cannot_wrap(shape, lanes_)) {
      Ref indices = s_.vector(index_);
      Ref first = e_.splat(e_.extract(indices, e_.u32(0)), lanes_);
      regular = e_.both(regular, e_.compare(shape.stride < 0 ? LLVMIntULE : LLVMIntUGE, indices, first));
    }
    return e_.all(regular);
  }

  /// Counts words from the first field of the first lane.
  std::int64_t position(std::size_t field, std::int64_t lane) const {
    return (bytes_between(s_.module, node_, s_.module[fields_[field]]).value_or(0) / size_) + (lane * step_);
  }

  void dense() {
    std::int64_t low = 0;
    std::int64_t high = 0;
    for (std::size_t field = 0; field < fields_.size(); ++field) {
      low = std::min({low, position(field, 0), position(field, lanes_ - 1)});
      high = std::max({high, position(field, 0), position(field, lanes_ - 1)});
    }
    // For each word of the span: its lane, or `lanes_` in a gap, and its place among all the fields' words.
    std::vector<unsigned> lane_of(static_cast<std::size_t>(high - low + 1), lanes_);
    std::vector<unsigned> source_of(lane_of.size());
    std::vector<std::vector<unsigned>> places(fields_.size());
    for (unsigned field = 0; field < fields_.size(); ++field) {
      for (unsigned lane = 0; lane < lanes_; ++lane) {
        const auto place = static_cast<unsigned>(position(field, lane) - low);
        places[field].push_back(place);
        lane_of[place] = lane;
        source_of[place] = (field * lanes_) + lane;
      }
    }

    // Between two lanes' words lies the same buffer, so a read may cover the gaps.
    const bool all_on = !s_.plan.isa.masks || is_full(address_.mask());
    Ref lane_mask = all_on ? ones(s_.mask_type()) : address_.mask();
    Ref mask = all_on && reading_ ? ones(vector_of(e_.integer(1), lane_of.size()))
                                  : e_.shuffle(lane_mask, zero(s_.mask_type()), lane_of);
    Ref where = e_.offset(first_address(lane_mask), e_.i64(low), node_.access.size);
    if (!reading_) {
      e_.masked_store(words_of_span(source_of), where, mask);
      return;
    }
    Ref span = e_.masked_load(vector_of(word_, lane_of.size()), where, mask);
    for (std::size_t field = 0; field < fields_.size(); ++field) {
      e_.store(e_.shuffle(span, span, places[field]), words_[field]);
      s_.origins[fields_[field]] = {span, places[field]};
    }
  }

  Ref words_of_span(std::span<const unsigned> source_of) {
    if (fields_.size() > 1 && step_ == std::ssize(fields_)) {
      std::vector<ir::Id> values(fields_.size());
      for (std::size_t i = 0; i < values.size(); ++i) values[i] = value_of(source_of[i] / lanes_);
      if (Ref interleaved = compute_interleaved(s_, values)) return to_memory(interleaved);
    }
    Ref joined = concatenate(e_, words_);
    return e_.shuffle(joined, joined, source_of);
  }

  /// The first lane's index may have wrapped if the lane is off, as `i - 1` does, so count back from one that is on.
  Ref first_address(Ref mask) {
    const Shape& shape = s_.shape(index_);
    const bool first_is_on = s_.full() && holds_up_to_a_lane(s_, node_.operands[ir::guard_operand]);
    Ref lane = first_is_on || cannot_wrap(shape, lanes_) ? e_.u32(0) : e_.first(mask);
    Ref back = e_.binary(LLVMMul, e_.resize(lane, 64), e_.i64(-step_));
    return e_.offset(address_.at(s_.in_lane(index_, lane), lane), back, node_.access.size);
  }

  void scattered() {
    LLVMTypeRef type = vector_of(word_, lanes_);
    // Where there is no instruction LLVM unrolls a gather, which is quick to run and to compile only without a mask.
    const bool whole = (s_.plan.isa.masks && size_ >= 4) || (is_full(address_.mask()) && lanes_ <= s_.plan.isa.lanes);
    for (std::size_t field = 0; field < fields_.size(); ++field) {
      const auto of_field = [&](Ref where) { return e_.offset(where, e_.i64(position(field, 0) * size_)); };
      if (whole && reading_) {
        e_.store(e_.masked_load(type, of_field(address_.of_all_lanes()), address_.mask()), words_[field]);
      } else if (whole) {
        e_.masked_store(words_[field], of_field(address_.of_all_lanes()), address_.mask());
      } else if (!reading_ && lanes_ <= s_.plan.isa.lanes && fields_.size() == 1) {
        // A loop over many lanes ends where the CPU cannot foresee. So then all write, those that are off to a spare
        // word.
        const auto write_all = [&] {
          Ref where = e_.select(address_.mask(), of_field(address_.of_all_lanes()), e_.splat(e_.slot(word_), lanes_));
          e_.masked_store(words_[field], where, ones(s_.mask_type()));
        };
        Ref lanes_on = e_.intrinsic("ctpop", {e_.resize(e_.bits(address_.mask()), 32)});
        e_.if_(e_.compare(LLVMIntUGT, lanes_on, e_.u32(lanes_ / 4)), write_all, [&] { lane_by_lane(field); });
      } else {
        lane_by_lane(field);
      }
    }
  }

  void lane_by_lane(std::size_t field) {
    LLVMTypeRef type = vector_of(word_, lanes_);
    Ref words = e_.spill(reading_ ? zero(type) : words_[field], 1);
    address_.for_each_lane([&](Ref first_field, Ref lane) {
      Ref where = e_.offset(first_field, e_.i64(position(field, 0) * size_));
      Ref word = e_.offset(words, lane, node_.access.size);
      e_.store(e_.load(word_, reading_ ? where : word), reading_ ? word : where);
    });
    if (reading_) e_.store(e_.load(type, words), words_[field]);
  }

  Subgroup& s_;
  Emitter& e_;
  const Bundle& fields_;
  const ir::Node& node_;  // The first field.
  ir::Id index_;
  Address address_;
  std::uint32_t lanes_;
  std::int64_t size_;
  std::int64_t step_;  // In words, from one lane to the next.
  LLVMTypeRef word_;
  bool reading_;
  std::vector<Ref> words_;  // By field: the vector to write, or a slot for the one that is read.
};

}  // namespace

void emit_bundle(Subgroup& s, const Bundle& bundle) { BundleEmitter(s, bundle).emit(); }

}  // namespace weft::host
