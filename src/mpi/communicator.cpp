#include "weft/mpi/communicator.hpp"

#include <fmt/format.h>

#include "mpi/layout.hpp"
#include "mpi/placement.hpp"
#include "runtime/system.hpp"
#include "weft/error.hpp"

namespace weft::mpi {
namespace {

constexpr std::size_t max_chunk_bytes = std::size_t{1} << 30;

Device default_device(const Seat& seat) {
  const std::string id = choose_device(runtime::environment("WEFT_DEVICE"), [] { return devices(); }, seat);
  return id.empty() ? Device::best() : Device::open(id);
}

}  // namespace

Communicator::Communicator(MPI_Comm ranks, const Options& options)
    : ranks_(std::make_shared<const Ranks>(ranks, options.chunk_bytes)) {
  ranks_->together([&] {
    if (options.chunk_bytes == 0 || options.chunk_bytes > max_chunk_bytes) {
      throw InvalidArgument(fmt::format("chunk_bytes is from 1 to {}, not {}", max_chunk_bytes, options.chunk_bytes));
    }
    ranks_->agree(Terms("Communicator").add("chunk_bytes", options.chunk_bytes));
    const Seat seat = find_seat(*ranks_);
    device_ = options.device ? *options.device : default_device(seat);
  });
}

const Ranks& Communicator::ranks() const {
  if (!ranks_) throw InvalidArgument("the Communicator is empty: it was moved from");
  return *ranks_;
}

int Communicator::rank() const { return static_cast<int>(ranks().rank()); }
int Communicator::size() const { return static_cast<int>(ranks().size()); }
const Device& Communicator::device() const { return *device_; }

Stretch Communicator::share(std::uint64_t total) const {
  const Range own = even_share(total, ranks().rank(), ranks().size());
  return {own.begin, own.length(), total};
}

void Communicator::run(FunctionRef<void()> work) const {
  ranks().together([&] {
    work();
    device_->wait();
  });
}

}  // namespace weft::mpi
