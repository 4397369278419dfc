#include <algorithm>

#include "image/checks.hpp"
#include "image/cut.hpp"
#include "image/run.hpp"

namespace weft::image {
namespace {

/// Small enough that a strip is still in the cache when its next step comes, or that transfers overlap.
constexpr std::size_t wanted_samples = std::size_t{1} << 22;
/// A long reach gets longer strips, so that less is done twice, up to this.
constexpr std::size_t most_samples = std::size_t{1} << 26;

Cutter cutter_for(const Chain& chain) {
  const auto is_volume = [](const Node* node) { return node->shape.depth > 1; };
  return {chain.node(), {std::ranges::any_of(in_order({&chain.node(), 1}), is_volume)}};
}

std::size_t suitable_length(const Cutter& cutter) {
  if (cutter.needs_all()) return cutter.total();
  std::size_t row_samples = 1;
  for (const Node* node : in_order({&cutter.root(), 1})) {
    row_samples = std::max(row_samples, cutter.direction().with_length(node->shape, 1).samples());
  }
  // Room for eight images of floats in half of the memory.
  const DeviceInfo& device = cutter.root()->device.info();
  const std::size_t room = std::min(device.limits.allocation_bytes, device.memory / 16) / sizeof(float);
  const std::size_t most = std::min(most_samples, room) / row_samples;
  const std::size_t extra = (2 * cutter.reach()) + cutter.cropped();
  const std::size_t wanted = std::max(wanted_samples / row_samples, 8 * extra);
  return std::max(std::min(wanted, most - std::min(most, extra)), (extra / 4) + 1);
}

}  // namespace

/// Brings one source to the device, reading each row once.
class Feed {
 public:
  Feed(const Node& source, Direction direction) : source_(source), direction_(direction) {}

  Image next(const Cut& cut) {
    const std::size_t length = cut.end - cut.begin;
    if (!source_.reader && source_.image.device() == source_.device && cut.head + cut.tail == 0) {
      return direction_.part(source_.image, cut.begin, length);
    }
    const Image strip = allocate(cut.length());
    const auto part = [&](std::size_t first, std::size_t count) { return direction_.part(strip, first, count); };
    if (cut.tail != 0) copy_end(tail_, direction_.length(source_.shape) - cut.tail, part(cut.head + length, cut.tail));
    const std::size_t known = last_end_ - std::min(last_end_, cut.begin);
    if (known != 0) {
      copy_image(direction_.part(last_, direction_.length(last_.shape()) - known, known), part(cut.head, known));
    }
    if (known != length) read(cut.begin + known, part(cut.head + known, length - known));
    if (cut.head != 0) copy_end(head_, 0, part(0, cut.head));
    last_ = part(cut.head, length);
    last_end_ = cut.end;
    return strip;
  }

 private:
  Image allocate(std::size_t length) const {
    return Image::uninitialized(source_.device, source_.type, direction_.with_length(source_.shape, length));
  }

  void read(std::size_t first, const Image& rows) const {
    if (source_.reader) {
      (*source_.reader)(first, rows);
    } else {
      copy_image(direction_.part(source_.image, first, direction_.length(rows.shape())), rows);
    }
  }

  void copy_end(std::optional<Image>& kept, std::size_t first, const Image& rows) const {
    if (!kept) {
      const Image end = allocate(direction_.length(rows.shape()));
      read(first, end);
      kept = end;
    }
    copy_image(*kept, rows);
  }

  const Node& source_;
  Direction direction_;
  std::optional<Image> head_, tail_;
  Image last_;
  std::size_t last_end_ = 0;
};

class Strips::State {
 public:
  State(const Chain& chain, Type type, std::size_t length)
      : cutter_(cutter_for(chain)),
        type_(type),
        total_(chain.shape().samples() == 0 ? 0 : cutter_.total()),
        length_(length != 0 ? length : suitable_length(cutter_)) {
    check_shape(type, chain.shape());
  }

  std::optional<Strip> next() {
    if (done_ == total_) return std::nullopt;
    const std::size_t first = done_;
    const std::size_t length = std::min(length_, total_ - first);
    const Cut cut = cutter_.around(first, first + length);
    const NodePointer root = cutter_.apply(cut, [&](const Node& source, const Cut& own) {
      return feeds_.try_emplace(&source, source, cutter_.direction()).first->second.next(own);
    });
    const Image result = Image::uninitialized(root->device, type_, root->shape).with_metadata(*root->metadata);
    run_passes(plan_passes({&root, 1}), {&result, 1});
    done_ += length;
    return Strip{first, cutter_.direction().part(result, cut.place_of(first), length)};
  }

 private:
  Cutter cutter_;
  Type type_;
  std::size_t total_;
  std::size_t length_;
  std::size_t done_ = 0;
  std::unordered_map<const Node*, Feed> feeds_;
};

Strips::Strips(const Chain& chain, Type type, std::size_t length)
    : state_(std::make_unique<State>(chain, type, length)) {}
Strips::Strips(Strips&&) noexcept = default;
Strips& Strips::operator=(Strips&&) noexcept = default;
Strips::~Strips() = default;

std::optional<Strips::Strip> Strips::next() { return state_ ? state_->next() : std::nullopt; }

}  // namespace weft::image
