// A rank filters its slab as if that were the whole image, while the halos travel. The rows at each end, which that
// gets wrong, are then made again from a thin strip of the slab and its halo.
#include "weft/mpi/filters.hpp"

#include <fmt/format.h>

#include "image/checks.hpp"
#include "image/cut.hpp"
#include "image/run.hpp"
#include "ir/hash.hpp"
#include "mpi/exchange.hpp"
#include "mpi/layout.hpp"
#include "weft/error.hpp"

namespace weft::mpi {
namespace {

using image::Chain;
using image::Image;
using image::Node;

/// It has the whole image's shape, and no samples.
Chain stand_in(std::string_view name, const Image& slab, const image::Shape& whole) {
  if (std::max(whole.height, whole.depth) > image::max_side) {
    throw InvalidArgument(
        fmt::format("{}: the slabs add up to {}, but a side is at most {}", name, describe(whole), image::max_side));
  }
  Node source = *Chain(slab).node();
  source.shape = whole;
  source.image = {};
  source.reader = std::make_shared<const image::Reader>([name](std::size_t /*first*/, const Image& /*strip*/) {
    throw InvalidArgument(fmt::format("{}: no rank has the whole image, so its chain cannot be evaluated", name));
  });
  return image::as_chain(std::move(source));
}

std::string describe_filter(const image::Filter& filter) {
  ir::Hasher hasher;
  const auto add = [&](std::span<const float> numbers) { hasher.add(ir::hash_bytes(std::as_bytes(numbers))); };
  hasher.add(filter.form, filter.op, filter.border);
  add(filter.weights);
  add(filter.fill);
  for (const image::Axis* axis : {&filter.x, &filter.y, &filter.z}) {
    hasher.add(axis->anchor);
    add(axis->weights);
  }
  return fmt::format("a window of {} whose weights and options hash to {:016x}",
                     describe(image::Size{filter.x.size, filter.y.size, filter.z.size}), hasher.finish().low);
}

Terms terms_of(std::string_view name, const Chain& whole, const Chain& filtered) {
  const std::vector<const Node*> nodes = image::in_order({&filtered.node(), 1});
  Terms terms(name);
  terms.add("the number of steps", nodes.size());
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const Node& node = *nodes[i];
    if (node.kind == Node::source && &node != whole.node().get()) {
      throw InvalidArgument(fmt::format("{}: the filters read an image other than the one that they were given", name));
    }
    const std::string step = fmt::format("step {}", i);
    terms.add(step, node.filter ? describe_filter(*node.filter) : "no window");
    terms.add_function(step, node.function);
    for (const image::NodePointer& input : node.inputs) {
      terms.add("an input of " + step, static_cast<std::size_t>(std::ranges::find(nodes, input.get()) - nodes.begin()));
    }
  }
  return terms;
}

/// What is said of rows here holds for a volume's planes too.
class SlabFilter {
 public:
  SlabFilter(const Ranks& ranks, const Layout& layout, const Image& slab, const image::Cutter& cutter)
      : ranks_(ranks), layout_(layout), slab_(slab), cutter_(cutter), direction_(cutter.direction()) {}

  Image run(Type type) const {
    const Range rows = result_rows(ranks_.rank());
    const Node& root = *cutter_.root();
    Image result = Image::uninitialized(slab_.device(), type, direction_.with_length(root.shape, rows.length()))
                       .with_metadata(*root.metadata);

    Exchange exchange(ranks_);
    send_halos(exchange);
    const std::vector<Range> edges = edges_of(ranks_.rank());
    std::vector<Image> strips;
    for (const Range& edge : edges) strips.push_back(gather_strip(exchange, edge));
    exchange.run([&] {
      if (!has_middle(ranks_.rank())) return;
      const image::Cut cut{layout_.own().begin, layout_.own().end - cutter_.cropped(), 0, 0};
      chain_over(slab_, cut).eval(direction_.part(result, 0, cut.length()));
    });

    for (std::size_t i = 0; i < edges.size(); ++i) {
      const image::Cut cut = cutter_.around(edges[i].begin, edges[i].end);
      const Image filtered = chain_over(strips[i], cut).eval(type);
      copy_image(direction_.part(filtered, cut.place_of(edges[i].begin), edges[i].length()),
                 part_of(result, rows, edges[i]));
    }
    slab_.device().wait();
    return result;
  }

 private:
  Range result_rows(std::size_t rank) const { return layout_.of(rank).within({0, cutter_.total()}); }

  /// Whether any rows of the rank's result are out of reach of both ends of its slab.
  bool has_middle(std::size_t rank) const {
    return layout_.of(rank).length() > (2 * cutter_.reach()) + cutter_.cropped();
  }

  /// The rows of the source that make the strip for these rows of the result, in their order there.
  std::array<Range, 3> sources_of(const Range& rows) const {
    const image::Cut cut = cutter_.around(rows.begin, rows.end);
    return {{{0, cut.head}, {cut.begin, cut.end + cutter_.cropped()}, {layout_.total() - cut.tail, layout_.total()}}};
  }

  /// The rows of a rank's result that are made from strips.
  std::vector<Range> edges_of(std::size_t rank) const {
    const Range held = layout_.of(rank);
    const Range rows = result_rows(rank);
    if (!has_middle(rank)) return rows.length() == 0 ? std::vector<Range>() : std::vector{rows};
    std::vector<Range> edges{{rows.begin, rows.begin + cutter_.reach()},
                             {held.end - cutter_.cropped() - cutter_.reach(), rows.end}};
    const auto is_held = [&](const Range& source) { return source.within(held).length() == source.length(); };
    std::erase_if(
        edges, [&](const Range& edge) { return edge.length() == 0 || std::ranges::all_of(sources_of(edge), is_held); });
    return edges;
  }

  /// `image` has the rows `held`.
  Image part_of(const Image& image, const Range& held, const Range& rows) const {
    return direction_.part(image, rows.begin - held.begin, rows.length());
  }

  Image allocate(std::size_t rows) const {
    return Image::uninitialized(slab_.device(), slab_.type(), direction_.with_length(slab_.shape(), rows));
  }

  void send_rows(Exchange& exchange, std::size_t peer, const Range& rows) const {
    if (rows.length() == 0) return;
    const Image part = part_of(slab_, layout_.own(), rows);
    if (!part.has_gaps()) return exchange.send(peer, part.samples());
    const Image packed = allocate(rows.length());
    copy_image(part, packed);
    exchange.send(peer, packed.samples());
  }

  void send_halos(Exchange& exchange) const {
    for (std::size_t peer = 0; peer < ranks_.size(); ++peer) {
      if (peer == ranks_.rank()) continue;
      for (const Range& edge : edges_of(peer)) {
        for (const Range& source : sources_of(edge)) send_rows(exchange, peer, source.within(layout_.own()));
      }
    }
  }

  /// It is complete once the exchange has run.
  Image gather_strip(Exchange& exchange, const Range& edge) const {
    Image strip = allocate(cutter_.around(edge.begin, edge.end).length() + cutter_.cropped());
    std::size_t filled = 0;
    for (const Range& source : sources_of(edge)) {
      for (std::size_t peer = 0; peer < ranks_.size(); ++peer) {
        const Range rows = source.within(layout_.of(peer));
        if (rows.length() == 0) continue;
        const Image place = direction_.part(strip, std::exchange(filled, filled + rows.length()), rows.length());
        if (peer == ranks_.rank()) {
          copy_image(part_of(slab_, layout_.own(), rows), place);
        } else {
          exchange.receive(peer, place.samples());
        }
      }
    }
    return strip;
  }

  Chain chain_over(const Image& rows, const image::Cut& cut) const {
    return Chain(cutter_.apply(cut, [&](const Node& /*source*/, const image::Cut& /*own*/) { return rows; }));
  }

  const Ranks& ranks_;
  const Layout& layout_;
  const Image& slab_;
  const image::Cutter& cutter_;
  image::Direction direction_;
};

Image filter_slab(const Communicator& world, image::Direction direction, const Image& slab, const Filters& filters,
                  Type type) {
  const std::string_view name = direction.planes ? "filter_volume" : "filter_picture";
  return world.together([&] {
    const Ranks& ranks = world.ranks();
    if (!filters) throw InvalidArgument(fmt::format("{}: the function is empty", name));
    if (!direction.planes && slab.depth() != 1) {
      throw InvalidArgument(fmt::format("{}: the slab has {} planes; use filter_volume", name, slab.depth()));
    }
    if (type == Type::none) type = slab.type();
    ranks.agree(Terms(name)
                    .add(direction.planes ? "a plane" : "a row", describe(direction.with_length(slab.shape(), 1)))
                    .add_type("the sample type", slab.type())
                    .add_type("the result's type", type));
    const Layout layout(ranks, direction.length(slab.shape()));
    const Chain whole = stand_in(name, slab, direction.with_length(slab.shape(), layout.total()));
    const Chain filtered = filters(whole);
    ranks.agree(terms_of(name, whole, filtered));
    return SlabFilter(ranks, layout, slab, image::Cutter(filtered.node(), direction)).run(type);
  });
}

}  // namespace

Image filter_picture(const Communicator& world, const Image& slab, const Filters& filters, Type type) {
  return filter_slab(world, {.planes = false}, slab, filters, type);
}

Image filter_volume(const Communicator& world, const Image& slab, const Filters& filters, Type type) {
  return filter_slab(world, {.planes = true}, slab, filters, type);
}

}  // namespace weft::mpi
