#include "mpi/layout.hpp"

#include <fmt/format.h>

#include <numeric>

#include "mpi/exchange.hpp"
#include "runtime/context.hpp"
#include "weft/error.hpp"

namespace weft::mpi {

Range even_share(std::uint64_t total, std::size_t number, std::size_t parts) {
  const auto start_of = [&](std::uint64_t part) { return (total / parts * part) + std::min(part, total % parts); };
  return {start_of(number), start_of(number + 1)};
}

Layout::Layout(const Ranks& ranks, std::uint64_t own_length) : rank_(ranks.rank()), offsets_(ranks.size() + 1) {
  const Numbers lengths = ranks.gather(own_length);
  std::partial_sum(lengths.begin(), lengths.end(), offsets_.begin() + 1);
}

Stretch locate(const Communicator& world, std::uint64_t length) {
  return world.together([&] {
    world.ranks().agree(Terms("locate"));
    return Layout(world.ranks(), length).stretch();
  });
}

void redistribute(const Communicator& world, const AnySlice& from, const AnySlice& to) {
  world.together([&] {
    const Ranks& ranks = world.ranks();
    const AnySlice source = from.slice(0, from.size());
    const AnySlice target = to.require(from.type(), true).slice(0, to.size());
    if (source.device() == target.device() && runtime::addresses_of(source).overlaps(runtime::addresses_of(target))) {
      throw InvalidArgument("redistribute: the output overlaps the input");
    }
    ranks.agree(Terms("redistribute").add_type("the element type", from.type()));
    const Layout before(ranks, source.size());
    const Layout after(ranks, target.size());
    if (before.total() != after.total()) {
      throw InvalidArgument(fmt::format("redistribute: the inputs have {} elements in all, but the outputs have {}",
                                        before.total(), after.total()));
    }

    const auto part = [](const AnySlice& slice, const Range& held, const Range& wanted) {
      const Range common = wanted.within(held);
      return slice.slice(common.begin - held.begin, common.length());
    };
    Exchange exchange(ranks);
    for (std::size_t peer = 0; peer < ranks.size(); ++peer) {
      if (peer == ranks.rank()) continue;
      exchange.send(peer, part(source, before.own(), after.of(peer)));
      exchange.receive(peer, part(target, after.own(), before.of(peer)));
    }
    exchange.run([&] { copy(part(source, before.own(), after.own()), part(target, after.own(), before.own())); });
    target.device().wait();
  });
}

}  // namespace weft::mpi
